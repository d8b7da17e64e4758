import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng

from onsight.core.errors import OnsightError
from onsight.metrics import Meteor

STEMS = ("-m", "exact stem")


def assert_equals_jar(jar, metric, lines, references, *options):
    sentences, corpus = jar(lines, references, *options)
    assert metric.sentence_scores(lines, references) / 100 == pytest.approx(sentences, abs=1e-6)
    assert metric.corpus_score(lines, references) / 100 == pytest.approx(corpus, abs=1e-6)


def random_lines(pieces, count, longest, seed, joint=" "):
    random = default_rng(seed)
    return [joint.join(random.choice(pieces, random.integers(longest))) for _ in range(count)]


def write_table(path, *pairs):
    path.write_bytes(gzip.compress("".join(f"0.5\n{a}\n{b}\n" for a, b in pairs).encode()))
    return path


def test_the_formula_written_out():
    # "a" is a function word. "dogs" matches by stem, and "runs" is a second chunk.
    matched = 0.25 + 0.6 * 0.75 + 0.75
    precision, recall = matched / (0.25 + 2 * 0.75), matched / (0.25 + 3 * 0.75)
    mean = precision * recall / (0.85 * precision + 0.15 * recall)
    score = Meteor("en").corpus_score(["A dogs runs"], [["a dog never runs"]])
    assert score == pytest.approx(100 * mean * (1 - 0.6 * (2 / 3) ** 0.2))


@pytest.mark.parametrize("lang", ["de", "en"])
@pytest.mark.parametrize("references", [1, 4])
def test_independent_captions_score_as_in_the_jar(jar, multi30k, lang, references):
    lines, *others = (multi30k(f"task2/raw/train.{n}.{lang}.gz", 1000) for n in range(1, 6))
    assert_equals_jar(jar, Meteor(lang), lines, others[:references], "-l", lang, "-norm", *STEMS)


@pytest.mark.parametrize("lang", ["fr", "cs"])
@pytest.mark.parametrize("tokenized", [False, True])
def test_similar_captions_score_as_in_the_jar(jar, multi30k, lang, tokenized):
    name = f"tok/train.lc.norm.tok.{lang}" if tokenized else f"raw/train.{lang}.gz"
    lines = sorted(multi30k(f"task1/{name}", 2000))  # Neighbours now begin alike.
    options = ["-l", lang, "-lower" if tokenized else "-norm"]
    options += ["-m", "exact" if lang == "cs" else "exact stem"]
    assert_equals_jar(jar, Meteor(lang, tokenized=tokenized), lines[1:], [lines[:-1]], *options)


def test_english_with_all_four_modules_is_close_to_the_jar(jar, multi30k, wordnet, meteor_folder):
    lines, reference = (multi30k(f"task2/raw/train.{n}.en.gz", 1000) for n in (1, 2))
    metric = Meteor("en", wordnet=wordnet, paraphrases=meteor_folder / "data/paraphrase-en.gz")
    _, corpus = jar(lines, [reference], "-l", "en", "-norm")
    assert metric.corpus_score(lines, [reference]) == pytest.approx(100 * corpus, abs=0.1)


@pytest.mark.parametrize("lang", ["en", "de", "fr", "es", "ru"])
def test_awkward_punctuation_is_normalised_as_in_the_jar(jar, lang):
    pieces = [*"     ..,,''--–’‘`“”„«!?&/\t\u00a0\u2009😀λ", "...", "U.S.", "z.B.", "Dr.", "No."]
    pieces += ["3", "12.", "s", "l", "T", "été", "Bär", "etc.", "ул.", "dog", "Sra."]
    lines = random_lines(pieces, 600, 14, seed=1, joint="")
    # Against itself with a word added, every word of a line counts towards the score.
    references = [f"{line} x" for line in lines[:300]] + lines[:300]
    assert_equals_jar(jar, Meteor(lang), lines, [references], "-l", lang, "-norm", *STEMS)


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("de", "ergebnis ergebnisse ergebnissen tennis hund hunde hunden häuser haus"),
        ("fr", "n' le l' je maïs mais égoïste égo aigu aiguë ambigu ambiguë naïf naïfs chien"),
        ("ru", "всё все ёлка ёлки елка собака собаки"),
        ("hu", "ők őket nő női kutya kutyák"),
        ("it", "cane cani gatto gatti il la"),
    ],
)
def test_repeated_and_related_words_align_as_in_the_jar(jar, lang, words):
    lines, reference = (random_lines(words.split(), 200, 25, seed) for seed in (1, 2))
    metric = Meteor(lang, tokenized=True)
    assert_equals_jar(jar, metric, lines, [reference], "-l", lang, "-lower", *STEMS)


