"""Find the nouns whose translation the picture contradicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from onsight.engines.protocol import Hypothesis
from onsight.senses.evidence import Evidence
from onsight.senses.lexicon import Lexicon, Noun
from onsight.senses.mentions import Mention, find_phrase, find_rendering
from onsight.text.frequency import is_function_word, zipf
from onsight.text.words import find_words, same_stem
from onsight.vision.vector_cache import Vector

# All in cosines. A rival must fit the picture, and fit it better than the translator's word.
_LEAST_FIT = 0.025
_LEAST_GAIN = 0.008
# With the dictionaries' preference added, it must win by a margin that grows with the sentence:
# more words give the translator more to go on, and each noun a smaller part of the picture.
_MARGIN, _MARGIN_PER_WORD, _MAX_MARGIN = 0.008, 0.007, 0.043
_PRIOR_WEIGHT = 0.5
_UNLISTED_PRIOR = 0.025
# A word that fits this well is not contradicted, whatever else might fit.
_CONFIRMED = 0.115


@dataclass(frozen=True)
class Question:
    """One noun, with the sentence and the picture that it belongs to."""

    mention: Mention
    source: str
    hypotheses: Sequence[Hypothesis]
    picture: Vector


class Verdict(NamedTuple):
    noun: Noun
    is_plural: bool
    margin: float


class _Rival(NamedTuple):
    noun: Noun
    is_plural: bool
    is_listed: bool


class Judge:
    def __init__(self, lexicon: Lexicon, evidence: Evidence) -> None:
        self._lexicon, self._evidence = lexicon, evidence

    def judge(self, questions: Sequence[Question]) -> list[Verdict | None]:
        """Return, for each noun, the word to put in its place, if there is one."""
        caption = self._evidence.caption
        own_fits = self._evidence.fit(
            (q.picture, [caption(q.mention.rendering)]) for q in questions
        )
        rivals = [
            self._rivals(question) if own < _CONFIRMED else []
            for question, (own,) in zip(questions, own_fits, strict=True)
        ]
        fits = self._evidence.fit(
            (question.picture, [caption(rival.noun.text) for rival in found])
            for question, found in zip(questions, rivals, strict=True)
        )
        return [
            self._decide(question, float(own), dict(zip(found, map(float, fit), strict=True)))
            for question, (own,), found, fit in zip(questions, own_fits, rivals, fits, strict=True)
        ]

    def _rivals(self, question: Question) -> list[_Rival]:
        mention, lexicon = question.mention, self._lexicon
        listed = lexicon.nouns_for(mention.lemma)
        rivals = [
            _Rival(noun, mention.is_plural, noun.text in listed)
            for noun in lexicon.candidates(mention.lemma)
            if mention.is_plural or noun.gender != "p"
        ]
        if mention.is_plural:
            # Some plurals have meanings of their own: glasses, arms.
            listed = lexicon.nouns_for(mention.text.lower())
            rivals += [
                _Rival(noun, noun.gender == "p", True)
                for noun in lexicon.candidates(mention.text.lower())
                if noun.text in listed and not _is_among(noun.text, rivals)
            ]
        for hypothesis in question.hypotheses[1:]:
            word = find_rendering(hypothesis, mention.first, mention.last, (), lexicon.target)
            is_real = zipf(word, lexicon.target) >= 2.5 and not is_function_word(
                word, lexicon.target
            )
            is_noun = lexicon.target != "de" or word[:1].isupper()
            if is_real and is_noun and not _is_among(word, rivals):
                gender = lexicon.gender(word)
                if gender or not listed:
                    noun = Noun(
                        word,
                        "p" if mention.is_plural and gender != "" and word[-1] in "sxn" else gender,
                        _UNLISTED_PRIOR,
                    )
                    rivals.append(_Rival(noun, mention.is_plural, False))
        return rivals

    def _decide(
        self, question: Question, own_fit: float, fits: dict[_Rival, float]
    ) -> Verdict | None:
        own, text = question.mention.rendering, question.hypotheses[0].text
        same = [
            rival
            for rival in fits
            if _holds(own, rival.noun.text) or same_stem(own, rival.noun.text)
        ]
        names = [own, *(rival.noun.text for rival in same)]
        synonyms = self._lexicon.synonyms(question.mention.lemma, names)
        others = [rival for rival in fits if rival not in same]
        senses = [rival.noun.text for rival in others if rival.is_listed]
        # A synonym or a narrower word ("polo shirt" for "shirt") speaks for the translator's word.
        allies = [
            rival
            for rival in others
            if rival.noun.text in synonyms
            or (
                not rival.is_listed
                and any(_holds(rival.noun.text, name) for name in names)
                and not any(_holds(rival.noun.text, sense) for sense in senses)
            )
        ]
        # A word that the sentence has already belongs to another noun.
        opponents = [r for r in others if r not in allies and not _holds(text, r.noun.text)]
        if not opponents:
            return None

        def standing(rival: _Rival) -> float:
            return fits[rival] + _PRIOR_WEIGHT * rival.noun.prior

        best = max(opponents, key=lambda rival: fits[rival] + rival.noun.prior)
        own_fit = max([own_fit, *(fits[rival] for rival in same)])
        own_prior = max([_UNLISTED_PRIOR, *(rival.noun.prior for rival in same)])
        to_beat = max([own_fit + _PRIOR_WEIGHT * own_prior, *map(standing, allies)])
        gain = fits[best] - own_fit
        if fits[best] < _LEAST_FIT or gain < _LEAST_GAIN:
            return None
        if standing(best) - to_beat < self._margin(question.source):
            return None
        return Verdict(best.noun, best.is_plural, gain)

    def _margin(self, source: str) -> float:
        words = (word.text for word in find_words(source))
        count = sum(not is_function_word(word, self._lexicon.source) for word in words)
        return min(_MARGIN + _MARGIN_PER_WORD * max(count - 2, 0), _MAX_MARGIN)


def _holds(text: str, phrase: str) -> bool:
    return any(True for _ in find_phrase(text, phrase))


def _is_among(word: str, rivals: Sequence[_Rival]) -> bool:
    return any(same_stem(word, rival.noun.text) for rival in rivals)
