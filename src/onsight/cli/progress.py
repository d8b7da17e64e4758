"""What a person sees on standard error while a command works."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from onsight.core.results import Result

_SHOWN = 20

log = logging.getLogger(__name__)


@contextmanager
def progress_bar(is_wanted: bool = True) -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function that hears a stage's name, how much there is, and how much is done."""
    console = Console(stderr=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=600,
        disable=not (is_wanted and console.is_terminal),
    ) as bar:

        def report(stage: str, total: int, done: int) -> None:
            if [task.description for task in bar.tasks] != [stage]:
                for task_id in bar.task_ids:
                    bar.remove_task(task_id)
                bar.add_task(stage, total=total or None, completed=done)
            bar.update(bar.task_ids[0], completed=done)

        yield report


class Tally:
    def __init__(self) -> None:
        self.rows = self.changed = self.moved = self.suspect = 0
        self.tells_changes = True
        """False where no sense step ran, since a count of 0 would then mislead."""
        self._retrievals: Counter[tuple[str, bool]] = Counter()

    def add(self, place: str, result: Result) -> None:
        self.rows += 1
        self.changed += bool(result.changes)
        self.suspect += bool(result.problems)
        if found := result.retrieval:
            self.moved += bool(found.before)
            self._retrievals[found.system, found.fell_back] += 1
        if self.changed + self.moved <= _SHOWN:
            log_changes(result, f"{place}: ")
        for problem in result.problems:
            log.warning("%s: %s", place, problem)

    def log_summary(self, kept: int = 0) -> None:
        more = " (--report lists them all)" if self.changed + self.moved > _SHOWN else ""
        counts = [f"{self.rows} translated", *[f"{kept} kept from the memory"] * bool(kept)]
        counts += [f"{self.moved} moved by pivots"] * bool(self._retrievals)
        if self.tells_changes or self.changed:
            counts.append(f"{self.changed} changed by the picture")
        log.info("Rows: %s%s, %d to look at.", ", ".join(counts), more, self.suspect)
        for system in sorted({system for system, _ in self._retrievals} - {"TSR-TXT"}):
            kept_to, fell_back = (self._retrievals[system, each] for each in (False, True))
            log.info(
                "%s fell back to TSR-TXT in %d of %d rows.", system, fell_back, kept_to + fell_back
            )


def log_changes(result: Result, place: str = "") -> None:
    if (found := result.retrieval) and found.before:
        captions = "; ".join(f'"{each.caption}" {each.image}'.strip() for each in found.pivots)
        log.info('%s%s replaced "%s" because of %s', place, found.system, found.before, captions)
    for change in result.changes:
        log.info(
            '%sthe picture changed "%s" from %s to %s (margin %.3f)',
            *(place, change.word, change.before, change.after, change.margin),
        )


def log_problems(problems: Iterable[str]) -> int:
    distinct = list(dict.fromkeys(problems))
    for problem in distinct[:_SHOWN]:
        log.warning("%s", problem)
    if len(distinct) > _SHOWN:
        log.warning("... and %d more pictures could not be used.", len(distinct) - _SHOWN)
    return len(distinct)
