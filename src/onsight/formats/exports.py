"""Tables that are known by their headers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from onsight.formats.document import column_key


@dataclass(frozen=True)
class Export:
    marks: tuple[str, ...]
    """The columns that tell it."""
    texts: tuple[str, ...]
    """Each is translated if it is there."""
    images: tuple[str, ...] = ("image",)
    """The first that is there holds the picture; and so for `brands` and `ids`."""
    brands: tuple[str, ...] = ("brand", "vendor", "manufacturer")
    ids: tuple[str, ...] = ("id", "sku", "handle")
    lists_images: bool = False
    max_lengths: Mapping[str, int] = field(default_factory=dict)
    is_shopify: bool = False


PLAIN = Export(("text",), ("text",), ("image", "file_name"))
SHOPIFY_TRANSLATIONS = Export(
    ("Identification", "Field", "Locale", "Default content", "Translated content"),
    ("Default content",),
)
_SHOPIFY_TEXTS = (
    "Title",
    "Body (HTML)",
    "Description",
    "Image Alt Text",
    "SEO Title",
    "SEO Description",
)
_SHOPIFY_IMAGES = ("Image Src", "Product image URL")
_WOO_TEXTS = ("Name", "Short description", "Description")
_EXPORTS = (
    PLAIN,
    SHOPIFY_TRANSLATIONS,
    *(
        Export((handle, "Title"), _SHOPIFY_TEXTS, _SHOPIFY_IMAGES, ids=(handle,), is_shopify=True)
        for handle in ("Handle", "URL handle")
    ),
    # WooCommerce, whose exports hold only the columns that were ticked.
    *(
        Export(("Name", "Images", mark), _WOO_TEXTS, ("Images",), ("Brands",), lists_images=True)
        for mark in ("ID", "SKU", "Short description")
    ),
    # Google Merchant
    Export(
        ("id", "title", "image_link"),
        ("title", "description"),
        ("image_link",),
        max_lengths={"title": 150, "description": 5000},
    ),
    # A Hugging Face image folder or data set, and COCO's captions.
    Export(("file_name", "caption"), ("caption",), ("file_name",)),
    Export(("image", "caption"), ("caption",)),
)


def recognise(header: Sequence[str]) -> Export | None:
    keys = set(map(column_key, header))
    return next((each for each in _EXPORTS if keys.issuperset(map(column_key, each.marks))), None)


def lacking_mark(header: Sequence[str]) -> str | None:
    """Return the one column that keeps a table from being a shop's export."""
    keys = set(map(column_key, header))
    lacks = ([m for m in e.marks if column_key(m) not in keys] for e in _EXPORTS if e.marks[2:])
    return next((names[0] for names in lacks if len(names) == 1), None)
