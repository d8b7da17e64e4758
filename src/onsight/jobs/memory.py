"""An earlier output, whose translations are kept for the rows that have not changed."""

import hashlib
import logging
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from onsight.core.atomic import atomic_file
from onsight.core.cache import cache_folder, fingerprint
from onsight.core.errors import OnsightError
from onsight.formats.document import Row, column_key
from onsight.jobs.source import Reading, Source

Key = tuple[str, str, str | bytes]
_VERSION_STAMP = re.compile(r"(?<=[?&])(?:v|ver|version)=[^&#]*&?")

log = logging.getLogger(__name__)


class Memory:
    def __init__(self, path: Path, reading: Reading) -> None:
        self.path = path
        self._texts: dict[Key, list[str]] = defaultdict(list)
        self._by_id: dict[tuple[Key, str], list[str]] = defaultdict(list)
        columns = replace(reading.columns, has_translations=True, replace=False)
        earlier = Source(path, replace(reading, columns=columns, format=None, encoding=None))
        for row in earlier.rows():
            for target, text in row.translations.items():
                if text.strip():
                    key = _key(row, target)
                    self._texts[key].append(text)
                    self._by_id[key, _id(row)].append(text)

    def recall(self, rows: Iterable[Row], target: str) -> Iterator[str | None]:
        """Yield each row's earlier translation. Like rows are told apart by id, then by order."""
        met: Counter[tuple[Key, str]] = Counter()
        texts, repictured = {key[:2] for key in self._texts}, []
        for row in rows:
            own = _key(row, target), _id(row)
            earlier = self._by_id.get(own) or self._texts.get(own[0])
            if not earlier and own[0][:2] in texts:
                repictured.append(row.where)
            yield earlier[min(met[own], len(earlier) - 1)] if earlier else None
            met[own] += 1
        if repictured:
            log.warning(
                "Texts that %s has with another picture, and that are translated into %s anew: %d. "
                "The first is in %s.",
                *(self.path, target, len(repictured), repictured[0]),
            )

    def keep_copy(self, output: Path) -> None:
        """Before a memory is replaced by the new output, keep it beside that."""
        if output.exists() and output.samefile(self.path):
            stamp = fingerprint(_digest(output))[:6]
            copy = output.with_name(f"{output.stem}.before-{stamp}{output.suffix}")
            with atomic_file(copy) as file, output.open("rb") as old:
                shutil.copyfileobj(old, file)
            log.info("The earlier %s is kept as %s.", output, copy)


def note_written(output: Path) -> None:
    if output.is_file():
        with atomic_file(_record(output)) as file:
            file.write(_digest(output))


def check_not_corrected(output: Path, reading: Reading, memory: Memory | None) -> None:
    """Refuse to replace an earlier output that a person has edited since."""
    if not (output.is_file() and _record(output).exists()):
        return
    if _record(output).read_bytes() == _digest(output) or (memory and output.samefile(memory.path)):
        return
    advice = "Choose another name, or delete it."
    with suppress(OnsightError):
        Memory(output, reading)
        advice = f"To keep its corrections, add --memory {output}."
    raise OnsightError(f"{output}: has been edited since Onsight wrote it. {advice}")


def _key(row: Row, target: str) -> Key:
    """Spreadsheets change line endings and spaces, and shops the version stamp of an address."""
    text = " ".join(row.text.split())
    if isinstance(row.image, bytes):
        return target, text, hashlib.sha256(row.image).digest()
    return target, text, _VERSION_STAMP.sub("", row.image).rstrip("?&")


def _id(row: Row) -> str:
    return f"{column_key(row.column)} {row.id}"


def _record(output: Path) -> Path:
    return cache_folder("outputs") / fingerprint(output.resolve())


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
