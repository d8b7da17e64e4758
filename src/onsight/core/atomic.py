"""Writes that either happen whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from filelock import FileLock

from onsight.core.errors import OnsightError


@contextmanager
def atomic_file(path: Path) -> Iterator[IO[bytes]]:
    """Open a draft that takes the place of `path` once the block ends without an error."""
    if path.exists() and not path.is_file():
        # A pipe or a device such as /dev/null must be written to, not replaced.
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.draft")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_destinations(inputs: Iterable[Path], outputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    # Standard input may be redirected from the very file that is to be written.
    taken = [Path("/dev/stdin") if str(path) == "-" else path for path in inputs]
    for path in filter(None, outputs):
        for other in taken:
            both_exist = path.is_file() and other.is_file()
            if path.samefile(other) if both_exist else path.resolve() == other.resolve():
                raise OnsightError(f"{path}: would overwrite {other}. Choose another name.")
        if path.is_dir():
            raise OnsightError(f"{path}: is a folder. Give a file's name.")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise OnsightError(f"{path}: its folder is missing, or it cannot be written.")
        taken.append(path)


def build_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """Return `folder`, first having `build` fill it if no process has done so yet."""
    if folder.exists():
        return folder
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            draft = folder.with_name(f"{folder.name}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            build(draft)
            draft.rename(folder)
    return folder
