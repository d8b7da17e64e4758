"""TER's edit count for the sentences where moving words cannot lower it."""

from collections import Counter

# Below this length, the band that sacrebleu searches covers every alignment.
_EXACT_BELOW = 25


def edits_without_shifts(output: list[str], reference: list[str]) -> int | None:
    """Return TER's number of edits, or None if that takes a search for shifts.

    No order of the words needs fewer edits than the words that the two sides do not share, and a
    shift is an edit itself. So a distance within 1 of that number cannot be improved on.
    """
    if not 0 < len(reference) < _EXACT_BELOW:
        return None
    shared = (Counter(output) & Counter(reference)).total()
    distance = _levenshtein(output, reference)
    return distance if distance <= max(len(output), len(reference)) - shared + 1 else None


def _levenshtein(output: list[str], reference: list[str]) -> int:
    """Myers's (1999) method: a column of the table is two sets of bits, its rises and its falls."""
    places: dict[str, int] = {}
    for position, word in enumerate(reference):
        places[word] = places.get(word, 0) | 1 << position
    column = (1 << len(reference)) - 1
    rises, falls = column, 0
    for word in output:
        equal = places.get(word, 0) | falls
        level = ((equal & rises) + rises) ^ rises | equal
        row_rises = (falls | ~(level | rises)) << 1 | 1
        row_falls = (rises & level) << 1
        rises, falls = (row_falls | ~(level | row_rises)) & column, row_rises & level & column
    return len(output) + rises.bit_count() - falls.bit_count()
