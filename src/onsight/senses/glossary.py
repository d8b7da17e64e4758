"""The user's own terms, and where they occur."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from onsight.core.terms import Term
from onsight.engines.protocol import Hypothesis
from onsight.senses import english
from onsight.senses.mentions import Mention, find_rendering
from onsight.text.segments import Segment
from onsight.text.words import find_words, fold


class Glossary:
    def __init__(self, terms: Iterable[Term], source: str, target: str) -> None:
        self._source, self._target = source, target
        self.senses: defaultdict[str, list[Term]] = defaultdict(list)
        """The terms by the `lemma` of their mentions."""
        self._longest = 0
        for term in dict.fromkeys(terms):
            self.senses[_key(term.source)].append(term)
            self._longest = max(self._longest, len(find_words(term.source)))

    def find(self, segment: Segment, hypothesis: Hypothesis) -> Iterator[Mention]:
        """Yield the terms in a sentence from left to right, the longest where several start."""
        words = find_words(segment.source)
        first = 0
        while first < len(words) and self.senses:
            for last in reversed(range(first, min(first + self._longest, len(words)))):
                text = segment.unmask(segment.source[words[first].start : words[last].end])
                start, _, end = _key(text).rpartition(" ")
                endings = [end, *(english.singulars(end) if self._source == "en" else [])]
                keys = (f"{start} {ending}".strip() for ending in endings)
                if lemma := next((key for key in keys if key in self.senses), None):
                    targets = [term.target for term in self.senses[lemma]]
                    rendering = find_rendering(hypothesis, first, last, targets, self._target)
                    yield Mention(first, last, text, lemma, lemma != _key(text), rendering)
                    first = last
                    break
            first += 1


def _key(phrase: str) -> str:
    """Ignore case and hyphens, but no other sign: a term must not swallow what stands beside it."""
    return " ".join(fold(phrase).replace("-", " ").replace("’", "'").strip(".").split())
