"""The papers' human evaluation: a blind comparison of two systems' differing sentences."""

import json
import os
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from onsight.core.cache import fingerprint
from onsight.core.errors import OnsightError, PictureError
from onsight.vision.pictures import Picture, load_content

ASPECTS = ("accuracy", "fluency")
_SIDES = ("first", "tie", "second")
_VERDICTS = ("a", "tie", "b")


class Item(NamedTuple):
    line: int
    source: str
    image: Picture | None
    shown: tuple[str, str]
    is_swapped: bool
    """System B's text is shown first."""

    @property
    def verdicts(self) -> Sequence[str]:
        """What choosing the first text, a tie and the second text each mean."""
        return _VERDICTS[::-1] if self.is_swapped else _VERDICTS


class Comparison:
    def __init__(
        self,
        names: tuple[str, str],
        rows: Sequence[tuple[str, Picture | None, str, str]],
        answers: Path,
        sample: int | None = None,
        seed: int | None = None,
    ) -> None:
        """A row is (source, picture, A's text, B's text). `answers` is made, or gone on with."""
        self._names, self._path, self._rows = names, answers, len(rows)
        content = fingerprint([(source, a, b) for source, _, a, b in rows])
        differing = [(n, row) for n, row in enumerate(rows, 1) if row[2].split() != row[3].split()]
        if not differing:
            raise OnsightError(f"{names[0]} and {names[1]} do not differ in any line.")
        self._differing = len(differing)
        fresh = {"seed": random.randrange(2**32) if seed is None else seed, "sample": sample}
        header, self._answers = _resume(
            answers, {"a": names[0], "b": names[1], "texts": content, **fresh}
        )
        if (
            header["texts"] != content
            or sample not in (None, header["sample"])
            or seed not in (None, header["seed"])
        ):
            raise OnsightError(
                f"{answers}: holds the answers of another comparison. Name a new file with -o."
            )
        chance = random.Random(header["seed"])
        # Sorting by random() gives the same order in every version of Python.
        drawn = sorted((chance.random(), chance.random() < 0.5, *each) for each in differing)
        self.items = [
            Item(line, source, image, (b, a) if is_swapped else (a, b), is_swapped)
            for _, is_swapped, line, (source, image, a, b) in drawn[: header["sample"]]
        ]

    @property
    def answered(self) -> int:
        return len(self._answers)

    def picture_problems(self) -> Iterator[str]:
        for image in filter(None, (item.image for item in self.items)):
            try:
                load_content(image)
            except PictureError as error:
                yield str(error)

    def next_open(self) -> int | None:
        return next(
            (p for p, item in enumerate(self.items) if item.line not in self._answers), None
        )

    def answer_as_shown(self, place: int) -> list[str] | None:
        item = self.items[place]
        answer = self._answers.get(item.line)
        return [_SIDES[item.verdicts.index(each)] for each in answer] if answer else None

    def record(self, place: int, accuracy: str, fluency: str) -> None:
        item = self.items[place]
        answer = tuple(item.verdicts[_SIDES.index(side)] for side in (accuracy, fluency))
        _append(self._path, {"line": item.line, **dict(zip(ASPECTS, answer, strict=True))})
        self._answers[item.line] = answer

    def report(self) -> str:
        from scipy.stats import binomtest

        joint = Counter(self._answers.values())
        titles = {"a": "A better", "tie": "tie", "b": "B better"}
        lines = [f"A: {self._names[0]}", f"B: {self._names[1]}"]
        lines += [
            f"{self._differing} of {self._rows} sentences differ; "
            f"{self.answered} of {len(self.items)} are judged.",
            "",
        ]
        lines += [f"{'accuracy / fluency':<20}" + "".join(f"{titles[v]:>10}" for v in _VERDICTS)]
        for first in _VERDICTS:
            lines += [f"{titles[first]:<20}" + "".join(f"{joint[first, v]:>10}" for v in _VERDICTS)]
        lines += ["", "Two-sided sign test, without the ties:"]
        for place, aspect in enumerate(ASPECTS):
            wins = Counter(answer[place] for answer in self._answers.values())
            decided = wins["a"] + wins["b"]
            p = binomtest(wins["b"], decided).pvalue if decided else 1
            lines += [f"  {aspect}: A {wins['a']}, B {wins['b']}, tie {wins['tie']}, p = {p:.4f}"]
        return "\n".join(lines)


def _resume(
    path: Path, header: dict[str, Any]
) -> tuple[dict[str, Any], dict[int, tuple[str, ...]]]:
    """The first line describes the comparison. A later answer replaces an earlier one."""
    if not path.exists() or not path.stat().st_size:
        _append(path, header)
    whole, _, torn = path.read_bytes().rpartition(b"\n")
    answers, number = {}, 1
    try:
        first, *lines = whole.split(b"\n")
        header = {key: json.loads(first)[key] for key in header}
        for number, line in enumerate(lines, 2):  # noqa: B007
            if fields := line.strip() and json.loads(line):
                answers[int(fields["line"])] = tuple(
                    _VERDICTS[_VERDICTS.index(fields[a])] for a in ASPECTS
                )
    except (ValueError, KeyError, TypeError):
        raise OnsightError(f"{path}, line {number}: is not from `onsight judge`.") from None
    if torn:
        os.truncate(path, len(whole) + 1)
    return header, answers


def _append(path: Path, fields: dict[str, Any]) -> None:
    with path.open("ab") as file:
        file.write(f"{json.dumps(fields)}\n".encode())
        file.flush()
        os.fsync(file.fileno())
