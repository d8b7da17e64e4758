"""The nouns of a source sentence, and the words that translate them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from onsight.engines.protocol import Hypothesis
from onsight.senses import english
from onsight.senses.lexicon import Lexicon
from onsight.text.frequency import is_function_word
from onsight.text.markup import aligned_words
from onsight.text.words import Word, find_words, fold, same_stem


@dataclass(frozen=True)
class Mention:
    """Words of the source that name one thing."""

    first: int
    last: int
    text: str
    lemma: str
    is_plural: bool
    rendering: str
    """What the translation has for it."""


def find_nouns(source: str, hypothesis: Hypothesis, lexicon: Lexicon) -> Iterator[Mention]:
    """Yield the common nouns that head a phrase: "bat" in "a bat", but not in "a bat house"."""
    words = find_words(source)
    for index, word in enumerate(words):
        lower = word.text.lower()
        is_name = index > 0 and word.text != lower and lexicon.source != "de"
        if is_name or not lower.isalpha() or len(lower) < 3 or not hypothesis.attention.size:
            continue
        singular = lexicon.singular(lower)
        lemma = singular or lower
        after_article = index > 0 and words[index - 1].text.lower() in english.DETERMINERS
        if not after_article and (_is_grammar_word(lower, lexicon) or lower.endswith("ing")):
            continue
        if _is_settled(source, words, index, lexicon):
            continue
        if _modifies_next(source, words, index, lexicon, bool(singular)):
            continue
        known = [*lexicon.nouns_for(lemma), *(noun.text for noun in lexicon.candidates(lemma))]
        rendering = find_rendering(hypothesis, index, index, known, lexicon.target)
        if (after_article and _ends_phrase(source, words, index, lexicon)) or (
            lexicon.noun_share(lemma) and _looks_like_noun(rendering, lower, lexicon)
        ):
            yield Mention(index, index, word.text, lemma, bool(singular), rendering)


def is_head_noun(source: str, mention: Mention, lexicon: Lexicon) -> bool:
    """Tell whether nothing after the mention shows that it only describes another word."""
    words = find_words(source)
    return not _modifies_next(source, words, mention.last, lexicon, mention.is_plural)


def find_rendering(
    hypothesis: Hypothesis, first: int, last: int, known: Iterable[str], language: str
) -> str:
    """Return the target words for some source words: a known translation, or else by attention."""
    words = find_words(hypothesis.text)
    if not hypothesis.attention.size:
        return ""
    weights = hypothesis.attention[:, first : last + 1].sum(axis=1)
    start, end = aligned_words(hypothesis.attention, first, last)
    spans = [span for phrase in known for span in find_phrase(hypothesis.text, phrase)]
    near = [(a, b) for a, b in spans if weights[a : b + 1].max() >= weights.max() / 3]
    if near:
        start, end = max(near, key=lambda span: weights[span[0] : span[1] + 1].sum())
    else:
        # The article often takes the attention that belongs to the noun after it.
        end = min(end + 1, len(words) - 1)
        content = [
            i for i in range(start, end + 1) if not is_function_word(words[i].text, language)
        ]
        start = end = max(content or [start], key=lambda index: weights[index])
    while start > 0 and hypothesis.text[words[start - 1].end : words[start].start] == "-":
        start -= 1
    while end + 1 < len(words) and hypothesis.text[words[end].end : words[end + 1].start] == "-":
        end += 1
    return hypothesis.text[words[start].start : words[end].end]


def find_phrase(text: str, phrase: str) -> Iterator[tuple[int, int]]:
    """Yield the first and last word of each place where the phrase stands in any of its forms."""
    words, wanted = find_words(text), find_words(phrase)
    for start in range(len(words) - len(wanted) + 1 if wanted else 0):
        if all(is_form_of(a.text, b.text) for a, b in zip(words[start:], wanted, strict=False)):
            yield start, start + len(wanted) - 1


def is_form_of(word: str, lemma: str) -> bool:
    """Tell whether a word is the lemma inflected, or a compound that ends in it."""
    word, stem = fold(word), fold(lemma)
    at = word.rfind(stem[:-1] or stem)
    is_compound = at >= 3 and len(stem) >= 3 and lemma[0].isupper()
    return at >= 0 and same_stem(word[at:] if is_compound else word, stem)


def _is_grammar_word(word: str, lexicon: Lexicon) -> bool:
    return len(word) < 3 or (
        is_function_word(word, lexicon.source) and lexicon.noun_share(word) < 0.6
    )


def _looks_like_noun(rendering: str, source_word: str, lexicon: Lexicon) -> bool:
    if rendering.lower() == source_word:
        return True
    if lexicon.target == "de":
        return rendering[:1].isupper()
    forms = (rendering, rendering[:-1]) if rendering.endswith(("s", "x")) else (rendering,)
    entries = [pair for form in forms for pair in lexicon.about(form)]
    return any(pair.is_noun is None or pair.is_noun for pair in entries)


def _next_word(source: str, words: Sequence[Word], index: int) -> str:
    """Return the following word, unless punctuation comes first."""
    if index + 1 < len(words) and source[words[index].end : words[index + 1].start] in (" ", "-"):
        return words[index + 1].text.lower()
    return ""


def _ends_phrase(source: str, words: Sequence[Word], index: int, lexicon: Lexicon) -> bool:
    following = _next_word(source, words, index)
    return _is_grammar_word(following, lexicon) or following.endswith(("s", "ing", "ed"))


def _is_settled(source: str, words: Sequence[Word], index: int, lexicon: Lexicon) -> bool:
    """Tell whether the word before leaves the noun only one sense: "baseball bat"."""
    if index == 0 or not _next_word(source, words, index - 1):
        return False
    before, forms = words[index - 1].text.lower(), english.stems(words[index].text.lower())
    is_joined = source[words[index].start - 1] == "-"
    return is_joined or any(lexicon.nouns_for(f"{before} {form}") for form in forms)


def _modifies_next(
    source: str, words: Sequence[Word], index: int, lexicon: Lexicon, is_plural: bool
) -> bool:
    word = words[index]
    if source[word.end : word.end + 1] == "-":
        return True
    following = _next_word(source, words, index)
    if _is_grammar_word(following, lexicon):
        return False
    if any(
        lexicon.nouns_for(f"{word.text.lower()} {form}") for form in english.stems(following)[:2]
    ):
        return True
    if is_plural or following.endswith(("ing", "ed")):
        return False
    singular = lexicon.singular(following)
    # After "a bat", "flies" is a verb; after "Bat" in a title, "houses" is not.
    has_article = any(other.text.lower() in english.DETERMINERS for other in words[:index][-3:])
    return lexicon.noun_share(singular or following) >= 0.5 and not (singular and has_article)
