"""Rows of the data sets that measure or guide the use of pictures."""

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


class Phrase(NamedTuple):
    """Words of a sentence, and where a person found them in its picture."""

    text: str
    boxes: Sequence[tuple[float, float, float, float]] = ()
    """Left, top, right and bottom, as shares of the picture's width and height."""
