"""Words and where they stand."""

import unicodedata
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import regex

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
_MARKS = regex.compile(r"\p{M}")


class Word(NamedTuple):
    text: str
    start: int
    end: int


@lru_cache(maxsize=4096)
def find_words(text: str) -> tuple[Word, ...]:
    """Return the runs of letters and digits; hyphens and apostrophes part words."""
    return tuple(Word(match[0], *match.span()) for match in _WORD.finditer(text))


@lru_cache(maxsize=65536)
def fold(text: str) -> str:
    """Drop case and accents, so that forms such as Maus and Mäuse share a stem."""
    return _MARKS.sub("", unicodedata.normalize("NFD", text.casefold()))


def same_stem(first: str, second: str) -> bool:
    """Tell whether two words differ by no more than a short ending."""
    first, second = fold(first), fold(second)
    shared = sum(takewhile(bool, map(str.__eq__, first, second)))
    shorter, longer = sorted((len(first), len(second)))
    if shared == shorter:
        return shorter == longer or (shorter >= 3 and longer - shared <= min(3, shorter - 1))
    return shared >= 4 and shorter - shared <= 1 and longer - shared <= 3
