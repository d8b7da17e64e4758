"""A trained model's translations are taken as they come, unless they lose a protected span."""

from collections.abc import Callable, Sequence

import regex

from onsight.engines.pieces import IN_PIECES, is_prose, joined
from onsight.engines.protocol import Draft, Hypothesis, Seen
from onsight.text.segments import MASK

_AROUND_MASKS = regex.compile(r"(\W*X\d+\W*)")


def draft(
    translate: Callable[[Sequence[str], Sequence[Seen | None]], list[list[Hypothesis]]],
    sources: Sequence[str],
    seen: Sequence[Seen | None],
) -> list[Draft]:
    whole = [
        [each for each in found if sorted(MASK.findall(each.text)) == sorted(MASK.findall(source))]
        for source, found in zip(sources, translate(sources, seen), strict=True)
    ]
    parts = {
        place: _AROUND_MASKS.split(sources[place]) for place, found in enumerate(whole) if not found
    }
    prose = [(place, part) for place in parts for part in parts[place] if is_prose(part)]
    found = translate([part for _, part in prose], [seen[place] for place, _ in prose])
    best = {key: hypotheses[0] for key, hypotheses in zip(prose, found, strict=True)}
    drafts = list(map(Draft, whole))
    for place, own in parts.items():
        translated = {part: best[place, part] for part in own if is_prose(part)}
        drafts[place] = Draft([joined(sources[place], own, translated)], IN_PIECES)
    return drafts
