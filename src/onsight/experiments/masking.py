"""Hide words of the source, so that only the picture can supply them (Caglayan et al. 2019)."""

from collections.abc import Callable, Iterable

from onsight.core.errors import OnsightError
from onsight.senses import english
from onsight.senses.lexicon import Lexicon
from onsight.text.frequency import is_function_word
from onsight.text.words import find_words

MASK_TOKEN = "[v]"
Masker = Callable[[str], str]

_COLOURS = (
    "beige black blond blonde blue bronze brown crimson cyan gold golden gray green grey indigo "
    "khaki lavender magenta maroon navy orange pink purple red scarlet silver tan teal turquoise "
    "violet white yellow"
)


def mask_words(words: Iterable[str]) -> Masker:
    """Hide the given words and their English plurals, in any letter case."""
    hidden = {word.text.lower() for entry in words for word in find_words(entry)}
    return _masker(lambda _, word: not hidden.isdisjoint([word, *english.singulars(word)]))


def mask_colours() -> Masker:
    return mask_words(_COLOURS.split())


def mask_nouns(lexicon: Lexicon) -> Masker:
    """Hide the words that the dictionary lists mostly as nouns."""
    if lexicon.is_empty:
        raise OnsightError("Masking nouns needs a dictionary, or your own list of words.")

    def is_noun(_: int, word: str) -> bool:
        lemma = lexicon.singular(word) or word
        is_other = word in english.PREPOSITIONS or word in _COLOURS.split() or word.endswith("ing")
        is_small = is_function_word(word, lexicon.source)
        return not is_other and not is_small and lexicon.noun_share(lemma) >= 0.5

    return _masker(is_noun)


def mask_after(count: int) -> Masker:
    """Hide all but the first `count` words."""
    return _masker(lambda index, _: index >= count)


def _masker(is_hidden: Callable[[int, str], bool]) -> Masker:
    def mask(text: str) -> str:
        for index, word in reversed(list(enumerate(find_words(text)))):
            if is_hidden(index, word.text.lower()):
                text = text[: word.start] + MASK_TOKEN + text[word.end :]
        return text

    return mask
