"""`onsight evaluate`: score translations and test the differences."""

import os
from collections.abc import Container
from pathlib import Path
from typing import Annotated, Literal

import typer

from onsight.core.errors import OnsightError

_FORMAT_BY_SUFFIX = {".md": "markdown", ".tex": "latex", ".json": "json"}


def evaluate(
    systems: Annotated[
        list[str],
        typer.Argument(
            metavar="SYSTEM...",
            help="A file with one translation a line, or NAME=FILE,FILE,... for a system with "
            "several runs. Giving a NAME again adds runs.",
        ),
    ],
    ref: Annotated[
        list[Path], typer.Option("--ref", "-r", help="The reference file. Repeat for several.")
    ],
    lang: Annotated[str, typer.Option(help="The language of the translations, such as de.")],
    baseline: Annotated[
        list[str] | None,
        typer.Option(help="A system to test against; by default the first. Repeat for several."),
    ] = None,
    metrics: Annotated[
        str, typer.Option(help="The metrics, separated by commas.")
    ] = "bleu,meteor,ter,chrf",
    tokenized: Annotated[
        bool,
        typer.Option(
            "--tokenized", help="The files are tokenised: score them in lower case, as in Multi30k."
        ),
    ] = False,
    moses: Annotated[
        bool,
        typer.Option(
            "--moses", help="Tokenise raw files as Multi30k's are, then score as --tokenized."
        ),
    ] = False,
    test: Annotated[
        Literal["randomization", "bootstrap"], typer.Option(help="The paired significance test.")
    ] = "randomization",
    trials: Annotated[int, typer.Option(help="How many shuffles or resamples.")] = 10_000,
    seed: Annotated[int, typer.Option(help="The seed of the test and the intervals.")] = 12345,
    cased_ter: Annotated[
        bool, typer.Option("--cased-ter", help="Count a change of letter case as an edit in TER.")
    ] = False,
    wordnet: Annotated[
        Path | None, typer.Option(help="A WordNet folder, for METEOR's English synonyms.")
    ] = None,
    paraphrases: Annotated[
        Path | None, typer.Option(help="A METEOR paraphrase table, such as paraphrase-de.gz.")
    ] = None,
    output_format: Annotated[
        Literal["table", "markdown", "latex", "json"] | None,
        typer.Option("--format", help="By default a table, or what the ending of -o says."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The files' text encoding, if it is not detected.")
    ] = None,
) -> None:
    """Score translations with BLEU, METEOR, TER and chrF, and test the differences."""
    from functools import cache

    import onsight.metrics
    from onsight.core.atomic import check_destinations
    from onsight.formats.textfile import STANDARD_STREAM, read_lines, write_text
    from onsight.metrics.report import FORMATS

    # The products are small, and on a busy machine threads spend longer waiting for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if as_json and output_format not in (None, "json"):
        raise OnsightError(f"Choose --json or --format {output_format}, not both.")
    runs = _group_runs(systems)
    if output == STANDARD_STREAM:
        output = None
    check_destinations([*ref, *(path for paths in runs.values() for path in paths)], [output])
    implied = _FORMAT_BY_SUFFIX.get(output.suffix.lower() if output else "", "table")
    render = FORMATS["json" if as_json else output_format or implied]

    read_once = cache(read_lines)  # A pipe cannot be read twice.

    def prepared(lines: list[str]) -> list[str]:
        if not moses:
            return lines
        from onsight.core.languages import language_code
        from onsight.text.moses import is_tokenized, tokenize

        return lines if is_tokenized(lines) else [tokenize(x, language_code(lang)) for x in lines]

    def read(paths: list[Path]) -> dict[str, list[str]]:
        texts: dict[str, list[str]] = {}
        for path in paths:
            texts[_unused_name(str(path), texts)] = prepared(read_once(path, encoding))
        return texts

    evaluation = onsight.metrics.evaluate(
        {name: read(paths) for name, paths in runs.items()},
        read(ref),
        lang=lang,
        metrics=metrics.lower().replace(",", " ").split(),
        tokenized=tokenized or moses,
        baselines=baseline or (),
        test=test,
        trials=trials,
        seed=seed,
        cased_ter=cased_ter,
        wordnet=wordnet,
        paraphrases=paraphrases,
    )
    write_text([render(evaluation)], output)


def _group_runs(arguments: list[str]) -> dict[str, list[Path]]:
    """Return each system's files. The name of a file that exists is never taken apart."""
    runs: dict[str, list[Path]] = {}
    for argument in arguments:
        name, equals, files = argument.partition("=")
        if os.path.lexists(argument) or not equals:
            runs[_unused_name(argument, runs)] = _paths(argument)
        elif name and files:
            runs.setdefault(name, []).extend(_paths(files))
        else:
            raise OnsightError(f"{argument!r} is not a file, nor of the form NAME=FILE.")
    return runs


def _paths(files: str) -> list[Path]:
    names = [files] if os.path.lexists(files) else files.split(",")
    if not all(names):
        raise OnsightError(f"{files!r} has an empty file name.")
    # Not every shell expands the ~ in NAME=~/file.
    return [Path(os.path.expanduser(name)) for name in names]  # noqa: PTH111


def _unused_name(name: str, taken: Container[str]) -> str:
    unused, number = name, 1
    while unused in taken:
        number += 1
        unused = f"{name} ({number})"
    return unused
