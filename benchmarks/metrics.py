"""Check METEOR against its jar, and the significance tests against a simulated null.

    python benchmarks/metrics.py --system de new.de --system fr new.fr

The files are translations of Multi30k's test 2016, which is found through ONSIGHT_DATA. Needs Java,
WordNet and the `test` extra.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from onsight.formats.textfile import read_lines
from onsight.metrics import Bleu, Chrf, Meteor, Metric, Ter
from onsight.metrics.significance import Tally, p_values

from common import WORDNET, data_folder, meteor_folder

SEGMENTS = 1000


class Bench:
    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch = data, scratch

    def text(self, name: str) -> Path:
        """Unpack the first segments of a Multi30k file."""
        path = self.scratch / Path(name).stem
        lines = read_lines(self.data / "multi30k" / "data" / name)[:SEGMENTS]
        path.write_bytes("".join(f"{line}\n" for line in lines).encode())
        return path

    def meteor(self, lang: str, output: Path, reference: Path, wordnet: Path | None = None) -> None:
        resources = {}
        if wordnet:
            table = meteor_folder() / "data" / "paraphrase-en.gz"
            resources = {"wordnet": wordnet, "paraphrases": table}
        jar = ["java", "-Xmx2G", "-jar", meteor_folder() / "meteor-1.5.jar", output, reference]
        jar += ["-l", lang, "-norm", *([] if wordnet else ["-m", "exact stem"])]
        said = subprocess.check_output(jar, text=True)
        *theirs, corpus = map(float, re.findall(r"score:\s+(\S+)", said))
        metric = Meteor(lang, **resources)
        [counts] = metric.statistics([read_lines(output)], [read_lines(reference)])
        gaps = np.abs(metric.score(counts) / 100 - theirs)
        print(f"METEOR {metric.signature(1)}")
        print(f"  {(gaps <= 1e-6).sum()} of {len(gaps)} segments equal the jar's to 1e-6")
        print(
            f"  corpus score {metric.score(counts.sum(axis=0)):.4f}, the jar's {100 * corpus:.4f}"
        )

    def null(self, experiments: int) -> None:
        """Deal each photo's independent captions to two systems at random, and test them."""
        files = [read_lines(self.text(f"task2/raw/train.{n}.de.gz")) for n in range(1, 6)]
        sentences, random = np.arange(SEGMENTS), np.random.default_rng(0)
        print(f"Rejections at 0.05 in {experiments:,} experiments with no real difference")
        metrics = scorers("de")
        counts = {name: metric.statistics(files[1:], files[:1]) for name, metric in metrics.items()}
        for runs in (1, 3):
            rejections = {test: np.zeros(len(metrics)) for test in ("randomization", "bootstrap")}
            for seed in range(experiments):
                # A system's runs mostly agree on a sentence, as real runs do.
                usual = random.integers(4, size=(2, 1, SEGMENTS))
                other = random.integers(4, size=(2, runs, SEGMENTS))
                dealt = np.where(random.random(other.shape) < 0.7, usual, other)
                pairs = [
                    tuple(
                        Tally(
                            counts[name][side, sentences],
                            metric.score,
                            lower_is_better=metric.lower_is_better,
                        )
                        for side in dealt
                    )
                    for name, metric in metrics.items()
                ]
                for test, rejected in rejections.items():
                    rejected += np.array(p_values(pairs, test, 499, seed)) <= 0.05
            for test, rejected in rejections.items():
                rates = zip(metrics, rejected / experiments, strict=True)
                print(f"  {test:<14}runs: {runs} ", *(f" {m} {rate:.1%}" for m, rate in rates))


def scorers(lang: str) -> dict[str, Metric]:
    return {"bleu": Bleu(lang), "meteor": Meteor(lang), "ter": Ter(lang), "chrf": Chrf()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "--system", nargs=2, action="append", required=True, metavar=("LANG", "FILE")
    )
    parser.add_argument("--wordnet", type=Path, default=WORDNET)
    parser.add_argument("--experiments", type=int, default=2000, help="for the simulated null")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(data_folder(), Path(scratch))
        systems = [
            (lang, Path(file), bench.text(f"task1/raw/test_2016_flickr.{lang}.gz"))
            for lang, file in arguments.system
        ]
        for lang, output, reference in systems:
            bench.meteor(lang, output, reference)
        captions = [bench.text(f"task2/raw/train.{n}.en.gz") for n in (1, 2)]
        bench.meteor("en", *captions, arguments.wordnet)
        if arguments.experiments:
            bench.null(arguments.experiments)


if __name__ == "__main__":
    main()
