"""How retrieved captions rescore an engine's candidates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from onsight.pivots.index import PivotIndex
from onsight.pivots.phrases import mean_log_probabilities
from onsight.pivots.ragged import Array
from onsight.pivots.retrieval import Matches, best_first

_HOPELESS = -1e30


class Scored(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def log_probability(self) -> float: ...

    @property
    def length(self) -> int: ...


@dataclass(frozen=True)
class Parameters:
    k_n: int = 12
    k_m: int = 300
    k_r: int = 5
    weight: float = 0
    """lambda"""
    cutoff: float = 1
    """d"""
    length_weight: float = 0
    """A reward for each token, in the scoring `phrases`."""


class Evidence(NamedTuple):
    """Each is [candidate], or [sentence, candidate]."""

    engine: Array
    relevance: Array
    length: Array

    @classmethod
    def stacked(cls, lists: Sequence["Evidence"]) -> "Evidence":
        """Pad the shorter lists with candidates that come last."""
        arrays = np.zeros((3, len(lists), max((len(each.engine) for each in lists), default=1)))
        arrays[0] = _HOPELESS
        for place, each in enumerate(lists):
            arrays[:, place, : len(each.engine)] = each
        return cls(*arrays)

    def order(self, parameters: Parameters) -> Array:
        """Rank the first k_r candidates; ties, and the rest, keep the engine's order."""
        scores = self.engine + parameters.weight * self.relevance
        scores = (scores + parameters.length_weight * self.length)[..., : parameters.k_r]
        has_say = bool(parameters.weight) & self.relevance.any(-1, keepdims=True)
        places = np.indices(self.engine.shape)[-1]
        places[..., : parameters.k_r] = best_first(scores * has_say, np.arange(scores.shape[-1]))
        return np.asarray(places)


def paper_evidence(
    index: PivotIndex,
    candidates: Sequence[Scored],
    tokens: Sequence[Sequence[str]],
    matches: Matches,
    language: str | None,
) -> Evidence:
    holders = Counter(index.types.rows(matches.captions).values.tolist())
    size = max(1, len(index.tokens.rows(matches.captions).values))
    known = ([index.word_ids[t] for t in each if t in index.word_ids] for each in tokens)
    relevance = [sum(holders[word] * index.idf[word] for word in each) / size for each in known]
    totals = [candidate.log_probability for candidate in candidates]
    return Evidence(np.array(totals), np.array(relevance), np.zeros(len(totals)))


def phrase_evidence(
    index: PivotIndex,
    candidates: Sequence[Scored],
    tokens: Sequence[Sequence[str]],
    matches: Matches,
    language: str | None,
) -> Evidence:
    """Both scores are means, so neither rewards length; a list's mean length scales them back."""
    lengths = np.array([len(each) for each in tokens])
    if not len(matches.captions) or not lengths.any():
        return Evidence(*np.zeros((3, len(tokens))))
    fits = mean_log_probabilities(index, tokens, matches, language)
    return Evidence(engine_scores(candidates), fits * lengths.mean(), lengths)


def engine_scores(candidates: Sequence[Scored]) -> Array:
    """An engine's order stands even where its scores would not give it."""
    totals, lengths = np.array(
        [(each.log_probability, max(each.length, 1)) for each in candidates]
    ).T
    return np.asarray(np.minimum.accumulate(totals / lengths) * lengths.mean())


SCORINGS = {"phrases": phrase_evidence, "paper": paper_evidence}
UNTUNED = {
    "phrases": Parameters(k_m=1000, k_r=12, weight=0.1, length_weight=0.2),
    # On captions no lambda beat a neural engine's own choice; see docs/pivots.md.
    "paper": Parameters(),
}
