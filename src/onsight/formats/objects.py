"""JSON objects as the records of a table. Each may have keys of its own."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from onsight.core.errors import OnsightError
from onsight.formats.document import Columns, Row, Translations, column_key
from onsight.formats.jsontext import with_members
from onsight.formats.layout import Cell, TextColumns


class Object(NamedTuple):
    line: int
    fields: dict[str, Any]
    place: str = ""


class Objects:
    def __init__(self, name: str, columns: Columns) -> None:
        self._name, self._columns = name, columns
        self._place = name
        self._layout = lru_cache(256)(lambda keys: TextColumns(keys, columns, self._place))

    def rows(self, objects: Iterable[Object]) -> Iterator[Row]:
        keys: dict[str, str] = {}
        for record in objects:
            keys |= {column_key(key): key for key in record.fields}
            layout, cell = self._open(record)
            yield from (row._replace(place=record.place) for row in layout.rows(record.line, cell))
        # An object may lack the picture's key, so only the whole file can show a wrong name.
        if keys:
            TextColumns(list(keys.values()), self._columns, self._name).check_pictures()

    def edited(self, text: str, record: Object, translations: Translations) -> str:
        layout, cell = self._open(record)
        keys = [*record.fields, *layout.added]
        edits = layout.edits(cell, translations)
        return with_members(text, {keys[column]: new for column, (_, new) in edits.items()})

    def _open(self, record: Object) -> tuple[TextColumns, Cell]:
        self._place = place = f"{self._name}, {record.place or f'line {record.line}'}"
        fields = list(record.fields.items())
        layout = self._layout(tuple(record.fields))

        def cell(column: int) -> str:
            key, value = fields[column]
            return (
                as_text(key, value, place)
                if column in layout.strict or isinstance(value, str)
                else ""
            )

        return layout, cell


def as_text(key: str, value: object, place: str) -> str:
    if not isinstance(value, str | None):
        raise OnsightError(f"{place}: {key!r} must be a string, not a {type(value).__name__}.")
    return value or ""
