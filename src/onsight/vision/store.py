"""Pictures' features on disk: half-precision rows in a mapped file, and an index of them."""

import os
import re
import sqlite3
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from onsight.core.errors import OnsightError
from onsight.core.features import Encoder, FeatureKind, Features
from onsight.core.manifest import FolderFormat
from onsight.vision.pictures import PICTURE_SUFFIXES

STORE = FolderFormat("feature store", 1)
_SCHEMA = """
CREATE TABLE IF NOT EXISTS pictures (
    key BLOB PRIMARY KEY, name TEXT, start INTEGER, count INTEGER,
    boxes BLOB, concepts TEXT, confidences BLOB
);
CREATE INDEX IF NOT EXISTS names ON pictures (name);
"""
_COLUMNS = "start, count, boxes, concepts, confidences"


class Entry(NamedTuple):
    key: bytes
    """The hash of the picture's content, or for imported features `name_key`."""
    name: str
    features: Features


def stored_encoder(folder: Path, kind: FeatureKind) -> Encoder | None:
    fields = STORE.read(folder)["encoders"].get(kind)
    return fields and Encoder(**fields)


def name_key(name: str) -> bytes:
    return f"name:{plain_name(name)}".encode(errors="replace")


class FeatureStore:
    """One kind of features. Several processes can add to it, and kill -9 does it no harm."""

    def __init__(self, folder: Path, kind: FeatureKind) -> None:
        encoder = stored_encoder(folder, kind)
        if encoder is None:
            raise OnsightError(f"{folder}: holds no {kind} features. Add them: onsight features.")
        self.folder, self.encoder = folder, encoder
        self._path = folder / f"{kind}.float16"
        self._index = sqlite3.connect(
            folder / f"{kind}.sqlite", timeout=600, check_same_thread=False, isolation_level=None
        )
        self._lock = threading.Lock()
        self._rows: NDArray[np.float16] = np.zeros((0, encoder.width), np.float16)
        try:
            self._index.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            raise OnsightError(f"{folder}: its index is damaged ({error}).") from None

    @classmethod
    def create(cls, folder: Path, kind: FeatureKind, encoder: Encoder) -> "FeatureStore":
        """Open a store to add to it, making it if need be."""
        STORE.check_destination(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            encoders = STORE.read(folder)["encoders"] if STORE.holds(folder) else {}
            if kind not in encoders:
                STORE.write(folder, {"encoders": {**encoders, kind: asdict(encoder)}})
            store = cls(folder, kind)
        store.check_encoder(encoder)
        return store

    def check_encoder(self, encoder: Encoder) -> None:
        if self.encoder != encoder:
            other = "another concept list" if str(self.encoder) == str(encoder) else encoder
            raise OnsightError(
                f"{self.folder}: holds features of {self.encoder}, which cannot be mixed with "
                f"those of {other}. Use another store."
            )

    def count(self) -> int:
        return int(self._select("count(*)", "1")[0][0])

    def __contains__(self, key: bytes) -> bool:
        return bool(self._select("1", "key = ?", key))

    def get(self, key: bytes) -> Features | None:
        found = self._select(_COLUMNS, "key = ?", key)
        return self._features(*found[0]) if found else None

    def find(self, path: str) -> Features | None:
        """Find a picture by the longest ending of its path, unless several go by that name."""
        for name in _names(path):
            if found := self._select(_COLUMNS, "name = ? LIMIT 2", name):
                return self._features(*found[0]) if len(found) == 1 else None
        return None

    def add(self, entries: Sequence[Entry]) -> None:
        """Add the pictures that are new. The index names rows only once they are on disk."""
        self._path.touch()
        with self._lock, self._index, self._path.open("r+b") as file:
            self._index.execute("BEGIN IMMEDIATE")
            last = "SELECT start + count FROM pictures ORDER BY rowid DESC LIMIT 1"
            (start,) = self._index.execute(last).fetchone() or (0,)
            file.seek(start * self.encoder.width * 2)
            for key, name, features in entries:
                vectors = features.vectors.astype("<f2")
                if vectors.shape[1] != self.encoder.width:
                    raise OnsightError(
                        f"{name}: has vectors of width {vectors.shape[1]}, but {self.folder} "
                        f"holds those of {self.encoder}."
                    )
                row = (key, plain_name(name), start, len(vectors), *_labels(features))
                insert = "INSERT OR IGNORE INTO pictures VALUES (?, ?, ?, ?, ?, ?, ?)"
                if self._index.execute(insert, row).rowcount:
                    file.write(vectors.tobytes())
                    start += len(vectors)
            file.flush()
            os.fsync(file.fileno())

    def label(self, key: bytes, features: Features) -> None:
        """Give a stored picture the boxes and concepts of `features`."""
        with self._lock:
            update = "UPDATE pictures SET boxes = ?, concepts = ?, confidences = ? WHERE key = ?"
            self._index.execute(update, (*_labels(features), key))

    def _select(self, columns: str, condition: str, *values: object) -> list[Any]:
        with self._lock:
            query = f"SELECT {columns} FROM pictures WHERE {condition}"
            return self._index.execute(query, values).fetchall()

    def _features(
        self, start: int, count: int, boxes: bytes | None, concepts: str, confidences: bytes | None
    ) -> Features:
        if start + count > len(self._rows):
            width = self.encoder.width
            rows = self._path.stat().st_size // (2 * width)
            if start + count > rows:
                raise OnsightError(f"{self._path}: is cut short. Copy or make the store again.")
            self._rows = np.asarray(np.memmap(self._path, "<f2", "r", shape=(rows, width)))
        return Features(
            self._rows[start : start + count],
            np.frombuffer(boxes, "<f4").reshape(-1, 4) if boxes else None,
            tuple(map(sys.intern, concepts.split("\n"))) if concepts else (),
            np.frombuffer(confidences, "<f4") if confidences else None,
        )


def _labels(features: Features) -> tuple[bytes | None, str, bytes | None]:
    boxes, confidences = (
        None if values is None else values.astype("<f4").tobytes()
        for values in (features.boxes, features.confidences)
    )
    return boxes, "\n".join(features.concepts), confidences


def plain_name(name: str) -> str:
    """Feature files name a picture with or without its ending, and by a number in any padding."""
    path = PurePosixPath(name.encode(errors="replace").decode().replace("\\", "/"))
    plain = str(path.with_suffix("") if path.suffix.lower() in PICTURE_SUFFIXES else path)
    # COCO's files have a prefix in one year and none in the next.
    number = re.fullmatch(r"(?:COCO_[a-z]+\d{4}_)?0*(\d+)", plain)
    return number[1] if number else plain


def _names(path: str) -> Iterator[str]:
    parts = PurePosixPath(path.replace("\\", "/")).parts
    return (plain_name(str(PurePosixPath(*parts[start:]))) for start in range(len(parts)))
