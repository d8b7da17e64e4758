"""The real data and the stopwatch that the benchmarks share."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import MagicMock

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


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the median wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(job: str, ours: float, peer: float, unit: str, target: float | None = None) -> None:
    """Print two rates, and their ratio beside its target."""
    verdict = f"target {target}: {'met' if ours / peer >= target else 'MISSED'}" if target else ""
    print(f"{job:<62}{ours:9.1f} {peer:9.1f} {unit:<12}{ours / peer:6.2f}x  {verdict}", flush=True)


def stub(*modules: str) -> None:
    """Stand in for what a peer imports but the timed code never calls."""
    sys.modules.update({name: MagicMock() for name in modules})
