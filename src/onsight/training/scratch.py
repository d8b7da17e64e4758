"""The task of training a preset from nothing."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from onsight.core.errors import OnsightError, PictureError
from onsight.core.features import Features
from onsight.engines.trained.aligners import Aligner, CosineAligner, check_concepts
from onsight.engines.trained.batching import Encoded, collate, padded
from onsight.engines.trained.engine import TrainedEngine
from onsight.engines.trained.model import NetworkMaker, TrainedModel, preset_network
from onsight.metrics import Bleu, Chrf, Meteor, Metric
from onsight.models.config import PRESETS, Config
from onsight.models.network import Inputs
from onsight.text import moses
from onsight.text.subword_model import SubwordModel
from onsight.training.corpus import Example
from onsight.training.loop import Reporter
from onsight.training.settings import Settings
from onsight.training.word_vectors import read_vectors, train_vectors
from onsight.vision.extraction import Extractor
from onsight.vision.pictures import picture_name

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Parts:
    """What the user supplies in place of the usual."""

    extractor: Extractor | None = None
    vectors: Path | None = None
    aligner: Aligner | None = None
    network: NetworkMaker | None = None
    own: tuple[str, ...] = ()
    skips_bad_pictures: bool = False


class ScratchTask:
    def __init__(
        self,
        rows: tuple[Sequence[Example], Sequence[Example]],
        languages: tuple[str, str],
        settings: Settings,
        parts: Parts,
        device: torch.device,
        report: Reporter,
    ) -> None:
        """`rows` holds the training rows and the validation rows."""
        self._settings, self._device = settings, device
        examples, count = [*rows[0], *rows[1]], len(rows[0])
        features = _features(examples, parts, report)
        report("Preparing the text", 0, 0)
        texts = [[each.text for each in examples], [each.translation for each in examples]]
        if settings.moses:
            texts = [[moses.prepare(text, languages[s]) for text in texts[s]] for s in (0, 1)]
        subwords, target_size = SubwordModel.train(
            texts[0][:count], texts[1][:count], settings.subwords
        )
        sources = list(map(subwords.split, texts[0]))
        aligner = parts.aligner
        if aligner is None and PRESETS[settings.preset].alignment:
            aligner = _cosine_aligner(subwords, rows[0], sources, features, parts.vectors)
        encoder = parts.extractor.encoder if parts.extractor else None
        shape = settings.model_dump(include={each.name for each in fields(Config)})
        config = Config(
            vocabulary_size=len(subwords.pieces),
            target_size=target_size,
            feature_size=encoder.width if encoder else 0,
            **shape,
        )
        torch.manual_seed(settings.seed)
        self.network = (parts.network or preset_network)(config)
        self.model = TrainedModel(
            *languages,
            config,
            uses_moses=settings.moses,
            beam=settings.beam,
            encoder=encoder,
            subwords=subwords,
            network=self.network,
            aligner=aligner,
            own_parts=parts.own,
        )
        self.description = self.model.description()
        names = (picture_name(example.image or "") for example in examples)
        encoded = list(map(self.model.encode, sources, features, names))
        if aligner and not any(
            row.alignment is not None and row.alignment.any() for row in encoded
        ):
            raise OnsightError("No word of any row is aligned with a region of its picture.")
        targets = [self.model.target_ids(example.translation) for example in examples]
        self._rows, self._valid_rows = encoded[:count], [[row] for row in encoded[count:]]
        self._targets, self._valid_targets = targets[:count], targets[count:]
        self._references = [example.translation for example in rows[1]]
        self.lengths = [(len(r.ids), len(t)) for r, t in zip(self._rows, targets, strict=False)]

    def batch(self, rows: Sequence[int], part: slice) -> tuple[Inputs, Tensor]:
        # Rows shown without their picture teach the model to translate those that have none.
        is_blind = (torch.rand(len(rows)) < self._settings.picture_dropout).tolist()
        chosen = [self._rows[row] for row in rows]
        shown = [Encoded(r.ids) if blind else r for r, blind in zip(chosen, is_blind, strict=True)]
        inputs = collate(shown, self.model.config.feature_size, self._device, part)
        return inputs, padded([self._targets[row] for row in rows], self._device, part)

    def validate(self) -> dict[str, float]:
        engine = TrainedEngine([self.model], device=self._device.type)
        totals = engine.totals(self._valid_rows, self._valid_targets)
        scores = {"validation_loss": -sum(totals) / sum(map(len, self._valid_targets))}
        if (name := self._settings.metric) != "loss":
            language = self.model.target
            metrics: dict[str, Metric] = {"bleu": Bleu(language), "chrf": Chrf()}
            outputs = [self.model.text(found[0].ids) for found in engine.search(self._valid_rows)]
            references = [
                text.lower() if self.model.uses_moses else text for text in self._references
            ]
            scores[name] = (metrics.get(name) or Meteor(language)).corpus_score(
                outputs, [references]
            )
        return scores

    def save(self, folder: Path) -> None:
        self.model.save_parts(folder)


def _features(examples: Sequence[Example], parts: Parts, report: Reporter) -> list[Features | None]:
    if (extractor := parts.extractor) is None:
        return [None] * len(examples)
    # An open image is told by its identity, and anything else by its value.
    keys = [e.image if isinstance(e.image, str | Path | None) else id(e.image) for e in examples]
    pictures = {key: e.image for key, e in zip(keys, examples, strict=True) if e.image is not None}
    if not pictures:
        raise OnsightError(
            "This preset needs pictures, and no row has one. Name them with --image-list or "
            "--image-column, or try --preset nmt."
        )
    found = extractor.features(list(pictures.values()), partial(report, "Pictures", len(pictures)))
    by_key = dict(zip(pictures, found, strict=True))
    features = [by_key.get(key) for key in keys]
    found_by_row = zip(examples, features, strict=True)
    errors = {e.place: error for e, error in found_by_row if isinstance(error, PictureError)}
    if errors:
        place, error = next(iter(errors.items()))
        problem = f"{place}: {error}. Rows with such a picture: {len(errors):,}."
        if not parts.skips_bad_pictures or not any(isinstance(f, Features) for f in features):
            raise OnsightError(
                f"{problem} Mend them or name their folder with --images, or pass "
                "--skip-bad-pictures to learn from their text alone."
            )
        log.warning("%s Their text is used alone.", problem)
    return [each if isinstance(each, Features) else None for each in features]


def _cosine_aligner(
    subwords: SubwordModel,
    examples: Sequence[Example],
    sources: Sequence[list[str]],
    features: Sequence[Features | None],
    file: Path | None,
) -> CosineAligner:
    lines, split = list(sources[: len(examples)]), dict[str, list[str]]()
    for example, regions in zip(examples, features, strict=False):
        if regions:
            check_concepts(regions, picture_name(example.image or ""))
            names = dict.fromkeys(regions.concepts)
            split |= {name: subwords.split(name) for name in names if name not in split}
            lines.append([piece for name in names for piece in split[name]])
    vectors = read_vectors(subwords.pieces, file) if file else train_vectors(subwords.pieces, lines)
    return CosineAligner(subwords, vectors)
