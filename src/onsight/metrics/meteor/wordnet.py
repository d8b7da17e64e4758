"""English synonyms, from the files of a WordNet database."""

import re
from pathlib import Path

from onsight.core.errors import OnsightError

_PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
# WordNet's rules for inflected words, as (ending, replacement). The first that gives a word wins.
_ENDINGS = [
    *[("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh")],
    *[("men", "man"), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e")],
    *[("ing", ""), ("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
]


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.version = "unknown"
        self._entries: dict[str, list[str]] = {}
        self._irregular: dict[str, list[str]] = {}
        self._found: dict[str, frozenset[str]] = {}
        for part in _PARTS_OF_SPEECH:
            for line in _read(folder, f"index.{part}"):
                if not line.startswith(" "):
                    self._entries.setdefault(line.partition(" ")[0], []).append(line)
                elif notice := re.search(r"WordNet (\d+\.\d+)", line):
                    self.version = notice[1]
            for line in _read(folder, f"{part}.exc"):
                form, _, bases = line.partition(" ")
                self._irregular.setdefault(form, []).extend(bases.split())

    def synsets(self, word: str) -> frozenset[str]:
        """Return the senses of a word and of its base form. Synonyms share one."""
        if word not in self._found:
            forms = [word, *(self._irregular.get(word) or self._regular_base(word))]
            self._found[word] = frozenset(
                part + offset
                for form in forms
                for entry in self._entries.get(form, ())
                for part in entry.split()[1:2]
                for offset in re.findall(r" (\d{8})\b", entry)
            )
        return self._found[word]

    def _regular_base(self, word: str) -> list[str]:
        if len(word) <= 2 or word.endswith("ss"):
            return []
        bases = (word.removesuffix(old) + new for old, new in _ENDINGS if word.endswith(old))
        return [base for base in bases if base in self._entries][:1]


def _read(folder: Path, name: str) -> list[str]:
    try:
        return (folder / name).read_text("latin-1").splitlines()
    except OSError as error:
        raise OnsightError(
            f"{folder / name}: {error.strerror}. Give the WordNet folder that holds index.noun "
            "and noun.exc, such as /usr/share/wordnet."
        ) from None
