"""Vectors kept on disk by the content that they were made from."""

import hashlib
import sqlite3
import threading

import numpy as np
from numpy.typing import NDArray

from onsight.core.cache import cache_folder, fingerprint

Vector = NDArray[np.float32]


def content_key(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:16]


class VectorCache:
    """One encoder's vectors. Several processes can share it, and kill -9 does it no harm."""

    def __init__(self, encoder_identity: str) -> None:
        path = cache_folder("vectors") / f"{fingerprint(encoder_identity)}.sqlite"
        self._database = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._lock = threading.Lock()
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"
        )

    def get(self, key: bytes) -> Vector | None:
        with self._lock:
            query = "SELECT vector FROM vectors WHERE key = ?"
            row = self._database.execute(query, (key,)).fetchone()
        return row and np.frombuffer(row[0], np.float16).astype(np.float32)

    def put(self, keys: list[bytes], vectors: Vector) -> dict[bytes, Vector]:
        """Store the vectors, and return them rounded as `get` will give them."""
        halves = vectors.astype(np.float16)
        with self._lock, self._database:
            self._database.executemany(
                "INSERT OR REPLACE INTO vectors VALUES (?, ?)",
                zip(keys, map(bytes, halves), strict=True),
            )
        return dict(zip(keys, halves.astype(np.float32), strict=True))
