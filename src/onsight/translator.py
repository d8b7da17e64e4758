"""The one path from a text and its picture to a translation."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from onsight.core.cache import fingerprint
from onsight.core.errors import OnsightError, PictureError
from onsight.core.languages import language_code
from onsight.core.results import Result
from onsight.core.terms import Term
from onsight.engines.faithful import FaithfulTranslator
from onsight.engines.faults import Inspector
from onsight.engines.pretrained import BEAM, PretrainedEngine
from onsight.formats.glossary import read_glossary
from onsight.senses.evidence import Evidence
from onsight.senses.freedict import load_lexicon
from onsight.senses.glossary import Glossary
from onsight.senses.step import Outcome, SenseStep, Sentence
from onsight.text.frequency import preload
from onsight.text.segments import Segment, check_length, split_text
from onsight.vision.embedder import Embedder
from onsight.vision.pictures import Picture
from onsight.vision.vector_cache import Vector

DEVICES = ("auto", "cpu", "cuda")
# Rows are taken in chunks and sorted by length: about 256 captions, or 128 with pictures.
_CHUNK_WORK = 41_000
_ROW_WORK, _PICTURE_WORK = 100, 160
# The engine dislikes rare words far more than a picture can like them.
_ENGINE_WEIGHT = 0.05

StrPath = str | os.PathLike[str]
Pair = tuple[str, Picture | None]

log = logging.getLogger(__name__)


class Translator:
    """Translates texts, and lets their pictures choose between the senses of a word."""

    def __init__(
        self,
        target: str,
        source: str = "en",
        *,
        model: StrPath | None = None,
        glossary: StrPath | Iterable[Term] | None = None,
        dictionary: StrPath | Iterable[StrPath] = (),
        device: str = "auto",
    ) -> None:
        self.source, self.target = language_code(source), language_code(target)
        if self.source == self.target:
            raise OnsightError(f"The source and the target language are both {self.target}.")
        if device not in DEVICES:
            raise OnsightError(f"The device must be one of {', '.join(DEVICES)}, not {device!r}.")
        if isinstance(glossary, str | os.PathLike):
            glossary = read_glossary(Path(glossary), self.source, self.target)
        terms = list(glossary or ())
        paths = [dictionary] if isinstance(dictionary, str | os.PathLike) else dictionary
        name = None if model is None else os.fspath(model)
        self._engine = PretrainedEngine(self.source, self.target, name, device)
        lexicon = load_lexicon(self.source, self.target, [Path(path) for path in paths])
        inspector = Inspector(self.source, self.target, lexicon.words_for)
        self._faithful = FaithfulTranslator(self._engine, inspector)
        own_terms = Glossary(terms, self.source, self.target)
        self._embedder = Embedder(device)
        self._evidence = Evidence(self._embedder, self._engine, self.source, self.target)
        self._senses = SenseStep(self._faithful, lexicon, own_terms, self._evidence)
        self.identity = fingerprint(self._engine.identity, lexicon.identity, terms)
        """Differs between translators that could give different results."""

    def translate(self, text: str, image: Picture | None = None) -> Result:
        """Translate one text. `image` is a path, the bytes of a picture file, or a PIL image."""
        (result,) = self.translate_all([(text, image)])
        for problem in result.problems:
            log.warning("%s", problem)
        return result

    def translate_all(self, pairs: Iterable[Pair]) -> Iterator[Result]:
        """Translate (text, image) pairs lazily, in batches and in order."""
        chunk: list[Pair] = []
        work = 0
        for pair in pairs:
            if isinstance(pair, str) or not isinstance(pair[0], str):
                raise TypeError(f"Expected a (text, image) pair whose text is a str: {pair!r:.80}")
            check_length(pair[0], "A text")
            chunk.append(pair)
            work += len(pair[0]) + _ROW_WORK + _PICTURE_WORK * (pair[1] is not None)
            if work >= _CHUNK_WORK:
                yield from self._translate_chunk(chunk)
                chunk, work = [], 0
        yield from self._translate_chunk(chunk)

    def score(
        self, text: str, candidates: Sequence[str], image: Picture | None = None
    ) -> list[float]:
        """Score given translations, higher for better. With no picture, as log-probabilities."""
        if isinstance(candidates, str):
            raise TypeError("The candidates must be a list of translations, not one str.")
        scores = self._engine.score([(text, candidate) for candidate in candidates])
        (picture,) = self._embed([image])
        if isinstance(picture, PictureError):
            raise picture
        if picture is None or not scores:
            return scores
        fits = self._evidence.compare(candidates, picture)
        return [_ENGINE_WEIGHT * s + float(fit) for s, fit in zip(scores, fits, strict=True)]

    def _translate_chunk(self, chunk: list[Pair]) -> Iterator[Result]:
        rows = [split_text(text, self.source, self._engine) for text, _ in chunk]
        pictures = self._embed([image for _, image in chunk])
        segments = [
            (part, None if isinstance(picture, PictureError) else picture)
            for row, picture in zip(rows, pictures, strict=True)
            for part in row
            if isinstance(part, Segment)
        ]
        preload(self.source, self.target)
        drafts = self._faithful.translate([segment.source for segment, _ in segments])
        sentences = [Sentence(s, draft, p) for (s, p), draft in zip(segments, drafts, strict=True)]
        outcomes = iter(self._senses.finish(sentences))
        for row, picture in zip(rows, pictures, strict=True):
            parts = [part if isinstance(part, str) else next(outcomes) for part in row]
            yield _result(parts, str(picture) if isinstance(picture, PictureError) else None)

    def _embed(self, images: Sequence[Picture | None]) -> list[Vector | PictureError | None]:
        given = [image for image in images if image is not None and image != ""]
        vectors = iter(self._embedder.embed_pictures(given))
        return [None if image is None or image == "" else next(vectors) for image in images]


def _result(parts: list[str | Outcome], picture_problem: str | None) -> Result:
    outcomes = [part for part in parts if isinstance(part, Outcome)]

    def join(pick: Callable[[Outcome], str]) -> str:
        return "".join(part if isinstance(part, str) else pick(part) for part in parts)

    def without_picture(rank: int) -> str:
        return join(
            lambda each: each.versions[min(bool(each.changes) + rank, len(each.versions) - 1)]
        )

    best = join(lambda each: each.versions[0])
    _, *alternatives = dict.fromkeys([best, *map(without_picture, range(BEAM))])
    problems = dict.fromkeys(filter(None, [picture_problem, *(each.problem for each in outcomes)]))
    changes = tuple(change for each in outcomes for change in each.changes)
    return Result(best, tuple(alternatives), changes, tuple(problems))
