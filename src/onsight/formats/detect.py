"""Choose the format of a user's file."""

import re
from pathlib import Path

from onsight.core.errors import OnsightError
from onsight.formats.delimited import Delimited
from onsight.formats.document import Columns, Document, column_key
from onsight.formats.jsonlines import JsonLines
from onsight.formats.lines import Lines
from onsight.formats.textfile import TextFile

FORMATS = ("csv", "tsv", "jsonl", "lines")
_BY_SUFFIX = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_UNSUPPORTED = (
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
    ".json",
    ".html",
    ".htm",
    ".xml",
    ".pdf",
    ".docx",
)


def format_of_name(path: Path) -> str | None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _UNSUPPORTED:
        raise OnsightError(
            f"{path}: {suffix} files are not supported. Use CSV, TSV, JSON Lines or a text a line."
        )
    return _BY_SUFFIX.get(suffix)


def format_of_content(file: TextFile, columns: Columns) -> str:
    """Recognise a table that comes through a pipe, or that a spreadsheet saved as .txt."""
    first = next((line for line in file.lines(lone_cr_ends_line=True) if line.strip()), "")
    if re.match(r'\s*\{\s*"', first):
        return "jsonl"
    names = [column_key(name).strip('"') for name in re.split("[,;\t|]", first)]
    if len(names) > 1 and column_key(columns.text) in names:
        return "tsv" if "\t" in first else "csv"
    return "lines"


def open_document(
    file: TextFile, format: str, columns: Columns, image_list: TextFile | None
) -> Document:
    if format not in FORMATS:
        raise OnsightError(f"The format must be one of {', '.join(FORMATS)}, not {format!r}.")
    if format == "lines":
        return Lines(file, image_list)
    if image_list:
        raise OnsightError(
            f"{file.name}: a table names its pictures in a column, not in --image-list."
        )
    if format == "jsonl":
        return JsonLines(file, columns)
    return Delimited(file, columns, "\t" if format == "tsv" else ",")
