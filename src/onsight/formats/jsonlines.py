"""JSON Lines. Each object comes back byte for byte, with one key added."""

import json
from collections.abc import Iterator
from typing import Any

from onsight.core.errors import OnsightError
from onsight.formats.document import Columns, Row, find_column
from onsight.formats.textfile import TextFile


class JsonLines:
    def __init__(self, file: TextFile, columns: Columns) -> None:
        self._file, self._columns = file, columns

    def rows(self) -> Iterator[Row]:
        columns, keys = self._columns, dict[str, str]()
        for number, fields in read_objects(self._file):
            place = f"{self._file.name}, line {number}"
            keys |= {key.casefold(): key for key in fields}
            text = get_field(fields, columns.text, place)
            if text is None or (
                columns.output and find_column(list(fields), columns.output, place) is not None
            ):
                columns.find(list(fields), place)
            image = get_field(fields, columns.image or "image", place) if columns.use_images else ""
            yield Row(number, text or "", (image or "").strip())
        # A row may lack the picture's key, so only the whole file can show a wrong name.
        if keys:
            columns.find(list(keys.values()), self._file.name)

    def write(self, translations: Iterator[str]) -> Iterator[str]:
        for line in self._file.lines(lone_cr_ends_line=True):
            if line.strip():
                body, brace, rest = line.rpartition("}")
                added = json.dumps({self._columns.output: next(translations)}, ensure_ascii=False)
                line = f"{body}, {added[1:-1]}{brace}{rest}"
            yield line


def read_objects(file: TextFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each line's number and object. Numbers stay as they are written."""
    for number, line in enumerate(file.lines(lone_cr_ends_line=True), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line, parse_int=str, parse_float=str, strict=False)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = getattr(error, "msg", "it is nested too deeply")
            raise OnsightError(
                f"{file.name}, line {number}: is not JSON ({cause}). Each line must be one object."
            ) from None
        if not isinstance(fields, dict):
            raise OnsightError(f"{file.name}, line {number}: is not a JSON object.")
        yield number, fields


def get_field(fields: dict[str, Any], name: str, place: str) -> str | None:
    """Return a key's text, whatever the key's letter case; None if there is no such key."""
    index = find_column(list(fields), name, place)
    if index is None:
        return None
    value = list(fields.values())[index]
    if not isinstance(value, str | None):
        raise OnsightError(f"{place}: {name!r} must be a string, not a {type(value).__name__}.")
    return value or ""
