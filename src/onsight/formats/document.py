"""The interface that every format has."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from onsight.core.errors import OnsightError

_PICTURE_LIKE = re.compile(r"(?i)(?<![a-z])(images?|img|photos?|pictures?|file_?name)(?![a-z])")


class Row(NamedTuple):
    line: int
    text: str
    image: str
    """As the file names it; empty for none."""


class Document(Protocol):
    def rows(self) -> Iterator[Row]: ...

    def write(self, translations: Iterator[str]) -> Iterator[str]:
        """Yield the file again, taking one translation for each row."""


@dataclass(frozen=True)
class Columns:
    text: str = "text"
    image: str | None = None
    """None stands for `image`, which a file may then lack."""
    output: str | None = None
    """The column to add, which the file must not have yet."""
    use_images: bool = True

    def find(self, names: Sequence[str], place: str) -> tuple[int, int | None]:
        """Return the positions of the text and the picture among a header's names."""
        text = find_column(names, self.text, place)
        image = find_column(names, self.image or "image", place) if self.use_images else None
        listing = ", ".join(name.strip() for name in names[:30])
        if text is None:
            raise OnsightError(
                f"{place}: has no {self.text!r} among {listing}. Name it with --text-column."
            )
        if self.output and find_column(names, self.output, place) is not None:
            raise OnsightError(
                f"{place}: has {self.output!r} already, which would be lost. "
                "Name a new column with --output-column."
            )
        others = (name for index, name in enumerate(names) if index != text)
        if (
            self.use_images
            and image is None
            and (self.image or any(map(_PICTURE_LIKE.search, others)))
        ):
            raise OnsightError(
                f"{place}: has no {self.image or 'image'!r} among {listing}. "
                "Name the pictures' column with --image-column, or pass --no-images."
            )
        return text, image


def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.strip("\ufeff").casefold()).strip()


def find_column(names: Sequence[str], wanted: str, place: str) -> int | None:
    """Find a column whatever its letter case and spacing."""
    found = [index for index, name in enumerate(names) if column_key(name) == column_key(wanted)]
    exact = [index for index in found if names[index] == wanted]
    if len(exact or found) > 1:
        raise OnsightError(f"{place}: has {wanted!r} more than once. Rename all but one.")
    return next(iter(exact or found), None)
