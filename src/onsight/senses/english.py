"""The little that the sense step has to know of English grammar."""

import re

ARTICLES = frozenset(
    {"a", "an", "the", "my", "your", "his", "its", "our", "their", "another", "each", "every"}
)
SINGULAR_ARTICLES = frozenset({"a", "an", "another", "each", "every", "one", "this"})
PRONOUNS = frozenset(
    {"i", "you", "he", "she", "it", "we", "they", "who", "me", "him", "them", "us"}
)
BEFORE_ADJECTIVES = frozenset({"is", "are", "was", "were", "be", "very", "too", "so", "extra"})
BEFORE_VERBS = PRONOUNS | {"to", "that", "which", "not", "can", "will", "do", "does", "did", "t"}
_PREPOSITIONS = (
    "about above across after against along among around at before behind below beneath beside "
    "between by down during for from in inside into near next of off on onto out outside over "
    "past through toward towards under up while with without"
)
PREPOSITIONS = frozenset(_PREPOSITIONS.split())
PICTURE_WORDS = frozenset({"photo", "photograph", "picture", "image", "view", "shot", "snapshot"})
"""A caption uses these for the picture itself, which cannot show them."""

_IRREGULAR = {
    "children": "child",
    "feet": "foot",
    "geese": "goose",
    "mice": "mouse",
    "people": "person",
    "teeth": "tooth",
}
_PLURAL_ENDINGS = (("men", "man"), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("s", ""))


def singulars(word: str) -> list[str]:
    """Return the singulars that the word would have if it were a plural."""
    if word in _IRREGULAR:
        return [_IRREGULAR[word]]
    if word.endswith(("ss", "us")) or len(word) < 4:
        return ["man"] if word == "men" else []
    found = [word.removesuffix(old) + new for old, new in _PLURAL_ENDINGS if word.endswith(old)]
    return found + re.findall(r"^(.*(?:[sxzo]|[cs]h))es$", word)


def stems(word: str) -> list[str]:
    """Return the forms under which a dictionary might list the word."""
    if verb := re.fullmatch(r"(.{3,})(?:ed|ing)", word):
        return [word, verb[1], f"{verb[1]}e", re.sub(r"(.)\1$", r"\1", verb[1])]
    return [word, *singulars(word)]


def join_before(start: str, noun: str) -> str:
    """Append a noun, making a preceding "a" or "an" fit it."""
    return re.sub(r"\b([Aa])n? $", r"\1n " if noun[0] in "aeiou" else r"\1 ", start) + noun
