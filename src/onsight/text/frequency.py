"""How common words are."""

import threading
from functools import cache, lru_cache

# On the Zipf scale, 3 is once in a million words and 6 once in a thousand.
_FUNCTION_WORD = 5.9


@lru_cache(maxsize=65536)
def zipf(word: str, language: str) -> float:
    """Return the word's Zipf frequency: 0 if it is unseen, or if the language has no list."""
    import wordfreq

    return float(wordfreq.zipf_frequency(word, language)) if has_frequencies(language) else 0.0


@cache
def has_frequencies(language: str) -> bool:
    import wordfreq

    # These three need word segmenters that wordfreq does not install.
    return language in wordfreq.available_languages().keys() - {"zh", "ja", "ko"}


@cache
def preload(*languages: str) -> None:
    """Start loading the lists, so that it happens while a model runs."""
    threading.Thread(target=lambda: [zipf("a", language) for language in languages]).start()


def is_function_word(word: str, language: str) -> bool:
    return len(word) < 3 or zipf(word, language) >= _FUNCTION_WORD
