"""What the rest of Onsight needs from a translation model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from onsight.core.features import Features
from onsight.text.segments import Vocabulary


@dataclass(frozen=True)
class Hypothesis:
    text: str
    log_probability: float
    """Summed over the subwords."""
    length: int
    """In subwords."""
    attention: NDArray[np.float32] = field(compare=False, repr=False)
    """[target word, source word], both as `find_words` gives them. A row sums to at most 1."""


@dataclass(frozen=True)
class Draft:
    hypotheses: list[Hypothesis]
    """Best first."""
    problem: str | None = None


class Seen(NamedTuple):
    """A picture as an engine that reads pictures takes it."""

    name: str
    features: Sequence[Features | None]
    """For each model of an ensemble."""


class Engine(Vocabulary, Protocol):
    beam: int
    is_poor_at_titles: bool
    """The model is known to copy or invent when a short text is no sentence."""

    @property
    def identity(self) -> str:
        """Changes whenever the output might."""

    def translate(self, sources: Sequence[str]) -> list[list[Hypothesis]]:
        """Return each sentence's hypotheses, best first."""

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return the total log-probability of each (source, translation)."""
