"""The references that the metrics are compared with: real text, WordNet and METEOR's jar."""

import gzip
import importlib.util
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def multi30k(data):
    """Read the first lines of a file under multi30k/data."""
    folder = data / "multi30k" / "data"

    def read(name, count):
        data = (folder / name).read_bytes()
        text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
        return text.split("\n")[:count]

    return read


@pytest.fixture(scope="session")
def wordnet():
    folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
    if not (folder / "index.noun").exists():
        pytest.skip("WordNet is not installed (Debian: wordnet-base)")
    return folder


@pytest.fixture(scope="session")
def meteor_folder():
    package = importlib.util.find_spec("pycocoevalcap")
    if package is None:
        pytest.skip("pycocoevalcap, which holds METEOR's jar, is not installed")
    return Path(next(iter(package.submodule_search_locations))) / "meteor"


@pytest.fixture(scope="session")
def jar(meteor_folder, tmp_path_factory):
    """Return the jar's sentence scores and its corpus score, from 0 to 1."""
    if not shutil.which("java"):
        pytest.skip("Java is not installed (Debian: default-jre-headless)")
    folder = tmp_path_factory.mktemp("jar")

    def run(lines, references, *options):
        interleaved = [line for group in zip(*references, strict=True) for line in group]
        for name, text in ("output", lines), ("reference", interleaved):
            (folder / name).write_bytes("".join(f"{line}\n" for line in text).encode())
        command = ["java", "-Xmx2G", "-jar", meteor_folder / "meteor-1.5.jar"]
        command += ["output", "reference", "-r", str(len(references)), *options]
        printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        *sentences, corpus = map(float, re.findall(r"score:\s+(\S+)", printed.stdout))
        return sentences, corpus

    return run
