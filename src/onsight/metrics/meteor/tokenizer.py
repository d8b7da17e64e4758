"""A line as METEOR's lower-case words."""

import re
from string import ascii_lowercase, digits

from onsight.metrics.meteor.languages import ABBREVIATIONS, ABBREVIATIONS_BEFORE_NUMBERS

# The Latin and Cyrillic letters. Any other letter is a word of its own to the Java program.
_LETTERS = "A-Za-zÀ-ÖØ-öø-ž\u0400-\u0527\u1d00-\u1d7f\ua640-\ua66e\ua67e-\ua697"
_LETTER, _NO_LETTER = f"[{_LETTERS}]", f"[^{_LETTERS}]"
_SYMBOL = re.compile(f"([^0-9{_LETTERS} \t\n\v\f\r.,'`‘’-])")
_WIDE_SPACE = "[\u00a0\u2000-\u200a\u202f\u205f\u3000]"

# Rules are (text that the line must hold, pattern, replacement), applied in order. They use up
# their context as the Java program's do, so "a-b-c" loses only its first hyphen.
_PUNCTUATION_RULES = [
    ("..", r"\.\.+", r" \g<0> "),
    (",", "([^0-9]),([^0-9])", r"\1 , \2"),
    (",", "([0-9]),([^0-9])", r"\1 , \2"),
    (",", "([^0-9]),([0-9])", r"\1 , \2"),
    *((quote, quote, "'") for quote in "`‘’"),
    *((quote, quote, ' " ') for quote in ("“", "”", "''")),
    *((dash, dash, "-") for dash in ("–", "--")),
    ("-", f"([0-9{_LETTERS}.])-([0-9{_LETTERS}])", r"\1 \2"),
]
_APOSTROPHE_RULES = {
    "en": [
        ("'", f"({_NO_LETTER})'({_NO_LETTER})", r"\1 ' \2"),
        ("'", f"([^0-9{_LETTERS}])'({_LETTER})", r"\1 ' \2"),
        ("'", f"({_LETTER})'({_NO_LETTER})", r"\1 ' \2"),
        ("'", f"({_LETTER})'({_LETTER})", r"\1 '\2"),
        ("'", "([0-9])'s", r"\1 's"),
    ],
    "fr": [
        ("'", f"({_NO_LETTER})'({_NO_LETTER})", r"\1 ' \2"),
        ("'", f"({_NO_LETTER})'({_LETTER})", r"\1 ' \2"),
        ("'", f"({_LETTER})'({_NO_LETTER})", r"\1 ' \2"),
        ("'", f"({_LETTER})'({_LETTER})", r"\1' \2"),
    ],
}
_LONE_APOSTROPHE = [("'", "'", " ' ")]


def split_at_blanks(line: str) -> list[str]:
    """Split as Java does: a no-break space stays inside its word."""
    return line.split() if line.isprintable() else re.findall("[^ \t\n\f\r]+", line)


def split_any_script(line: str) -> list[str]:
    """Split into words and single marks. Each Chinese or Japanese character is a word."""
    import regex

    return regex.findall(r"(?V1)[\w--\p{Han}\p{Hiragana}\p{Katakana}]+|\S", line)


class Tokenizer:
    """`lower` and `norm` are the Java program's options; `unicode` is for its other languages."""

    def __init__(self, lang: str, *, tokenized: bool) -> None:
        self.name = "lower" if tokenized else "norm" if lang in ABBREVIATIONS else "unicode"
        self._rules = _PUNCTUATION_RULES + _APOSTROPHE_RULES.get(lang, _LONE_APOSTROPHE)
        self._abbreviations = ABBREVIATIONS.get(lang, frozenset())
        self._before_numbers = ABBREVIATIONS_BEFORE_NUMBERS.get(lang, frozenset())

    def __call__(self, line: str) -> list[str]:
        if self.name == "unicode":
            return split_any_script(line.lower())
        return split_at_blanks((self._normalize(line) if self.name == "norm" else line).lower())

    def _normalize(self, line: str) -> str:
        line = " ".join(_SYMBOL.split(f" {line} "))
        for needed, pattern, replacement in self._rules:
            if needed in line:
                line = re.sub(pattern, replacement, line)
        words = split_at_blanks(line)
        for place, word in enumerate(words):
            if word[-1] == "." and word.strip("."):
                following = words[place + 1] if place + 1 < len(words) else " "
                words[place] = self._settle_full_stop(word[:-1], following[0])
        line = " ".join(words)
        return line if line.isprintable() else re.sub(_WIDE_SPACE, " ", line)

    def _settle_full_stop(self, word: str, next_character: str) -> str:
        if "." in word and re.search(_LETTER, word):
            return word.replace(".", "")  # "U.S." and "US" are the same word.
        abbreviated = (
            word in self._abbreviations
            or next_character in ascii_lowercase
            or (word in self._before_numbers and next_character in digits)
        )
        return f"{word}." if abbreviated else f"{word} ."
