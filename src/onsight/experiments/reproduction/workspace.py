"""The folder in which a reproduction keeps its models and outputs, so that it can go on."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from onsight.core.cache import fingerprint
from onsight.formats.textfile import write_text
from onsight.training import Example

T = TypeVar("T")
QUICK = "QUICK CHECK, the scores mean nothing."
_QUICK_SETTINGS = {"updates": 4, "batch_size": 8, "beam": 2}
_QUICK_TRAINING_ROWS, _QUICK_OTHER_ROWS = 24, 6

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Workspace:
    folder: Path
    quick: bool = False
    """Run every step on a few rows, to show that it works. The scores then mean nothing."""
    device: str = "auto"
    report: Callable[[str, int, int], None] = lambda stage, total, done: None

    def cut(self, rows: Sequence[T], split: str) -> Sequence[T]:
        kept = _QUICK_TRAINING_ROWS if split == "train" else _QUICK_OTHER_ROWS
        return rows[:kept] if self.quick else rows

    def model(
        self,
        name: str,
        pair: tuple[str, str],
        rows: Sequence[Example],
        valid: Sequence[Example],
        **given: Any,
    ) -> Path:
        from onsight.training import train

        texts = fingerprint([row[:2] for row in (*rows, *valid)])[:4]
        folder = self.folder / "models" / f"{'-'.join(pair)}-{len(rows)}-rows-{texts}" / name
        log.info("Training %s.", folder)
        given |= _QUICK_SETTINGS if self.quick else {}
        common: dict[str, Any] = {"device": self.device, "report": self.report}
        return train(rows, folder, source=pair[0], target=pair[1], valid=valid, **common, **given)

    def kept(self, name: str, inputs: object, make: Callable[[], T]) -> T:
        """Return what `make` gives, as JSON keeps it. It is made only once for the same inputs."""
        path = self.folder / "outputs" / f"{name}.{fingerprint(inputs)[:8]}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text([json.dumps(make(), ensure_ascii=False, indent=1)], path)
        found: T = json.loads(path.read_bytes())
        return found


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
