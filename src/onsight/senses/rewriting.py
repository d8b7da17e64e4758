"""Put chosen words into a translation, so that the sentence around them agrees."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from onsight.engines.faithful import FaithfulTranslator
from onsight.engines.faults import SHORT_LINE
from onsight.engines.protocol import Draft, Hypothesis
from onsight.senses import english
from onsight.senses.grammar.protocol import Grammar, StandIn
from onsight.senses.replacements import Replacement
from onsight.text.casing import capitalize
from onsight.text.segments import MASK, Segment
from onsight.text.words import find_words, fold

_ATTEMPTS = 2
_MOST_OTHER_CHANGES = 3


class Request(NamedTuple):
    segment: Segment
    hypothesis: Hypothesis
    replacements: Sequence[Replacement]
    """In the order of the source."""


class Rewrite(NamedTuple):
    segment: Segment
    hypothesis: Hypothesis
    forms: list[str]
    """Each replacement as it stands in the text."""
    problem: str | None = None

    def restored(self) -> str:
        return self.segment.restore(self.hypothesis.text, self.hypothesis.attention)


class _Carrier(NamedTuple):
    """What goes through the engine in a term's place."""

    source: str
    pattern: str
    is_stand_in: bool = False
    is_mask: bool = False


class Rewriter:
    def __init__(self, translator: FaithfulTranslator, grammar: Grammar | None) -> None:
        self._translator = translator
        self._grammar = grammar

    def rewrite(self, requests: Sequence[Request]) -> list[Rewrite | None]:
        """Try stand-in nouns, then the terms themselves, then masks; None if all are lost."""
        results: list[Rewrite | None] = [None] * len(requests)
        for plan in (self._stand_ins, self._terms, self._masks):
            attempts = [
                (index, carriers)
                for index, request in enumerate(requests)
                if results[index] is None
                for carriers in plan(request)
            ]
            sources = [_substitute(requests[index], carriers) for index, carriers in attempts]
            options: dict[int, list[tuple[float, Rewrite]]] = {}
            for (index, carriers), draft in zip(
                attempts, self._translator.translate(sources), strict=True
            ):
                for hypothesis in draft.hypotheses:
                    if rewrite := self._swap_back(requests[index], carriers, hypothesis):
                        cost = _cost(requests[index], rewrite, draft)
                        options.setdefault(index, []).append(
                            (cost, rewrite._replace(problem=draft.problem))
                        )
            for index, found in options.items():
                results[index] = min(found, key=lambda option: option[0])[1]
        return results

    def _stand_ins(self, request: Request) -> Iterator[list[_Carrier]]:
        grammar = self._grammar
        if grammar is None or not any(each.gender for each in request.replacements):
            return
        context = f"{request.segment.source} {request.hypothesis.text}"
        for attempt in range(_ATTEMPTS):
            carriers: list[_Carrier] = []
            for each in request.replacements:
                free = [
                    _stand_in_carrier(stand_in, each.is_plural)
                    for stand_in in grammar.stand_ins(each.term, each.gender, each.is_plural)
                    if each.gender and _is_free(stand_in, context, carriers)
                ]
                carriers.append(
                    free[attempt % len(free)] if free else self._term_carrier(request, each)
                )
            yield carriers

    def _terms(self, request: Request) -> Iterator[list[_Carrier]]:
        yield [self._term_carrier(request, each) for each in request.replacements]

    def _masks(self, request: Request) -> Iterator[list[_Carrier]]:
        yield [_mask_carrier(request, each) for each in request.replacements]

    def _term_carrier(self, request: Request, replacement: Replacement) -> _Carrier:
        term = replacement.term
        if MASK.search(term) or not all(
            map(self._translator.engine.can_read, term.replace(" ", ""))
        ):
            return _mask_carrier(request, replacement)
        return _Carrier(term, _term_pattern(term))

    def _swap_back(
        self, request: Request, carriers: list[_Carrier], hypothesis: Hypothesis
    ) -> Rewrite | None:
        text, attention, forms = hypothesis.text, hypothesis.attention, []
        matches = [regex.search(carrier.pattern, text) for carrier in carriers]
        edits = []
        for each, carrier, match in zip(request.replacements, carriers, matches, strict=True):
            if match is None:
                return None
            form = each.term if carrier.is_mask else match[0]
            if carrier.is_stand_in and self._grammar:
                form = self._grammar.inflect(each.term, each.gender, each.is_plural, match[1])
                edits.append((match.start(), match.end(), form))
            forms.append(form)
            # The columns of the carrier become those of the words that it stood for.
            mention, width = each.mention, len(find_words(carrier.source))
            attention = _splice(
                attention.T, mention.first, width, mention.last - mention.first + 1
            ).T
        for start, end, form in sorted(edits, reverse=True):
            row, rows_before = len(find_words(text[:end])) - 1, len(find_words(text))
            text = _insert(text[:start], form, text[start]) + text[end:]
            attention = _splice(attention, row, 1, 1 + len(find_words(text)) - rows_before)
        masks = tuple(each.term for each in request.replacements)
        segment = replace(request.segment, masked=request.segment.masked + masks)
        return Rewrite(segment, replace(hypothesis, text=text, attention=attention), forms)


