"""Time `onsight translate` against its peers, as whole processes, on Multi30k's val photos.

python benchmarks/translating.py [--large]

The models must have been downloaded. Linux only.
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from onsight.vision.vector_cache import content_key

from common import multi30k_photos

PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]
ONSIGHT = [sys.executable, "-m", "onsight"]
THROUGH_PYTHON = """
import sys, onsight
texts, photos = (open(name).read().splitlines() for name in sys.argv[1:])
print(*(r.text for r in onsight.Translator("de").translate_all(zip(texts, photos))), sep="\\n")
"""


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cache = folder / "cache"

    def files(self, name: str, rows: list) -> tuple[Path, Path]:
        paths = self.folder / f"{name}.en", self.folder / f"{name}.photos"
        for column, path in enumerate(paths):
            path.write_text("".join(f"{row[column]}\n" for row in rows))
        return paths

    def forget_pictures(self, rows: list) -> None:
        keys = [(content_key(photo.read_bytes()),) for _, photo, _ in rows]
        for path in self.cache.glob("vectors/*.sqlite"):
            with closing(sqlite3.connect(path)) as database, database:
                database.executemany("DELETE FROM vectors WHERE key = ?", keys)

    def time(self, name: str, command: list, peer: float | None = None, runs: int = 1) -> float:
        """Print and return the best wall time of a command, with its peak memory."""
        best, peak = float("inf"), 0
        for _ in range(runs):
            start = time.perf_counter()
            with (self.folder / "log").open("w+") as log:
                environment = os.environ | {"ONSIGHT_CACHE": str(self.cache)}
                process = subprocess.Popen(
                    command, env=environment, stdout=subprocess.DEVNULL, stderr=log
                )
                _, status, usage = os.wait4(process.pid, 0)
                log.seek(0)
                if status and "to look at" not in (said := log.read()):
                    sys.exit(f"{name} failed:\n{said}")
            best, peak = min(best, time.perf_counter() - start), max(peak, usage.ru_maxrss)
        ratio = f"{peer / best:6.2f}x" if peer else ""
        print(f"{name:<52}{best:8.2f} s {peak / 1e6:5.2f} GB {ratio}", flush=True)
        return best


def translate(texts: Path, photos: Path, *options: str) -> list:
    return [*ONSIGHT, "translate", texts, "--image-list", photos, "--to", "de", *options]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--large", action="store_true", help="also run ten times the rows")
    arguments = parser.parse_args()
    rows = multi30k_photos("val", "de")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        files, one = bench.files("val", rows), bench.files("one", rows[:1])
        print(f"{len(rows)} captions with photos")
        plain = bench.time("plain transformers script", [*PEERS, "transformers", *files])
        bench.time("onsight, first run (nothing cached)", translate(*files), plain)
        bench.forget_pictures(rows)
        bench.time("onsight, word vectors cached", translate(*files), plain)
        bench.forget_pictures(rows)
        bench.time("the same through Python", [sys.executable, "-c", THROUGH_PYTHON, *files], plain)
        bench.time("onsight, picture vectors cached too", translate(*files), plain)

        print("The same captions, text alone (best of three)")
        bare = [*PEERS, "ctranslate2", files[0], next(bench.cache.glob("engines/*/"))]
        bench.time("bare CTranslate2, its default of one worker", [*bare, "1"], runs=3)
        tuned = bench.time(
            "bare CTranslate2, a worker a core", [*bare, str(os.cpu_count())], runs=3
        )
        bench.time("onsight --no-images", translate(*files, "--no-images"), tuned, runs=3)

        print("One caption with a new photo")
        plain = bench.time("plain transformers script", [*PEERS, "transformers", *one])
        bench.forget_pictures(rows)
        bench.time("onsight", translate(*one), plain)
        bench.time("onsight --help", [*ONSIGHT, "--help"], runs=3)

        if arguments.large:
            many = multi30k_photos("train", "de")[: 10 * len(rows)]
            print(f"{len(many)} other captions with photos")
            files = bench.files("many", many)
            bench.time("onsight, new words and new pictures", translate(*files))
            bare[3] = files[0]
            tuned = bench.time("bare CTranslate2, a worker a core", [*bare, str(os.cpu_count())])
            bench.time("onsight --no-images", translate(*files, "--no-images"), tuned)


if __name__ == "__main__":
    main()
