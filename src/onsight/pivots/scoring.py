"""How retrieved captions rescore an engine's candidates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from onsight.pivots.index import PivotIndex
from onsight.pivots.ragged import Array
from onsight.pivots.retrieval import Matches, best_first

Scoring = Literal["phrases", "paper"]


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


class Evidence(NamedTuple):
    """For each candidate."""

    engine: Array
    relevance: Array
    length: Array

    def order(self, parameters: Parameters) -> list[int]:
        """Rank the first k_r candidates; ties, and the rest, keep the engine's order."""
        places = np.arange(len(self.engine))
        if parameters.weight and self.relevance.any():
            scores = self.engine + parameters.weight * self.relevance
            scores = (scores + parameters.length_weight * self.length)[: parameters.k_r]
            places[: len(scores)] = best_first(scores, places[: len(scores)])
        return list(places.tolist())


def paper_evidence(
    index: PivotIndex,
    candidates: Sequence[Scored],
    tokens: Sequence[Sequence[str]],
    matches: Matches,
) -> Evidence:
    holders = Counter(index.types.rows(matches.captions).values.tolist())
    size = max(1, len(index.tokens.rows(matches.captions).values))
    known = ([index.word_ids[t] for t in each if t in index.word_ids] for each in tokens)
    relevance = [sum(holders[word] * index.idf[word] for word in each) / size for each in known]
    totals = [candidate.log_probability for candidate in candidates]
    return Evidence(np.array(totals), np.array(relevance), np.zeros(len(totals)))


SCORINGS = {"paper": paper_evidence, "phrases": paper_evidence}
UNTUNED = {"paper": Parameters(), "phrases": Parameters()}
