"""Folders of every released format version still open, and give what they gave."""

from pathlib import Path

import pytest

from onsight import Translator
from onsight.pivots import Candidate, Pivots

STORED = Path(__file__).with_name("stored") / "1"


@pytest.mark.parametrize(
    ("preset", "totals"),
    [("wra-i-hard", [-0.2762, -0.2504]), ("transformer-wra", [-0.2167, -0.1637])],
)
def test_a_model_and_its_feature_store(preset, totals):
    translator = Translator(model=STORED / preset, features=STORED / "features")
    results = list(translator.translate_all([("A bat", "animal"), ("A bat", "club")]))
    assert [result.text for result in results] == ["Eine Fledermaus", "Eine Keule"]
    assert [result.log_probabilities[0] for result in results] == pytest.approx(totals, abs=1e-3)


@pytest.mark.parametrize("system", ["cnn", "hca"])
def test_a_pivot_index(system):
    places = {"features": STORED / "features", "categories": {"club": ["club"]}}
    candidates = [Candidate("Eine Fledermaus", -1, 3), Candidate("Eine Keule", -1, 3)]
    ((order, retrieval),) = Pivots(STORED / "index", system=system, **places).rerank(
        [candidates], ["club"]
    )
    assert (order, [pivot.image for pivot in retrieval.pivots]) == ([1, 0], ["twin"])
    assert not retrieval.fell_back
