"""The review page, the judging page and the explanation, in Chromium."""

import csv
import json
from pathlib import Path

from playwright.sync_api import expect
from scipy.stats import binomtest

from onsight.experiments.judging import Comparison
from onsight.web.judging import create_judge

MARKUP = "<img src=x onerror=document.title=1>"
expect.set_options(timeout=120_000)


def test_a_caption_is_shown_with_and_without_its_picture(page, server, sport, debian_dictionaries):
    page.goto(server)
    page.get_by_label("Photo (or drop").set_input_files(sport)
    page.get_by_role("textbox", name="Caption").fill(f"Look at the bat! {MARKUP}")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#answer mark")).to_have_count(2)
    after, before = page.locator("#answer mark").all_inner_texts()
    assert "schläger" in after.lower() and before.startswith("Fleder")
    assert page.locator("#answer dt").all_inner_texts()[1:] == [
        "Without the picture",
        "Alternatives",
    ]
    assert MARKUP in page.locator("#answer dd").first.inner_text()
    assert (page.locator("#answer img").count(), page.title()) == (0, "Onsight")


def test_a_table_is_reviewed_corrected_and_downloaded(
    page, server, sport, tmp_path, debian_dictionaries
):
    rows = [
        ["1", f"A dog. {MARKUP}", ""],
        ["2", "A cat.\nA hat.", "gone.png"],
        ["3", "Look at the bat!", "x/sport.png"],
    ]
    with (tmp_path / "shop.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["id", "text", "image"], *rows])
    page.goto(server)
    page.get_by_label("Table", exact=True).set_input_files(tmp_path / "shop.csv")
    dropped = page.evaluate_handle(
        """(bytes) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], "sport.png", {type: "image/png"}));
            return files;
        }""",
        list(sport.read_bytes()),
    )
    page.dispatch_event("#table", "drop", {"dataTransfer": dropped})
    page.get_by_role("button", name="Translate the table").click()
    expect(page.locator("#rows li")).to_have_count(3)
    assert page.locator("#rows label .text").all_text_contents() == [
        row[1] for row in reversed(rows)
    ]
    expect(page.locator("#rows .problem")).to_have_text("no photo is called gone.png")
    page.get_by_label("Look at the bat!").fill("=Schläger; neu")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    with download.value.path().open(newline="") as file:
        _, *written = csv.reader(file, delimiter=";")
    assert download.value.suggested_filename == "shop.de.csv"
    assert [row[:3] for row in written] == rows
    assert [row[3] for row in written] == [
        f"Ein Hund. {MARKUP}",
        "Eine Katze.\nEin Hut.",
        "'=Schläger; neu",
    ]


def test_judging_is_blind_saved_at_once_and_resumed(cli, page, serve, night):
    sources = [f"Source {number} {MARKUP}" for number in range(9)]
    first, second = (
        ["same", *(f"{word} {n} {MARKUP}" for n in range(8))] for word in ("poor", "good")
    )
    for name, lines in {"s.en": sources, "a.de": first, "b.de": second}.items():
        Path(name).write_text("\n".join(lines))
    rows, shown_first = list(zip(sources, [night] * 9, first, second, strict=True)), set()
    for sitting in (0, 4):
        page.goto(
            serve(
                create_judge(Comparison(("a.de", "b.de"), rows, Path("b.de.judged.jsonl"), seed=1))
            )
        )
        for done in range(sitting, sitting + 4):
            expect(page.get_by_role("status")).to_have_text(f"{done} of 8 judged.")
            assert "a.de" not in page.content() and MARKUP in page.inner_text("#source")
            shown_first.add(is_good := page.inner_text("#first").startswith("good"))
            accuracy = ["Space"] if is_good else ["ArrowDown"] * 2
            for key in ("Tab", *accuracy, "Tab", "ArrowDown", "Tab", "Enter"):
                page.keyboard.press(key)
        expect(page.get_by_role("status")).to_have_text(f"{sitting + 4} of 8 judged.")
        with Path("b.de.judged.jsonl").open("a") as file:
            file.write('{"line": 2, "accu')
    report = cli("judge", "a.de", "b.de", "--source", "s.en", "--report").out
    assert shown_first == {True, False} and report.strip() == page.inner_text("#report")
    assert f"accuracy: A 0, B 8, tie 0, p = {binomtest(8, 8).pvalue:.4f}" in report
    assert "B better 0 8 0" in " ".join(report.split())
    assert (
        "another comparison"
        in cli("judge", "b.de", "a.de", "--source=s.en", "-o", "b.de.judged.jsonl").err
    )


def test_a_sample_is_drawn_once(tmp_path):
    rows, path = [(str(n), None, "a", "b") for n in range(100)], tmp_path / "answers"
    drawn = Comparison(("a", "b"), rows, path, sample=5).items
    assert len(drawn) == json.loads(path.read_text())["sample"] == 5
    assert Comparison(("a", "b"), rows, path).items == drawn


def test_the_explanation_shows_markup_as_text(cli, page, toy, toy_model):
    text = f"I see a bat {MARKUP}"
    model = ["--model", toy_model, "--features", toy.store]
    cli("translate", "--text", text, "--image", "1.jpg", *model, "--explain", "page.html")
    page.goto(Path("page.html").resolve().as_uri())
    assert (page.locator("dd").first.inner_text(), page.locator("img").count()) == (text, 0)
    assert "old bat" in page.get_by_role("table", name="Alignment").inner_text()