def _cost(request: Request, rewrite: Rewrite, draft: Draft) -> float:
    """Prefer the variant that the engine likes and that changes the fewest other words."""
    loss = draft.hypotheses[0].log_probability - rewrite.hypothesis.log_probability
    commas = rewrite.hypothesis.text.count(",") - request.segment.source.count(",")
    is_short = len(find_words(request.segment.source)) <= SHORT_LINE
    return (
        0.7 * max(loss, 0)
        + _other_changes(request, rewrite)
        + 3 * (is_short and commas > 0)
        + 9 * bool(draft.problem)
    )


def is_light_edit(request: Request, rewrite: Rewrite) -> bool:
    """Tell whether the rest of the sentence came through; no noun is worth losing it."""
    names = (word.text for word in find_words(request.segment.source)[1:] if word.text.istitle())
    before, after = request.hypothesis.text, rewrite.hypothesis.text
    if rewrite.problem or any(name in before and name not in after for name in names):
        return False
    return _other_changes(request, rewrite) <= _MOST_OTHER_CHANGES


def _other_changes(request: Request, rewrite: Rewrite) -> int:
    """Count the long words, endings aside, that came or went besides the replaced ones."""

    def stems(*texts: str) -> set[str]:
        return {fold(w.text)[:4] for text in texts for w in find_words(text) if len(w.text) > 3}

    replaced = stems(*rewrite.forms, *(each.mention.rendering for each in request.replacements))
    return len((stems(request.hypothesis.text) ^ stems(rewrite.hypothesis.text)) - replaced)


def has_term(text: str, term: str) -> bool:
    return regex.search(_term_pattern(term), text) is not None


def _term_pattern(term: str) -> str:
    """Match a term, perhaps with an ending; a German noun may also end a compound."""
    start = r"(?<!\p{L})" + (r"|(?<=\p{L}{3})" if term.istitle() and len(term) > 3 else "")
    spelling = f"(?i:{regex.escape(term[0])}){regex.escape(term[1:])}"
    return rf"(?:{start}){spelling}(?:e[mnrs]?|ern|[nsx])?(?![\p{{L}}\d])"


def _mask_carrier(request: Request, replacement: Replacement) -> _Carrier:
    number = len(request.segment.masked) + request.replacements.index(replacement) + 1
    return _Carrier(f"X{number}", rf"X{number}(?!\d)", is_mask=True)


def _stand_in_carrier(stand_in: StandIn, is_plural: bool) -> _Carrier:
    word = regex.sub("fe$", "ve", stand_in.english) + "s" if is_plural else stand_in.english
    return _Carrier(word, rf"(?i){stand_in.pattern}(?![\p{{L}}-])", is_stand_in=True)


def _is_free(stand_in: StandIn, context: str, taken: list[_Carrier]) -> bool:
    in_text = regex.search(rf"(?i)\b{stand_in.english}|{stand_in.pattern}\b", context)
    return not in_text and not any(stand_in.pattern in carrier.pattern for carrier in taken)


def _substitute(request: Request, carriers: list[_Carrier]) -> str:
    source = request.segment.source
    words, text, cursor = find_words(source), "", 0
    for each, carrier in zip(request.replacements, carriers, strict=True):
        start = words[each.mention.first].start
        word = capitalize(carrier.source) if start == 0 and source[0].isupper() else carrier.source
        text = english.join_before(text + source[cursor:start], word)
        cursor = words[each.mention.last].end
    return text + source[cursor:]


def _insert(start: str, form: str, replaced_letter: str) -> str:
    """Append a noun, as the end of a compound if the stand-in was one."""
    if start[-1:].isalpha():
        return start + form.lower() if form[1:].islower() and " " not in form else f"{start}-{form}"
    return start + (capitalize(form) if replaced_letter.isupper() else form)


def _splice(matrix: NDArray[np.float32], start: int, old: int, new: int) -> NDArray[np.float32]:
    """Replace `old` rows from `start` by `new` rows, each their mean."""
    merged = matrix[start : start + old].sum(axis=0, keepdims=True) / max(old, 1)
    return np.concatenate([matrix[:start], merged.repeat(new, axis=0), matrix[start + old :]])
