"""Multi30k's preparation of text: lower case, plain punctuation and Moses tokens."""

import html
from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

from onsight.text.protected import HIDDEN_WORD
from onsight.text.segments import MASK

# Letters alone, so that the tokeniser leaves it whole.
_HIDDEN = "onsighthiddenword"


def tokenize(text: str, language: str, *, escape: bool = True) -> str:
    normaliser, tokenizer, _ = _tools(language)
    text = normaliser.normalize(text.lower().replace(HIDDEN_WORD, _HIDDEN))
    tokens: str = tokenizer.tokenize(text, escape=escape, return_str=True)
    return tokens.replace(_HIDDEN, HIDDEN_WORD)


def prepare(text: str, language: str) -> str:
    """Tokenise text for a model, which must give masks back in capitals."""
    tokens = tokenize(html.unescape(text), language, escape=False)
    return regex.sub(r"x(\d{1,4})", r"X\1", tokens) if MASK.search(text) else tokens


def detokenize(tokens: str, language: str) -> str:
    text: str = _tools(language)[2].detokenize(tokens.split(), unescape=False)
    return text


def is_tokenized(lines: Sequence[str]) -> bool:
    """Tell whether full stops and commas mostly stand apart from their words."""
    text = "\n".join(lines[:2000])
    apart, joined = (len(regex.findall(rf"{sign}[.,](?!\S)", text)) for sign in (" ", r"\p{L}"))
    return apart > joined


@cache
def _tools(language: str) -> tuple[Any, Any, Any]:
    import sacremoses

    kinds = sacremoses.MosesPunctNormalizer, sacremoses.MosesTokenizer, sacremoses.MosesDetokenizer
    normaliser, tokenizer, detokenizer = (kind(lang=language) for kind in kinds)
    return normaliser, tokenizer, detokenizer
