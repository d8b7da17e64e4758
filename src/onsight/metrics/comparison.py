"""From systems' lines to their scores, intervals and p."""

from collections.abc import Mapping

from onsight.metrics import significance
from onsight.metrics.checks import NamedLines
from onsight.metrics.metric import Metric
from onsight.metrics.results import Score
from onsight.metrics.significance import Tally
from onsight.metrics.trials import PairedTest


def tally_systems(
    metric: Metric, runs: Mapping[str, list[NamedLines]], references: list[NamedLines]
) -> dict[str, Tally]:
    # One call for all systems: they share each reference, and often a sentence's translation.
    counts = metric.statistics(
        [lines for own in runs.values() for _, lines in own], [lines for _, lines in references]
    )
    tallies = {}
    for name, own in runs.items():
        own_counts, counts = counts[: len(own)], counts[len(own) :]
        tallies[name] = Tally(own_counts, metric.score, lower_is_better=metric.lower_is_better)
    return tallies


def compare(
    tallies: Mapping[tuple[str, str], Tally],
    baselines: list[str],
    test: PairedTest,
    trials: int,
    seed: int,
) -> dict[tuple[str, str], Score]:
    """Add the interval and the tests to each (system, metric)."""
    rivals = {name: baselines[:place] for place, name in enumerate(baselines)}
    pairs = {
        (name, metric, baseline): (tallies[baseline, metric], tally)
        for (name, metric), tally in tallies.items()
        for baseline in rivals.get(name, baselines)
    }
    p = dict(zip(pairs, significance.p_values([*pairs.values()], test, trials, seed), strict=True))
    intervals = significance.confidence_intervals([*tallies.values()], seed)
    return {
        (name, metric): Score(
            mean=tally.mean,
            runs=tally.run_scores.tolist(),
            spread=float(tally.run_scores.std(ddof=1)) if len(tally.run_scores) > 1 else None,
            interval=interval,
            p={baseline: p[name, metric, baseline] for baseline in rivals.get(name, baselines)},
        )
        for ((name, metric), tally), interval in zip(tallies.items(), intervals, strict=True)
    }
