"""The sense step: from the engine's drafts to sentences with the right words in them."""

from collections.abc import Sequence
from typing import NamedTuple

from onsight.core.results import Change
from onsight.engines.faithful import FaithfulTranslator
from onsight.senses.contradiction import Judge, Question
from onsight.senses.evidence import Evidence
from onsight.senses.glossary import Glossary
from onsight.senses.lexicon import Lexicon
from onsight.senses.nouns import NounFinder
from onsight.senses.outcomes import Outcome, Sentence, Version, as_drafted
from onsight.senses.replacements import Replacement, ReplacementMaker
from onsight.senses.rewriting import Request, Rewrite, Rewriter, has_term, is_light_edit
from onsight.text.segments import Segment
from onsight.vision.vector_cache import Vector


class _Choice(NamedTuple):
    replacement: Replacement
    is_required: bool
    """It comes from the glossary."""
    before: str = ""
    margin: float | None = None
    """Set if the picture made this choice."""


class SenseStep:
    def __init__(
        self,
        translator: FaithfulTranslator,
        lexicon: Lexicon,
        glossary: Glossary,
        evidence: Evidence,
    ) -> None:
        self._lexicon, self._glossary, self._evidence = lexicon, glossary, evidence
        self._maker = ReplacementMaker(lexicon, translator.engine)
        self._judge = Judge(translator.engine, lexicon, evidence)
        self._rewriter = Rewriter(translator, self._maker.grammar)

    def finish(self, sentences: Sequence[Sentence]) -> list[Outcome]:
        terms = [self._terms_by_text(sentence) for sentence in sentences]
        outcomes = list(map(_as_drafted, sentences, terms))
        lacking = [
            index for index, found in enumerate(terms) if _lacks_a_term(sentences[index], found)
        ]
        for index, _, rewrite in self._rewrite(lacking, sentences, terms):
            if rewrite:
                outcomes[index].versions[0] = _rewritten(outcomes[index], rewrite)
            outcomes[index].problem = rewrite.problem if rewrite else "a glossary term is missing"

        choices = self._choices_by_picture(sentences, terms)
        changed = [i for i, found in enumerate(choices) if any(c.margin is not None for c in found)]
        for index, request, rewrite in self._rewrite(changed, sentences, choices):
            is_required = any(choice.is_required for choice in choices[index])
            if rewrite and (is_required or is_light_edit(request, rewrite)):
                versions = [_rewritten(outcomes[index], rewrite), *outcomes[index].versions]
                outcomes[index] = Outcome(
                    versions, rewrite.problem, _changes(choices[index], rewrite)
                )
        return outcomes

    def _rewrite(
        self, indexes: list[int], sentences: Sequence[Sentence], choices: list[list[_Choice]]
    ) -> list[tuple[int, Request, Rewrite | None]]:
        requests = [
            Request(
                sentences[index].segment,
                sentences[index].draft.hypotheses[0],
                sorted((c.replacement for c in choices[index]), key=lambda r: r.mention.first),
            )
            for index in indexes
        ]
        return list(zip(indexes, requests, self._rewriter.rewrite(requests), strict=True))

    def _terms_by_text(self, sentence: Sentence) -> list[_Choice]:
        """Choose each glossary term's sense with no picture: the engine's, or else the first."""
        choices = []
        for mention in self._glossary.find(sentence.segment, sentence.draft.hypotheses[0]):
            senses = self._glossary.senses[mention.lemma]
            term = next((t for t in senses if has_term(mention.rendering, t.target)), senses[0])
            choices.append(
                _Choice(self._maker.for_term(sentence.segment.source, mention, term), True)
            )
        return choices

    def _choices_by_picture(
        self, sentences: Sequence[Sentence], terms: list[list[_Choice]]
    ) -> list[list[_Choice]]:
        choices: list[list[_Choice]] = [[] for _ in sentences]
        questions = []
        for index, (segment, draft, picture, is_later) in enumerate(sentences):
            if picture is None:
                continue
            choices[index] = [
                self._term_by_picture(segment, picture, each) for each in terms[index]
            ]
            taken = [choice.replacement.mention for choice in terms[index]]
            questions += [
                (index, Question(noun, segment.source, draft.hypotheses, picture, is_later))
                for noun in NounFinder(segment.source, self._lexicon).mentions(draft.hypotheses[0])
                if not any(mention.first <= noun.first <= mention.last for mention in taken)
            ]
        verdicts = self._judge.judge([question for _, question in questions])
        for (index, question), verdict in zip(questions, verdicts, strict=True):
            if verdict:
                mention, rival = question.mention, verdict.rival
                replacement = self._maker.for_noun(mention, rival.noun, rival.is_plural)
                choices[index].append(
                    _Choice(replacement, False, mention.rendering, verdict.margin)
                )
        return choices

    def _term_by_picture(self, segment: Segment, picture: Vector, choice: _Choice) -> _Choice:
        mention, before = choice.replacement.mention, choice.replacement.term
        senses = self._glossary.senses[mention.lemma]
        if len(senses) == 1:
            return choice
        fits = dict(zip(senses, self._evidence.fit_terms(picture, senses), strict=True))
        best = max(senses, key=fits.__getitem__)
        if best.target == before:
            return choice
        margin = fits[best] - max(fit for term, fit in fits.items() if term.target == before)
        return _Choice(self._maker.for_term(segment.source, mention, best), True, before, margin)


def _as_drafted(sentence: Sentence, terms: list[_Choice]) -> Outcome:
    return as_drafted(sentence, lambda text: all(has_term(text, c.replacement.term) for c in terms))


def _rewritten(outcome: Outcome, rewrite: Rewrite) -> Version:
    return Version(rewrite.restored(), outcome.versions[0].log_probability)


def _lacks_a_term(sentence: Sentence, terms: list[_Choice]) -> bool:
    wanted = (choice.replacement for choice in terms)
    return not all(has_term(sentence.segment.unmask(r.mention.rendering), r.term) for r in wanted)


def _changes(choices: list[_Choice], rewrite: Rewrite) -> list[Change]:
    ordered = sorted(choices, key=lambda choice: choice.replacement.mention.first)
    return [
        Change(choice.replacement.mention.text, choice.before, form, round(choice.margin, 4))
        for choice, form in zip(ordered, rewrite.forms, strict=True)
        if choice.margin is not None
    ]
