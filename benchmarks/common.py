"""The real data that the benchmarks share."""

import os
import sys
from pathlib import Path

from onsight.formats.textfile import read_lines


def data_folder() -> Path:
    if not os.environ.get("ONSIGHT_DATA"):
        sys.exit("Set ONSIGHT_DATA to the folder that holds multi30k/ and senses/.")
    return Path(os.environ["ONSIGHT_DATA"]).resolve()


def multi30k_photos(split: str, target: str) -> list[tuple[str, Path, str]]:
    """Return (English, photo, reference) for the captions of a split whose photo is there."""
    root = data_folder() / "multi30k"
    task = root / "data" / "task1"
    photos = [root / "images" / name for name in read_lines(task / "image_splits" / f"{split}.txt")]
    english, references = (
        read_lines(task / "raw" / f"{split}.{lang}.gz") for lang in ("en", target)
    )
    return [row for row in zip(english, photos, references, strict=True) if row[1].exists()]
