"""Which of some languages a text is in."""

import math
from collections.abc import Sequence

from onsight.text.frequency import zipf
from onsight.text.segments import without_protected
from onsight.text.words import find_words

_MOST_WORDS = 200


def likely_languages(text: str, languages: Sequence[str]) -> list[tuple[str, float]]:
    """Return (language, probability), best first, from how common the words are in each."""
    words = [word.text for word in find_words(without_protected(text[: 20 * _MOST_WORDS]))]
    fits = [sum(max(zipf(w, code), 1) for w in words[:_MOST_WORDS]) for code in languages]
    odds = [math.exp(fit - max(fits)) for fit in fits]
    shares = [each / sum(odds) for each in odds]
    return sorted(zip(languages, shares, strict=True), key=lambda pair: -pair[1])
