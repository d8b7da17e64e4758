"""Open the engine that a user names."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from onsight.core.errors import OnsightError
from onsight.core.languages import language_code, language_pair
from onsight.core.paths import StrPath
from onsight.engines.model_folder import MODEL, is_trained_from_scratch

if TYPE_CHECKING:
    from onsight.engines.pretrained import PretrainedEngine
    from onsight.engines.trained.engine import TrainedEngine
    from onsight.engines.trained.model import TrainedModel

MAX_BEAM = 200
Model: TypeAlias = "StrPath | TrainedModel"


def model_list(model: "Model | Sequence[Model] | None") -> list[Model]:
    if isinstance(model, str) or not isinstance(model, Sequence):
        return [] if model is None else [model]
    return list(model)


def languages(models: Sequence[Model], source: str | None, target: str | None) -> tuple[str, str]:
    """Take the languages that are not given from a model that was trained here."""
    asked = [code and language_code(code) for code in (source, target)]
    for model in models:
        if not isinstance(model, str | PathLike):
            name, own = "The model", [model.source, model.target]
        elif MODEL.holds(Path(model)):
            fields = MODEL.read(Path(model))
            name, own = fspath(model), [fields["source"], fields["target"]]
        else:
            continue
        asked = [given or known for given, known in zip(asked, own, strict=True)]
        if asked != own:
            raise OnsightError(
                f"{name} translates {own[0]} to {own[1]}, not {asked[0]} to {asked[1]}."
            )
    if not asked[1]:
        raise OnsightError("Name the target language with --to, such as --to de.")
    return language_pair(asked[0] or "en", asked[1])


def is_trained(model: Model) -> bool:
    return not isinstance(model, str | PathLike) or is_trained_from_scratch(Path(model))


def check_beam(beam: int | None) -> None:
    if beam is not None and not 1 <= beam <= MAX_BEAM:
        raise OnsightError(f"The beam and an n-best list hold 1 to {MAX_BEAM}, not {beam}.")


def load_pretrained(
    models: Sequence[Model], pair: tuple[str, str], beam: int | None, fewest: int, device: str
) -> "PretrainedEngine":
    from onsight.engines.pretrained import BEAM, PretrainedEngine

    if len(models) > 1:
        raise OnsightError("An ensemble takes only models that `onsight train` made from nothing.")
    return PretrainedEngine(
        *pair, str(models[0]) if models else None, device, max(beam or BEAM, fewest)
    )


def load_trained(
    models: Sequence[Model],
    beam: int | None,
    fewest: int,
    features: StrPath | None,
    entities: StrPath | None,
    device: str,
) -> "TrainedEngine":
    from onsight.engines.trained.aligners import EntityAligner
    from onsight.engines.trained.engine import TrainedEngine
    from onsight.engines.trained.model import TrainedModel
    from onsight.formats.entities import Entities

    loaded = [m if isinstance(m, TrainedModel) else TrainedModel.load(m) for m in models]
    for place, model in enumerate(loaded):
        if model.config.system.alignment == "entity" and model.aligner is None:
            if entities is None:
                raise OnsightError(
                    f"The preset {model.config.preset} needs Flickr30k Entities: --entities."
                )
            loaded[place] = replace(model, aligner=EntityAligner(Entities(Path(entities))))
    beam = max(beam or loaded[0].beam, fewest)
    return TrainedEngine(loaded, beam, Path(features) if features else None, device)
