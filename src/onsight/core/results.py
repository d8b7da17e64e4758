"""What a translation returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Change:
    """A word that the picture made come out differently."""

    word: str
    """The source word."""
    before: str
    after: str
    margin: float
    """How much better `after` fits the picture than `before`, as a difference of cosines."""


@dataclass(frozen=True)
class Result:
    text: str
    alternatives: tuple[str, ...] = ()
    """Other translations. If the picture changed anything, the first is the one without it."""
    changes: tuple[Change, ...] = ()
    problems: tuple[str, ...] = ()
    """Why a person should look at this result; empty if all went well."""
