import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, TER
from scipy import stats

from onsight.core.errors import OnsightError
from onsight.metrics import evaluate
from onsight.metrics.significance import paired_p_value

both_tests = pytest.mark.parametrize("test", ["randomization", "bootstrap"])


def reference(sentences):
    return [" ".join(f"w{n}x{k}" for k in range(6 + n % 4)) for n in range(sentences)]


def garble(lines, rate, seed):
    random = np.random.default_rng(seed)
    return [" ".join(w if random.random() > rate else "?" for w in line.split()) for line in lines]


def mean_score(rival, runs, wanted):
    return np.mean([rival.corpus_score(run, [wanted]).score for run in runs])


@both_tests
def test_identical_systems_get_a_p_of_one(test):
    wanted = reference(50)
    runs = [garble(wanted, 0.2, seed) for seed in range(3)]
    for first, second in (runs[0], runs[0]), (runs, runs[::-1]), (runs[:1], runs[:1] * 3):
        result = evaluate({"a": first, "b": second}, wanted, lang="en", test=test, trials=500)
        assert [score.p for score in result["b"].values()] == [{"a": 1}] * 4


@both_tests
@pytest.mark.parametrize("runs", [(1, 1), (3, 3), (1, 3)])
def test_about_five_percent_of_true_nulls_are_rejected(test, runs):
    random = np.random.default_rng(0)
    experiments, rejected = 1500, 0
    for seed in range(experiments):
        # A system's runs share most of their luck, which fools a test that pools them.
        base, system = (random.normal(size=150) + random.normal(0, 0.3, (k, 150)) for k in runs)
        rejected += paired_p_value(base, system, test=test, trials=199, seed=seed) <= 0.05
    assert 0.035 < rejected / experiments < 0.068


def test_randomization_of_right_and_wrong_answers_is_the_sign_test():
    base, system = [0] * 14 + [1] * 6 + [1] * 30, [1] * 14 + [0] * 6 + [1] * 30
    exact = stats.binomtest(14, 20).pvalue
    assert paired_p_value(base, system, trials=100_000) == pytest.approx(exact, abs=0.004)


def test_bootstrap_of_right_and_wrong_answers_is_binomial():
    # The system fails to win when a resample has no more of its 6 wins than of its 4 losses.
    base, system = [0] * 6 + [1] * 4, [1] * 6 + [0] * 4
    p = paired_p_value(base, system, test="bootstrap", trials=100_000)
    assert p == pytest.approx(stats.binom.cdf(5, 10, 0.6), abs=0.005)


def test_randomization_with_runs_equals_trying_every_swap():
    wanted = reference(6)
    base = [garble(wanted, 0.3, seed) for seed in (1, 2)]
    system = [garble(wanted, 0.2, seed) for seed in (3, 4)]

    def gap(swaps):
        kept, given_away = [], []
        for pair in itertools.product(base, system):
            kept.append([pair[not swap][n] for n, swap in enumerate(swaps)])
            given_away.append([pair[swap][n] for n, swap in enumerate(swaps)])
        return abs(mean_score(BLEU(), kept, wanted) - mean_score(BLEU(), given_away, wanted))

    gaps = np.array([gap(swaps) for swaps in itertools.product([0, 1], repeat=6)])
    result = evaluate({"a": base, "b": system}, wanted, lang="en", metrics=["bleu"], trials=50_000)
    assert result["b"]["bleu"].p["a"] == pytest.approx(np.mean(gaps >= gaps[0] - 1e-9), abs=0.01)


def test_bootstrap_is_one_sided_and_knows_that_a_lower_ter_wins():
    wanted = reference(60)
    systems = {"base": garble(wanted, 0.3, 1), "good": garble(wanted, 0.05, 2)}
    systems["bad"] = garble(wanted, 0.6, 3)
    result = evaluate(systems, wanted, lang="en", test="bootstrap", trials=999)
    assert [score.p["base"] for score in result["good"].values()] == [0.001] * 4
    assert [score.p["base"] for score in result["bad"].values()] == [1] * 4


def test_the_mean_the_spread_and_the_interval():
    wanted = reference(300)
    runs = [garble(wanted, rate, seed) for seed, rate in enumerate((0.1, 0.2, 0.3))]
    score = evaluate({"a": runs}, wanted, lang="en", metrics=["ter"])["a"]["ter"]
    each = [TER().corpus_score(run, [wanted]).score for run in runs]
    assert score.runs == pytest.approx(each)
    assert (score.mean, score.spread) == pytest.approx((np.mean(each), np.std(each, ddof=1)))
    edits = np.mean([[line.count("?") for line in run] for run in runs], axis=0)
    lengths = [len(line.split()) for line in wanted]
    rival = stats.bootstrap(
        (edits, lengths),
        lambda edits, lengths, axis: 100 * edits.sum(axis) / lengths.sum(axis),
        paired=True,
        method="percentile",
        random_state=0,
    )
    assert score.interval == pytest.approx(tuple(rival.confidence_interval), abs=0.15)


@both_tests
def test_p_depends_on_the_seed_and_not_on_the_other_systems(test):
    wanted = reference(40)
    a, b, c = (garble(wanted, 0.2, seed) for seed in range(3))
    options = {"lang": "en", "test": test, "trials": 2000, "metrics": ["bleu"]}
    first = evaluate({"a": a, "b": b}, wanted, **options)["b"]["bleu"]
    assert evaluate({"a": a, "c": c, "b": b}, wanted, **options)["b"]["bleu"] == first
    assert evaluate({"a": a, "b": b}, wanted, seed=1, **options)["b"]["bleu"].p != first.p


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=20))
def test_randomization_ignores_the_order_of_the_systems_and_the_unit(pairs):
    base, system = np.array(pairs).T
    p = paired_p_value(base, system, trials=200)
    assert 1 / 201 <= p <= 1
    assert p == paired_p_value(system, base, trials=200)
    assert p == paired_p_value(base * 1e-15, system * 1e-15, trials=200)


@both_tests
def test_memory_does_not_grow_with_the_trials(test):
    def peak(trials):
        tracemalloc.start()
        paired_p_value(np.zeros(200), np.ones(200), test=test, trials=trials)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(100_000) < 1.5 * peak(5000)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1, 0], [1]), {}, "has 2 numbers but the system has 1"),
        (([], []), {}, "one or more sentences"),
        (([1], [float("nan")]), {}, "finite number"),
        (([1], [1]), {"trials": 0}, "from 1 to 1,000,000"),
        (([1], [1]), {"seed": -1}, "0 or more"),
        (([1], [1]), {"test": "t"}, "no test called 't'"),
    ],
)
def test_bad_arguments_are_refused(arguments, options, message):
    with pytest.raises(OnsightError, match=message):
        paired_p_value(*arguments, **options)
