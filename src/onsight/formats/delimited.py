"""CSV and TSV. Each record comes back byte for byte, with one cell added."""

import re
from collections.abc import Iterator

from onsight.formats.document import Columns, Row, column_key
from onsight.formats.table import Record, Table
from onsight.formats.textfile import TextFile


class Delimited:
    def __init__(self, file: TextFile, columns: Columns, usual_separator: str) -> None:
        wanted = column_key(columns.text)
        self._table = Table.find(
            file, lambda cells: wanted in map(column_key, cells), usual_separator
        )
        self._header = self._table.header
        self._output = columns.output or ""
        self._text, self._image = columns.find(
            self._header.cells, f"{file.name}, line {self._header.line}"
        )

    def rows(self) -> Iterator[Row]:
        for record in self._table.records():
            if self._is_data(record):
                yield Row(
                    record.line, _cell(record, self._text), _cell(record, self._image).strip()
                )

    def write(self, translations: Iterator[str]) -> Iterator[str]:
        yield self._extend(self._header._replace(raw=self._table.preamble()), self._output)
        for record in self._table.records():
            if self._is_data(record):
                yield self._extend(record, _as_text(next(translations), _cell(record, self._text)))
            elif record.cells == self._header.cells:
                yield self._extend(record, self._output)
            else:
                yield self._extend(record, "") if len(record.cells) > 1 else record.raw

    def _is_data(self, record: Record) -> bool:
        """Joined exports repeat their header, which a lone word cannot be told from."""
        repeats_header = record.cells == self._header.cells and len(record.cells) > 1
        return any(cell.strip() for cell in record.cells) and not repeats_header

    def _extend(self, record: Record, cell: str) -> str:
        separator, body = self._table.separator, record.raw.rstrip("\r\n")
        ending = record.raw[len(body) :]
        missing = len(self._header.cells) - len(record.cells)
        if missing < 0:
            body = body.rsplit(separator, -missing)[0]
        needs_quotes = cell.startswith(('"', " ")) or any(
            sign in cell for sign in f"{separator}\r\n"
        )
        if self._table.has_quotes and (needs_quotes or ('"' in cell and separator != "\t")):
            cell = '"' + cell.replace('"', '""') + '"'
        return f"{body}{separator * max(missing + 1, 1)}{cell}{ending}"


def _cell(record: Record, column: int | None) -> str:
    return record.cells[column] if column is not None and column < len(record.cells) else ""


def _as_text(cell: str, source: str) -> str:
    """Keep a spreadsheet from running a cell. A plain "- bullet" or "@name" can run nothing."""
    start = cell.lstrip()[:1]
    is_harmless = (
        start != "=" and source.lstrip().startswith(start) and not re.search(r"[(|]|!\w", cell)
    )
    return f"'{cell}" if start and start in "=+-@" and not is_harmless else cell
