"""Stand-in nouns, through which the engine itself makes a sentence agree with a new word.

To put "Schläger" in place of "Fledermaus", the source is translated with "chair" for "bat".
"Stuhl" is masculine too, so articles, adjectives and pronouns come out right, and its ending
shows the case. Only the new noun's own form is left to be made here.
"""

import re
from typing import NamedTuple, Protocol

from onsight.senses.lexicon import Lexicon
from onsight.text.frequency import zipf
from onsight.text.words import fold


class StandIn(NamedTuple):
    english: str
    pattern: str
    """Matches its translation; the group is the ending."""


class Grammar(Protocol):
    genders: str

    def gender(self, noun: str) -> str:
        """Return m, f, n, p for a plural, or nothing if the dictionaries do not tell."""

    def stand_ins(self, noun: str, gender: str, is_plural: bool) -> list[StandIn]: ...

    def inflect(self, noun: str, gender: str, is_plural: bool, ending: str) -> str:
        """Give the noun the form that its stand-in has with this ending."""


def grammar_for(lexicon: Lexicon) -> Grammar | None:
    if lexicon.source == "en" and lexicon.target in ("de", "fr"):
        return German(lexicon) if lexicon.target == "de" else French(lexicon)
    return None


class German:
    genders = "mfn"
    _STAND_INS = (
        ("m", StandIn("chair", "st[uü]hl(e?s|en?|)")),
        ("m", StandIn("dog", "hund(e?s|en?|)")),
        ("m", StandIn("spoon", "löffel([sn]?)")),
        ("f", StandIn("lamp", "lampe(n?)")),
        ("f", StandIn("cat", "katze(n?)")),
        ("f", StandIn("bottle", "flasche(n?)")),
        ("n", StandIn("book", "b[uü]ch(e?s|ern?|)")),
        ("n", StandIn("horse", "pferd(e?s|en?|)")),
        ("n", StandIn("window", "fenster([sn]?)")),
        ("weak", StandIn("lion", "löwe(n?)")),
        ("weak", StandIn("monkey", "affe(n?)")),
    )
    _WEAK = re.compile(
        r"(?i)([^e]e|[aeiy]nt|ist|[^m]at|gra(f|ph)|nom|bär|held|mensch|prinz|pilot)$"
    )

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def gender(self, noun: str) -> str:
        return self._lexicon.gender(self._head(noun))

    def stand_ins(self, noun: str, gender: str, is_plural: bool) -> list[StandIn]:
        # Plurals have no gender, but only these show the dative.
        kinds = ["m", "n"] if is_plural else ["weak" if self._is_weak(noun, gender) else gender]
        return [stand_in for kind, stand_in in self._STAND_INS if kind in kinds]

    def inflect(self, noun: str, gender: str, is_plural: bool, ending: str) -> str:
        if is_plural:
            plural = noun if gender == "p" else self._plural(noun, gender)
            return plural + "n" * (ending.endswith("n") and plural.endswith(("e", "el", "er")))
        if self._is_weak(noun, gender) and ending:
            return self._plural(noun, gender)
        if not ending.endswith("s") or re.search(r"[^aB]us$", noun):
            return noun
        if noun.endswith(("nis", "Bus")):
            return f"{noun}ses"
        return f"{noun}es" if noun.endswith(("s", "ß", "x", "z", "sch")) else f"{noun}s"

    def _is_weak(self, noun: str, gender: str) -> bool:
        is_likely = gender == "m" and self._WEAK.search(noun) is not None
        return is_likely and self._plural(noun, gender) in (f"{noun}n", f"{noun}en")

    def _head(self, noun: str) -> str:
        """Return the longest end of a compound that the dictionary knows."""
        last = re.split("[ -]", noun)[-1]
        ends = (last[start:] for start in (0, *range(3, len(last) - 2)))
        return next((end for end in ends if self._lexicon.gender(end)), last)

    def _plural(self, noun: str, gender: str) -> str:
        head = self._head(noun)
        vowels = {"a": "ä", "o": "ö", "u": "ü", "au": "äu", "aa": "ä", "A": "Ä", "O": "Ö"}
        umlaut = re.sub(r"(au|aa|[aouAO])(?=[^aou]*$)", lambda found: vowels[found[1]], head)
        endings = ("e", "en", "n", "er", "s", "nen", "se", "")
        forms = [stem + ending for stem in (head, umlaut) for ending in endings]
        forms += [re.sub("(um|us|a|o)$", "en", head), re.sub("mann$", "leute", head)]
        meanings = {
            pair.source[:-1] for pair in self._lexicon.about(head) if pair.target_gender != "p"
        }
        # A listed plural counts only if its English is the plural of this noun's English.
        listed = [
            pair.target if head[0].isupper() else pair.target.lower()
            for form in forms
            for pair in self._lexicon.about(form)
            if pair.target_gender == "p" and pair.source.startswith(tuple(m[:4] for m in meanings))
        ]
        plural = max(listed, key=listed.count) if listed else _usual_german_plural(head, gender)
        return noun.removesuffix(head) + plural


