"""A user's file as rows whose pictures have been located."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from onsight.core.cache import fingerprint
from onsight.core.errors import OnsightError
from onsight.formats.detect import format_of_content, format_of_name, open_document
from onsight.formats.document import Columns, Row
from onsight.formats.textfile import STANDARD_STREAM, TextFile
from onsight.text.segments import check_length


@dataclass(frozen=True)
class Reading:
    """How to read a file."""

    columns: Columns
    image_list: Path | None = None
    images: Path | None = None
    format: str | None = None
    encoding: str | None = None


class Source:
    """Opening reads the file to its end, so that a bad row is refused before any work is done."""

    def __init__(self, path: Path, reading: Reading) -> None:
        image_list = reading.image_list if reading.columns.use_images else None
        if reading.images and not reading.images.is_dir():
            raise OnsightError(f"{reading.images}: there is no such folder.")
        if image_list == STANDARD_STREAM == path:
            raise OnsightError("Only one of the text and the picture list can be standard input.")
        format = reading.format or format_of_name(path) or ("lines" if reading.image_list else None)
        self.paths = [path, *filter(None, [reading.image_list])]
        self.file = TextFile.read(path, reading.encoding)
        self.format = format or format_of_content(self.file, reading.columns)
        pictures = image_list and TextFile.read(image_list)
        self.document = open_document(self.file, self.format, reading.columns, pictures or None)
        self._folder = reading.images or (image_list or path).parent
        is_piped = path == STANDARD_STREAM
        origin = hashlib.sha256(self.file.data).digest() if is_piped else path.resolve()
        self.identity = fingerprint(origin, reading)
        """Stays the same when a file is edited, so that its earlier rows need no new work."""
        self.row_count = self.picture_count = 0
        for row in self.document.rows():
            check_length(row.text, f"{self.file.name}, line {row.line}: the text")
            self.row_count += 1
            self.picture_count += bool(row.image)

    def rows(self) -> Iterator[Row]:
        for row in self.document.rows():
            yield row._replace(image=self._locate(row.image))

    def check_output_name(self, output: Path | None) -> None:
        if output and format_of_name(output) not in (None, self.format):
            raise OnsightError(
                f"{output}: the output has the input's format, which is {self.format}."
            )

    def _locate(self, image: str) -> str:
        if not image or "://" in image:
            return image
        # Lists made on Windows part folders with a backslash.
        return str(self._folder / image.replace("\\", "/"))
