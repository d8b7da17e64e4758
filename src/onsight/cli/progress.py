"""What a person sees on standard error while a file is translated."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from onsight.core.results import Result
from onsight.formats.document import Row

_CHANGES_SHOWN = 20

log = logging.getLogger(__name__)


class Tally:
    def __init__(self, name: str, total: int, bar: Progress) -> None:
        self._name, self._total, self._bar = name, total, bar
        self._task = bar.add_task("Translating", total=total)
        self.changed = self.suspect = 0

    def add(self, row: Row, result: Result) -> None:
        self._bar.advance(self._task)
        self.changed += bool(result.changes)
        self.suspect += bool(result.problems)
        place = f"{self._name}, line {row.line}: "
        if self.changed <= _CHANGES_SHOWN:
            log_changes(result, place)
        for problem in result.problems:
            log.warning("%s%s", place, problem)

    def summary(self) -> str:
        more = " (--report lists them all)" if self.changed > _CHANGES_SHOWN else ""
        return (
            f"Rows: {self._total} translated, {self.changed} changed by the picture{more}, "
            f"{self.suspect} to look at."
        )


def log_changes(result: Result, place: str = "") -> None:
    for change in result.changes:
        log.info(
            '%sthe picture changed "%s" from %s to %s (margin %.3f)',
            *(place, change.word, change.before, change.after, change.margin),
        )


@contextmanager
def show_progress(name: str, total: int, with_bar: bool) -> Iterator[Tally]:
    console = Console(stderr=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=600,
        disable=not (with_bar and console.is_terminal),
    ) as bar:
        tally = Tally(name, total, bar)
        yield tally
    log.info("%s", tally.summary())
