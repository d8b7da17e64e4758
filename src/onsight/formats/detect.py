"""Choose the format of a user's file."""

import re
from pathlib import PurePath

from onsight.core.errors import OnsightError
from onsight.formats.delimited import Delimited
from onsight.formats.document import Columns, Document
from onsight.formats.jsonlines import JsonLines
from onsight.formats.jsonlist import JsonList
from onsight.formats.layout import is_header
from onsight.formats.lines import Lines
from onsight.formats.textfile import TextFile
from onsight.formats.webpage import WebPage

FORMATS = ("csv", "tsv", "jsonl", "json", "xlsx", "parquet", "html", "lines")
MAX_UNPACKED_BYTES = 2 * 10**9
_BY_SUFFIX = {
    **{f".{name}": name for name in FORMATS[:-1]},
    **{".tab": "tsv", ".ndjson": "jsonl", ".htm": "html", ".xlsm": "xlsx"},
}
_BY_FIRST_BYTES = {b"PK\3\4": "xlsx", b"PAR1": "parquet"}
_UNSUPPORTED = (".xls", ".ods", ".xml", ".pdf", ".docx")


def format_of_name(path: PurePath) -> str | None:
    suffix = PurePath(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _UNSUPPORTED:
        raise OnsightError(
            f"{path}: {suffix} files are not supported. Use one of {', '.join(FORMATS[:-1])}, "
            "or a text a line."
        )
    return _BY_SUFFIX.get(suffix)


def open_document(
    name: str,
    data: bytes,
    columns: Columns,
    format: str | None = None,
    encoding: str | None = None,
    image_list: TextFile | None = None,
    max_bytes: int = MAX_UNPACKED_BYTES,
) -> tuple[str, Document]:
    """Return the format, which the content tells if the caller cannot, and the document."""
    format = format or _BY_FIRST_BYTES.get(data[:4])
    if format not in (None, *FORMATS):
        raise OnsightError(f"The format must be one of {', '.join(FORMATS)}, not {format!r}.")
    if image_list and format != "lines":
        raise OnsightError(f"{name}: a table names its pictures in a column, not in --image-list.")
    # These two load large libraries.
    if format == "xlsx":
        from onsight.formats.workbook import Workbook

        return format, Workbook(name, data, columns, max_bytes)
    if format == "parquet":
        from onsight.formats.parquet import Parquet

        return format, Parquet(name, data, columns, max_bytes)
    file = TextFile.decode(name, data, encoding, declares_own=format == "html")
    format = format or _format_of_text(file, columns)
    if format == "lines":
        return format, Lines(file, columns, image_list)
    if format in ("csv", "tsv"):
        return format, Delimited(file, columns, "\t" if format == "tsv" else ",")
    if format == "html":
        return format, WebPage(file, columns)
    if format == "json" and not _has_an_object_a_line(file):
        return format, JsonList(file, columns)
    return format, JsonLines(file, columns)


def _format_of_text(file: TextFile, columns: Columns) -> str:
    """Recognise a file that comes through a pipe, or that a spreadsheet saved as .txt."""
    first = next((line for line in file.lines(lone_cr_ends_line=True) if line.strip()), "")
    if re.match(r'\s*(\[\s*\{\s*"|[\[{]\s*$|\{.*"annotations"\s*:\s*\[)', first):
        return "json"
    if re.match(r'\s*\{\s*"', first):
        return "jsonl"
    if re.match(r"(?i)\s*<(!doctype html|html)\b", first):
        return "html"
    names = [name.strip().strip('"') for name in re.split("[,;\t|]", first)]
    if len(names) > 1 and is_header(names, columns):
        return "tsv" if "\t" in first else "csv"
    return "lines"


def _has_an_object_a_line(file: TextFile) -> bool:
    """pandas and Hugging Face give JSON Lines the ending .json."""
    lines = (line.strip() for line in file.lines() if line.strip())
    return next(lines, "").endswith("}") and next(lines, "").startswith("{")
