"""Rows of the test sets that measure the use of pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class SenseExample(NamedTuple):
    text: str
    image: Path
    right: Sequence[str]
    """Target words for the sense that the picture shows."""
    wrong: Sequence[str]


class ContrastiveExample(NamedTuple):
    text: str
    image: Path
    correct: str
    incorrect: str
