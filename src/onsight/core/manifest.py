"""The file that says what a stored folder is, and in which version of its format."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from onsight.core.atomic import atomic_file
from onsight.core.errors import OnsightError

MANIFEST = "onsight.json"


@dataclass(frozen=True)
class FolderFormat:
    kind: str
    version: int

    def holds(self, folder: Path) -> bool:
        return (folder / MANIFEST).is_file() and _load(folder).get("kind") == self.kind

    def read(self, folder: Path) -> dict[str, Any]:
        if not self.holds(folder):
            cause = f"is not an Onsight {self.kind}" if folder.exists() else "does not exist"
            raise OnsightError(f"{folder}: {cause}.")
        fields = _load(folder)
        if fields.get("version") != self.version:
            raise OnsightError(
                f"{folder}: is in version {fields.get('version')} of its format, and this "
                f"release reads version {self.version}. Upgrade Onsight."
            )
        return fields

    def write(self, folder: Path, fields: dict[str, Any]) -> None:
        content = {"kind": self.kind, "version": self.version, **fields}
        with atomic_file(folder / MANIFEST) as file:
            file.write(json.dumps(content, indent=2, ensure_ascii=False).encode())

    def check_destination(self, folder: Path) -> None:
        """Refuse a folder that holds anything else, which writing might destroy."""
        if folder.exists() and not self.holds(folder):
            # A kill can leave a hidden draft behind.
            is_empty = folder.is_dir() and not any(folder.glob("[!.]*"))
            if not is_empty:
                raise OnsightError(
                    f"{folder}: exists and is not an Onsight {self.kind}. Choose another name."
                )


def _load(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (ValueError, TypeError) as error:
        raise OnsightError(f"{folder / MANIFEST}: is damaged ({error}).") from None
