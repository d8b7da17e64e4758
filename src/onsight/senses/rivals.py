"""The target words that could stand for a noun, sorted by how they relate to the engine's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from onsight.engines.protocol import Hypothesis
from onsight.senses.lexicon import Lexicon, Noun
from onsight.senses.mentions import Mention, find_phrase, find_rendering
from onsight.text.frequency import is_function_word, zipf
from onsight.text.words import same_stem

# A word from the engine's other hypotheses ranks with a rare one from a dictionary.
_ENGINE_PRIOR = 0.025


class Rival(NamedTuple):
    noun: Noun
    is_plural: bool
    is_listed: bool
    """A dictionary gives it for the noun itself, not only for a synonym or a compound."""


@dataclass(frozen=True)
class Field:
    same: list[Rival]
    """The engine's own word, in its dictionary forms."""
    allies: list[Rival]
    """Its synonyms and narrower words, such as "polo shirt" for "shirt"."""
    opponents: list[Rival]


def find_rivals(mention: Mention, hypotheses: Sequence[Hypothesis], lexicon: Lexicon) -> Field:
    rivals = _from_dictionaries(mention, lexicon)
    for rival in _from_engine(mention, hypotheses[1:], lexicon):
        if not _is_among(rival.noun.text, rivals):
            rivals.append(rival)
    own = mention.rendering
    same = [r for r in rivals if _holds(own, r.noun.text) or same_stem(own, r.noun.text)]
    others = [rival for rival in rivals if rival not in same]
    names = [own, *(rival.noun.text for rival in same)]
    synonyms = lexicon.synonyms(mention.lemma, names)
    senses = [rival.noun.text for rival in others if rival.is_listed]

    def is_ally(rival: Rival) -> bool:
        text = rival.noun.text
        is_narrower = any(_holds(text, name) for name in names)
        return text in synonyms or (is_narrower and not any(_holds(text, s) for s in senses))

    allies = list(filter(is_ally, others))
    # A word that the sentence has already belongs to another noun.
    opponents = [
        r for r in others if r not in allies and not _holds(hypotheses[0].text, r.noun.text)
    ]
    return Field(same, allies, opponents)


def _from_dictionaries(mention: Mention, lexicon: Lexicon) -> list[Rival]:
    listed = lexicon.nouns_for(mention.lemma)
    rivals = [
        Rival(noun, mention.is_plural, noun.text in listed)
        for noun in lexicon.candidates(mention.lemma)
        if mention.is_plural or noun.gender != "p"
    ]
    if mention.is_plural:
        # Some plurals have meanings of their own: glasses, arms.
        plural = mention.text.lower()
        rivals += [
            Rival(noun, noun.gender == "p", True)
            for noun in lexicon.candidates(plural)
            if noun.text in lexicon.nouns_for(plural) and not _is_among(noun.text, rivals)
        ]
    return rivals


def _from_engine(
    mention: Mention, hypotheses: Sequence[Hypothesis], lexicon: Lexicon
) -> Iterator[Rival]:
    for hypothesis in hypotheses:
        word = find_rendering(hypothesis, mention.first, mention.last, (), lexicon.target)
        is_real = zipf(word, lexicon.target) >= 2.5 and not is_function_word(word, lexicon.target)
        if is_real and (lexicon.target != "de" or word[:1].isupper()):
            genders = lexicon.genders(word)
            # With a dictionary at hand, a word that it lacks is an inflected form or a slip.
            if genders or not lexicon.nouns_for(mention.lemma):
                yield Rival(Noun(word, "", _ENGINE_PRIOR), mention.is_plural, False)


def _holds(text: str, phrase: str) -> bool:
    return any(True for _ in find_phrase(text, phrase))


def _is_among(word: str, rivals: Sequence[Rival]) -> bool:
    return any(same_stem(word, rival.noun.text) for rival in rivals)
