"""Model files from the Hugging Face hub."""

from collections.abc import Sequence
from pathlib import Path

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
