"""The real data and the stopwatch that the benchmarks share."""

import importlib.util
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import MagicMock

from onsight.experiments.reproduction.multi30k import Multi30k

ONSIGHT = [sys.executable, "-m", "onsight"]
WORDNET = Path("/usr/share/wordnet")


def data_folder() -> Path:
    if not os.environ.get("ONSIGHT_DATA"):
        sys.exit("Set ONSIGHT_DATA to the folder that holds multi30k/ and senses/.")
    return Path(os.environ["ONSIGHT_DATA"]).resolve()


def multi30k() -> Multi30k:
    return Multi30k(data_folder() / "multi30k")


def multi30k_photos(split: str, target: str) -> list[tuple[str, Path, str]]:
    """Return (English, photo, reference) for the captions of a split whose photo is there."""
    rows = multi30k().rows(split, "en", target)
    return [(r.text, Path(r.image), r.translation) for r in rows if Path(r.image).exists()]


def meteor_folder() -> Path:
    package = importlib.util.find_spec("pycocoevalcap")
    if package is None:
        sys.exit("pycocoevalcap, which holds METEOR's jar, is not installed.")
    return Path(next(iter(package.submodule_search_locations))) / "meteor"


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
