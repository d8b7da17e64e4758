"""A user's text file, or standard input, as lines."""

import codecs
import gzip
import io
import logging
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chardet

from onsight.core.atomic import atomic_file
from onsight.core.errors import OnsightError

MAX_FILE_BYTES = 1 << 30
STANDARD_STREAM = Path("-")
# Short files give too little evidence to tell one legacy code page from another.
_DETECTED = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextFile:
    """A file's bytes, held so that they can be read twice and cannot change in between."""

    name: str
    data: bytes
    encoding: str

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> "TextFile":
        """Read `path`, which may be gzipped, or standard input for `-`."""
        return cls.decode(file_name(path), read_bytes(path), encoding)

    @classmethod
    def decode(
        cls, name: str, data: bytes, encoding: str | None = None, *, declares_own: bool = False
    ) -> "TextFile":
        """A file that `declares_own` encoding, as a web page does, may be in any."""
        if encoding is None:
            known = None if declares_own else _DETECTED
            found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=known)
            encoding = (found["encoding"] or "ascii").replace("ascii", "utf-8")
            if encoding == "Windows-1252" and not declares_own:
                log.info("%s is not Unicode; reading it as Windows-1252 (see --encoding).", name)
        try:
            encoding = codecs.lookup(encoding).name
            "".encode(encoding)
        except LookupError:
            raise OnsightError(f"There is no text encoding called {encoding!r}.") from None
        return cls(name, data, encoding)

    @property
    def output_encoding(self) -> str:
        """A code page may lack the target's letters; the mark tells spreadsheets of UTF-8."""
        return self.encoding if self.encoding.startswith("utf") else "utf-8-sig"

    def lines(self, *, lone_cr_ends_line: bool = False) -> Iterator[str]:
        """Yield each line with its ending."""
        newline = "" if lone_cr_ends_line else "\n"
        stream = io.TextIOWrapper(io.BytesIO(self.data), self.encoding, newline=newline)
        try:
            for number, line in enumerate(stream, 1):
                if "\0" in line:
                    raise OnsightError(
                        f"{self.name}, line {number}: holds a NUL byte, so this is not a text "
                        "file. Save it as CSV or plain text."
                    )
                yield line.removeprefix("\ufeff") if number == 1 else line
        except UnicodeError:
            before = self.data.decode(self.encoding, "replace").partition("\ufffd")[0]
            number = before.count("\n") + 1
            raise OnsightError(
                f"{self.name}, line {number}: not valid {self.encoding} text. "
                "Save the file as UTF-8, or name its encoding with --encoding."
            ) from None


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """Return a file's lines without their endings. Only LF or CRLF ends a line."""
    return [without_ending(line) for line in TextFile.read(path, encoding).lines()]


def write_text(chunks: Iterable[str | bytes], path: Path | None, encoding: str = "utf-8") -> None:
    """Write a file atomically, gzipped if its name says so; with no path, standard output."""
    with ExitStack() as stack:
        file: Any = stack.enter_context(atomic_file(path)) if path else sys.stdout.buffer
        if path and path.suffix.lower() == ".gz":
            file = stack.enter_context(gzip.GzipFile("", "wb", fileobj=file, mtime=0))
        for data in encoded(chunks, encoding):
            file.write(data)
            if path is None:
                file.flush()


def encoded(chunks: Iterable[str | bytes], encoding: str) -> Iterator[bytes]:
    # Half a surrogate pair can only have come from a JSON escape, and so it returns to one.
    encoder = codecs.getincrementalencoder(encoding)("backslashreplace")
    return (chunk if isinstance(chunk, bytes) else encoder.encode(chunk) for chunk in chunks)


def without_ending(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r")


def file_name(path: Path) -> str:
    return "standard input" if path == STANDARD_STREAM else str(path)


def read_bytes(path: Path) -> bytes:
    name = file_name(path)
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise OnsightError(f"{name}: the gzip data is damaged ({error}).") from None
    except OSError as error:
        raise OnsightError(f"{name}: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise OnsightError(f"{name}: holds over {MAX_FILE_BYTES >> 30} GiB. Split it.")
    return data
