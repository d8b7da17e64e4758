"""`onsight probe`: does a system use the picture?"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from onsight.cli import options
from onsight.core.errors import OnsightError

if TYPE_CHECKING:
    from onsight.experiments.masking import Masker
    from onsight.experiments.probes import Accuracy

probe = Typer(no_args_is_help=True, help="Test whether a system really uses the picture.")

Seed = Annotated[int, Option(help="The seed of the shuffle and of the test.")]
AsJson = Annotated[bool, Option("--json", help="Give the result as JSON.")]


@probe.command()
def shuffle(
    context: Context,
    file: Annotated[Path, Argument(help="A table with references, or a text a line.")],
    target: options.Target,
    source: options.SourceLanguage = "en",
    ref: Annotated[
        Path | None, Option(help="The references, one a line.", show_default="the column text_de")
    ] = None,
    mask: Annotated[
        str | None, Option(help="Hide colours, nouns, first:K (all but K words) or a file's words.")
    ] = None,
    seed: Seed = 12345,
    as_json: AsJson = False,
    model: options.Model = None,
    glossary: options.GlossaryFile = None,
    dictionary: options.Dictionaries = None,
    device: options.Device = "auto",
    text_column: options.TextColumn = "text",
    image_column: options.ImageColumn = None,
    image_list: options.ImageList = None,
    images: options.ImageFolder = None,
    encoding: options.Encoding = None,
) -> None:
    """Score translations made with the right pictures against those made with shuffled ones."""
    from onsight.experiments.probes import shuffle_probe
    from onsight.formats.document import Columns
    from onsight.formats.textfile import read_lines, write_text
    from onsight.jobs.source import Reading, Source
    from onsight.metrics.report import to_json, to_table

    rows = Source(
        file, Reading(Columns(text_column, image_column), image_list, images, None, encoding)
    )
    if ref:
        references = read_lines(ref, encoding)
        if len(references) != rows.row_count:
            raise OnsightError(f"{file} has {rows.row_count} rows but {ref} has {len(references)}.")
    elif rows.format == "lines":
        raise OnsightError(f"{file}: a line file needs its references in --ref.")
    else:
        column = Columns(f"{text_column}_{target.lower()}", use_images=False)
        references = [row.text for row in Source(file, Reading(column, encoding=encoding)).rows()]
    masker = _masker(mask, source, target, dictionary or []) if mask else None
    pairs = [(row.text, row.image or None) for row in rows.rows()]
    found = shuffle_probe(options.translator(context), pairs, references, mask=masker, seed=seed)
    write_text([to_json(found) if as_json else to_table(found)], None)


@probe.command()
def senses(
    context: Context,
    file: Annotated[Path, Argument(help="JSON Lines with text, image, right and wrong.")],
    target: options.Target,
    source: options.SourceLanguage = "en",
    seed: Seed = 12345,
    as_json: AsJson = False,
    model: options.Model = None,
    glossary: options.GlossaryFile = None,
    dictionary: options.Dictionaries = None,
    device: options.Device = "auto",
    images: options.ImageFolder = None,
) -> None:
    """Measure how often a translation holds the sense that its picture shows."""
    from onsight.experiments.probes import sense_probe
    from onsight.formats.probe_sets import read_senses

    examples = read_senses(file, images)
    _show("Sense", sense_probe(options.translator(context), examples, seed=seed), as_json)


@probe.command()
def contrastive(
    context: Context,
    folder: Annotated[Path, Argument(help="A CoMMuTE folder for one pair, such as en-de/.")],
    target: options.Target,
    seed: Seed = 12345,
    as_json: AsJson = False,
    model: options.Model = None,
    device: options.Device = "auto",
    images: options.ImageFolder = None,
) -> None:
    """Measure how often the correct translation scores better than the incorrect one."""
    from onsight.core.languages import language_code
    from onsight.experiments.probes import contrastive_probe
    from onsight.formats.probe_sets import read_commute

    examples = read_commute(folder, language_code(target), images)
    found = contrastive_probe(options.translator(context), examples, seed=seed)
    _show("Contrastive", found, as_json)


def _masker(name: str, source: str, target: str, dictionaries: list[Path]) -> "Masker":
    from onsight.core.languages import language_code
    from onsight.experiments import masking
    from onsight.formats.textfile import read_lines
    from onsight.senses.freedict import load_lexicon

    source, target = language_code(source), language_code(target)
    kind, _, count = name.partition(":")
    if kind == "first" and count.isdecimal():
        return masking.mask_after(int(count))
    if name == "nouns":
        return masking.mask_nouns(load_lexicon(source, target, dictionaries))
    if name in ("colours", "colors") and source == "en":
        return masking.mask_colours()
    if Path(name).is_file():
        return masking.mask_words(read_lines(Path(name)))
    raise OnsightError(
        f"--mask takes colours (for English), nouns, first:K or a file of words, not {name!r}."
    )


def _show(kind: str, accuracy: "Accuracy", as_json: bool) -> None:
    if as_json:
        print(json.dumps(asdict(accuracy), indent=2))
        return
    print(f"{kind} accuracy on {accuracy.rows:,} rows")
    print(f"  right pictures     {accuracy.right_pictures:5.1f}%")
    print(f"  shuffled pictures  {accuracy.shuffled_pictures:5.1f}%")
    print(f"  no pictures        {accuracy.no_pictures:5.1f}%")
    print(f"p = {accuracy.p:.4f} for right against shuffled pictures (approximate randomisation)")
