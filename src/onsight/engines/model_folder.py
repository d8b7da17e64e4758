"""What tells the folder of a model that `onsight train` made, without loading PyTorch."""

from pathlib import Path

from onsight.core.manifest import FolderFormat

MODEL = FolderFormat("model", 1)
WEIGHTS = "model.safetensors"


def is_trained_from_scratch(folder: Path) -> bool:
    """An adapted model's folder is in the Hugging Face layout, and is used as any such."""
    return MODEL.holds(folder) and "base" not in MODEL.read(folder)
