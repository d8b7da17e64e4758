"""How well words fit a picture."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from importlib.resources import files

import numpy as np

from onsight.core.terms import Term
from onsight.engines.protocol import Engine
from onsight.text.frequency import is_function_word
from onsight.text.words import find_words
from onsight.vision.embedder import Embedder
from onsight.vision.vector_cache import Vector

# Some words fit every photo a little. Taking away part of the average photo evens that out.
# mean_picture.npy averages the vectors of 400 Multi30k training photos and 100 COCO photos.
_CENTRING = 0.6
# SigLIP's own scale, which turns cosines into log-odds.
_LOG_ODDS = 112


class Evidence:
    def __init__(self, embedder: Embedder, engine: Engine, source: str, target: str) -> None:
        self._embedder, self._engine = embedder, engine
        self._source, self._target = source, target
        with (files("onsight.senses") / "mean_picture.npy").open("rb") as file:
            self._mean = np.load(file).astype(np.float32)

    def caption(self, noun: str) -> str:
        """Name a noun as a caption would, which SigLIP tells apart better than the bare word."""
        return self._template.replace("X1", noun)

    def fit(self, pairs: Iterable[tuple[Vector, Sequence[str]]]) -> list[Vector]:
        """For each picture and its texts, return each text's cosine."""
        pairs = list(pairs)
        vectors = self._embedder.embed_texts(text for _, texts in pairs for text in texts)
        centred = ((picture - _CENTRING * self._mean, texts) for picture, texts in pairs)
        return [np.array([vectors[text] @ picture for text in texts]) for picture, texts in centred]

    def fit_terms(self, picture: Vector, terms: Sequence[Term]) -> list[float]:
        """Judge each glossary term by its target word and its description alike."""
        texts = ([self.caption(term.target), *filter(None, [term.description])] for term in terms)
        return [float(fit.mean()) for fit in self.fit((picture, each) for each in texts)]

    def compare(self, translations: Sequence[str], picture: Vector) -> Vector:
        """Return the picture's log-odds for rival translations, up to a constant."""
        words = [[word.text for word in find_words(text)] for text in translations]
        shared = set.intersection(*map(set, words))
        own = [
            " ".join(w for w in each if w not in shared and not is_function_word(w, self._target))
            for each in words
        ]
        # The words in which they differ say more than the whole, where each has some.
        phrases = [self.caption(phrase) for phrase in own] if all(own) else translations
        whole, parts = self.fit([(picture, translations), (picture, phrases)])
        return _LOG_ODDS * (whole + parts)

    @cached_property
    def _template(self) -> str:
        english = "a photo of X1"
        if self._source != "en":
            return english if self._target == "en" else "X1"
        found = self._engine.translate([english])[0][0].text.rstrip(".")
        return found if found.count("X1") == 1 else "X1"
