"""`onsight serve` and `onsight judge`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from onsight.cli import options
from onsight.core.errors import OnsightError

Port = Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")]


def serve(
    context: Context,
    target: Annotated[
        list[str] | None, Option("--to", help="Target languages.", show_default="de,fr")
    ] = None,
    source: options.SourceLanguage = None,
    host: Annotated[str, Option(help="Any but loopback needs an API key.")] = "127.0.0.1",
    port: Port = 5000,
    api_key: Annotated[
        str | None, Option(envvar="ONSIGHT_API_KEY", help="The key that clients must send.")
    ] = None,
    model: options.Model = None,
    glossary: options.GlossaryFile = None,
    dictionary: options.Dictionaries = None,
    senses: options.Senses = None,
    beam: options.Beam = None,
    device: options.Device = "auto",
    pivots: options.PivotIndex = None,
    system: options.PivotSystem = None,
    scoring: options.Scoring = None,
) -> None:
    """Serve the LibreTranslate API, with pictures, and a page to translate and review on."""
    from onsight.vision.embedder import Embedder
    from onsight.web.api import create_app
    from onsight.web.guard import is_loopback
    from onsight.web.listening import listen, reserve

    if not (is_loopback(host) or api_key):
        raise OnsightError(f"Listening on {host} needs --api-key or ONSIGHT_API_KEY.")
    targets: list[str | None] = [*options.listed(target)]
    if not targets:
        is_particular = model or glossary or pivots or source not in (None, "en")
        targets = [None] if is_particular else ["de", "fr"]
    with reserve(host, port) as reserved:
        make = options.translators(context, embedder=Embedder(device))
        listen(create_app(list(map(make, targets)), api_key), reserved)


def judge(
    context: Context,
    first: Annotated[Path, Argument(metavar="A", help="One system's translations, one a line.")],
    second: Annotated[Path, Argument(metavar="B", help="The other's.")],
    source: Annotated[Path, Option(help="The source: a text a line, or a table.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="The answers.", show_default="B.judged.jsonl")
    ] = None,
    sample: Annotated[
        int | None, Option(min=1, help="Judge only so many, drawn at random.")
    ] = None,
    seed: Annotated[int | None, Option(help="Of the draw and the order.")] = None,
    report: Annotated[bool, Option("--report", help="Print the results so far, and stop.")] = False,
    port: Port = 5001,
    text_column: options.TextColumn = None,
    image_column: options.ImageColumn = None,
    image_list: options.ImageList = None,
    images: options.ImageFolder = None,
    allow_private: options.AllowPrivate = False,
    encoding: options.Encoding = None,
) -> None:
    """Compare two systems by hand, blind, in a browser."""
    from onsight.cli.progress import log_problems
    from onsight.core.atomic import check_destinations
    from onsight.experiments.judging import Comparison
    from onsight.formats.textfile import write_text
    from onsight.jobs.source import Source
    from onsight.web.judging import create_judge
    from onsight.web.listening import listen, reserve

    table = Source(source, options.reading(context))
    output = output or Path(f"{second.name}.judged.jsonl")
    check_destinations([*table.paths, first, second], [output])
    if report and not output.exists():
        raise OnsightError(f"{output}: there are no answers yet.")
    both = zip(table.examples("", first), table.examples("", second), strict=True)
    rows = [(text, image, a, b) for (text, a, image, _), (_, b, _, _) in both]
    comparison = Comparison((str(first), str(second)), rows, output, sample, seed)
    if not report:
        log_problems(comparison.picture_problems())
        with reserve("127.0.0.1", port) as reserved:
            listen(create_judge(comparison), reserved)
    # Results half way would tell the judge which system is which.
    if report or comparison.next_open() is None:
        write_text([comparison.report(), "\n"], None)
