"""`onsight reproduce`: the two papers' tables."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, Typer

from onsight.cli import options
from onsight.core.errors import OnsightError

reproduce = Typer(
    no_args_is_help=True, help="Run a paper's systems on Multi30k and print its table."
)

Data = Annotated[Path, Option(help="Multi30k as laid out upstream. Missing text is downloaded.")]
Photos = Annotated[Path | None, Option(help="The photos.", show_default="images/ in --data")]
Work = Annotated[Path, Option("--output", "-o", help="Keeps the work, so that none is done twice.")]
Quick = Annotated[bool, Option("--quick", help="Try every step on a few rows.")]
OnlyList = Annotated[bool, Option("--list", help="Only say what can run.")]

log = logging.getLogger(__name__)


@reproduce.command()
def wra(
    data: Data,
    images: Photos = None,
    output: Work = Path("reproduction"),
    pairs: Annotated[str, Option(help="Language pairs, separated by commas.")] = "en-de,en-fr",
    test_sets: Annotated[str, Option(help="Separated by commas.")] = "2016,2017,mscoco",
    systems: Annotated[
        str | None, Option(help="Presets, separated by commas.", show_default="the paper's ten")
    ] = None,
    seeds: Annotated[int, Option(min=1, help="Runs of each system.")] = 3,
    recipe: Annotated[str, Option(help="default or paper.")] = "default",
    only: Annotated[
        Literal["photos", "text"] | None,
        Option(help="With only some photos, make one table alone."),
    ] = None,
    mask: options.Mask = None,
    quick: Quick = False,
    only_list: OnlyList = False,
    features: options.Features = None,
    entities: options.Entities = None,
    device: options.Device = "auto",
) -> None:
    """Neural translation guided by word-region alignment (Zhao et al.)."""
    from onsight.cli.progress import progress_bar
    from onsight.core.languages import language_pair
    from onsight.experiments.reproduction.multi30k import Multi30k
    from onsight.experiments.reproduction.workspace import Workspace
    from onsight.experiments.reproduction.wra_paper import SYSTEMS
    from onsight.experiments.reproduction.wra_plan import Material, plan
    from onsight.experiments.reproduction.wra_runs import WraRuns

    directions = [language_pair(*pair.partition("-")[::2]) for pair in options.listed([pairs])]
    wanted = options.listed([systems]) if systems else SYSTEMS, options.listed([test_sets])
    material, hide = Material(features, entities), options.masker(mask, "en")
    plans = [plan(Multi30k(data, images), material, pair, *wanted, only) for pair in directions]
    with progress_bar() as report:
        workspace = Workspace(output / "quick" if quick else output, quick, device, report)
        runs = WraRuns(workspace, material, 1 if quick else seeds, recipe, mask, hide)
        tables = [runs.prepare(table) for own, _ in plans for table in own]
        for line in [*dict.fromkeys(note for _, notes in plans for note in notes), *tables]:
            log.info("%s", line)
        if not tables:
            raise OnsightError("None of these systems can run.")
        results = [] if only_list else list(map(runs.run, tables))
    _show(results)


@reproduce.command()
def pivots(
    data: Data,
    images: Photos = None,
    output: Work = Path("reproduction"),
    engines: Annotated[
        str, Option(help="trained (de to en), and pretrained and adapted (en to de).")
    ] = "trained,pretrained,adapted",
    test_set: Annotated[str, Option(help="2016, 2017 or mscoco.")] = "2016",
    preset: Annotated[str, Option(help="Of the trained engine.")] = "transformer",
    coco: Annotated[
        Path | None,
        Option(dir_okay=False, help="A captions_*.json of COCO, as the English collection."),
    ] = None,
    instances: options.Instances = None,
    quick: Quick = False,
    only_list: OnlyList = False,
    features: options.Features = None,
    device: options.Device = "auto",
) -> None:
    """Reranking with multimodal pivots (Hitschler et al.)."""
    from onsight.cli.progress import progress_bar
    from onsight.experiments.reproduction.multi30k import Multi30k
    from onsight.experiments.reproduction.pivots import PivotRuns
    from onsight.experiments.reproduction.workspace import Workspace

    with progress_bar() as report:
        workspace = Workspace(output / "quick" if quick else output, quick, device, report)
        shared = Multi30k(data, images), workspace, test_set, preset, features, coco
        tables = [PivotRuns(name, *shared, instances or []) for name in options.listed([engines])]
        for table in tables:
            log.info("%s.", table)
        results = [] if only_list else [table.run() for table in tables]
    _show(results)


def _show(tables: list[str]) -> None:
    from onsight.formats.textfile import write_text

    write_text((f"{table}\n\n" for table in tables), None)
