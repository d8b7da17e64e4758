"""The rows that a model learns from, and those that it is checked on."""

import logging
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from onsight.core.errors import OnsightError
from onsight.text.segments import Vocabulary, check_length
from onsight.text.training_pairs import segment_pairs
from onsight.vision.pictures import Picture

MAX_CHARACTERS = 1000
_HELD_OUT_SHARE, _MOST_HELD_OUT, _FEWEST_HELD_OUT = 0.04, 500, 10

log = logging.getLogger(__name__)


class Example(NamedTuple):
    text: str
    translation: str
    image: Picture | None = None
    place: str = ""
    """Where the row is, for messages."""


Rows = Iterable[Example | tuple[str, str] | tuple[str, str, Picture | None]]


def usable_examples(
    rows: Rows, name: str, languages: tuple[str, str], vocabulary: Vocabulary
) -> list[Example]:
    """Cut the rows into segments, and leave out those with nothing to learn from."""
    examples, left_out = [], []
    for number, fields in enumerate(rows, 1):
        row = Example(*fields)
        place = row.place or f"{name} row {number}"
        for text in row[:2]:
            check_length(str(text), f"{place}: a text")
        pairs = segment_pairs((row.text, row.translation), languages, vocabulary)
        fitting = [pair for pair in pairs if max(map(len, pair)) <= MAX_CHARACTERS]
        examples += [Example(*pair, row.image or None, place) for pair in fitting]
        if len(fitting) < max(len(pairs), 1) and (row.text + row.translation).strip():
            left_out.append(place)
    if not examples:
        raise OnsightError(f"No {name} row has both a text and a translation.")
    if left_out:
        log.warning(
            "Rows left out, as one side has no words or over %d characters in one piece: %d. "
            "The first is %s.",
            MAX_CHARACTERS,
            len(left_out),
            left_out[0],
        )
    return examples


def hold_out(examples: Sequence[Example]) -> tuple[Sequence[Example], Sequence[Example]]:
    """Set rows aside for validation: the same for every seed, so that runs can be ensembled."""
    count = min(round(len(examples) * _HELD_OUT_SHARE), _MOST_HELD_OUT)
    if count < _FEWEST_HELD_OUT:
        log.info("The rows are too few to spare any, so the model is checked on those it learns.")
        return examples, examples
    log.info("%d rows are set aside for validation.", count)
    order = sorted(range(len(examples)), key=lambda place: zlib.crc32(str(place).encode()))
    held = set(order[:count])
    kept = [example for place, example in enumerate(examples) if place not in held]
    return kept, [examples[place] for place in sorted(held)]
