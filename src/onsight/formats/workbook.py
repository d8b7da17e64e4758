"""XLSX. Every visible sheet that has the header is translated."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

import openpyxl
from openpyxl.utils.escape import unescape

from onsight.core.errors import OnsightError
from onsight.formats.document import Columns, Document, Row, Translations
from onsight.formats.layout import Cell, Layout, find_layout, is_header
from onsight.formats.sheet_xml import Edits, edited_workbook, formula_cells
from onsight.formats.table import LINES_ABOVE_HEADER

_MAX_CELL_LENGTH = 32_767


class _Sheet(NamedTuple):
    title: str
    part: str
    """Its file in the archive."""
    header_line: int
    width: int
    records: dict[int, list[str]]
    layout: Layout


class Workbook(Document):
    def __init__(self, name: str, data: bytes, columns: Columns, max_bytes: int) -> None:
        self._name, self._data, self._columns = name, data, columns
        tables = _read(name, data, max_bytes)
        if not tables:
            raise OnsightError(f"{name}: is empty; a table needs a header row.")
        headers = {key: self._header_line(records) for key, records in tables.items()}
        known = [key for key, line in headers.items() if is_header(tables[key][line], columns)]
        # With none, the first sheet's header makes the message.
        self._sheets = [
            self._sheet(*key, headers[key], tables[key]) for key in known or list(tables)[:1]
        ]
        self.names_targets = self._sheets[0].layout.names_targets

    def rows(self) -> Iterator[Row]:
        for sheet in self._sheets:
            for line, cells in sheet.records.items():
                for row in sheet.layout.rows(line, _reader(cells)):
                    limit = row.max_length or _MAX_CELL_LENGTH
                    yield row._replace(place=f"sheet {sheet.title}, row {line}", max_length=limit)

    def write(self, translations: Translations) -> Iterator[bytes]:
        edits: dict[str, Edits] = {}
        for sheet in self._sheets:
            added = enumerate(sheet.layout.added, sheet.width)
            edits[sheet.part] = {
                sheet.header_line: {column: (sheet.width - 1, name) for column, name in added},
            }
            for line, cells in sheet.records.items():
                edits[sheet.part][line] = sheet.layout.edits(_reader(cells), translations)
        yield edited_workbook(self._data, edits)

    def _header_line(self, records: dict[int, list[str]]) -> int:
        end = min(records) + LINES_ABOVE_HEADER
        top = [line for line in records if line < end]
        named = [line for line in top if is_header(records[line], self._columns)]
        # A title can hold a column's name too, but the header has more cells.
        return max(named or top, key=lambda line: (sum(map(bool, records[line])) > 1, -line))

    def _sheet(self, title: str, part: str, line: int, records: dict[int, list[str]]) -> _Sheet:
        width = max(map(len, records.values()))
        header = records[line]
        body = {
            n: cells for n, cells in records.items() if n > line and (cells != header or width == 1)
        }
        names = header + [""] * (width - len(header))
        place = f"{self._name}, sheet {title}, row {line}"
        layout = find_layout(names, self._columns, place, lambda: map(_reader, body.values()))
        for number, cells in body.items():
            if any(_reader(cells)(column) is _UNCOMPUTED for column in layout.strict):
                raise OnsightError(
                    f"{self._name}, sheet {title}, row {number}: has a formula whose value is not "
                    "stored. Open the file in a spreadsheet and save it."
                )
        return _Sheet(title, part, line, width, body, layout)


class _Uncomputed(str):
    """Empty, as the cell is until a spreadsheet has worked out its formula."""


_UNCOMPUTED = _Uncomputed()


def _reader(cells: list[str]) -> Cell:
    return lambda column: cells[column] if column < len(cells) else ""


def _read(name: str, data: bytes, max_bytes: int) -> dict[tuple[str, str], dict[int, list[str]]]:
    """Return the rows that hold anything, by each sheet's title and part."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(entry.file_size for entry in archive.infolist()) > max_bytes:
            raise OnsightError(f"{name}: unpacks to over {max_bytes // 10**6:,} MB. Split it.")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            tables = {
                (sheet.title, sheet._worksheet_path): _records(
                    sheet, formula_cells(archive.read(sheet._worksheet_path))
                )
                for sheet in book.worksheets
                if sheet.sheet_state == "visible"
            }
    except OnsightError:
        raise
    except Exception as error:  # The reader raises nearly any type on a damaged file.
        raise OnsightError(
            f"{name}: is not a whole XLSX file, or it has a password ({error})."
        ) from None
    return {key: records for key, records in tables.items() if records}


def _records(sheet: Any, formulas: set[tuple[int, int]]) -> dict[int, list[str]]:
    # Some programs state the size of a sheet wrongly.
    sheet.reset_dimensions()
    records = {}
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells = [_text(cell, (line, column) in formulas) for column, cell in enumerate(row)]
        while cells and not cells[-1] and cells[-1] is not _UNCOMPUTED:
            cells.pop()
        if any(cell.strip() or cell is _UNCOMPUTED for cell in cells):
            records[line] = cells
    return records


def _text(cell: Any, has_formula: bool) -> str:
    if cell.value is None:
        return _UNCOMPUTED if has_formula and cell.data_type == "n" else ""
    return "" if cell.data_type == "e" else str(unescape(str(cell.value)))
