"""Scores as the word-region alignment paper sets them out."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from onsight.experiments.reproduction.workspace import markdown_table
from onsight.experiments.reproduction.wra_paper import MARKS, published
from onsight.experiments.reproduction.wra_plan import Table
from onsight.metrics import evaluate
from onsight.text import moses

_KEY = (
    "BLEU / METEOR on lower-cased Moses tokens, {runs}. †, ‡ and \\* mark a BLEU above that of "
    "nmt, mnmt and ramnmt (bootstrap, p < 0.05). This METEOR has no paraphrases, so it runs lower "
    "than the paper's."
)


class Outputs(NamedTuple):
    """For one test set: by system, each run's tokenised lines."""

    right: dict[str, list[list[str]]]
    shuffled: dict[str, list[list[str]]]


def render(table: Table, outputs: Mapping[str, Outputs], seeds: int) -> str:
    columns: dict[str, dict[str, str]] = {}
    for test, own in outputs.items():
        columns |= _columns(table, test, own) if own.right else {}
    columns = {title: cells for title, cells in columns.items() if any(cells.values())}
    rows = [[name, *(cells.get(name, "") for cells in columns.values())] for name in table.systems]
    key = _KEY.format(runs=f"the mean of {seeds} runs" if seeds > 1 else "one run")
    return f"{table.title}\n\n{markdown_table(['System', *columns], rows)}\n\n{key}"


def _columns(table: Table, test: str, outputs: Outputs) -> dict[str, dict[str, str]]:
    language = table.pair[1]
    references = [moses.tokenize(row.translation, language) for row in table.tests[test]]
    score = partial(
        evaluate, references=references, lang=language, tokenized=True, test="bootstrap"
    )
    baselines = [system for system in MARKS if system in outputs.right]
    found = score(outputs.right, metrics=["bleu", "meteor"], baselines=baselines)

    def cell(system: str) -> str:
        bleu, meteor = found[system]["bleu"], found[system]["meteor"]
        marks = "".join(MARKS.get(other, "") for other, p in bleu.p.items() if p < 0.05)
        return f"{bleu.mean:.1f}{marks} / {meteor.mean:.1f}"

    def control(system: str) -> str:
        both = score(
            {"shuffled": outputs.shuffled[system], "right": outputs.right[system]}, metrics=["bleu"]
        )
        p = both["right"]["bleu"].p["shuffled"]
        return f"{both['shuffled']['bleu'].mean:.1f} (p {'< 0.001' if p < 0.001 else f'= {p:.3f}'})"

    comparable = table.systems if table.is_whole else ()
    return {
        test: {system: cell(system) for system in outputs.right},
        f"{test}, shuffled photos": {system: control(system) for system in outputs.shuffled},
        f"{test}, paper": {
            system: published(system, test, table.pair) or "" for system in comparable
        },
    }
