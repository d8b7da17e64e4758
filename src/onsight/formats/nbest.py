"""The n-best lists of Moses, cdec, nmtpytorch and fairseq."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from onsight.core.errors import OnsightError
from onsight.core.results import Candidate, Result
from onsight.formats.textfile import file_name, read_lines

MAX_SENTENCES = 10_000_000
_FAIRSEQ = re.compile(r"([HDP])-(\d+)\t(.*)")


def read_nbest(path: Path, encoding: str | None = None) -> list[list[Candidate]]:
    """Return each sentence's distinct candidates, best first. A sentence may have none."""
    name, lines = file_name(path), read_lines(path, encoding)
    read = _fairseq if any(map(_FAIRSEQ.match, lines)) else _moses
    lists: dict[int, dict[str, Candidate]] = defaultdict(dict)
    for sentence, candidate in read(name, lines):
        lists[sentence].setdefault(candidate.text, candidate)
    if not lists:
        raise OnsightError(f"{name}: holds no translations.")
    return [list(lists.get(sentence, {}).values()) for sentence in range(max(lists) + 1)]


def result_lines(sentence: int, result: Result, count: int) -> Iterator[str]:
    """Yield a result's best translations in Moses' layout."""
    texts = (result.text, *result.alternatives)[:count]
    for text, total in zip(texts, result.log_probabilities, strict=False):
        plain = " ".join(text.replace("|||", "| | |").split())
        yield f"{sentence} ||| {plain} ||| logprob= {total:.4f} ||| {total:.4f}\n"


def _moses(name: str, lines: list[str]) -> Iterator[tuple[int, Candidate]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            place, fields = f"{name}, line {number}", [each.strip() for each in line.split("|||")]
            if len(fields) < 3:
                raise OnsightError(
                    f"{place}: is not of the form id ||| text ||| features ||| total."
                )
            yield _sentence(fields[0], place), _candidate(fields[1], _number(fields[:4][-1], place))


def _fairseq(name: str, lines: list[str]) -> Iterator[tuple[int, Candidate]]:
    """H has the subwords and their mean score, D the text, and P the score of each, in bits."""
    found: list[tuple[int, Candidate]] = []
    for number, match in enumerate(map(_FAIRSEQ.match, lines), 1):
        if match:
            place, (score, _, text) = f"{name}, line {number}", match[3].partition("\t")
            sentence = _sentence(match[2], place)
            if match[1] == "H":
                total = _number(score, place) * (len(text.split()) + 1) * math.log(2)
                found.append((sentence, _candidate(text, total)))
            elif not found or found[-1][0] != sentence:
                raise OnsightError(f"{place}: does not follow the H line of its sentence.")
            elif match[1] == "D":
                found[-1] = sentence, found[-1][1]._replace(text=_candidate(text, 0).text)
            elif bits := [_number(each, place) for each in score.split()]:
                found[-1] = (
                    sentence,
                    Candidate(found[-1][1].text, sum(bits) * math.log(2), len(bits)),
                )
    return iter(found)


def _candidate(text: str, total: float) -> Candidate:
    words = text.replace(" ", "").replace("▁", " ") if "▁" in text else re.sub("@@( |$)", "", text)
    return Candidate(words.strip(), total, len(text.split()) + 1)


def _sentence(text: str, place: str) -> int:
    if not text.isdecimal() or len(text) > 9 or int(text) >= MAX_SENTENCES:
        raise OnsightError(
            f"{place}: {text[:40]!r} is not a sentence's number below {MAX_SENTENCES:,}."
        )
    return int(text)


def _number(text: str, place: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise OnsightError(f"{place}: {text[:40]!r} is not a score.")
