"""The fastText vectors that soft and hard alignment compare."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from onsight.core.errors import OnsightError
from onsight.engines.trained.aligners import Matrix

_SIZE = 100
_WORDS_TO_READ = 3_000_000


def train_vectors(pieces: Sequence[str], lines: Iterable[Sequence[str]]) -> Matrix:
    """Return a vector for each of `pieces`, learnt from lines of them."""
    words = {piece: piece.lower() for piece in pieces}
    corpus = [[words.get(piece, piece) for piece in line] for line in lines]
    epochs = max(1, min(20, _WORDS_TO_READ // sum(map(len, corpus))))
    # One worker and one seed give the same vectors in every run and every process.
    model = _gensim().FastText(
        corpus,
        sg=1,
        vector_size=_SIZE,
        min_count=1,
        bucket=50_000,
        epochs=epochs,
        workers=1,
        seed=1,
    )
    return np.stack([model.wv[word] for word in words.values()])


def read_vectors(pieces: Sequence[str], path: Path) -> Matrix:
    """Take them from a fastText .bin or .vec file. A subword that a .vec file lacks gets zeros."""
    models = _gensim()
    try:
        if ".bin" in path.suffixes:
            known = models.fasttext.load_facebook_vectors(str(path.resolve()))
        else:
            known = models.KeyedVectors.load_word2vec_format(str(path.resolve()))
    except (ValueError, EOFError, AssertionError, NotImplementedError) as error:
        raise OnsightError(f"{path}: is not a fastText .bin or .vec file ({error}).") from None
    vectors = np.zeros((len(pieces), known.vector_size), np.float32)
    for vector, piece in zip(vectors, pieces, strict=True):
        bare = piece.lstrip("▁")
        forms = [form for form in (bare.lower(), bare, piece) if form and form in known]
        vector[:] = known[forms[0]] if forms else 0
    return vectors


def _gensim() -> Any:
    try:
        import gensim.models
    except ImportError:
        raise OnsightError("Soft and hard alignment need gensim: pip install gensim") from None
    return gensim.models
