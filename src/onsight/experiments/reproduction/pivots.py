"""The multimodal pivots paper's table: each system tuned on val, then run once on the test set."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from onsight.core.cache import fingerprint
from onsight.core.errors import OnsightError
from onsight.engines.model_folder import MODEL
from onsight.experiments.reproduction.multi30k import TEST_SETS, Multi30k, with_shuffled_photos
from onsight.experiments.reproduction.workspace import QUICK, Workspace, markdown_table
from onsight.formats.coco import read_categories
from onsight.formats.document import Columns
from onsight.jobs.pivots import development_rows, drafted_parts, read_captions
from onsight.jobs.source import Reading
from onsight.metrics import Bleu, evaluate
from onsight.pivots import Pivots, add_to_index
from onsight.pivots.tuning import Parts, choose, tune
from onsight.training import Example
from onsight.translator import Translator
from onsight.vision.pictures import Picture

ENGINES = {"trained": ("de", "en"), "pretrained": ("en", "de"), "adapted": ("en", "de")}
_ADAPTED_BASE = "google-t5/t5-small"
_LIST_SIZE = 12
_HEADER = ("System", "Val BLEU", "BLEU (95%)", "METEOR", "TER", "p", "Fallbacks")
_KEY = (
    "Cased BLEU, METEOR and TER on {rows} test rows; p is for BLEU against the base, by "
    "approximate randomisation. The paper's data is another, so only its gains compare: about "
    "1 BLEU for TSR-CNN and TSR-HCA, and nothing significant for TSR-TXT."
)

Outputs = dict[str, dict[str, Any]]
"""By system: its `lines`, and perhaps its `val` score, `parameters` and `fallbacks`."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PivotRuns:
    """One engine's table."""

    engine: str
    data: Multi30k
    workspace: Workspace
    test_set: str = "2016"
    preset: str = "transformer"
    features: Path | None = None
    """Pooled vectors, in place of SigLIP 2's."""
    coco: Path | None = None
    """A COCO captions file, as the English collection in place of task 2's."""
    instances: Sequence[Path] = ()

    def __post_init__(self) -> None:
        for name, known in ((self.engine, ENGINES), (self.test_set, TEST_SETS)):
            if name not in known:
                raise OnsightError(f"Choose from {', '.join(known)}, not {name!r}.")
        if not (self._captions and self._valid and self._test[1:]):
            raise OnsightError(f"Pivots need training, val and test photos in {self.data.images}.")

    def __str__(self) -> str:
        is_some = len(self._test) < len(self.data.rows(TEST_SETS[self.test_set], *self._pair))
        warning = f"{QUICK} " if self.workspace.quick else "ONLY SOME PHOTOS: " if is_some else ""
        names = {"trained": f"{self.preset}, trained here", "adapted": f"{_ADAPTED_BASE}, adapted"}
        engine = names.get(self.engine, "the default model")
        vectors = f"the vectors in {self.features}" if self.features else "SigLIP 2"
        return (
            f"{warning}{' to '.join(self._pair)} with {engine}; "
            f"{len(self._captions):,} captions, {vectors}, {len(self._valid):,} val rows"
        )

    def run(self) -> str:
        model = self._model()
        texts = [[row[:2] for row in rows] for rows in (self._valid, self._test)]
        inputs = model and MODEL.read(model)["run"], texts, self._index_name
        outputs = self.workspace.kept(
            f"pivots/{self.engine}", inputs, partial(self._outputs, model)
        )
        table = markdown_table(_HEADER, list(self._table_rows(outputs)))
        return f"{self}\n\n{table}\n\n{_KEY.format(rows=len(self._test))}"

    def _model(self) -> Path | None:
        if self.engine == "pretrained":
            return None
        train, valid = (
            self.workspace.cut(self.data.rows(s, *self._pair), s) for s in ("train", "val")
        )
        if self.engine == "adapted":
            return self.workspace.model("adapted", self._pair, train, valid, base=_ADAPTED_BASE)
        return self.workspace.model(
            f"{self.preset}-default-1", self._pair, train, valid, preset=self.preset
        )

    def _outputs(self, model: Path | None) -> Outputs:
        (source, target), device, index = self._pair, self.workspace.device, self._index()
        translator = Translator(
            target, source, model=model, senses=False, beam=_LIST_SIZE, device=device
        )
        valid, test = (drafted_parts(translator, rows) for rows in (self._valid, self._test))
        base = ["".join(p if isinstance(p, str) else p.texts[0] for p in row) for row in test]
        outputs: Outputs = {"base": {"lines": base}}
        for scoring in ("paper", "phrases"):
            for system in ("txt", "cnn", "hca"):
                log.info("Tuning TSR-%s with the scoring %s.", system.upper(), scoring)
                pivots = Pivots(
                    index, system=system, scoring=scoring, features=self.features, device=device
                )
                tuning = tune(pivots, development_rows(pivots, valid, self._valid), Bleu(target))
                pivots.parameters, outputs["base"]["val"] = tuning.parameters, tuning.base
                name, found = _tested(pivots, test, self._test)
                outputs[f"{name}, {scoring}"] = found | {"val": tuning.score}
                if system == "cnn":
                    _, found = _tested(pivots, test, with_shuffled_photos(self._test))
                    outputs[f"{name}, shuffled photos, {scoring}"] = found
        return outputs

    def _table_rows(self, outputs: Outputs) -> Iterator[list[str]]:
        lines = {name: each["lines"] for name, each in outputs.items()}
        references = [row.translation for row in self._test]
        found = evaluate(lines, references, lang=self._pair[1], metrics=["bleu", "meteor", "ter"])
        for name, each in outputs.items():
            bleu, meteor, ter = found[name].values()
            yield [
                name,
                f"{each['val']:.1f}" if "val" in each else "",
                f"{bleu.mean:.1f} ({bleu.interval[0]:.1f}–{bleu.interval[1]:.1f})",
                f"{meteor.mean:.1f}",
                f"{ter.mean:.1f}",
                f"{bleu.p['base']:.2f}" if bleu.p else "",
                str(each.get("fallbacks", "")),
            ]

    def _index(self) -> Path:
        folder = self.workspace.folder / "indexes" / self._index_name
        is_annotated = bool(self.instances and self._coco)
        add_to_index(
            folder,
            self._captions,
            language=self._pair[1],
            features=self.features,
            categories=read_categories(self.instances) if is_annotated else None,
            detect=not is_annotated,
            device=self.workspace.device,
            report=partial(self.workspace.report, "Pictures"),
        )
        return folder

    @property
    def _pair(self) -> tuple[str, str]:
        return ENGINES[self.engine]

    @property
    def _coco(self) -> Path | None:
        return self.coco if self._pair[1] == "en" else None

    @property
    def _index_name(self) -> str:
        return f"{self._pair[1]}-{fingerprint(self._captions, self.features, self.instances)[:8]}"

    @cached_property
    def _captions(self) -> Sequence[tuple[str, Picture | None]]:
        language = self._pair[1]
        found = self._coco and read_captions(self._coco, Reading(Columns()), language).pairs
        pairs = found or self.data.captions(language)
        return self.workspace.cut([pair for pair in pairs if _exists(pair[1])], "train")

    @cached_property
    def _valid(self) -> Sequence[Example]:
        return self._with_photos("val")

    @cached_property
    def _test(self) -> Sequence[Example]:
        return self._with_photos(TEST_SETS[self.test_set])

    def _with_photos(self, split: str) -> Sequence[Example]:
        rows = self.data.rows(split, *self._pair)
        return self.workspace.cut([row for row in rows if _exists(row.image)], split)


def _tested(
    pivots: Pivots, parts: Sequence[Parts], rows: Sequence[Example]
) -> tuple[str, dict[str, Any]]:
    lines, retrievals = choose(pivots, development_rows(pivots, parts, rows))
    found: dict[str, Any] = {"lines": lines, "parameters": asdict(pivots.parameters)}
    if pivots.retriever.system != "txt":
        found["fallbacks"] = sum(each.fell_back for each in retrievals)
    return retrievals[0].system, found


def _exists(image: Picture | None) -> bool:
    return Path(str(image)).is_file()
