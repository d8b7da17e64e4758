"""Train a table's systems, and translate its test sets with right and with shuffled photos."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from onsight.engines.model_folder import MODEL
from onsight.experiments.masking import Masker
from onsight.experiments.reproduction.multi30k import with_shuffled_photos
from onsight.experiments.reproduction.workspace import QUICK, Workspace
from onsight.experiments.reproduction.wra_plan import Material, Table
from onsight.experiments.reproduction.wra_table import Outputs, render
from onsight.models.config import PRESETS
from onsight.text import moses
from onsight.training import Example
from onsight.translator import Translator


@dataclass(frozen=True)
class WraRuns:
    workspace: Workspace
    material: Material
    seeds: int = 3
    recipe: str = "default"
    mask_name: str | None = None
    mask: Masker = str

    def prepare(self, table: Table) -> Table:
        """Mask and cut the rows as asked."""
        splits = {
            name: [row._replace(text=self.mask(row.text)) for row in self.workspace.cut(rows, name)]
            for name, rows in table.splits.items()
        }
        title = f"{table.title}, with {self.mask_name} masked" if self.mask_name else table.title
        is_whole = table.is_whole and not (self.mask_name or self.workspace.quick)
        title = f"{QUICK} {title}" if self.workspace.quick else title
        return replace(table, title=title, splits=dict(splits), is_whole=is_whole)

    def run(self, table: Table) -> str:
        outputs = {test: Outputs(defaultdict(list), defaultdict(list)) for test in table.tests}
        for system in table.systems:
            for seed in range(1, self.seeds + 1):
                model = self._train(table, system, seed)
                for test, rows in table.tests.items():
                    self._test(model, system, test, rows, outputs[test])
        return render(table, outputs, self.seeds)

    def _train(self, table: Table, system: str, seed: int) -> Path:
        masking = f"-masked-{Path(self.mask_name).stem}" if self.mask_name else ""
        return self.workspace.model(
            f"{system}-{self.recipe}{masking}-{seed}",
            table.pair,
            table.splits["train"],
            table.splits["val"],
            features=self.material.store_folder(PRESETS[system].pictures),
            entities=self.material.entities,
            preset=system,
            recipe=self.recipe,
            seed=seed,
        )

    def _test(
        self, model: Path, system: str, test: str, rows: Sequence[Example], outputs: Outputs
    ) -> None:
        def kept(name: str, shown: Sequence[Example]) -> list[str]:
            photos = [Path(str(row.image)).name for row in shown]
            inputs = MODEL.read(model)["run"], [row.text for row in shown], photos
            label = f"{model.parent.name}/{model.name}.{name}"
            return self.workspace.kept(
                label, inputs, partial(self._translate, model, system, shown)
            )

        if PRESETS[system].alignment == "entity" and not self.material.annotates(rows):
            return
        outputs.right[system].append(kept(test, rows))
        if PRESETS[system].pictures:
            outputs.shuffled[system].append(kept(f"{test}.shuffled", with_shuffled_photos(rows)))

    def _translate(self, model: Path, system: str, rows: Sequence[Example]) -> list[str]:
        translator = Translator(
            model=model,
            features=self.material.store_folder(PRESETS[system].pictures),
            entities=self.material.entities,
            device=self.workspace.device,
        )
        results = translator.translate_all((row.text, row.image) for row in rows)
        return [moses.tokenize(result.text, translator.target) for result in results]
