"""A word that is to go into a translation, with its gender and number."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

from onsight.core.terms import Term
from onsight.engines.protocol import Engine
from onsight.senses.grammar.french import French
from onsight.senses.grammar.gender import choose_gender
from onsight.senses.grammar.german import German
from onsight.senses.grammar.protocol import Grammar
from onsight.senses.lexicon import Lexicon, Noun
from onsight.senses.mentions import Mention
from onsight.senses.nouns import NounFinder
from onsight.text.segments import MASK

_GRAMMARS: dict[tuple[str, str], Callable[[Lexicon], Grammar]] = {
    ("en", "de"): German,
    ("en", "fr"): French,
}
_REMEMBERED_GENDERS = 10_000


@dataclass(frozen=True)
class Replacement:
    mention: Mention
    term: str
    gender: str = ""
    """Empty for a term that is no noun, or in a language with no stand-ins."""
    is_plural: bool = False


class ReplacementMaker:
    def __init__(self, lexicon: Lexicon, engine: Engine) -> None:
        self._lexicon = lexicon
        make_grammar = _GRAMMARS.get((lexicon.source, lexicon.target))
        self.grammar = make_grammar(lexicon) if make_grammar else None
        if self.grammar:
            choose = partial(choose_gender, grammar=self.grammar, engine=engine)
            self._gender = lru_cache(_REMEMBERED_GENDERS)(choose)

    def for_noun(
        self, mention: Mention, noun: Noun, is_plural: bool, gender: str = ""
    ) -> Replacement:
        if not self.grammar:
            return Replacement(mention, noun.text)
        gender = gender or self._gender(noun.text, noun.gender)
        is_plural = is_plural or gender == "p" or self.grammar.is_plural(noun.text, gender)
        return Replacement(mention, noun.text, gender, is_plural)

    def for_term(self, source: str, mention: Mention, term: Term) -> Replacement:
        lexicon = self._lexicon
        if not self.grammar or not self._is_noun(source, mention, term):
            return Replacement(mention, term.target)
        # In a row such as "sneakers, Turnschuhe", the plural is made already.
        is_made = lexicon.target == "de" and lexicon.singular(mention.lemma)
        gender = term.gender or ("p" if is_made and not self.grammar.genders(term.target) else "")
        return self.for_noun(mention, Noun(term.target), mention.is_plural, gender)

    def _is_noun(self, source: str, mention: Mention, term: Term) -> bool:
        entries = self._lexicon.about(term.target)
        is_name = term.target == term.source and not term.source.islower()
        return (
            not is_name
            and not MASK.search(term.target)
            and not NounFinder(source, self._lexicon).modifies_next(mention.last)
            and (self._lexicon.target != "de" or not term.target.islower())
            and (not entries or any(pair.is_noun in (None, True) for pair in entries))
        )
