"""What retrieval needs to know of a picture."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from onsight.core.errors import PictureError
from onsight.core.features import Encoder, Features
from onsight.pivots.ragged import Array
from onsight.vision.embedder import SIGLIP, Embedder
from onsight.vision.extraction import Extractor
from onsight.vision.pictures import Picture, load_content, open_picture, picture_name
from onsight.vision.vector_cache import content_key

THUMBNAIL_SIDE = 8
_SURE = 0.3
_MOST_CATEGORIES = 3

Annotated = Mapping[str, Iterable[str]]
"""The categories of pictures, by their file names."""


@dataclass(frozen=True, slots=True)
class Described:
    name: str
    thumbnail: Array | None = None
    """Tells a copy of the picture, even one that was shrunk or saved again."""
    vector: Array | None = None
    categories: frozenset[str] | None = None
    is_detected: bool = False
    problem: str | None = None


def stem_key(name: str) -> int:
    """Tell a picture by its file's name, without the folder and the ending."""
    stem = Path(name).stem
    return int.from_bytes(content_key(stem.encode(errors="replace"))[:7])


class Describer:
    def __init__(
        self,
        encoder: Encoder | None = None,
        detector: Encoder | None = None,
        annotated: Annotated | None = None,
        store: Path | None = None,
        embedder: Embedder | None = None,
        device: str = "auto",
    ) -> None:
        """With no `encoder` there are no vectors; `detector` sees what `annotated` lacks."""
        self._encoder, self._annotated = encoder, annotated or {}
        self._embedder = embedder or Embedder(device)
        is_pooled = encoder is not None and encoder != SIGLIP
        self._pooled = Extractor("pooled", encoder, store, device) if is_pooled else None
        self._detector = detector and Extractor("regions", detector, None, device)

    def __call__(self, pictures: Sequence[Picture]) -> list[Described]:
        described = list(map(self._glance, pictures))
        for place, vector in enumerate(self._vectors(pictures) if self._encoder else ()):
            if isinstance(vector, PictureError):
                described[place] = replace(described[place], problem=str(vector))
            else:
                described[place] = replace(described[place], vector=vector)
        if self._detector:
            places = [place for place, each in enumerate(described) if each.categories is None]
            found = self._detector.features([pictures[place] for place in places])
            for place, regions in zip(places, found, strict=True):
                if isinstance(regions, PictureError):
                    described[place] = replace(described[place], problem=str(regions))
                else:
                    sure = self._sure_objects(regions)
                    described[place] = replace(described[place], categories=sure, is_detected=True)
        return described

    def _glance(self, picture: Picture) -> Described:
        name = picture_name(picture) if isinstance(picture, str | PathLike) else ""
        known = self._annotated.get(Path(name).name)
        categories = None if known is None else frozenset(known)
        try:
            small = open_picture(load_content(picture), picture_name(picture), 8 * THUMBNAIL_SIDE)
        except PictureError:
            return Described(name, categories=categories)
        return Described(name, np.asarray(small.reduce(8)).ravel(), None, categories)

    def _vectors(self, pictures: Sequence[Picture]) -> Sequence[Array | PictureError]:
        if self._pooled is None:
            return self._embedder.embed_pictures(pictures)
        found = self._pooled.features(pictures)
        return [f.vectors[0].astype(np.float32) if isinstance(f, Features) else f for f in found]

    def _sure_objects(self, regions: Features) -> frozenset[str]:
        """A long list is never equal to another, so only the surest few objects count."""
        assert self._detector and regions.confidences is not None
        sure = (
            name
            for name, c in zip(regions.concepts, regions.confidences, strict=True)
            if c >= _SURE
        )
        if self._detector.encoder.attributes:
            sure = (name.partition(" ")[2] for name in sure)
        return frozenset(list(dict.fromkeys(sure))[:_MOST_CATEGORIES])
