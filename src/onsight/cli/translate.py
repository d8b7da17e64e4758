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
    from onsight.translator import Translator

NEEDS_A_LOOK = 1

log = logging.getLogger(__name__)


def translate(
    context: typer.Context,
    target: options.Target,
    file: Annotated[
        Path | None, Argument(help="CSV, TSV, JSON Lines or a text a line; - for standard input.")
    ] = None,
    source: options.SourceLanguage = "en",
    text: Annotated[str | None, Option(help="One text to translate, in place of a file.")] = None,
    image: Annotated[Path | None, Option(help="The picture of --text.")] = None,
    as_json: Annotated[bool, Option("--json", help="Give the whole result of --text.")] = False,
    output: Annotated[Path | None, Option("--output", "-o", help="The file to write.")] = None,
    output_column: Annotated[
        str | None, Option(help="The column to add.", show_default="such as text_de")
    ] = None,
    report: Annotated[
        Path | None, Option(help="List the changed and the suspect rows here, as JSON Lines.")
    ] = None,
    no_images: Annotated[bool, Option("--no-images", help="Translate the text alone.")] = False,
    model: options.Model = None,
    glossary: options.GlossaryFile = None,
    dictionary: options.Dictionaries = None,
    device: options.Device = "auto",
    text_column: options.TextColumn = "text",
    image_column: options.ImageColumn = None,
    image_list: options.ImageList = None,
    images: options.ImageFolder = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Translate a text or a file, and let the pictures choose the sense of each word."""
    from onsight.cli.progress import show_progress
    from onsight.core.atomic import check_destinations
    from onsight.formats.document import Columns
    from onsight.formats.textfile import STANDARD_STREAM
    from onsight.jobs.source import Reading, Source
    from onsight.jobs.translation import translate_file

    output = None if output == STANDARD_STREAM else output
    others = [path for path in (glossary, image) if path]
    if text is not None:
        if file or image_list or report:
            raise OnsightError("--text takes the place of a file, --image-list and --report.")
        check_destinations(others, [output])
        picture = None if no_images or image is None else (images or Path()) / image
        raise typer.Exit(
            _translate_text(options.translator(context), text, picture, output, as_json)
        )
    if image or as_json:
        raise OnsightError(
            "--image and --json go with --text. For a file, see --images and --report."
        )
    if file is None and sys.stdin.isatty():
        raise OnsightError("Give a file, or a text with --text.")

    added = output_column or f"{text_column}_{target.lower()}"
    columns = Columns(text_column, image_column, added, use_images=not no_images)
    rows = Source(file or STANDARD_STREAM, Reading(columns, image_list, images, format, encoding))
    check_destinations([*rows.paths, *others], [output, report])
    rows.check_output_name(output)
    is_blind = rows.row_count and not rows.picture_count and not no_images
    if is_blind and images:
        raise OnsightError(
            f"{rows.file.name}: names no pictures. Give --image-list or --image-column."
        )
    translator = options.translator(context)
    if is_blind:
        log.info("%s names no pictures, so its text is translated alone.", rows.file.name)
    # A bar would tear the lines that go to the same terminal.
    with show_progress(
        rows.file.name, rows.row_count, bool(output) or not sys.stdout.isatty()
    ) as tally:
        translate_file(translator, rows, output, report, tally.add)
    raise typer.Exit(NEEDS_A_LOOK if tally.suspect else 0)


def _translate_text(
    translator: "Translator", text: str, image: Path | None, output: Path | None, as_json: bool
) -> int:
    from onsight.cli.progress import log_changes
    from onsight.formats.textfile import write_text

    result = translator.translate(text, image)
    shown = json.dumps(asdict(result), ensure_ascii=False) if as_json else result.text
    write_text([shown, "\n"], output)
    log_changes(result)
    return NEEDS_A_LOOK if result.problems else 0
