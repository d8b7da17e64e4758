"""`onsight translate`."""

import json
import logging
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from onsight.cli import options
from onsight.core.errors import OnsightError

if TYPE_CHECKING:
    from onsight.core.results import Result
    from onsight.formats.document import Row
    from onsight.jobs.source import Source
    from onsight.translator import Translator

_LANGUAGE = "{lang}"

log = logging.getLogger(__name__)


def translate(
    context: typer.Context,
    file: Annotated[
        Path | None,
        Argument(
            help="A table, a web page, an image folder or a text a line; - for standard input."
        ),
    ] = None,
    target: Annotated[
        list[str] | None, Option("--to", help="Target languages, such as de or de,fr.")
    ] = None,
    source: options.SourceLanguage = None,
    text: Annotated[str | None, Option(help="One text to translate, in place of a file.")] = None,
    image: Annotated[str | None, Option(help="The picture of --text: a path or a URL.")] = None,
    as_json: Annotated[bool, Option("--json", help="Give the whole result of --text.")] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The file to write; with {lang}, one a language."),
    ] = None,
    output_column: Annotated[
        str | None, Option(help="The column to add.", show_default="such as text_de")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Put the translations in place.")] = False,
    memory: Annotated[
        Path | None, Option(help="An earlier output, whose unchanged rows are kept.")
    ] = None,
    products: Annotated[
        Path | None, Option(help="For Shopify's translations file: the product export.")
    ] = None,
    report: Annotated[
        Path | None, Option(help="List the changed and the suspect rows here, as JSON Lines.")
    ] = None,
    explain: Annotated[Path | None, Option(help="Show how rows came about, as a web page.")] = None,
    n_best: Annotated[int, Option(min=0, help="Write so many of each, in Moses' layout.")] = 0,
    mask: options.Mask = None,
    ray: options.Ray = None,
    model: options.Model = None,
    glossary: options.GlossaryFile = None,
    dictionary: options.Dictionaries = None,
    senses: options.Senses = None,
    beam: options.Beam = None,
    features: options.Features = None,
    entities: options.Entities = None,
    device: options.Device = "auto",
    pivots: options.PivotIndex = None,
    system: options.PivotSystem = None,
    scoring: options.Scoring = None,
    instances: options.Instances = None,
    text_column: options.TextColumn = None,
    image_column: options.ImageColumn = None,
    image_list: options.ImageList = None,
    images: options.ImageFolder = None,
    no_images: options.NoImages = False,
    allow_private: options.AllowPrivate = False,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Translate a text or a file, and let the pictures choose the sense of each word."""
    from onsight.formats.textfile import STANDARD_STREAM

    output = None if output == STANDARD_STREAM else output
    targets = options.listed(target)
    if (n_best or text is not None) and (len(targets) > 1 or memory or replace):
        raise OnsightError("--text and --n-best take one language, and no --memory or --replace.")
    if text is not None:
        if file or image_list or report:
            raise OnsightError("--text takes the place of a file, --image-list and --report.")
        raise typer.Exit(_translate_text(context, text, next(iter(targets), None), output))
    if image or as_json:
        raise OnsightError(
            "--image and --json go with --text. For a file, see --images and --report."
        )
    if file is None and sys.stdin.isatty():
        raise OnsightError("Give a file, or a text with --text.")
    if not targets and model and not products:
        targets = [options.languages(context, None)[1]]
    groups = [targets]
    if targets and _LANGUAGE in str(output):
        if not file or any(path and _LANGUAGE not in str(path) for path in (report, explain)):
            raise OnsightError(
                "With {lang} in -o, name the input, and put it in --report and --explain too."
            )
        groups = [[code] for code in targets]
    suspects = []
    for group in groups:
        paths = (_in_language(path, "-".join(group)) for path in (output, report, explain))
        suspects.append(_translate_file(context, file or STANDARD_STREAM, group, *paths))
    raise typer.Exit(options.NEEDS_A_LOOK if any(suspects) else 0)


def _translate_text(
    context: typer.Context, text: str, target: str | None, output: Path | None
) -> int:
    from onsight.cli.progress import log_changes
    from onsight.core.atomic import check_destinations
    from onsight.formats.nbest import result_lines
    from onsight.formats.textfile import write_text
    from onsight.jobs.source import fetched
    from onsight.web.explanations import Explanations

    given = context.params
    image, explain = None if given["no_images"] else given["image"], _path(context, "explain")
    if image and "://" not in image:
        image = str(Path(given["images"] or "", image))
    check_destinations(
        [Path(each) for each in (given["glossary"], image) if each], [output, explain]
    )
    translator = options.translators(context)(target)
    text = options.masker(given["mask"], translator.source)(text)
    (picture,) = fetched([image], given["allow_private"])
    result = translator.translate(text, picture)
    shown = json.dumps(asdict(result), ensure_ascii=False) if given["as_json"] else result.text
    write_text(
        result_lines(0, result, given["n_best"]) if given["n_best"] else [shown, "\n"], output
    )
    log_changes(result)
    if explain:
        page = Explanations()
        page.add("", text, picture, result, translator.explain(text, result.text, picture))
        page.write(explain)
    return options.NEEDS_A_LOOK if result.problems else 0


def _translate_file(
    context: typer.Context,
    file: Path,
    targets: list[str],
    output: Path | None,
    report: Path | None,
    explain: Path | None,
) -> int:
    from onsight.cli.progress import Tally, progress_bar
    from onsight.jobs.memory import Memory, check_not_corrected
    from onsight.jobs.translation import FileJob
    from onsight.web.explanations import Explanations

    given = context.params
    rows, targets = _open(context, file, targets, output, [report, explain])
    earlier = _in_language(_path(context, "memory"), "-".join(targets))
    memory = Memory(earlier, rows.reading) if earlier else None
    if output:
        check_not_corrected(output, rows.reading, memory)
    mask = options.masker(
        given["mask"], options.languages(context, targets[0])[0] if targets else "en"
    )
    tally, page = Tally(), Explanations()

    def on_row(row: "Row", result: "Result", translator: "Translator") -> None:
        place = rows.place(row) + (f" ({translator.target})" if targets[1:] else "")
        tally.add(place, result)
        show("Translating", total, tally.rows)
        if explain and page.has_room(result):
            (picture,) = rows.pictures([row])
            text = mask(row.text)
            page.add(place, text, picture, result, translator.explain(text, result.text, picture))

    job = FileJob(
        rows, targets, options.translators(context), memory, mask, options.mapper(context), on_row
    )
    total, kept = job.counts()
    # A bar would tear the lines that go to the same terminal.
    with progress_bar(bool(output) or not sys.stdout.isatty()) as show:
        show("Translating", total, 0)
        job.write(output, report, given["n_best"])
    if explain:
        page.write(explain)
    tally.log_summary(kept)
    return tally.suspect


def _open(
    context: typer.Context,
    file: Path,
    targets: list[str],
    output: Path | None,
    extras: list[Path | None],
) -> tuple["Source", list[str]]:
    """Read the file and check the call, before any work. Also return the targets to make."""
    from onsight.core.atomic import check_destinations
    from onsight.core.languages import language_code
    from onsight.jobs.source import Source

    given = context.params
    writing = {"output": given["output_column"], "replace": given["replace"]}
    rows = Source(file, options.reading(context, targets=tuple(targets), **writing))
    if rows.document.names_targets:
        asked = {language_code(code) for code in targets}
        targets = [code for code in rows.own_targets if not asked or language_code(code) in asked]
    elif given["products"]:
        raise OnsightError(
            f"{rows.name}: is not Shopify's translations file, which --products is for."
        )
    elif not targets:
        raise OnsightError("Name the target language with --to, such as --to de.")
    for code in targets:
        options.languages(context, code)
    inputs = [*rows.paths, *filter(None, [_path(context, "glossary")])]
    check_destinations(inputs, [output, *extras])
    check_destinations(filter(None, [_path(context, "memory")]), extras)
    if not given["n_best"]:
        rows.check_output_name(output)
        if rows.format in ("xlsx", "parquet") and not output and sys.stdout.isatty():
            raise OnsightError(
                f"{rows.name}: its translation is not text to show. Name it with -o."
            )
    if rows.row_count and not rows.picture_count and not given["no_images"]:
        if given["images"] and not rows.document.names_targets:
            raise OnsightError(
                f"{rows.name}: names no pictures. Give --image-list or --image-column."
            )
        hint = " See --products." if rows.document.names_targets else ""
        log.info("%s names no pictures, so its text is translated alone.%s", rows.name, hint)
    elif given["products"]:
        log.info("%d of the %d texts have a product's photo.", rows.picture_count, rows.row_count)
    return rows, targets


def _path(context: typer.Context, name: str) -> Path | None:
    return Path(context.params[name]) if context.params[name] else None


def _in_language(path: Path | None, code: str) -> Path | None:
    return path and Path(str(path).replace(_LANGUAGE, code))
