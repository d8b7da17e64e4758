"""Decide which nouns the picture contradicts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from onsight.engines.protocol import Engine, Hypothesis
from onsight.senses.evidence import Evidence
from onsight.senses.lexicon import Lexicon
from onsight.senses.mentions import Mention
from onsight.senses.rivals import Field, Rival, find_rivals
from onsight.text.frequency import is_function_word, zipf
from onsight.text.words import find_words, fold
from onsight.vision.vector_cache import Vector

# The log-odds that a change is right: a logistic fit on development photos and ordinary captions.
_START = -0.9
_PER_GAIN = 44
_PER_PRIOR, _PER_OWN_PRIOR, _IF_LISTED = 35, -22, 0.83
_PER_ZIPF_OVER_4 = -1.57  # The engine seldom gets the most common nouns wrong.
_IF_IN_CONTEXT, _PER_NAT_IN_CONTEXT = -0.96, 0.16

# Whatever the odds, the picture itself has to ask for the change. These are cosines.
_LEAST_FIT, _LEAST_GAIN = 0.015, 0.005
# Any photo fits some word for "returns" or "delivery" a little. So it must clearly show the rival
# of a noun that is mostly abstract, and of one in the later sentences of a description.
_FIT_IF_ABSTRACT, _FIT_IF_LATER = 0.06, 0.08
# It takes more to unseat a word that the dictionary confirms, as a scene fits many words a little.
_GAIN_OVER_LISTED, _UNLISTED_GAIN_OVER_LISTED = 0.012, 0.03
# Few words fit a picture better than this.
_BEST_FIT = 0.125


@dataclass(frozen=True)
class Question:
    """One noun, with the sentence and the picture that it belongs to."""

    mention: Mention
    source: str
    hypotheses: Sequence[Hypothesis]
    picture: Vector
    is_later: bool


class Verdict(NamedTuple):
    rival: Rival
    margin: float
    log_odds: float


class _Case(NamedTuple):
    question: Question
    field: Field
    own_fit: float
    fits: dict[Rival, float]
    """Of the rivals that have been weighed so far."""


class Judge:
    def __init__(self, engine: Engine, lexicon: Lexicon, evidence: Evidence) -> None:
        self._engine, self._lexicon, self._evidence = engine, lexicon, evidence

    def judge(self, questions: Sequence[Question]) -> list[Verdict | None]:
        """Return, for each noun, the word to put in its place, if there is one.

        Encoding words is the slow part, so each round takes only those that can still matter.
        """
        caption = self._evidence.caption
        own_fits = self._evidence.fit(
            (q.picture, [caption(q.mention.rendering)]) for q in questions
        )
        cases = list(map(self._case, questions, own_fits))
        self._weigh([(case, case.field.opponents) for case in cases])
        # The engine's word in its other forms, and its allies, can only prevent a change.
        contested = [case for case in cases if self._by_picture(case)]
        self._weigh([(case, [*case.field.same, *case.field.allies]) for case in contested])
        return self._by_context(questions, list(map(self._by_picture, cases)))

    def _case(self, question: Question, own_fits: Vector) -> _Case:
        field = find_rivals(question.mention, question.hypotheses, self._lexicon)
        most = _BEST_FIT - own_fits[0]
        hopeful = [r for r in field.opponents if self._log_odds(question, field, r, most) > 0]
        return _Case(question, replace(field, opponents=hopeful), float(own_fits[0]), {})

    def _weigh(self, rounds: Sequence[tuple[_Case, Sequence[Rival]]]) -> None:
        pairs = [(case, rival) for case, rivals in rounds for rival in rivals]
        fits = self._evidence.fit(
            (case.question.picture, self._captions(case.question, case.field, rival))
            for case, rival in pairs
        )
        for (case, rival), fit in zip(pairs, fits, strict=True):
            case.fits[rival] = _combine(fit, rival in case.field.same)

    def _captions(self, question: Question, field: Field, rival: Rival) -> list[str]:
        """Name the noun, with its German word as a second opinion where that prevents a change.

        SigLIP may not know the engine's word, and it takes a word that is spelt like the
        source word for that word in all its senses.
        """
        noun = rival.noun
        in_doubt = rival in field.same or fold(noun.text).startswith(question.mention.lemma[:4])
        second = [f"ein Foto von {noun.bridge}"] if noun.bridge and in_doubt else []
        return [self._evidence.caption(noun.text), *second]

    def _by_picture(self, case: _Case) -> Verdict | None:
        question, field, own_fit, fits = case

        def standing(rival: Rival) -> float:
            return fits.get(rival, -math.inf) + rival.noun.prior

        if not field.opponents:
            return None
        best = max(field.opponents, key=standing)
        gain = fits[best] - max([own_fit, *(fits.get(rival, own_fit) for rival in field.same)])
        log_odds = self._log_odds(question, field, best, gain)
        is_outdone = any(standing(ally) > standing(best) for ally in field.allies)
        if fits[best] < self._least_fit(question) or log_odds <= 0 or is_outdone:
            return None
        return Verdict(best, gain, log_odds)

    def _least_fit(self, question: Question) -> float:
        if question.is_later:
            return _FIT_IF_LATER
        return _FIT_IF_ABSTRACT if self._lexicon.is_abstract(question.mention.lemma) else _LEAST_FIT

    def _by_context(
        self, questions: Sequence[Question], verdicts: list[Verdict | None]
    ) -> list[Verdict | None]:
        """Drop the changes that the rest of the sentence speaks against."""
        doubted = [
            (index, verdict)
            for index, verdict in enumerate(verdicts)
            if verdict and _context(questions[index].source, self._lexicon.source)
        ]
        pairs = []
        for index, verdict in doubted:
            question, text = questions[index], questions[index].hypotheses[0].text
            changed = text.replace(question.mention.rendering, verdict.rival.noun.text, 1)
            pairs += [(question.source, changed), (question.source, text)]
        scores = iter(self._engine.score(pairs))
        for index, verdict in doubted:
            loss = min(next(scores) - next(scores), 0)
            context = _context(questions[index].source, self._lexicon.source)
            if verdict.log_odds + _PER_NAT_IN_CONTEXT * context * loss <= 0:
                verdicts[index] = None
        return verdicts

    def _log_odds(self, question: Question, field: Field, rival: Rival, gain: float) -> float:
        least_gain = _LEAST_GAIN
        if any(own.is_listed for own in field.same):
            least_gain = _GAIN_OVER_LISTED if rival.is_listed else _UNLISTED_GAIN_OVER_LISTED
        if gain < least_gain:
            return -math.inf
        return (
            _START
            + _PER_GAIN * gain
            + _PER_PRIOR * rival.noun.prior
            + _IF_LISTED * rival.is_listed
            + _PER_OWN_PRIOR * max((own.noun.prior for own in field.same), default=0)
            + _PER_ZIPF_OVER_4 * max(zipf(question.mention.rendering, self._lexicon.target) - 4, 0)
            + _IF_IN_CONTEXT * _context(question.source, self._lexicon.source)
        )


@lru_cache(maxsize=1024)
def _context(source: str, language: str) -> float:
    """Return from 0 to 1 how much the sentence gave the engine to go on."""
    count = sum(not is_function_word(word.text, language) for word in find_words(source))
    return min(max(count - 2, 0) / 2, 1)


def _combine(fits: Vector, is_own_word: bool) -> float:
    """Let a second opinion count only in favour of the engine's word."""
    return float(max(fits[0], fits.mean()) if is_own_word else fits.min())
