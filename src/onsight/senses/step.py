"""The sense step: from the engine's drafts to sentences with the right words in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from onsight.core.results import Change
from onsight.core.terms import Term
from onsight.engines.faithful import Draft, FaithfulTranslator
from onsight.senses.contradiction import Judge, Question
from onsight.senses.evidence import Evidence
from onsight.senses.glossary import Glossary
from onsight.senses.grammar import grammar_for
from onsight.senses.lexicon import Lexicon
from onsight.senses.mentions import Mention, find_nouns, is_head_noun
from onsight.senses.rewriting import (
    Replacement,
    Request,
    Rewrite,
    Rewriter,
    has_term,
    other_changes,
)
from onsight.text.segments import Segment
from onsight.text.words import find_words
from onsight.vision.embedder import Embedder
from onsight.vision.vector_cache import Vector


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
        self._grammar = grammar_for(lexicon)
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
        gender = term.gender or (self._grammar.gender(term.target) if self._grammar else "")
        is_name = term.target == term.source and not term.source.islower()
        is_noun = (
            not is_name
            and is_head_noun(sentence.segment.source, mention, self._lexicon)
            and (self._lexicon.target != "de" or not term.target.islower())
            and (bool(gender) or not self._lexicon.about(term.target))
            and not any(character.isdigit() for character in term.target)
        )
        # The plural in a row such as "shoes, Schuhe" is made already.
        gender = (
            "p"
            if gender == "p" or (not gender and self._lexicon.singular(mention.lemma))
            else gender
        )
        return Replacement(
            mention, term.target, gender, is_noun, mention.is_plural or gender == "p"
        )

    def _add_contradictions(self, sentences: list[Sentence], choices: list[list[_Choice]]) -> None:
        questions = []
        for sentence, found in zip(sentences, choices, strict=True):
            source, hypotheses = sentence.segment.source, sentence.draft.hypotheses
            mentions = [choice.replacement.mention for choice in found]
            questions += [
                (found, Question(noun, source, hypotheses, sentence.picture))
                for noun in find_nouns(source, hypotheses[0], self._lexicon)
                if sentence.picture is not None
                and not any(mention.first <= noun.first <= mention.last for mention in mentions)
            ]
        verdicts = Judge(self._lexicon, self.evidence).judge(
            [question for _, question in questions]
        )
        for (found, question), verdict in zip(questions, verdicts, strict=True):
            if verdict:
                noun, mention = verdict.noun, question.mention
                gender = noun.gender or (self._grammar.gender(noun.text) if self._grammar else "")
                replacement = Replacement(mention, noun.text, gender, True, verdict.is_plural)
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
        """A sentence that falls apart with another noun in it had no noun there."""
        if any(each.mention.lemma in self._glossary.senses for each in request.replacements):
            return True
        return other_changes(request, rewrite) <= max(
            4, len(find_words(request.segment.source)) // 3
        )


def _request(sentence: Sentence, choices: list[_Choice]) -> Request:
    replacements = [choice.replacement for choice in choices]
    return Request(sentence.segment, sentence.draft.hypotheses[0], replacements)


def _restore(rewrite: Rewrite) -> str:
    return rewrite.segment.restore(rewrite.hypothesis.text, rewrite.hypothesis.attention)
