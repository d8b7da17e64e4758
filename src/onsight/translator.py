"""The one path from a text and its picture to a translation."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from onsight.core.cache import fingerprint
from onsight.core.errors import OnsightError, PictureError
from onsight.core.explanation import Explanation
from onsight.core.parallel import in_lanes
from onsight.core.paths import StrPath
from onsight.core.results import Result, Retrieval
from onsight.core.terms import Term
from onsight.engines import loading
from onsight.engines.faithful import FaithfulTranslator
from onsight.engines.faults import Inspector
from onsight.engines.loading import Model
from onsight.engines.protocol import Draft, Engine, Seen
from onsight.formats.glossary import read_glossary
from onsight.pivots.reranker import Pivots
from onsight.senses.evidence import Evidence
from onsight.senses.freedict import load_lexicon
from onsight.senses.glossary import Glossary
from onsight.senses.outcomes import Sentence, as_drafted, assemble
from onsight.senses.step import SenseStep
from onsight.text.frequency import preload
from onsight.text.segments import Segment, check_length, split_text
from onsight.vision.embedder import Embedder
from onsight.vision.pictures import Picture, for_each_picture
from onsight.vision.vector_cache import Vector

if TYPE_CHECKING:
    from onsight.engines.trained.engine import TrainedEngine

DEVICES = ("auto", "cpu", "cuda")
# Rows are taken in chunks and sorted by length: about 256 captions, or 128 with pictures.
_CHUNK_WORK = 41_000
_ROW_WORK, _PICTURE_WORK = 100, 160
# The engine dislikes rare words far more than a picture can like them.
_ENGINE_WEIGHT = 0.05
_LONGEST_EXPLAINED = 600

T = TypeVar("T")
Pair = tuple[str, Picture | None] | tuple[str, Picture | None, Sequence[str]]

log = logging.getLogger(__name__)


class Job(NamedTuple):
    text: str
    image: Picture | None = None
    keep: Sequence[str] = ()


class Drafted(NamedTuple):
    parts: list[str | Sentence]
    problems: list[str]


class Translator:
    """Translates texts, and lets their pictures choose between the senses of a word."""

    def __init__(
        self,
        target: str | None = None,
        source: str | None = None,
        *,
        model: "Model | Sequence[Model] | None" = None,
        pivots: StrPath | Pivots | None = None,
        glossary: StrPath | Iterable[Term] | None = None,
        dictionary: StrPath | Iterable[StrPath] = (),
        senses: bool | None = None,
        beam: int | None = None,
        n_best: int = 0,
        features: StrPath | None = None,
        entities: StrPath | None = None,
        device: str = "auto",
        embedder: Embedder | None = None,
    ) -> None:
        models = loading.model_list(model)
        self.source, self.target = pair = loading.languages(models, source, target)
        if device not in DEVICES:
            raise OnsightError(f"The device must be one of {', '.join(DEVICES)}, not {device!r}.")
        loading.check_beam(beam)
        loading.check_beam(n_best or None)
        if isinstance(glossary, str | os.PathLike):
            glossary = read_glossary(Path(glossary), *pair)
        self._terms = list(glossary or ())
        if isinstance(pivots, str | os.PathLike):
            pivots = Pivots(pivots, features=features, device=device)
        self.pivots, fewest = pivots, max(n_best, pivots.list_size if pivots else 1)
        if pivots:
            pivots.check_language(self.target)
        is_trained = bool(models) and all(map(loading.is_trained, models))
        self._uses_senses = not is_trained if senses is None else senses
        self._trained: TrainedEngine | None = None
        if is_trained:
            self._trained = loading.load_trained(models, beam, fewest, features, entities, device)
        self._engine: Engine = self._trained or loading.load_pretrained(
            models, pair, beam, fewest, device
        )
        self._embedder = pivots.embedder if pivots else embedder or Embedder(device)
        self._senses, self._lexicon_identity = None, ""
        if self._uses_senses or self._terms or not is_trained:
            paths = [dictionary] if isinstance(dictionary, str | os.PathLike) else dictionary
            lexicon = load_lexicon(*pair, [Path(path) for path in paths])
            self._lexicon_identity = lexicon.identity
            self._faithful = FaithfulTranslator(self._engine, Inspector(*pair, lexicon.words_for))
            self._evidence = Evidence(self._embedder, self._engine, *pair)
            own_terms = Glossary(self._terms, *pair)
            self._senses = SenseStep(self._faithful, lexicon, own_terms, self._evidence)

    @cached_property
    def identity(self) -> str:
        """Differs between translators that could give different results."""
        steps = self._lexicon_identity, self._terms, self._uses_senses
        return fingerprint(self._engine.identity, *steps, self.pivots and self.pivots.identity)

    @property
    def engine_reads_pictures(self) -> bool:
        """Then the picture shapes every word, and a result cannot tell what it changed."""
        return self._trained is not None and self._trained.reads_pictures

    def translate(self, text: str, image: Picture | None = None) -> Result:
        """Translate one text. `image` is a path, the bytes of a picture file, or a PIL image."""
        (result,) = self.translate_all([(text, image)])
        for problem in result.problems:
            log.warning("%s", problem)
        return result

    def translate_all(self, pairs: Iterable[Pair]) -> Iterator[Result]:
        """Translate (text, image) pairs lazily, in batches and in order.

        A third item may list names, such as a brand, that are to stay as they are.
        """
        # A trained model keeps every core busy by itself.
        each = map if self._trained else in_lanes
        for results in each(lambda chunk: list(self._translate_chunk(chunk)), chunks(pairs)):
            yield from results

    def score(
        self, text: str, candidates: Sequence[str], image: Picture | None = None
    ) -> list[float]:
        """Score given translations, higher for better.

        With a trained model, or with no picture, the scores are log-probabilities.
        """
        if isinstance(candidates, str):
            raise TypeError("The candidates must be a list of translations, not one str.")
        pairs = [(text, candidate) for candidate in candidates]
        if self._trained:
            scores = self._trained.score(pairs, [self._look(image)] * len(pairs))
        else:
            scores = self._engine.score(pairs)
        if not (image and scores and self._uses_senses):
            return scores
        fits = self._evidence.compare(
            candidates, _or_raise(self._embedder.embed_pictures([image])[0])
        )
        return [_ENGINE_WEIGHT * s + float(fit) for s, fit in zip(scores, fits, strict=True)]

    def explain(
        self, text: str, translation: str, image: Picture | None = None
    ) -> Explanation | None:
        """Return a trained model's attention as it writes a short `translation`, or else None."""
        if self._trained is None or not all(
            0 < len(each.strip()) <= _LONGEST_EXPLAINED for each in (text, translation)
        ):
            return None
        return self._trained.explain(
            text, translation, _or_none(self._trained.look([image or None])[0])
        )

    def draft(self, chunk: Sequence[Job]) -> list[Drafted]:
        """Return each text's sentences with the engine's translations, before any is chosen."""
        rows = [split_text(text, self.source, self._engine, keep) for text, _, keep in chunk]
        images = [job.image for job in chunk]
        unseen = [None] * len(chunk)
        for_senses = images if self._uses_senses else unseen
        if any(for_senses):
            self._embedder.preload()
        seen = self._trained.look(images) if self._trained else unseen
        segments = [(at, p) for at, row in enumerate(rows) for p in row if isinstance(p, Segment)]
        sources = [segment.source for _, segment in segments]
        if self._trained:
            drafts = iter(self._trained.draft(sources, [_or_none(seen[at]) for at, _ in segments]))
        else:
            preload(self.source, self.target)
            drafts = iter(self._faithful.translate(sources))
        vectors = for_each_picture(self._embedder.embed_pictures, for_senses)
        return [
            Drafted(
                _with_drafts(row, drafts, _or_none(vector)),
                [str(each) for each in (vector, own) if isinstance(each, PictureError)],
            )
            for row, vector, own in zip(rows, vectors, seen, strict=True)
        ]

    def _translate_chunk(self, chunk: Sequence[Job]) -> Iterator[Result]:
        rows = self.draft(chunk)
        owners = [at for at, row in enumerate(rows) for p in row.parts if isinstance(p, Sentence)]
        sentences = drafted = [p for row in rows for p in row.parts if isinstance(p, Sentence)]
        retrievals: Sequence[Retrieval | None] = [None] * len(sentences)
        if self.pivots:
            pictures = self.pivots.describe([job.image for job in chunk])
            for row, picture in zip(rows, pictures, strict=True):
                row.problems.extend([picture.problem] if picture and picture.problem else [])
            lists = [sentence.draft.hypotheses for sentence in sentences]
            found = self.pivots.rerank_described(lists, [pictures[at] for at in owners])
            sentences = [_reordered(s, each.order) for s, each in zip(drafted, found, strict=True)]
            retrievals = [each.retrieval for each in found]
        outcomes = self._senses.finish(sentences) if self._senses else map(as_drafted, sentences)
        finished = zip(outcomes, retrievals, drafted, strict=True)
        for row in rows:
            own = list(islice(finished, sum(isinstance(part, Sentence) for part in row.parts)))
            yield assemble(row.parts, own, row.problems)

    def _look(self, image: Picture | None) -> Seen | None:
        return _or_raise(self._trained.look([image or None])[0]) if self._trained else None


