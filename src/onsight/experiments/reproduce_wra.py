"""The word-region alignment paper's table, on whatever photos and features there are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from onsight.core.errors import OnsightError
from onsight.core.features import FeatureKind
from onsight.engines.model_folder import MODEL
from onsight.experiments.masking import Masker
from onsight.experiments.multi30k import TEST_SETS, Multi30k
from onsight.experiments.probes import shuffle_pictures
from onsight.experiments.workspace import Workspace, markdown_table
from onsight.experiments.wra_paper import MARKS, SYSTEMS, published
from onsight.metrics import Evaluation, evaluate
from onsight.metrics.trials import DEFAULT_SEED
from onsight.models.config import PRESETS
from onsight.text import moses
from onsight.training import Example
from onsight.training.settings import check_settings
from onsight.translator import Translator
from onsight.vision.extraction import default_encoder, is_computable
from onsight.vision.pictures import Picture
from onsight.vision.store import FeatureStore, stored_encoder

_NEARLY_ALL = 0.95
_KEY = (
    "BLEU / METEOR on lower-cased Moses tokens, {runs}. †, ‡ and \\* mark a BLEU above that of "
    "nmt, mnmt and ramnmt (bootstrap, p < 0.05). This METEOR has no paraphrases, so it runs lower "
    "than the paper's."
)


@dataclass(frozen=True)
class Table:
    """Systems that learn from the same rows."""

    pair: tuple[str, str]
    systems: Sequence[str]
    train: Sequence[Example]
    valid: Sequence[Example]
    tests: dict[str, Sequence[Example]]
    title: str
    is_whole: bool
    """The data is the paper's."""


