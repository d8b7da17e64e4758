"""Compare the metrics with METEOR's jar and with sacrebleu, in agreement and in speed.

    python benchmarks/metrics.py --system de new.de --system fr new.fr --baseline base.de

The files are translations of Multi30k's test 2016, which is found through ONSIGHT_DATA. The
baseline is in the language of the first system. Needs Java, WordNet and the `test` extra.
"""

import argparse
import importlib.util
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from onsight.formats.textfile import read_lines
from onsight.metrics import Bleu, Chrf, Meteor, Metric, Ter
from onsight.metrics.significance import Tally, p_values

from common import data_folder

SEGMENTS = 1000
SCORE_METEOR = """
import sys
from onsight.metrics import Meteor
output, reference = (open(f, encoding="utf-8").read().split("\\n")[:-1] for f in sys.argv[1:3])
resources = dict(zip(("wordnet", "paraphrases"), sys.argv[4:]))
print(Meteor(sys.argv[3], **resources).corpus_score(output, [reference]))
"""


class Bench:
    def __init__(self, data: Path, scratch: Path, repeats: int) -> None:
        self.data, self.scratch, self.repeats = data, scratch, repeats
        package = importlib.util.find_spec("pycocoevalcap")
        if package is None:
            sys.exit("pycocoevalcap, which holds METEOR's jar, is not installed.")
        self.meteor_folder = Path(next(iter(package.submodule_search_locations))) / "meteor"
        # pip compiles what it installs and other installers do not; here every tool is compiled.
        self.environment = os.environ | {"PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def text(self, name: str) -> Path:
        """Unpack the first segments of a Multi30k file."""
        path = self.scratch / Path(name).stem
        lines = read_lines(self.data / "multi30k" / "data" / name)[:SEGMENTS]
        path.write_bytes("".join(f"{line}\n" for line in lines).encode())
        return path

    def run(self, command: list) -> str:
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, check=True
        ).stdout

    def race(self, commands: dict[str, list]) -> None:
        """Print each command's median wall time, and how many times faster than the first it is."""
        times = {name: [] for name in commands}
        for _ in range(1 + self.repeats):
            for name, command in commands.items():
                start = time.perf_counter()
                self.run(command)
                times[name].append(time.perf_counter() - start)
        medians = {name: statistics.median(own[1:]) for name, own in times.items()}
        rival = next(iter(medians.values()))
        for name, seconds in medians.items():
            print(f"  {name:<26}{seconds:7.3f} s {rival / seconds:6.2f}x")

    def meteor(self, lang: str, output: Path, reference: Path, wordnet: Path | None = None) -> None:
        resources = {}
        if wordnet:
            table = self.meteor_folder / "data" / "paraphrase-en.gz"
            resources = {"wordnet": wordnet, "paraphrases": table}
        jar = ["java", "-Xmx2G", "-jar", self.meteor_folder / "meteor-1.5.jar", output, reference]
        jar += ["-l", lang, "-norm", *([] if wordnet else ["-m", "exact stem"])]
        *theirs, corpus = map(float, re.findall(r"score:\s+(\S+)", self.run(jar)))
        metric = Meteor(lang, **resources)
        [counts] = metric.statistics([read_lines(output)], [read_lines(reference)])
        gaps = np.abs(metric.score(counts) / 100 - theirs)
        print(f"METEOR {metric.signature(1)}")
        print(f"  {(gaps <= 1e-6).sum()} of {len(gaps)} segments equal the jar's to 1e-6")
        print(
            f"  corpus score {metric.score(counts.sum(axis=0)):.4f}, the jar's {100 * corpus:.4f}"
        )
        script = [sys.executable, "-c", SCORE_METEOR, output, reference, lang, *resources.values()]
        command = [*evaluate_command(lang, reference, output), "--metrics", "meteor"]
        command += [f"--{name}={path}" for name, path in resources.items()]
        self.race({"the jar": jar, "Meteor.corpus_score": script, "onsight evaluate": command})

    def randomization(self, lang: str, baseline: Path, output: Path, reference: Path) -> None:
        print("Approximate randomisation: 10,000 trials, two systems, BLEU, TER and chrF")
        theirs = [sys.executable, "-m", "sacrebleu", reference, "-i", baseline, output]
        theirs += ["-m", "bleu", "ter", "chrf", "--paired-ar", "-f", "text"]
        ours = [*evaluate_command(lang, reference, baseline, output), "--metrics", "bleu,ter,chrf"]
        self.race({"sacrebleu --paired-ar": theirs, "onsight evaluate": ours})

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


def evaluate_command(lang: str, reference: Path, *systems: Path) -> list:
    onsight = [sys.executable, "-m", "onsight"]
    return [*onsight, "evaluate", *systems, "--ref", reference, "--lang", lang]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "--system", nargs=2, action="append", required=True, metavar=("LANG", "FILE")
    )
    parser.add_argument("--baseline", type=Path, required=True)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--repeats", type=int, default=7, help="timed runs of each command")
    parser.add_argument("--experiments", type=int, default=2000, help="for the simulated null")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(data_folder(), Path(scratch), arguments.repeats)
        systems = [
            (lang, Path(file), bench.text(f"task1/raw/test_2016_flickr.{lang}.gz"))
            for lang, file in arguments.system
        ]
        for lang, output, reference in systems:
            bench.meteor(lang, output, reference)
        captions = [bench.text(f"task2/raw/train.{n}.en.gz") for n in (1, 2)]
        bench.meteor("en", *captions, arguments.wordnet)
        lang, output, reference = systems[0]
        bench.randomization(lang, arguments.baseline, output, reference)
        if arguments.experiments:
            bench.null(arguments.experiments)


if __name__ == "__main__":
    main()