def chunks(pairs: Iterable[Pair]) -> Iterator[list[Job]]:
    """Group the rows that are translated together, in the same way wherever that happens."""
    chunk: list[Job] = []
    work = 0
    for pair in pairs:
        if isinstance(pair, str) or not isinstance(pair[0], str):
            raise TypeError(f"Expected a (text, image) pair whose text is a str: {pair!r:.80}")
        check_length(pair[0], "A text")
        chunk.append(Job(pair[0], None if pair[1] == "" else pair[1], *pair[2:]))
        work += len(pair[0]) + _ROW_WORK + _PICTURE_WORK * (pair[1] is not None)
        if work >= _CHUNK_WORK:
            yield chunk
            chunk, work = [], 0
    if chunk:
        yield chunk


def _with_drafts(
    parts: Sequence[str | Segment], drafts: Iterator[Draft], picture: Vector | None
) -> list[str | Sentence]:
    numbers = count()
    return [
        part if isinstance(part, str) else Sentence(part, next(drafts), picture, next(numbers) > 0)
        for part in parts
    ]


def _reordered(sentence: Sentence, order: Sequence[int]) -> Sentence:
    draft: Draft = sentence.draft
    return sentence._replace(
        draft=replace(draft, hypotheses=[draft.hypotheses[at] for at in order])
    )


def _or_none(found: T | PictureError) -> T | None:
    return None if isinstance(found, PictureError) else found


def _or_raise(found: T | PictureError) -> T:
    if isinstance(found, PictureError):
        raise found
    return found
