"""Score several systems and test them against their baselines."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import cast

from onsight.core.errors import OnsightError
from onsight.metrics import significance
from onsight.metrics.checks import NamedLines, check_lines, warn_of_tokenization
from onsight.metrics.meteor.scorer import Meteor
from onsight.metrics.metric import Lines, Metric
from onsight.metrics.results import Evaluation, Score, SystemResult
from onsight.metrics.significance import PairedTest, Tally
from onsight.metrics.standard import Bleu, Chrf, Ter

METRICS = ("bleu", "meteor", "ter", "chrf")

# One list of lines, or several. A mapping's keys name the lists in messages.
Texts = Lines | Sequence[Lines] | Mapping[str, Lines]


def evaluate(
    systems: Mapping[str, Texts],
    references: Texts,
    *,
    lang: str,
    metrics: Sequence[str] = METRICS,
    tokenized: bool = False,
    baselines: Sequence[str] = (),
    test: PairedTest = "randomization",
    trials: int = significance.DEFAULT_TRIALS,
    seed: int = significance.DEFAULT_SEED,
    cased_ter: bool = False,
    wordnet: str | Path | None = None,
    paraphrases: str | Path | None = None,
) -> Evaluation:
    """Score each system's runs against the references.

    `baselines` names some of the systems, by default the first. Every other system is tested
    against each of them, and a baseline against the baselines before it.
    """
    significance.check_test(test, trials, seed)
    if not systems:
        raise OnsightError("There is no system to score.")
    baselines = _choose(baselines or list(systems)[:1], list(systems), "system")
    makers: dict[str, Callable[[], Metric]] = {
        "bleu": lambda: Bleu(lang, tokenized=tokenized),
        "meteor": lambda: Meteor(
            lang, tokenized=tokenized, wordnet=wordnet, paraphrases=paraphrases
        ),
        "ter": lambda: Ter(lang, tokenized=tokenized, cased=cased_ter),
        "chrf": lambda: Chrf(tokenized=tokenized),
    }
    scorers = {name: makers[name]() for name in _choose(metrics or METRICS, METRICS, "metric")}

    wanted = _named(references, "reference", "reference")
    runs = {name: _named(texts, name, f"{name}, run") for name, texts in systems.items()}
    texts = [*wanted, *(run for own in runs.values() for run in own)]
    check_lines(texts)
    warn_of_tokenization(texts, tokenized=tokenized)
    signatures = {name: scorer.signature(len(wanted)) for name, scorer in scorers.items()}

    tallies = {
        (name, metric): tally
        for metric, scorer in scorers.items()
        for name, tally in _tally(scorer, runs, wanted).items()
    }
    scores = _scores(tallies, baselines, test, trials, seed)
    results = [
        SystemResult(name, {metric: scores[name, metric] for metric in scorers}) for name in systems
    ]
    return Evaluation(results, baselines, signatures, len(wanted[0][1]), test, trials, seed)


def _choose(asked: Sequence[str], known: Sequence[str], kind: str) -> list[str]:
    names = [asked] if isinstance(asked, str) else list(dict.fromkeys(asked))
    for name in names:
        if name not in known:
            raise OnsightError(
                f"There is no {kind} called {name!r}. Choose from {', '.join(known)}."
            )
    return names


def _named(texts: Texts, name: str, numbered_name: str) -> list[NamedLines]:
    if isinstance(texts, str):
        raise OnsightError(f"{name} is one string. Give a list with a string for each sentence.")
    if isinstance(texts, Mapping):
        return list(texts.items()) or [(name, [])]
    if not len(texts) or any(isinstance(item, str) for item in texts):
        return [(name, cast(Lines, texts))]
    return [(f"{numbered_name} {number}", lines) for number, lines in enumerate(texts, 1)]


def _tally(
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


def _scores(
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
