"""Flickr30k Entities: sentences whose phrases are tied to boxes."""

import re
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from onsight.core.errors import OnsightError
from onsight.core.examples import Phrase
from onsight.formats.textfile import read_lines

_PART = re.compile(r"\[/EN#(\d+)\S* ([^\]]*)\]|([^\[]+)")
Box = tuple[float, float, float, float]


class Entities:
    def __init__(self, folder: Path) -> None:
        if not all((folder / name).is_dir() for name in ("Sentences", "Annotations")):
            raise OnsightError(f"{folder}: needs the folders Sentences and Annotations.")
        self._folder = folder

    def __call__(self, picture: str) -> list[list[Phrase]]:
        """Return the sentences about a picture, each cut into phrases and the words between."""
        name = Path(picture).stem
        sentences = self._folder / "Sentences" / f"{name}.txt"
        if not sentences.is_file():
            return []
        boxes = _read_boxes(self._folder / "Annotations" / f"{name}.xml")
        return [
            [
                Phrase(words or rest, boxes.get(chain, ()))
                for chain, words, rest in _PART.findall(line)
            ]
            for line in read_lines(sentences)
        ]


def _read_boxes(path: Path) -> dict[str, list[Box]]:
    boxes = defaultdict(list)
    try:
        root = ElementTree.parse(path).getroot()
        width, height = (float(root.findtext(f"size/{side}", "")) for side in ("width", "height"))
        for thing in root.findall("object[bndbox]"):
            left, top, right, bottom = (
                float(thing.findtext(f"bndbox/{edge}", ""))
                for edge in ("xmin", "ymin", "xmax", "ymax")
            )
            # Pixels count from 1, and a box includes its last.
            box = (left - 1) / width, (top - 1) / height, right / width, bottom / height
            for chain in thing.findall("name"):
                boxes[(chain.text or "").strip()].append(box)
    except (ElementTree.ParseError, ValueError, ZeroDivisionError) as error:
        raise OnsightError(f"{path}: is not a Flickr30k Entities annotation ({error}).") from None
    return {chain: found for chain, found in boxes.items() if chain != "0"}
