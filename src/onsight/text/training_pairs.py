"""Cut a pair of texts into the segments that a model will meet when it translates."""

from onsight.text.segments import MASK, Segment, Vocabulary, split_text


class AnyText:
    """The vocabulary of a model that is yet to be trained."""

    reads_as_written = True

    def can_read(self, character: str) -> bool:
        return True

    def usual_case(self, word: str) -> None:
        return None


def segment_pairs(
    texts: tuple[str, str], languages: tuple[str, str], vocabulary: Vocabulary
) -> list[tuple[str, str]]:
    """Leave out markup, and mask the protected spans that both sides hold."""
    sources, targets = (
        [part for part in split_text(text, language, own) if isinstance(part, Segment)]
        for text, language, own in zip(texts, languages, (vocabulary, AnyText()), strict=True)
    )
    if len(sources) == len(targets):
        return list(map(_with_shared_masks, sources, targets))
    if not (sources and targets):
        return []
    source, target = (" ".join(s.unmask(s.source) for s in side) for side in (sources, targets))
    return [(source, target)]


def _with_shared_masks(source: Segment, target: Segment) -> tuple[str, str]:
    shared = [span for span in dict.fromkeys(source.masked) if span in target.masked]

    def renumbered(segment: Segment) -> str:
        return MASK.sub(
            lambda mask: (
                f"X{shared.index(span) + 1}"
                if (span := segment.unmask(mask[0])) in shared
                else span
            ),
            segment.source,
        )

    return renumbered(source), renumbered(target)
