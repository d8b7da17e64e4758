"""Train a translator on pairs of texts and their pictures."""

from typing import TYPE_CHECKING, Any

from onsight.training.corpus import Example

if TYPE_CHECKING:
    from onsight.engines.trained.model import TrainedModel
    from onsight.training.trainer import train

__all__ = ["Example", "TrainedModel", "train"]


def __getattr__(name: str) -> Any:
    # These load PyTorch, which bad settings and bad files should not have to wait for.
    if name in __all__:
        from onsight.training import trainer

        return getattr(trainer, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
