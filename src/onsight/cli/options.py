"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

if TYPE_CHECKING:
    from onsight.translator import Translator

_TRANSLATOR, _FILES = "Translator", "Reading the file"

Target = Annotated[str, Option("--to", help="Target language, such as de or fr.")]
SourceLanguage = Annotated[str, Option("--from", help="Source language.")]
Model = Annotated[
    str | None,
    Option(help="A translator's Hugging Face name or folder.", rich_help_panel=_TRANSLATOR),
]
GlossaryFile = Annotated[
    Path | None,
    Option(help="A table of source, target and description.", rich_help_panel=_TRANSLATOR),
]
Dictionaries = Annotated[
    list[Path] | None,
    Option(help="A FreeDict .index file, or a folder of them.", rich_help_panel=_TRANSLATOR),
]
Device = Annotated[str, Option(help="auto, cpu or cuda.", rich_help_panel=_TRANSLATOR)]
TextColumn = Annotated[str, Option(help="The column to translate.", rich_help_panel=_FILES)]
ImageColumn = Annotated[
    str | None, Option(help="The pictures' column.", show_default="image", rich_help_panel=_FILES)
]
ImageList = Annotated[
    Path | None, Option(help="For a line file: a picture a line.", rich_help_panel=_FILES)
]
ImageFolder = Annotated[
    Path | None,
    Option(help="The pictures' folder.", show_default="the file's own", rich_help_panel=_FILES),
]
Format = Annotated[
    str | None,
    Option(help="csv, tsv, jsonl or lines, if the name does not tell.", rich_help_panel=_FILES),
]
Encoding = Annotated[
    str | None,
    Option(help="If it is neither Unicode nor Windows-1252.", rich_help_panel=_FILES),
]


def translator(context: Context) -> "Translator":
    """Build the translator that a command's options describe."""
    from onsight.translator import Translator

    names = ("target", "source", "model", "glossary", "dictionary", "device")
    given = {name: context.params.get(name) for name in names}
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    return Translator(**settings)
