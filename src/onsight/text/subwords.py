"""SentencePiece-style subwords, and the words that they belong to."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from onsight.text.words import find_words

Splitter = Callable[[str], list[str]]
_SPACE = "▁"


def load_splitter(file: Path) -> Splitter:
    """Load a SentencePiece model or a `tokenizer.json`."""
    if file.suffix == ".json":
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(file))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        return lambda text: tokenizer.encode(text, add_special_tokens=False).tokens

    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=file.read_bytes())
    return lambda text: processor.encode(text, out_type=str)


def join_subwords(subwords: Sequence[str]) -> str:
    return "".join(subwords).replace(_SPACE, " ").strip()


def word_membership(subwords: Sequence[str], text: str) -> NDArray[np.float32]:
    """Return [subword, word of `text`]: 1 where the two overlap."""
    joined = "".join(subwords)
    lengths = np.array([len(subword) for subword in subwords], dtype=np.int64)
    ends = lengths.cumsum() - (len(joined) - len(joined.lstrip(_SPACE)))
    spans = np.array([word[1:] for word in find_words(text)], dtype=np.int64).reshape(-1, 2)
    overlap = ((ends - lengths)[:, None] < spans[:, 1]) & (ends[:, None] > spans[:, 0])
    return np.asarray(overlap, dtype=np.float32)
