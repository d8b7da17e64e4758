"""Confidence intervals and paired tests, by resampling or swapping whole sentences.

All the runs of a sentence move together, so that K runs do not pass for K times the evidence.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from onsight.core.errors import OnsightError
from onsight.metrics.trials import DEFAULT_SEED, DEFAULT_TRIALS, PairedTest, check_test

Floats = NDArray[np.float64]

INTERVAL_SAMPLES = 1000
# Trials are drawn in blocks, so that memory does not grow with their number.
_BLOCK_CELLS = 1 << 20
_MAX_BLOCK_TRIALS = 1000
# Equal scores that were summed in another order differ in their last digits.
_TIE = 1e-10


class Tally:
    """One system under one metric: counts shaped (runs, sentences, counts), and their score."""

    def __init__(
        self, counts: Floats, score: Callable[[Floats], Floats], *, lower_is_better: bool = False
    ) -> None:
        self.counts = counts
        self.score = score
        self.sign = -1 if lower_is_better else 1
        self.totals: Floats = counts.sum(axis=1, keepdims=True)
        self.run_scores = score(self.totals)[:, 0]
        self.mean = float(self.run_scores.mean())


def confidence_intervals(tallies: Sequence[Tally], seed: int) -> list[tuple[float, float]]:
    """Return the 95% percentile-bootstrap interval of each tally's mean over runs."""
    samples = np.hstack(
        [
            [tally.score(sums[tally]).mean(axis=0) for tally in tallies]
            for sums in _drawn_sums(tallies, "bootstrap", INTERVAL_SAMPLES, seed)
        ]
    )
    tail = INTERVAL_SAMPLES // 40
    return [(float(ranked[tail]), float(ranked[-tail - 1])) for ranked in np.sort(samples)]


def p_values(
    pairs: Sequence[tuple[Tally, Tally]], test: PairedTest, trials: int, seed: int
) -> list[float]:
    """Return p for each (baseline, system). Every pair sees the same draws."""
    if not pairs:
        return []
    count = _count_not_won if test == "bootstrap" else _count_as_far_apart
    tallies = list(dict.fromkeys(tally for pair in pairs for tally in pair))
    hits = np.zeros(len(pairs))
    for sums in _drawn_sums(tallies, test, trials, seed):
        hits += [count(base, system, sums[base], sums[system]) for base, system in pairs]
    return [float(hit + 1) / (trials + 1) for hit in hits]


def paired_p_value(
    baseline: ArrayLike,
    system: ArrayLike,
    *,
    test: PairedTest = "randomization",
    trials: int = DEFAULT_TRIALS,
    seed: int = DEFAULT_SEED,
) -> float:
    """Compare the means of two systems' numbers, shaped (sentences,) or (runs, sentences).

    Randomisation asks whether the means differ, and the bootstrap whether `system`'s is higher.
    """
    check_test(test, trials, seed)
    first, second = (np.atleast_2d(np.asarray(side, np.float64)) for side in (baseline, system))
    if not all(
        side.ndim == 2 and side.size and np.isfinite(side).all() for side in (first, second)
    ):
        raise OnsightError("A paired test needs a finite number for each of one or more sentences.")
    if first.shape[1] != second.shape[1]:
        raise OnsightError(
            f"The baseline has {first.shape[1]} numbers but the system has {second.shape[1]}."
        )
    # Scaled to at most 1, so that the allowance for ties suits any unit.
    scale = first.shape[1] * (max(np.abs(first).max(), np.abs(second).max()) or 1)
    base, other = (
        Tally(side[:, :, None], lambda totals: totals[..., 0] / scale) for side in (first, second)
    )
    return p_values([(base, other)], test, trials, seed)[0]


def _drawn_sums(
    tallies: Sequence[Tally], test: PairedTest, trials: int, seed: int
) -> Iterator[dict[Tally, Floats]]:
    """Yield each tally's counts summed over the drawn sentences, as (runs, trials, counts)."""
    # One wide product is several times faster than a narrow one for each tally.
    columns = [np.hstack(list(tally.counts)).T for tally in tallies]
    together = np.vstack(columns)
    edges = np.cumsum([len(own) for own in columns])[:-1]
    for block in _draw(test, together.shape[1], trials, seed):
        yield {
            tally: sums.reshape(len(tally.counts), -1, len(block)).swapaxes(1, 2)
            for tally, sums in zip(tallies, np.split(together @ block.T, edges), strict=True)
        }


def _draw(test: PairedTest, sentences: int, trials: int, seed: int) -> Iterator[Floats]:
    """Yield (trials, sentences) blocks: how often a sentence is drawn, or 1 if it is swapped."""
    random = np.random.default_rng(seed)
    step = max(1, min(_MAX_BLOCK_TRIALS, _BLOCK_CELLS // sentences))
    for done in range(0, trials, step):
        shape = min(step, trials - done), sentences
        if test == "bootstrap":
            cells = random.integers(sentences, size=shape)
            cells += sentences * np.arange(shape[0])[:, None]
            yield np.bincount(cells.ravel(), minlength=cells.size).reshape(shape).astype(np.float64)
        else:
            yield random.integers(2, size=shape, dtype=bool).astype(np.float64)


def _count_not_won(baseline: Tally, system: Tally, base_sums: Floats, system_sums: Floats) -> int:
    lead = system.score(system_sums).mean(axis=0) - baseline.score(base_sums).mean(axis=0)
    return int(np.count_nonzero(system.sign * lead <= _TIE))


def _count_as_far_apart(
    baseline: Tally, system: Tally, base_swapped: Floats, system_swapped: Floats
) -> int:
    # Each run of one side is swapped with each run of the other, so that neither the order of
    # the runs nor an unequal number of them matters.
    system_kept = system.totals - system_swapped
    gaps = [
        system.score(system_kept + swapped) - baseline.score(totals - swapped + system_swapped)
        for totals, swapped in zip(baseline.totals, base_swapped, strict=True)
    ]
    observed = abs(system.mean - baseline.mean)
    return int(np.count_nonzero(np.abs(np.mean(gaps, axis=(0, 1))) >= observed - _TIE))
