"""The sense step: from the engine's drafts to sentences with the right words in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from onsight.core.results import Change
from onsight.core.terms import Term
from onsight.engines.faithful import Draft, FaithfulTranslator
from onsight.senses.contradiction import Judge, Question
from onsight.senses.evidence import Evidence
from onsight.senses.glossary import Glossary
from onsight.senses.grammar.french import French
from onsight.senses.grammar.gender import choose_gender
from onsight.senses.grammar.german import German
from onsight.senses.grammar.protocol import Grammar
from onsight.senses.lexicon import Lexicon, Noun
from onsight.senses.mentions import Mention
from onsight.senses.nouns import NounFinder
from onsight.senses.rewriting import (
    Replacement,
    Request,
    Rewrite,
    Rewriter,
    has_term,
    other_changes,
)
from onsight.text.segments import MASK, Segment
from onsight.text.words import find_words
from onsight.vision.embedder import Embedder
from onsight.vision.vector_cache import Vector

_GRAMMARS: dict[tuple[str, str], Callable[[Lexicon], Grammar]] = {
    ("en", "de"): German,
    ("en", "fr"): French,
}
_REMEMBERED_GENDERS = 10_000
_MOST_OTHER_CHANGES = 3


@dataclass
class Sentence:
    """A sentence on its way through the step, which fills in the last three fields."""

    segment: Segment
    draft: Draft
    picture: Vector | None
    versions: list[str] = field(default_factory=list)
    """Finished translations, best first."""
    changes: list[Change] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class _Choice(NamedTuple):
    replacement: Replacement
    before: str = ""
    margin: float | None = None
    """Set if the picture made this choice."""


class SenseStep:
    def __init__(
        self, translator: FaithfulTranslator, lexicon: Lexicon, glossary: Glossary, device: str
    ) -> None:
        self._translator, self._lexicon, self._glossary = translator, lexicon, glossary
        grammar = _GRAMMARS.get((lexicon.source, lexicon.target))
        self._grammar = grammar(lexicon) if grammar else None
        self._gender: Callable[..., str] = lru_cache(_REMEMBERED_GENDERS)(choose_gender)
        self._rewriter = Rewriter(translator, self._grammar)
        self.embedder = Embedder(device)

    @cached_property
    def evidence(self) -> Evidence:
        lexicon = self._lexicon
        return Evidence(self.embedder, self._translator.engine, lexicon.source, lexicon.target)

    def finish(self, sentences: Sequence[Sentence]) -> None:
        terms = [self._terms_by_text(sentence) for sentence in sentences]
        self._apply_terms(sentences, terms)
        seen = [
            (s, found) for s, found in zip(sentences, terms, strict=True) if s.picture is not None
        ]
        if seen:
            choices = [[self._term_by_picture(s, choice) for choice in found] for s, found in seen]
            self._add_contradictions([sentence for sentence, _ in seen], choices)
            self._apply_pictures([sentence for sentence, _ in seen], choices)

    def _terms_by_text(self, sentence: Sentence) -> list[_Choice]:
        """Choose each glossary term's sense with no picture: the engine's, or else the first."""
        hypothesis, choices = sentence.draft.hypotheses[0], []
        for mention in self._glossary.find(sentence.segment, hypothesis):
            senses = self._glossary.senses[mention.lemma]
            used = (term for term in senses if has_term(mention.rendering, term.target))
            choices.append(_Choice(self._replacement(sentence, mention, next(used, senses[0]))))
        return choices

    def _term_by_picture(self, sentence: Sentence, choice: _Choice) -> _Choice:
        mention, before = choice.replacement.mention, choice.replacement.term
        senses = self._glossary.senses[mention.lemma]
        if len(senses) == 1 or sentence.picture is None:
            return choice
        texts = [[self.evidence.caption(term.target), term.description] for term in senses]
        pairs = ((sentence.picture, [text for text in each if text]) for each in texts)
        fits = dict(
            zip(senses, (float(fit.mean()) for fit in self.evidence.fit(pairs)), strict=True)
        )
        best = max(senses, key=fits.__getitem__)
        if best.target == before:
            return choice
        margin = fits[best] - max(fit for term, fit in fits.items() if term.target == before)
        return _Choice(self._replacement(sentence, mention, best), before, margin)

    def _replacement(self, sentence: Sentence, mention: Mention, term: Term) -> Replacement:
        lexicon, entries = self._lexicon, self._lexicon.about(term.target)
        is_noun = (
            (term.target != term.source or term.source.islower())
            and not NounFinder(sentence.segment.source, lexicon).modifies_next(mention.last)
            and (lexicon.target != "de" or not term.target.islower())
            and (not entries or any(pair.is_noun in (None, True) for pair in entries))
            and not MASK.search(term.target)
        )
        if not is_noun:
            return Replacement(mention, term.target)
        # In a row such as "sneakers, Turnschuhe", the plural is made already.
        is_made = lexicon.target == "de" and lexicon.singular(mention.lemma)
        if is_made and not (self._grammar and self._grammar.genders(term.target)):
            return Replacement(mention, term.target, term.gender or "p", term.gender in ("", "p"))
        return self._noun(mention, Noun(term.target), mention.is_plural, term.gender)

    def _noun(self, mention: Mention, noun: Noun, is_plural: bool, gender: str = "") -> Replacement:
        if self._grammar:
            engine = self._translator.engine
            gender = gender or self._gender(noun.text, noun.gender, self._grammar, engine)
            is_plural = is_plural or gender == "p" or self._grammar.is_plural(noun.text, gender)
        return Replacement(mention, noun.text, gender, is_plural)

    def _add_contradictions(self, sentences: list[Sentence], choices: list[list[_Choice]]) -> None:
        questions = []
        for sentence, found in zip(sentences, choices, strict=True):
            source, hypotheses = sentence.segment.source, sentence.draft.hypotheses
            mentions = [choice.replacement.mention for choice in found]
            questions += [
                (found, Question(noun, source, hypotheses, sentence.picture))
                for noun in NounFinder(source, self._lexicon).mentions(hypotheses[0])
                if sentence.picture is not None
                and not any(mention.first <= noun.first <= mention.last for mention in mentions)
            ]
        verdicts = Judge(self._translator.engine, self._lexicon, self.evidence).judge(
            [question for _, question in questions]
        )
        for (found, question), verdict in zip(questions, verdicts, strict=True):
            if verdict:
                mention = question.mention
                replacement = self._noun(mention, verdict.rival.noun, verdict.rival.is_plural)
                found.append(_Choice(replacement, mention.rendering, verdict.margin))
                found.sort(key=lambda choice: choice.replacement.mention.first)

    def _apply_terms(self, sentences: Sequence[Sentence], choices: list[list[_Choice]]) -> None:
        lacking = []
        for sentence, found in zip(sentences, choices, strict=True):
            sentence.problems += filter(None, [sentence.draft.problem])
            hypotheses = sentence.draft.hypotheses
            terms = [choice.replacement for choice in found]
            sentence.versions = [
                sentence.segment.restore(hypothesis.text, hypothesis.attention)
                for hypothesis in hypotheses
                if hypothesis is hypotheses[0]
                or all(has_term(hypothesis.text, t.term) for t in terms)
            ]
            rendered = (sentence.segment.unmask(each.mention.rendering) for each in terms)
            if not all(map(has_term, rendered, (each.term for each in terms))):
                lacking.append((sentence, _request(sentence, found)))
        rewrites = self._rewriter.rewrite([request for _, request in lacking])
        for (sentence, _), rewrite in zip(lacking, rewrites, strict=True):
            if rewrite:
                sentence.versions[0] = _restore(rewrite)
            else:
                sentence.problems.append("a glossary term could not be put in")

    def _apply_pictures(self, sentences: list[Sentence], choices: list[list[_Choice]]) -> None:
        changed = [
            (sentence, found, _request(sentence, found))
            for sentence, found in zip(sentences, choices, strict=True)
            if any(choice.margin is not None for choice in found)
        ]
        rewrites = self._rewriter.rewrite([request for _, _, request in changed])
        for (sentence, found, request), rewrite in zip(changed, rewrites, strict=True):
            if rewrite and self._is_sound(request, rewrite):
                sentence.versions.insert(0, _restore(rewrite))
                sentence.changes = [
                    Change(
                        choice.replacement.mention.text,
                        choice.before,
                        form,
                        round(choice.margin, 4),
                    )
                    for choice, form in zip(found, rewrite.forms, strict=True)
                    if choice.margin is not None
                ]

    def _is_sound(self, request: Request, rewrite: Rewrite) -> bool:
        """A change is not worth losing the rest of the sentence, unless the user asked for it."""
        if any(each.mention.lemma in self._glossary.senses for each in request.replacements):
            return True
        names = (
            word.text for word in find_words(request.segment.source)[1:] if word.text.istitle()
        )
        before, after = request.hypothesis.text, rewrite.hypothesis.text
        loses_name = any(name in before and name not in after for name in names)
        return not loses_name and other_changes(request, rewrite) <= _MOST_OTHER_CHANGES


def _request(sentence: Sentence, choices: list[_Choice]) -> Request:
    replacements = [choice.replacement for choice in choices]
    return Request(sentence.segment, sentence.draft.hypotheses[0], replacements)


def _restore(rewrite: Rewrite) -> str:
    return rewrite.segment.restore(rewrite.hypothesis.text, rewrite.hypothesis.attention)
