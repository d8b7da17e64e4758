"""What every metric is: statistics for each sentence, and a score from their sum."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Lines = Sequence[str]


class Metric(ABC):
    """Each run and each reference is a list of lines, and all the lists are equally long."""

    lower_is_better = False

    @abstractmethod
    def statistics(self, runs: Sequence[Lines], references: Sequence[Lines]) -> Floats:
        """Return counts that add up over sentences, shaped (runs, sentences, counts)."""

    @abstractmethod
    def score(self, totals: Floats) -> Floats:
        """Turn summed counts, shaped (..., counts), into scores from 0 to 100, shaped (...)."""

    @abstractmethod
    def signature(self, reference_count: int) -> str:
        """Say how the score is made."""

    def corpus_score(self, lines: Lines, references: Sequence[Lines]) -> float:
        return float(self.score(self.statistics([lines], references)[0].sum(axis=0)))

    def sentence_scores(self, lines: Lines, references: Sequence[Lines]) -> Floats:
        """Score each line as if it were a corpus of its own."""
        return self.score(self.statistics([lines], references)[0])


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """Divide, giving 0 where the denominator is 0."""
    return numerator / np.where(denominator > 0, denominator, np.inf)
