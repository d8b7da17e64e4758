"""What the dictionaries, taken together, say that a word can mean."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from onsight.senses import english
from onsight.senses.dictd import Pair
from onsight.senses.dictionary import Dictionary
from onsight.senses.wordnet import WordNet
from onsight.text.frequency import has_frequencies, is_function_word, zipf
from onsight.text.words import find_words

BRIDGE = "de"
"""FreeDict's German dictionaries are far larger than most, so other pairs borrow from them."""

_MAX_CANDIDATES = 32
_REMEMBERED_WORDS = 20_000
# What each kind of evidence is worth, in units of cosine: a logistic fit on development photos.
_LISTED, _SYNONYM, _COMPOUND, _PER_ZIPF = 0.030, 0.020, 0.017, 0.0055


class Noun(NamedTuple):
    text: str
    gender: str = ""
    """m, f, n, p for a plural, or empty if unknown."""
    prior: float = 0.0
    bridge: str = ""
    """The German word through which it was found, if any."""


class Lexicon:
    def __init__(
        self,
        source: str,
        target: str,
        direct: Sequence[Dictionary] = (),
        to_bridge: Sequence[Dictionary] = (),
        from_bridge: Sequence[Dictionary] = (),
        wordnet: WordNet | None = None,
    ) -> None:
        self.source, self.target = source, target
        self._direct, self._to_bridge, self._from_bridge = direct, to_bridge, from_bridge
        self._wordnet = wordnet
        dictionaries = (*direct, *to_bridge, *from_bridge)
        self.identity = f"{[each.identity for each in dictionaries]} {wordnet is not None}"
        remember = lru_cache(_REMEMBERED_WORDS)
        self.words_for = remember(self._words_for)
        self.noun_share = remember(self._noun_share)
        self.candidates = remember(self._candidates)
        self.nouns_for = remember(self._nouns_for)

    def about(self, target_word: str) -> list[Pair]:
        """Return the entries that lead to a word of the target language."""
        dictionaries = (*self._direct, *self._from_bridge)
        return [pair for each in dictionaries for pair in each.with_target(target_word)]

    def genders(self, noun: str) -> list[str]:
        """Return the genders in the best dictionary that has any; the German ones err least."""
        found = (
            {pair.target_gender for pair in each.with_target(noun) if pair.is_noun} - {""}
            for each in (*self._from_bridge, *self._direct)
        )
        return sorted(next(filter(None, found), ()))

    def singular(self, word: str) -> str | None:
        """Return the singular if the word is an English plural."""
        forms = english.singulars(word) if self.source == "en" else []
        known = [form for form in forms if self.noun_share(form)]
        return max(known, key=lambda form: zipf(form, "en"), default=None)

    def is_abstract(self, noun: str) -> bool:
        """Tell whether the noun's most common meaning is known to be one that no photo shows."""
        return self._wordnet is not None and noun in self._wordnet and not self._is_visible(noun)

    def synonyms(self, noun: str, translations: Sequence[str]) -> set[str]:
        """Return the words that share with these translations every meaning that they have."""
        meanings = [
            {pair.target for pair in meaning}
            for meaning in self._meanings(self._direct, noun, self.target)
        ]
        shared = [meaning for meaning in meanings if not meaning.isdisjoint(translations)]
        apart = [meaning for meaning in meanings if meaning not in shared]
        return set().union(*shared).difference(*apart)

    def _words_for(self, word: str) -> frozenset[str]:
        """Return the content words of every translation, whatever its part of speech."""
        forms = english.stems(word.lower()) if self.source == "en" else [word]
        bridged = {pair.target for form in forms for pair in _look_up(self._to_bridge, form)}
        pairs = [pair for form in forms for pair in _look_up(self._direct, form)]
        pairs += [pair for form in bridged for pair in _look_up(self._from_bridge, form)]
        return frozenset(
            found.text
            for pair in pairs
            for found in find_words(pair.target)
            if found.text == pair.target or not is_function_word(found.text, self.target)
        )

    def _noun_share(self, word: str) -> float:
        """Return the share of the word's meanings that are nouns."""
        pairs = _look_up((*self._direct, *self._to_bridge), word)
        meanings = {pair.sense: pair.is_noun for pair in pairs if pair.is_noun is not None}
        return sum(meanings.values()) / len(meanings) if meanings else 0.5 * bool(pairs)

    def _candidates(self, noun: str) -> list[Noun]:
        """Return the likeliest target nouns for all the things that a source noun can name."""
        listed = self.nouns_for(noun)
        evidence = Counter({text: _LISTED * found.prior for text, found in listed.items()})
        known = dict(listed)

        def votes(phrases: Iterable[str]) -> defaultdict[str, float]:
            total: defaultdict[str, float] = defaultdict(float)
            for phrase in phrases:
                nouns = self.nouns_for(phrase).values()
                # A phrase with many meanings says little about each.
                spread = max(1, sum(found.prior for found in nouns)) ** 0.5
                for found in nouns:
                    total[found.text] += found.prior / spread
                    known.setdefault(found.text, found)
            return total

        by_synonym: defaultdict[str, float] = defaultdict(float)
        for names in self._wordnet.synonyms(noun) if self._wordnet else ():
            # Where "fire hydrant" has no common translation, "hydrant" may.
            heads = {name.rpartition(" ")[2] for name in names} - {noun, *names}
            by_head = votes(filter(self._is_visible, sorted(heads)))
            found = Counter({text: vote / 2 for text, vote in by_head.items()})
            found.update(votes(names))
            for text, vote in found.items():
                by_synonym[text] = max(by_synonym[text], _SYNONYM * min(vote, 1.3))
        evidence.update(by_synonym)
        compounds = votes(self._compounds(noun))
        evidence.update({text: _COMPOUND * min(0.6 * vote, 1) for text, vote in compounds.items()})
        nouns = [
            known[text]._replace(prior=value + _PER_ZIPF * min(frequency, 4, 9 - frequency))
            for text, value in evidence.items()
            if (frequency := self._frequency(text)) >= 1
            # Outside German, a capital marks a name.
            and (self.target == "de" or not text.istitle())
        ]
        return sorted(nouns, key=lambda found: (-found.prior, found.text))[:_MAX_CANDIDATES]

    def _nouns_for(self, phrase: str) -> dict[str, Noun]:
        """Return a phrase's noun translations, each with a prior from 0 to 1."""
        entries: defaultdict[str, list[tuple[Pair, float]]] = defaultdict(list)
        bridges: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        for meaning in self._meanings(self._direct, phrase, self.target):
            for rank, pair in enumerate(meaning):
                # Only a dictionary that tells the part of speech is fully trusted.
                entries[pair.target].append((pair, 1 if pair.is_noun and rank == 0 else 0.7))
        for meaning in self._meanings(self._to_bridge, phrase, BRIDGE):
            for rank, bridged in enumerate(meaning):
                for dictionary in self._from_bridge:
                    pairs = [pair for pair in dictionary.translate(bridged.target) if pair.is_noun]
                    for place, pair in enumerate(pairs):
                        strength = (0.28 if rank else 0.4) / (1 + place / 2)
                        entries[pair.target].append((pair, strength))
                        bridges[pair.target][bridged.target] += strength
        return {
            text: Noun(
                text,
                _usual_gender(pair for pair, _ in found),
                1 - math.prod(1 - strength for _, strength in found),
                max(bridges[text], key=bridges[text].__getitem__, default=""),
            )
            for text, found in entries.items()
        }

    def _meanings(
        self, dictionaries: Sequence[Dictionary], phrase: str, language: str
    ) -> list[list[Pair]]:
        """Group a phrase's noun translations by meaning, the most common word first."""
        pairs = (
            pair
            for pair in _look_up(dictionaries, phrase)
            if self._is_noun(pair) and (language != "de" or _is_german_noun(pair.target))
            # In English, a capital makes it a name: Crane, Turkey.
            if self.source != "en" or pair.source == phrase
        )
        return [
            sorted(meaning, key=lambda pair: -zipf(pair.target, language))
            for _, meaning in groupby(pairs, key=lambda pair: pair.sense)
        ]

    def _is_noun(self, pair: Pair) -> bool:
        if pair.is_noun is not None:
            return bool(pair.is_noun)
        known = [other.is_noun for other in self.about(pair.target) if other.is_noun is not None]
        return any(known) or not (known or self._to_bridge or self.target == BRIDGE)

    def _compounds(self, noun: str) -> list[str]:
        """Return phrases that the noun can be short for, as "bat" is for "baseball bat"."""
        dictionaries = (*self._direct, *self._to_bridge)
        return sorted(
            phrase
            for phrase in set().union(*(each.nouns_ending_in(noun) for each in dictionaries))
            if (first := phrase[: -len(noun)].rstrip(" -")).isalpha()
            and first.islower()
            and len(first) > 2
            and zipf(first, self.source) >= 3.3
            # "pitchfork" is a fork, but "combat" is no bat.
            and (len(first) > 3 or not phrase.isalpha() or self._is_common_noun(first))
        )

    def _is_visible(self, noun: str) -> bool:
        return self._wordnet is not None and self._wordnet.is_visible(noun)

    def _is_common_noun(self, word: str) -> bool:
        return len(self.nouns_for(word)) > 2

    def _frequency(self, noun: str) -> float:
        if not has_frequencies(self.target):
            return 3.0
        # wordfreq rates a phrase nearly as high as its rarest word.
        return zipf(noun, self.target) - (len(find_words(noun)) > 1)


def _is_german_noun(text: str) -> bool:
    return text[0].isupper() and " " not in text


def _usual_gender(pairs: Iterable[Pair]) -> str:
    genders = Counter(pair.target_gender for pair in pairs if pair.target_gender)
    return max(genders, key=lambda gender: (gender != "p", genders[gender]), default="")


def _look_up(dictionaries: Sequence[Dictionary], phrase: str) -> list[Pair]:
    return [pair for dictionary in dictionaries for pair in dictionary.translate(phrase)]