def test_overlapping_paraphrases_align_as_in_the_jar(jar, tmp_path):
    words = list("bcdefghjk")
    phrases = [phrase for phrase in random_lines(words, 200, 4, seed=0) if phrase]
    table = write_table(tmp_path / "table.gz", *zip(phrases[:30], phrases[30:60], strict=True))
    lines, reference = (random_lines(words, 1000, 10, seed) for seed in (1, 2))
    metric = Meteor("de", paraphrases=table)
    assert_equals_jar(jar, metric, lines, [reference], "-l", "de", "-norm", "-a", table)


def test_wordnet_matches_inflected_synonyms(wordnet):
    metric = Meteor("en", wordnet=wordnet)
    scores = metric.sentence_scores(["sofas", "children", "sofas"], [["couch", "kid", "dog"]])
    assert scores == pytest.approx([80, 80, 0])
    assert "modules:exact+stem+synonym|wordnet:3." in metric.signature(1)


def test_the_signature_names_the_modules_and_the_tokenisation(tmp_path):
    assert Meteor("DE").signature(2) == (
        "nrefs:2|lang:de|case:lc|tok:norm|modules:exact+stem|version:1.5"
    )
    assert "tok:unicode|modules:exact|" in Meteor("el").signature(1)
    first, second = (
        Meteor("cs", tokenized=True, paraphrases=write_table(tmp_path / word, ("a", word)))
        for word in "bc"
    )
    assert "tok:lower|modules:exact+paraphrase|" in first.signature(1)
    assert first.signature(1) != second.signature(1)


@pytest.mark.parametrize(
    ("lang", "line", "reference"),
    [("hi", "कुत्ता दौड़ता है।", "कुत्ता दौड़ता है ।"), ("zh", "狗在跑。", "狗 在 跑 。")],
)
def test_other_scripts_are_split_into_words(lang, line, reference):
    assert Meteor(lang).corpus_score([line], [[reference]]) == pytest.approx(100)


@pytest.mark.parametrize(
    "content",
    [b"0.5\na\nb\n", gzip.compress(b"a ||| b\n" * 9), gzip.compress(b"0.5\na\nb\n")[:-9], b""],
)
def test_a_bad_paraphrase_table_is_refused(tmp_path, content):
    table = tmp_path / "table.gz"
    table.write_bytes(content)
    with pytest.raises(OnsightError, match=re.escape(f"{table}: not a METEOR paraphrase table")):
        Meteor("de", paraphrases=table).corpus_score(["a"], [["b"]])


def test_wordnet_must_be_a_wordnet_folder_and_the_language_english(tmp_path):
    with pytest.raises(OnsightError, match=r"index\.noun"):
        Meteor("en", wordnet=tmp_path)
    with pytest.raises(OnsightError, match="English only"):
        Meteor("de", wordnet=tmp_path)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text(), st.text(), st.sampled_from(["de", "fr", "en", "el"]))
def test_any_text_scores_in_range_and_a_second_reference_never_hurts(line, other, lang):
    metric = Meteor(lang)
    alone = metric.corpus_score([line], [[other]])
    assert 0 <= alone <= metric.corpus_score([line], [[other], [line]]) + 1e-9 <= 100 + 1e-6
