"""`--explain`: one page, with no outside parts, that shows how translations came about."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from onsight.core.errors import PictureError
from onsight.core.explanation import Explanation
from onsight.core.results import Result
from onsight.formats.textfile import write_text
from onsight.vision.pictures import Picture, load_content, open_picture
from onsight.web.pages import render

MAX_ROWS, MAX_CHANGED_ROWS = 20, 100
_SIDE, _PIVOT_SIDE = 448, 160


class Thumbnail(NamedTuple):
    url: str
    width: int
    height: int


@dataclass(frozen=True)
class _Entry:
    place: str
    text: str
    photo: Thumbnail | None
    result: Result
    seen: Explanation | None
    pivot_photos: list[Thumbnail | None]


class Explanations:
    """Holds the first rows, and the first of those that a picture or a collection changed."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []

    def has_room(self, result: Result) -> bool:
        return len(self._entries) < (MAX_CHANGED_ROWS if result.is_changed else MAX_ROWS)

    def add(
        self, place: str, text: str, image: Picture | None, result: Result, seen: Explanation | None
    ) -> None:
        pivots = result.retrieval.pivots if result.retrieval else ()
        photos = [thumbnail(pivot.image, _PIVOT_SIDE) for pivot in pivots]
        self._entries.append(_Entry(place, text, thumbnail(image, _SIDE), result, seen, photos))

    def write(self, path: Path) -> None:
        write_text([render("explain.html", entries=self._entries)], path)


def thumbnail(image: Picture | None, side: int) -> Thumbnail | None:
    if not image:
        return None
    try:
        content = load_content(image)
        square = open_picture(content, "", side)
    except PictureError:
        return None
    # Models see a picture squashed; a person should see its own shape.
    whole = Image.open(io.BytesIO(content)) if isinstance(content, bytes) else content
    width, height = whole.size[:: -1 if whole.getexif().get(0x0112, 1) > 4 else 1]
    size = [max(1, round(side * each / max(width, height))) for each in (width, height)]
    square.resize((size[0], size[1])).save(jpeg := io.BytesIO(), "JPEG", quality=80)
    return Thumbnail(f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}", *size)
