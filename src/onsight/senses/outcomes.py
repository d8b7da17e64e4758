"""Sentences before and after their words are chosen, and the result that they make together."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from onsight.core.results import Change, Result, Retrieval
from onsight.engines.protocol import Draft, Hypothesis
from onsight.text.segments import Segment
from onsight.vision.vector_cache import Vector


class Version(NamedTuple):
    text: str
    log_probability: float


class Sentence(NamedTuple):
    segment: Segment
    draft: Draft
    picture: Vector | None
    is_later: bool
    """Another sentence of its text comes before it."""

    def version(self, hypothesis: Hypothesis) -> Version:
        text = self.segment.restore(hypothesis.text, hypothesis.attention)
        return Version(text, hypothesis.log_probability)


@dataclass
class Outcome:
    versions: list[Version]
    """Finished translations, best first. The one without the picture follows a changed one."""
    problem: str | None
    changes: list[Change] = field(default_factory=list)


def as_drafted(sentence: Sentence, is_fit: Callable[[str], bool] = lambda text: True) -> Outcome:
    best, *others = sentence.draft.hypotheses
    fitting = (each for each in others if is_fit(each.text))
    return Outcome(list(map(sentence.version, (best, *fitting))), sentence.draft.problem)


def assemble(
    parts: Sequence[str | Sentence],
    finished: Sequence[tuple[Outcome, Retrieval | None, Sentence]],
    picture_problems: Sequence[str],
) -> Result:
    """Join a text's sentences, each with its outcome, its retrieval and its first draft."""
    outcomes = [outcome for outcome, _, _ in finished]

    def join(versions: Iterable[Version]) -> Version:
        remaining = iter(versions)
        pieces = [Version(part, 0) if isinstance(part, str) else next(remaining) for part in parts]
        return Version("".join(text for text, _ in pieces), sum(total for _, total in pieces))

    ranked = [join(each.versions[0] for each in outcomes)]
    for rank in range(max((len(each.versions) for each in outcomes), default=0)):
        places = (min(bool(each.changes) + rank, len(each.versions) - 1) for each in outcomes)
        ranked.append(join(each.versions[at] for each, at in zip(outcomes, places, strict=True)))
    totals = dict(reversed(ranked))
    best, *alternatives = texts = list(dict.fromkeys(text for text, _ in ranked))

    retrieval = None
    if found := [each for _, each, _ in finished if each]:
        own_best = join(
            sentence.version(sentence.draft.hypotheses[0]) for _, _, sentence in finished
        )
        is_moved = any(each.before for each in found) and own_best.text != best
        retrieval = Retrieval(
            found[0].system,
            any(each.fell_back for each in found),
            own_best.text if is_moved else "",
            tuple(pivot for each in found for pivot in each.pivots if is_moved),
        )
    problems = dict.fromkeys(
        filter(None, [*picture_problems, *(each.problem for each in outcomes)])
    )
    changes = tuple(change for each in outcomes for change in each.changes)
    log_probabilities = tuple(totals[text] for text in texts)
    return Result(best, tuple(alternatives), changes, tuple(problems), log_probabilities, retrieval)
