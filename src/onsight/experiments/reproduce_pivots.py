"""The multimodal pivots paper's table: each system tuned on val, then run once on the test set."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from onsight.core.cache import fingerprint
from onsight.core.errors import OnsightError
from onsight.engines.model_folder import MODEL
from onsight.experiments.multi30k import TEST_SETS, Multi30k
from onsight.experiments.probes import shuffle_pictures
from onsight.experiments.workspace import Workspace, markdown_table
from onsight.formats.coco import read_categories
from onsight.formats.document import Columns
from onsight.jobs.pivots import development_rows, drafted_parts, read_captions
from onsight.jobs.source import Reading
from onsight.metrics import Bleu, evaluate
from onsight.metrics.trials import DEFAULT_SEED
from onsight.pivots import Pivots, add_to_index
from onsight.pivots.scoring import SCORINGS
from onsight.pivots.tuning import choose, tune
from onsight.training import Example
from onsight.translator import Translator
from onsight.vision.pictures import Picture

ENGINES = {"trained": ("de", "en"), "pretrained": ("en", "de"), "adapted": ("en", "de")}
_ADAPTED_BASE = "google-t5/t5-small"
_LIST_SIZE = 12
_KEY = (
    "Cased BLEU, METEOR and TER on {rows} test rows; p is for BLEU against the base, by "
    "approximate randomisation. The paper's data is another, so only its gains compare: about "
    "1 BLEU for TSR-CNN and TSR-HCA, and nothing significant for TSR-TXT."
)

log = logging.getLogger(__name__)


@dataclass
class PivotReproduction:
    data: Multi30k
    workspace: Workspace
    test: str = "2016"
    preset: str = "transformer"
    features: Path | None = None
    """Pooled vectors, in place of SigLIP 2's."""
    coco: Path | None = None
    """A COCO captions file, as the English collection in place of task 2's."""
    instances: Sequence[Path] = field(default_factory=list)

    def describe(self, engine: str) -> str:
        if engine not in ENGINES or self.test not in TEST_SETS:
            raise OnsightError(
                f"The engines are {', '.join(ENGINES)}, and the test sets {', '.join(TEST_SETS)}."
            )
        source, target = ENGINES[engine]
        captions, valid, test = self._captions(target), *self._rows(engine)
        if not (captions and valid and len(test) > 1):
            raise OnsightError(
                f"Pivots need training, val and test photos, and {self.data.images} lacks them."
            )
        name = {"trained": f"{self.preset}, trained here", "adapted": f"{_ADAPTED_BASE}, adapted"}
        is_some = len(test) < len(self.data.rows(TEST_SETS[self.test], source, target))
        warning = (
            "QUICK CHECK, the scores mean nothing. "
            if self.workspace.quick
            else "ONLY SOME PHOTOS: " * is_some
        )
        vectors = f"the vectors in {self.features}" if self.features else "SigLIP 2"
        return (
            f"{warning}{source} to {target} with {name.get(engine, 'the pretrained default')}; "
            f"{len(captions):,} captions, {vectors}, {len(valid):,} val rows"
        )

    def run(self, engine: str) -> str:
        (source, target), (valid, test) = ENGINES[engine], self._rows(engine)
        model = None
        if engine != "pretrained":
            rows = [self.data.rows(split, source, target) for split in ("train", "val")]
            name, given = (f"{self.preset}-default-1", {"preset": self.preset})
            name, given = (
                ("adapted", {"base": _ADAPTED_BASE}) if engine == "adapted" else (name, given)
            )
            train, checked = (
                self.workspace.cut(rows[0], is_training=True),
                self.workspace.cut(rows[1]),
            )
            model = self.workspace.model(name, (source, target), train, checked, **given)
        texts = [[row[:2] for row in rows] for rows in (valid, test)]
        inputs = model and MODEL.read(model)["run"], texts, self._index_name(target)
        outputs = self.workspace.kept(
            f"pivots/{engine}", inputs, partial(self._outputs, engine, model)
        )
        references = [row.translation for row in test]
        lines = {name: each["lines"] for name, each in outputs.items()}
        found = evaluate(lines, references, lang=target, metrics=["bleu", "meteor", "ter"])
        body = []
        for name, each in outputs.items():
            scores, p = found[name], found[name]["bleu"].p.get("base")
            low, high = scores["bleu"].interval
            cells = [
                name,
                f"{each['val']:.1f}" if "val" in each else "",
                f"{scores['bleu'].mean:.1f} ({low:.1f}–{high:.1f})",
            ]
            cells += [f"{scores[metric].mean:.1f}" for metric in ("meteor", "ter")]
            body.append([*cells, f"{p:.2f}" if p else "", str(each.get("fallbacks", ""))])
        table = markdown_table(
            ["System", "Val BLEU", "BLEU (95%)", "METEOR", "TER", "p", "Fallbacks"], body
        )
        return f"{self.describe(engine)}\n\n{table}\n\n{_KEY.format(rows=len(test))}"

    def _outputs(self, engine: str, model: Path | None) -> dict[str, dict[str, Any]]:
        (source, target), (valid, test) = ENGINES[engine], self._rows(engine)
        index, device = self._index(target), self.workspace.device
        translator = Translator(
            target, source, model=model, senses=False, beam=_LIST_SIZE, device=device
        )
        valid_parts, test_parts = (drafted_parts(translator, rows) for rows in (valid, test))
        base = ["".join(p if isinstance(p, str) else p.texts[0] for p in row) for row in test_parts]
        outputs: dict[str, dict[str, Any]] = {"base": {"lines": base}}
        images = [row.image for row in test]
        shuffled = [
            row._replace(image=image)
            for row, image in zip(test, shuffle_pictures(images, DEFAULT_SEED), strict=True)
        ]
        for scoring in sorted(SCORINGS):
            for system in ("txt", "cnn", "hca"):
                log.info("Tuning TSR-%s with the scoring %s.", system.upper(), scoring)
                pivots = Pivots(
                    index, system=system, scoring=scoring, features=self.features, device=device
                )
                tuning = tune(pivots, development_rows(pivots, valid_parts, valid), Bleu(target))
                pivots.parameters, outputs["base"]["val"] = tuning.parameters, tuning.base
                for rows in (test, shuffled) if system == "cnn" else (test,):
                    lines, retrievals = choose(pivots, development_rows(pivots, test_parts, rows))
                    control = ", shuffled photos" if rows is shuffled else ""
                    name = f"{retrievals[0].system}{control}, {scoring}"
                    outputs[name] = {"lines": lines, "parameters": asdict(tuning.parameters)}
                    outputs[name] |= {"val": tuning.score} if rows is test else {}
                    outputs[name] |= (
                        {"fallbacks": sum(r.fell_back for r in retrievals)}
                        if system != "txt"
                        else {}
                    )
        return outputs

    def _rows(self, engine: str) -> tuple[Sequence[Example], Sequence[Example]]:
        valid, test = (
            self.workspace.cut(
                [row for row in self.data.rows(split, *ENGINES[engine]) if _exists(row.image)]
            )
            for split in ("val", TEST_SETS[self.test])
        )
        return valid, test

    def _captions(self, language: str) -> Sequence[tuple[str, Picture | None]]:
        is_coco = self.coco and language == "en"
        found = (
            read_captions(self.coco, Reading(Columns()), language)
            if self.coco and is_coco
            else self.data.captions(language)
        )
        return self.workspace.cut([pair for pair in found if _exists(pair[1])], is_training=True)

    def _index_name(self, language: str) -> str:
        return (
            f"{language}-{fingerprint(self._captions(language), self.features, self.instances)[:8]}"
        )

    def _index(self, language: str) -> Path:
        folder = self.workspace.folder / "indexes" / self._index_name(language)
        is_annotated = bool(self.instances and self.coco and language == "en")
        add_to_index(
            folder,
            self._captions(language),
            language=language,
            features=self.features,
            categories=read_categories(self.instances) if is_annotated else None,
            detect=not is_annotated,
            device=self.workspace.device,
            report=partial(self.workspace.report, "Pictures"),
        )
        return folder


def _exists(image: Picture | None) -> bool:
    return Path(str(image)).is_file()
