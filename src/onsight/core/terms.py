"""A row of a glossary."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    source: str
    target: str
    description: str = ""
    """What a picture of this sense shows, in any language."""
    gender: str = ""
    """m, f, n or p (plural), for a target noun that the dictionaries lack."""
