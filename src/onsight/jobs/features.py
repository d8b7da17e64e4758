"""Fill a feature store from a folder of photos, or from other tools' files."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from pathlib import Path

from onsight.core.errors import OnsightError, PictureError
from onsight.core.features import Encoder, Features
from onsight.formats.feature_files import Imported
from onsight.jobs.source import Source
from onsight.vision.extraction import PictureEncoder, open_store
from onsight.vision.pictures import PICTURE_SUFFIXES, Picture
from onsight.vision.store import Entry, FeatureStore, name_key, plain_name

_CHUNK = 64


def photos_in(folder: Path) -> dict[str, Path]:
    """Return the pictures in a folder and below it, by their paths within it."""
    if not folder.is_dir():
        raise OnsightError(f"{folder}: there is no such folder.")
    found = (path for path in folder.rglob("[!.]*") if path.suffix.lower() in PICTURE_SUFFIXES)
    return {path.relative_to(folder).as_posix(): path for path in sorted(found)}


def pictures_named_in(table: Source) -> list[tuple[str, Picture]]:
    """Return each picture once, with the name that the table gives it."""
    rows = list({row.image: row for row in table.rows() if row.image}.values())
    names = (row.image if isinstance(row.image, str) else "" for row in rows)
    return [(name, each) for name, each in zip(names, table.pictures(rows), strict=True) if each]


class Labeller:
    """Names imported boxes with what the detector sees there in the photos."""

    def __init__(self, folder: Path, detector: Encoder, device: str) -> None:
        photos = photos_in(folder)
        self._photos = {plain_name(path.name): path for path in photos.values()}
        self._photos |= {plain_name(name): path for name, path in photos.items()}
        self._folder = folder
        self._encoder = PictureEncoder(
            open_store("regions", detector, None, device).encoder, device
        )

    def __call__(self, name: str, features: Features) -> Features:
        from onsight.vision.detector import Detector

        if features.boxes is None:
            raise OnsightError("These features have no boxes, so the photos cannot name them.")
        if plain_name(name) not in self._photos:
            raise PictureError(f"{name}: has no photo in {self._folder} to name its boxes")
        network = self._encoder.network
        assert isinstance(network, Detector)
        return network.label(self._encoder.open(self._photos[plain_name(name)]), features)


def import_features(
    folder: Path,
    rows: Iterable[Imported],
    encoder_name: str,
    label: Labeller | None = None,
    report: Callable[[int], None] = lambda done: None,
) -> tuple[FeatureStore, Sequence[str]]:
    """Return the store, and the pictures whose boxes could not be named."""
    remaining = iter(rows)
    if (first := next(remaining, None)) is None:
        raise OnsightError("There are no features to import.")
    store = FeatureStore.create(
        folder, first.kind, Encoder(encoder_name, first.features.vectors.shape[1])
    )
    remaining, problems, done = chain([first], remaining), [], 0
    while chunk := list(islice(remaining, _CHUNK)):
        store.add([Entry(name_key(name), name, features) for name, _, features in chunk])
        for name, kind, features in chunk:
            stored = store.get(name_key(name))
            if (
                stored
                and not stored.concepts
                and kind == "regions"
                and (features.concepts or label)
            ):
                try:
                    named = label(name, features) if label and not features.concepts else features
                    store.label(name_key(name), named)
                except PictureError as error:
                    problems.append(str(error))
            report(done := done + 1)
    return store, problems
