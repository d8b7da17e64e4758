"""What a picture encoder makes of a picture."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

FeatureKind = Literal["regions", "pooled"]
Boxes = NDArray[np.float32]
"""[box, 4]: left, top, right and bottom, as shares of the picture's width and height."""


@dataclass(frozen=True, slots=True)
class Features:
    vectors: NDArray[np.float16]
    """[region, width]. A pooled vector is a single region."""
    boxes: Boxes | None = None
    concepts: tuple[str, ...] = ()
    """An "attribute object" for each region, or none at all."""
    confidences: NDArray[np.float32] | None = None


@dataclass(frozen=True)
class Encoder:
    """What made some features. Those of different encoders mean nothing to each other."""

    name: str
    width: int
    revision: str = ""
    preprocessing: str = ""
    objects: tuple[str, ...] = field(default=(), repr=False)
    attributes: tuple[str, ...] = field(default=(), repr=False)
    precision: str = field(default="", compare=False)
    """It moves vectors so little that a model can be used on another kind of processor."""

    def __post_init__(self) -> None:
        # JSON gives lists.
        object.__setattr__(self, "objects", tuple(self.objects))
        object.__setattr__(self, "attributes", tuple(self.attributes))

    def __str__(self) -> str:
        concepts = f", {len(self.objects)} objects" if self.objects else ""
        return f"{self.name} (width {self.width}{concepts})"


def overlap(first: Boxes, second: Boxes) -> NDArray[np.float32]:
    """Return [first box, second box]: their intersection over their union."""
    corners = np.maximum(first[:, None, :2], second[:, :2])
    sides = (np.minimum(first[:, None, 2:], second[:, 2:]) - corners).clip(0)
    shared = sides[..., 0] * sides[..., 1]
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (first, second)]
    return np.asarray(shared / np.maximum(areas[0][:, None] + areas[1] - shared, 1e-9))
