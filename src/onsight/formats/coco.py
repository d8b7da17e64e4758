"""COCO's JSON files, in which annotations point to pictures and categories by number."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from onsight.core.errors import OnsightError
from onsight.formats.document import column_key
from onsight.formats.jsontext import parse
from onsight.formats.textfile import TextFile


def key(fields: Any, name: str) -> str:
    """Return a key as the file spells it."""
    if not isinstance(fields, dict) or name in fields:
        return name
    return next((each for each in fields if column_key(each) == column_key(name)), name)


def file_names(whole: Any, name: str) -> dict[str, str]:
    _list(whole, "annotations", name)
    return _names(whole, "images", "file_name", name)


def linked(annotation: Any, field: str, names: Mapping[str, str], place: str) -> str:
    number = _text(annotation, field, place)
    if number not in names:
        raise OnsightError(f"{place}: has {field} {number}, which the file does not list.")
    return names[number]


def read_categories(paths: Iterable[Path]) -> dict[str, set[str]]:
    """Read instances files, and return the categories of each picture by its file name."""
    found: dict[str, set[str]] = {}
    for path in paths:
        whole = parse("".join(TextFile.read(path).lines()), str(path))
        pictures = {n: Path(name).name for n, name in file_names(whole, str(path)).items()}
        categories = _names(whole, "categories", "name", str(path))
        found |= {name: set() for name in pictures.values() if name not in found}
        for number, annotation in enumerate(_list(whole, "annotations", str(path)), 1):
            place = f"{path}, annotation {number}"
            picture = linked(annotation, "image_id", pictures, place)
            found[picture].add(linked(annotation, "category_id", categories, place))
    return found


def usual_picture_folder(path: Path) -> Path | None:
    """annotations/captions_val2017.json goes with val2017/."""
    split = re.fullmatch(r"captions_(\w+)\..*", path.name)
    folder = path.resolve().parent.parent / split[1] if split else None
    return folder if folder and folder.is_dir() else None


def _names(whole: Any, section: str, field: str, name: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for number, entry in enumerate(_list(whole, section, name), 1):
        place = f"{name}, entry {number} of {section}"
        value = _text(entry, field, place)
        if names.setdefault(_text(entry, "id", place), value) != value:
            raise OnsightError(f"{place}: has the id of an earlier entry.")
    return names


def _list(whole: Any, section: str, name: str) -> list[Any]:
    found = whole.get(key(whole, section)) if isinstance(whole, dict) else None
    if not isinstance(found, list):
        raise OnsightError(
            f"{name}: has no list called {section}. It must be a COCO file, or a list of objects."
        )
    return found


def _text(entry: Any, field: str, place: str) -> str:
    value = entry.get(key(entry, field)) if isinstance(entry, dict) else None
    if not isinstance(value, str):
        raise OnsightError(f"{place}: has no {field}.")
    return value.strip()
