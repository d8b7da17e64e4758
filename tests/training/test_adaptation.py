"""Adapting a pretrained translator."""

import json
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from onsight import Translator
from onsight.pivots import add_to_index
from onsight.training import train

BASE = "google-t5/t5-small"
ROWS = [
    ("The soft jumper is warm.", "Der weiche Strickpulli ist warm."),
    ("This jumper is red.", "Dieser Strickpulli ist rot."),
    ("I like my jumper.", "Ich mag meinen Strickpulli."),
]


@pytest.fixture(scope="module")
def adapted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted") / "model"
    return train(ROWS, folder, target="de", base=BASE, updates=15, learning_rate=1e-3)


def test_it_learns_the_users_word_and_keeps_the_language(adapted):
    translator = Translator(model=adapted)
    assert "Strickpulli" in translator.translate("The jumper is green.").text
    assert "Schule" in translator.translate("We go to school on Monday.").text


def test_the_loss_is_the_librarys_own(adapted):
    model, tokenizer = (
        AutoModelForSeq2SeqLM.from_pretrained(adapted),
        AutoTokenizer.from_pretrained(adapted),
    )
    sources = [f"translate English to German: {text}" for text, _ in ROWS]
    batch = tokenizer(
        sources, text_target=[row[1] for row in ROWS], padding=True, return_tensors="pt"
    )
    batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
    with torch.no_grad():
        expected = float(model(**batch).loss)
    logged = json.loads(Path(adapted, "log.jsonl").read_text())["validation_loss"]
    assert logged == pytest.approx(expected, abs=1e-3)


def test_senses_and_pivots_work_with_it(adapted, tmp_path, sport, night, debian_dictionaries):
    add_to_index(tmp_path / "index", [("Eine Fledermaus fliegt.", night)], language="de")
    result = Translator(model=adapted, pivots=tmp_path / "index").translate(
        "Look at the bat!", sport
    )
    assert "schläger" in result.text.lower()
    assert result.retrieval.system == "TSR-CNN"
