"""Model files from the Hugging Face hub."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from onsight.core.errors import OnsightError


class ModelUnavailableError(OnsightError):
    """The hub has no such model, or cannot be reached."""


def download_model(name: str, files: Sequence[str], revision: str | None = None) -> Path:
    """Return the folder with those of a model's files that match the patterns `files`."""
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(files)))
    except Exception as error:  # The hub client lets its HTTP library's errors through.
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnavailableError(
            f"Could not get {name} from the Hugging Face hub ({cause})."
        ) from None


def pinned_model(name: str, revision: str, files: Sequence[str]) -> Path:
    """Return the folder with these files of one revision, asking the hub only the first time."""
    from huggingface_hub import try_to_load_from_cache

    found = [try_to_load_from_cache(name, file, revision=revision) for file in files]
    if all(isinstance(path, str) for path in found):
        return Path(str(found[0])).parent
    return download_model(name, files, revision)


def load_network(architecture: str, folder: Path) -> Any:
    """Load weights into one of the classes of `transformers`; a folder's own code is never run."""
    import transformers

    with quiet_transformers():
        kind = getattr(transformers, architecture)
        network = kind.from_pretrained(folder, dtype="float32", trust_remote_code=False)
    return network.eval().requires_grad_(False)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """It would draw bars, and list each weight of the parts that are left out as unexpected."""
    import transformers

    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
