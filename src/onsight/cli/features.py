"""`onsight features`."""

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from onsight.cli import options
from onsight.core.errors import OnsightError

if TYPE_CHECKING:
    from onsight.core.features import Encoder
    from onsight.vision.pictures import Picture

_IMPORTING = "Importing"

log = logging.getLogger(__name__)


def features(
    context: typer.Context,
    path: Annotated[
        Path,
        Argument(help="A folder of photos, a table that names them, or a .tsv or .npy to import."),
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The store to make or add to.", show_default="the cache"),
    ] = None,
    only: Annotated[
        Literal["regions", "pooled"] | None, Option(help="Make one kind alone.")
    ] = None,
    concepts: Annotated[Path | None, Option(help="Objects to detect, one a line.")] = None,
    attributes: Annotated[Path | None, Option(help="Their attributes, one a line.")] = None,
    ray: options.Ray = None,
    device: options.Device = "auto",
    labels: Annotated[
        Path | None,
        Option(
            help="For LXMERT: the folder of objects_vocab.txt and attributes_vocab.txt.",
            show_default="the file's own",
            rich_help_panel=_IMPORTING,
        ),
    ] = None,
    name: Annotated[
        str, Option(help="What made the features, such as vgg16-fc7.", rich_help_panel=_IMPORTING)
    ] = "imported",
    text_column: options.TextColumn = None,
    image_column: options.ImageColumn = None,
    image_list: options.ImageList = None,
    images: options.ImageFolder = None,
    allow_private: options.AllowPrivate = False,
    encoding: options.Encoding = None,
) -> None:
    """Find regions, concepts and whole-picture vectors ahead of time, or import them."""
    from onsight.cli.progress import log_problems
    from onsight.formats.feature_files import is_feature_file, read_words
    from onsight.vision.extraction import RESNET, detector

    words = read_words(attributes, may_be_empty=True) if attributes else None
    regions = detector(read_words(concepts) if concepts else None, words)
    if not is_feature_file(path):
        encoders = {"regions": regions, "pooled": RESNET}
        problems = _extract(context, path, output, {only: encoders[only]} if only else encoders)
    elif output:
        problems = _import(context, path, output, regions)
    else:
        raise OnsightError("Name the store to import into with -o.")
    raise typer.Exit(options.NEEDS_A_LOOK if log_problems(problems) else 0)


def _extract(
    context: typer.Context, path: Path, output: Path | None, encoders: "dict[Any, Encoder]"
) -> list[str]:
    from onsight.cli.progress import progress_bar
    from onsight.jobs.features import photos_in
    from onsight.jobs.source import Source
    from onsight.vision.extraction import PictureEncoder, fill_store, open_store

    pictures: list[tuple[str, Picture]]
    if path.is_dir():
        pictures = list(photos_in(path).items())
    else:
        table = Source(path, options.reading(context))
        rows = list({row.image: row for row in table.rows() if row.image}.values())
        names = (row.image if isinstance(row.image, str) else "" for row in rows)
        pictures = [(n, p) for n, p in zip(names, table.pictures(rows), strict=True) if p]
    if not pictures:
        raise OnsightError(f"{path}: has no pictures.")
    device, problems = context.params["device"], list[str]()
    stores = {kind: open_store(kind, encoder, output, device) for kind, encoder in encoders.items()}
    for kind, store in stores.items():
        encode = partial(options.mapper(context), partial(PictureEncoder, store.encoder, device))
        with progress_bar() as show:
            keys = fill_store(store, pictures, encode, partial(show, kind.title(), len(pictures)))
        problems += [str(key) for key in keys if not isinstance(key, bytes)]
        log.info("%s holds %s features of %d pictures.", store.folder, kind, store.count())
    return problems


def _import(context: typer.Context, path: Path, output: Path, detector: "Encoder") -> list[str]:
    from onsight.cli.progress import progress_bar
    from onsight.formats.feature_files import read_labels, read_npy, read_tsv
    from onsight.jobs.features import Labeller, import_features

    given = context.params
    if path.suffix.lower() != ".npy":
        lists = [
            Path(given["labels"] or path.parent, f"{k}_vocab.txt")
            for k in ("objects", "attributes")
        ]
        objects, attributes = (
            read_labels(p) if given["labels"] or p.exists() else [] for p in lists
        )
        rows = read_tsv(path, objects, attributes)
    elif given["image_list"]:
        rows = read_npy(path, Path(given["image_list"]))
    else:
        raise OnsightError(f"{path}: needs --image-list, with the picture of each of its rows.")
    label = Labeller(Path(given["images"]), detector, given["device"]) if given["images"] else None
    with progress_bar() as show:
        report = partial(show, "Importing", 0)
        store, problems = import_features(output, rows, given["name"], label, report)
    log.info("%s holds features of %d pictures.", store.folder, store.count())
    return list(problems)