@dataclass
class WraReproduction:
    data: Multi30k
    workspace: Workspace
    systems: Sequence[str] = SYSTEMS
    tests: Sequence[str] = tuple(TEST_SETS)
    seeds: int = 3
    recipe: str = "default"
    features: Path | None = None
    entities: Path | None = None
    mask: tuple[str, Masker] | None = None
    only: str | None = None
    """`photos` or `text`: one of the two tables that partial photos give."""
    notes: list[str] = field(default_factory=list)
    """What will run and on what, once `plan` has been called."""

    def plan(self, pair: tuple[str, str]) -> list[Table]:
        for system in self.systems:
            check_settings({"preset": system, "recipe": self.recipe})
        if unknown := set(self.tests) - TEST_SETS.keys():
            raise OnsightError(f"The test sets are {', '.join(TEST_SETS)}, not {min(unknown)}.")
        splits = ["train", "val", *(TEST_SETS[test] for test in self.tests)]
        whole = [self.data.rows(split, *pair) for split in splits]
        if self.mask:
            whole = [[row._replace(text=self.mask[1](row.text)) for row in rows] for rows in whole]
        systems = [system for system in self.systems if self._can_run(system, whole[0])]
        kinds = {kind for system in systems if (kind := PRESETS[system].pictures)}
        kinds = kinds or ({"regions"} if self.only == "photos" else kinds)
        shown = whole
        for kind in sorted(kinds):
            shown = [self._with_features(rows, kind) for rows in shown]
        if kinds and not shown[1]:
            raise OnsightError("None of the validation set's photos is there.")
        direction = f"{pair[0]} to {pair[1]}" + (
            f" with {self.mask[0]} masked" if self.mask else ""
        )
        text_only = [system for system in systems if not PRESETS[system].pictures]
        is_complete = len(shown[0]) == len(whole[0])
        share = f"{len(shown[0]):,} of {len(whole[0]):,} training rows"
        some = f"ONLY SOME PHOTOS: {direction}, on the {share} that have theirs"
        tables = [
            self._table(
                pair, systems, shown, whole, f"{direction}, on all rows" if is_complete else some
            )
        ]
        if not is_complete and self.only != "photos":
            tables = tables * (self.only != "text") + [
                self._table(pair, text_only, whole, whole, f"{direction}, on all the text")
            ]
        tables = [table for table in tables if table.systems and table.tests]
        for table in tables:
            sizes = ", ".join(f"{test} ({len(rows):,} rows)" for test, rows in table.tests.items())
            self.notes.append(f"{table.title}: {', '.join(table.systems)}; tested on {sizes}.")
        return tables

    def run(self, table: Table) -> str:
        outputs: dict[str, dict[str, list[list[str]]]] = {test: {} for test in table.tests}
        for system in table.systems:
            for seed in range(1, self.seeds + 1):
                for test, name, lines in self._outputs(table, system, seed):
                    outputs[test].setdefault(name, []).append(lines)
        columns = {"System": list(table.systems)}
        for test, runs in outputs.items():
            references = [
                moses.tokenize(row.translation, table.pair[1]) for row in table.tests[test]
            ]
            columns |= self._columns(table, test, runs, references) if runs else {}
        body = markdown_table(list(columns), list(zip(*columns.values(), strict=True)))
        runs_text = f"the mean of {self.seeds} runs" if self.seeds > 1 else "one run"
        return f"{table.title}\n\n{body}\n\n{_KEY.format(runs=runs_text)}"

    def _table(
        self,
        pair: tuple[str, str],
        systems: Sequence[str],
        rows: list[list[Example]],
        whole: list[list[Example]],
        title: str,
    ) -> Table:
        cut = self.workspace.cut
        tests = {
            test: cut(own) for test, own in zip(self.tests, rows[2:], strict=True) if len(own) > 1
        }
        is_whole = all(len(a) in (0, len(b)) for a, b in zip(rows, whole, strict=True))
        title = f"QUICK CHECK, the scores mean nothing. {title}" if self.workspace.quick else title
        is_papers = is_whole and not (self.mask or self.workspace.quick)
        return Table(
            pair, systems, cut(rows[0], is_training=True), cut(rows[1]), tests, title, is_papers
        )

    def _store(self, kind: FeatureKind | None) -> Path | None:
        return (
            self.features
            if kind and self.features and stored_encoder(self.features, kind)
            else None
        )

    def _with_features(self, rows: Sequence[Example], kind: FeatureKind) -> list[Example]:
        store = FeatureStore(folder, kind) if (folder := self._store(kind)) else None
        takes_photos = store is None or is_computable(store.encoder)
        return [
            row
            for row in rows
            if (takes_photos and Path(str(row.image)).is_file())
            or (store and store.find(str(row.image)))
        ]

    def _can_run(self, system: str, train: Sequence[Example]) -> bool:
        kind, alignment = PRESETS[system].pictures, PRESETS[system].alignment
        if kind is None:
            return True
        rows, folder = self._with_features(train, kind), self._store(kind)
        store = FeatureStore(folder, kind) if folder else None
        sample = store.find(str(rows[0].image)) if store and rows else None
        lack = None
        if not rows:
            lack = f"no training photo is in {self.data.images} or among the features"
        elif alignment == "entity" and not self._is_annotated(rows):
            lack = "it needs Flickr30k Entities (--entities) for nearly all its photos"
        elif (
            sample
            and alignment
            and (sample.boxes is None if alignment == "entity" else not sample.concepts)
        ):
            lack = "its features have no boxes or no concepts"
        encoder = store.encoder if store else default_encoder(kind)
        note = f"{system} cannot run: {lack}." if lack else f"The {kind} features are of {encoder}."
        self.notes += [] if note in self.notes else [note]
        return not lack

    def _is_annotated(self, rows: Sequence[Example]) -> bool:
        names = (
            {path.stem for path in (self.entities / "Sentences").glob("*.txt")}
            if self.entities
            else set()
        )
        return sum(Path(str(row.image)).stem in names for row in rows) >= _NEARLY_ALL * len(rows)

    def _outputs(
        self, table: Table, system: str, seed: int
    ) -> Iterator[tuple[str, str, list[str]]]:
        preset = PRESETS[system]
        name = "-".join(
            [
                system,
                self.recipe,
                *(["masked", Path(self.mask[0]).stem] if self.mask else []),
                str(seed),
            ]
        )
        places = {"features": self._store(preset.pictures), "entities": self.entities}
        settings = {"preset": system, "recipe": self.recipe, "seed": seed}
        model = self.workspace.model(
            name, table.pair, table.train, table.valid, **places, **settings
        )

        def translate(texts: Sequence[str], images: Sequence[Picture | None]) -> list[str]:
            translator = Translator(
                model=model,
                device=self.workspace.device,
                features=places["features"],
                entities=self.entities,
            )
            results = translator.translate_all(zip(texts, images, strict=True))
            return [moses.tokenize(result.text, table.pair[1]) for result in results]

        for test, rows in table.tests.items():
            if preset.alignment != "entity" or self._is_annotated(rows):
                texts, images = [row.text for row in rows], [row.image for row in rows]
                conditions = {system: images}
                if preset.pictures:
                    conditions[f"{system} shuffled"] = shuffle_pictures(images, DEFAULT_SEED)
                for condition, shown in conditions.items():
                    inputs = (
                        MODEL.read(model)["run"],
                        texts,
                        [Path(str(each)).name for each in shown],
                    )
                    label = f"{model.parent.name}/{name}.{test}" + ".shuffled" * (
                        condition != system
                    )
                    yield (
                        test,
                        condition,
                        self.workspace.kept(label, inputs, partial(translate, texts, shown)),
                    )

    def _columns(
        self, table: Table, test: str, runs: dict[str, list[list[str]]], references: list[str]
    ) -> dict[str, list[str]]:
        score = partial(
            evaluate, references=references, lang=table.pair[1], tokenized=True, test="bootstrap"
        )
        right = {system: runs[system] for system in table.systems if system in runs}
        baselines = [system for system in MARKS if system in right]
        found = score(right, metrics=["bleu", "meteor"], baselines=baselines)
        columns = {
            test: [_cell(found, system) if system in right else "" for system in table.systems]
        }
        if len(runs) > len(right):
            controls = columns[f"{test}, shuffled photos"] = []
            for system in table.systems:
                if shuffled := runs.get(f"{system} shuffled"):
                    pair = score({"shuffled": shuffled, system: runs[system]}, metrics=["bleu"])
                    p = pair[system]["bleu"].p["shuffled"]
                    controls.append(f"{pair['shuffled']['bleu'].mean:.1f} (p = {p:.3f})")
                else:
                    controls.append("")
        figures = [published(system, test, table.pair) or "" for system in table.systems]
        return columns | ({f"{test}, paper": figures} if table.is_whole and any(figures) else {})


def _cell(found: Evaluation, system: str) -> str:
    bleu = found[system]["bleu"]
    marks = "".join(MARKS.get(other, "") for other, p in bleu.p.items() if p < 0.05)
    return f"{bleu.mean:.1f}{marks} / {found[system]['meteor'].mean:.1f}"
