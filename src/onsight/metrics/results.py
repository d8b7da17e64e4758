"""What an evaluation found."""

from dataclasses import dataclass
from typing import Any

from onsight.metrics.trials import PairedTest


@dataclass(frozen=True)
class Score:
    """One system under one metric, from 0 to 100."""

    mean: float
    runs: list[float]
    spread: float | None  # the sample standard deviation of `runs`; None for one run
    interval: tuple[float, float]  # 95%, over the choice of sentences
    p: dict[str, float]  # by the name of the baseline


@dataclass(frozen=True)
class SystemResult:
    name: str
    scores: dict[str, Score]  # by the name of the metric


@dataclass(frozen=True)
class Evaluation:
    systems: list[SystemResult]
    baselines: list[str]
    signatures: dict[str, str]  # by the name of the metric
    sentences: int
    test: PairedTest
    trials: int
    seed: int

    def __getitem__(self, name: str) -> dict[str, Score]:
        """Return the named system's scores."""
        return {system.name: system.scores for system in self.systems}[name]

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, where `p` is against the first baseline."""
        return {
            "systems": [self._system_dict(system) for system in self.systems],
            "baselines": self.baselines,
            "signatures": self.signatures,
            "sentences": self.sentences,
            "test": self.test,
            "trials": self.trials,
            "seed": self.seed,
        }

    def _system_dict(self, system: SystemResult) -> dict[str, Any]:
        scores = system.scores.items()
        return {
            "name": system.name,
            **{metric: score.mean for metric, score in scores},
            "p": {metric: score.p.get(self.baselines[0]) for metric, score in scores},
            "p_against": {
                baseline: {metric: score.p[baseline] for metric, score in scores}
                for baseline in self.baselines
                if all(baseline in score.p for _, score in scores)
            },
            "interval": {metric: list(score.interval) for metric, score in scores},
            "spread": {metric: score.spread for metric, score in scores},
            "runs": {metric: score.runs for metric, score in scores},
        }
