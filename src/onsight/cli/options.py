"""Options that several commands share, and the objects that they describe."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from onsight.core.errors import OnsightError

if TYPE_CHECKING:
    from onsight.core.parallel import Mapper
    from onsight.experiments.masking import Masker
    from onsight.jobs.source import Reading
    from onsight.pivots import Pivots
    from onsight.translator import Translator

NEEDS_A_LOOK = 1
_TRANSLATOR_OPTIONS = (
    "source",
    "model",
    "glossary",
    "dictionary",
    "senses",
    "beam",
    "n_best",
    "features",
    "entities",
    "device",
    "embedder",
)

_translator = partial(Option, rich_help_panel="Translator")
_files = partial(Option, rich_help_panel="Reading the file")
_pivots = partial(Option, rich_help_panel="Pivots")

Target = Annotated[str | None, Option("--to", help="Target language, such as de or fr.")]
SourceLanguage = Annotated[str | None, Option("--from", help="Source language.", show_default="en")]
Output = Annotated[Path | None, Option("--output", "-o", help="The file to write.")]
References = Annotated[
    Path | None, Option(help="The translations, one a line.", show_default="the column text_de")
]
Mask = Annotated[
    str | None, Option(help="Hide colours, nouns, first:K (all but K words) or a file's words.")
]
Ray = Annotated[
    str | None,
    Option(metavar="[ADDRESS]", help="Work on a Ray cluster: this one, or else one started here."),
]

Model = Annotated[
    list[str] | None,
    _translator(help="A Hugging Face name or a model's folder. Repeat it for an ensemble."),
]
GlossaryFile = Annotated[
    Path | None, _translator(help="A table of source, target and description.")
]
Dictionaries = Annotated[
    list[Path] | None, _translator(help="A FreeDict .index file, or a folder of them.")
]
Senses = Annotated[
    bool | None,
    _translator(help="Let the picture choose senses.", show_default="but not for trained models"),
]
Beam = Annotated[int | None, _translator(help="The beam's width.", show_default="the model's own")]
Features = Annotated[Path | None, _translator(help="A store that `onsight features` made.")]
Entities = Annotated[Path | None, _translator(help="The Flickr30k Entities folder.")]
Device = Annotated[str, _translator(help="auto, cpu or cuda.")]

PivotIndex = Annotated[Path | None, _pivots(help="An index of captions to rerank with.")]
PivotSystem = Annotated[str | None, _pivots(help="txt, cnn or hca.", show_default="the last tuned")]
Scoring = Annotated[str | None, _pivots(help="phrases or paper.", show_default="the last tuned")]
Instances = Annotated[
    list[Path] | None, _pivots(help="A COCO instances file with the pictures' categories.")
]

TextColumn = Annotated[
    list[str] | None, _files(help="A column of texts. Repeat it for several.", show_default="text")
]
ImageColumn = Annotated[str | None, _files(help="The pictures' column.", show_default="image")]
ImageList = Annotated[Path | None, _files(help="For a line file: a picture a line.")]
ImageFolder = Annotated[
    Path | None, _files(help="The pictures' folder.", show_default="the file's own")
]
NoImages = Annotated[bool, _files("--no-images", help="Use the text alone.")]
AllowPrivate = Annotated[
    bool, _files("--allow-private", help="Fetch pictures from addresses that are not public too.")
]
Format = Annotated[
    str | None,
    _files(help="csv, tsv, jsonl, json, xlsx, parquet, html or lines, if the name does not tell."),
]
Encoding = Annotated[str | None, _files(help="If it is neither Unicode nor Windows-1252.")]


def listed(given: Sequence[str] | None) -> list[str]:
    """Take --to de,fr and --to de --to fr alike."""
    return list(dict.fromkeys(",".join(given or []).lower().replace(",", " ").split()))


def languages(context: Context, target: str | None) -> tuple[str, str]:
    from onsight.engines.loading import languages

    return languages(context.params.get("model") or [], context.params.get("source"), target)


def translators(context: Context, **changes: Any) -> Callable[[str | None], "Translator"]:
    """Return what builds the command's translator for a target, here or on another machine."""
    return partial(_build_translator, context.params | changes)


def _build_translator(given: Mapping[str, Any], target: str | None) -> "Translator":
    from onsight.translator import Translator

    settings = {
        name: given[name] for name in _TRANSLATOR_OPTIONS if given.get(name) not in (None, (), [])
    }
    if given.get("pivots"):
        settings["pivots"] = open_pivots(given)
    elif any(given.get(name) for name in ("system", "scoring", "instances")):
        raise OnsightError("--system, --scoring and --instances go with --pivots.")
    return Translator(target, **settings)


def open_pivots(given: Mapping[str, Any]) -> "Pivots":
    from onsight.formats.coco import read_categories
    from onsight.pivots import Pivots

    categories = read_categories(map(Path, given["instances"])) if given.get("instances") else None
    settings = {name: given.get(name) for name in ("system", "scoring", "features")}
    return Pivots(given["pivots"], categories=categories, device=given["device"], **settings)


def reading(context: Context, **columns: Any) -> "Reading":
    from onsight.formats.document import Columns
    from onsight.jobs.source import Reading

    given = context.params
    texts, image = tuple(given.get("text_column") or ()), given.get("image_column")
    wanted = Columns(texts, image, use_images=not given.get("no_images"), **columns)
    how: dict[str, Any] = {
        name: given[name] for name in ("format", "encoding", "allow_private") if name in given
    }
    how |= {n: Path(given[n]) for n in ("image_list", "images", "products") if given.get(n)}
    return Reading(wanted, **how)


def examples(
    context: Context, file: Path, target: str, references: Path | None, **changes: Any
) -> list[tuple[str, str, Any, str]]:
    """Read texts with their translations: from a table's own column, or from a second file."""
    from dataclasses import replace

    from onsight.jobs.source import Source

    # With a second file, a table may have the translations' column or not.
    how = reading(context, targets=() if references else (target,), has_translations=not references)
    return Source(file, replace(how, **changes)).examples(target, references)


def mapper(context: Context) -> "Mapper":
    from onsight.core.parallel import in_this_process
    from onsight.jobs.cluster import RayMapper

    address = context.params.get("ray")
    return RayMapper(address, context.params["device"] == "cuda") if address else in_this_process


def masker(name: str | None, source: str) -> "Masker":
    if name is None:
        return str
    from onsight.experiments import masking
    from onsight.formats.textfile import read_lines

    kind, _, count = name.partition(":")
    if kind == "first" and count.isdecimal():
        return masking.mask_after(int(count))
    if name in ("nouns", "colours", "colors") and source == "en":
        return masking.mask_nouns() if name == "nouns" else masking.mask_colours()
    if Path(name).is_file():
        return masking.mask_words(read_lines(Path(name)))
    raise OnsightError(
        f"--mask takes colours or nouns (for English), first:K or a file of words, not {name!r}."
    )
