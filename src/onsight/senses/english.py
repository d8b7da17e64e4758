"""The little that the sense step has to know of English grammar."""

import re

DETERMINERS = frozenset(
    {"a", "an", "the", "my", "your", "his", "its", "our", "their", "another", "each", "every"}
)
_IRREGULAR = {
    "children": "child",
    "feet": "foot",
    "geese": "goose",
    "mice": "mouse",
    "teeth": "tooth",
}
_PLURAL_ENDINGS = (("men", "man"), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("s", ""))


def singulars(word: str) -> list[str]:
    """Return the singulars that the word would have if it were a plural."""
    if word in _IRREGULAR:
        return [_IRREGULAR[word]]
    if word.endswith(("ss", "us")) or len(word) < 3:
        return []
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
