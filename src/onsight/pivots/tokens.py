"""The tokens that captions and translations are compared by."""

import html
import unicodedata

import regex

# Scripts with no spaces count each sign.
_TOKEN = regex.compile(r"(?V1)[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+|\S")


def tokenize(text: str) -> list[str]:
    """Raw text and Moses-tokenised text give the same tokens."""
    return _TOKEN.findall(unicodedata.normalize("NFC", html.unescape(text).lower()))