def _usual_german_plural(noun: str, gender: str) -> str:
    if noun.endswith(("a", "i", "o", "u", "y")):
        return f"{noun}s"
    if noun.endswith("e") or (gender == "f" and noun.endswith(("el", "er"))):
        return f"{noun}n"
    if gender == "f":
        return f"{noun}nen" if noun.endswith("in") else f"{noun}en"
    if noun.endswith(("el", "er", "en")):
        return noun
    # The -s of loan words must lead clearly, since it is also the genitive.
    seen = {f"{noun}e": 0.0, f"{noun}er": -0.5, f"{noun}s": -1.0}
    return max(seen, key=lambda form: zipf(form, "de") + seen[form])


class French:
    genders = "mf"
    _STAND_INS = (
        ("m", False, StandIn("book", "livre(s?)")),
        ("m", False, StandIn("dog", "chien(s?)")),
        ("m", False, StandIn("knife", "couteau(x?)")),
        ("f", False, StandIn("lamp", "lampe(s?)")),
        ("f", False, StandIn("cow", "vache(s?)")),
        ("f", False, StandIn("bottle", "bouteille(s?)")),
        ("m", True, StandIn("tree", "arbre(s?)")),
        ("m", True, StandIn("bird", "oiseau(x?)")),
        ("f", True, StandIn("star", "étoile(s?)")),
        ("f", True, StandIn("bee", "abeille(s?)")),
    )
    # A mute h elides like a vowel. Spelling does not mark it, but most such words begin so.
    _ELIDES = re.compile(
        r"[aeiouœ]|h(ab|alt|e(?!r[ins]|tr|nn)|i[prsv]|om[me]|op|or[il]|ot[e]|ui[lt]|um|y)"
    )

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def gender(self, noun: str) -> str:
        return self._lexicon.gender(noun) or self._lexicon.gender(noun.split()[0])

    def stand_ins(self, noun: str, gender: str, is_plural: bool) -> list[StandIn]:
        kind = ("m" if gender == "p" else gender, bool(self._ELIDES.match(fold(noun))))
        return [entry[2] for entry in self._STAND_INS if entry[:2] == kind]

    def inflect(self, noun: str, gender: str, is_plural: bool, ending: str) -> str:
        if not is_plural or gender == "p":
            return noun
        # What follows a preposition stays singular: "battes de baseball".
        head, *rest = re.split(
            r"([ -](?:de|du|des|à|au|aux|en|pour|sans)[ -]| d['’])", noun, maxsplit=1
        )
        # So does the verb in "porte-clés", whose second part is the one that varies.
        return re.sub(r"\w+(?= |$)", lambda word: _french_plural(word[0]), head) + "".join(rest)


def _french_plural(word: str) -> str:
    if word.endswith(("s", "x", "z")) or not word.islower():
        return word
    forms = (f"{word}s", re.sub("ai?l$", "aux", word) if word.endswith("l") else f"{word}x")
    if word.endswith(("au", "eu", "ou", "al", "ail")):
        return max(forms[::-1] if word.endswith("au") else forms, key=lambda f: zipf(f, "fr"))
    return forms[0]
