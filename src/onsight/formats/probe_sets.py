"""Sense files and CoMMuTE folders."""

from pathlib import Path
from typing import TypeGuard

from onsight.core.errors import OnsightError
from onsight.core.examples import ContrastiveExample, SenseExample
from onsight.formats.jsonlines import get_field, read_objects
from onsight.formats.textfile import TextFile, read_lines


def read_senses(path: Path, images: Path | None = None) -> list[SenseExample]:
    """Read JSON Lines with `text`, `image`, and the word lists `right` and `wrong`."""
    examples = []
    for number, fields, _ in read_objects(TextFile.read(path)):
        place = f"{path}, line {number}"
        text, image = (get_field(fields, name, place) for name in ("text", "image"))
        by_name = {name.casefold(): value for name, value in fields.items()}
        right, wrong = (by_name.get(name) for name in ("right", "wrong"))
        if not (text and image and _is_word_list(right) and _is_word_list(wrong)):
            raise OnsightError(
                f"{place}: needs text, image, and lists of words in right and wrong."
            )
        examples.append(SenseExample(text, (images or path.parent) / image.strip(), right, wrong))
    return examples


def read_commute(folder: Path, target: str, images: Path | None = None) -> list[ContrastiveExample]:
    """Read one language pair's folder. Its pictures are in `images/`, inside it or beside it."""
    names = ("src.en", "img.order", f"correct.{target}", f"incorrect.{target}")
    columns = [read_lines(folder / name) for name in names]
    for name, lines in zip(names, columns, strict=True):
        while lines and not lines[-1].strip():
            lines.pop()
        if len(lines) != len(columns[0]):
            raise OnsightError(
                f"{folder / names[0]} has {len(columns[0])} lines but {name} has {len(lines)}."
            )
    usual = (folder / "images", folder.resolve().parent / "images")
    images = images or next((path for path in usual if path.is_dir()), folder)
    return [
        ContrastiveExample(text, images / image.strip(), correct, incorrect)
        for text, image, correct, incorrect in zip(*columns, strict=True)
    ]


def _is_word_list(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(word, str) and word for word in value)
