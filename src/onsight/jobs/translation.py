"""Translate a whole file: streamed, resumable, and written in one piece."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import version
from itertools import islice, tee
from pathlib import Path

from onsight.core.cache import file_stamp, fingerprint
from onsight.core.results import Result
from onsight.formats.document import Row
from onsight.formats.textfile import write_text
from onsight.jobs.journal import Journal, open_journal
from onsight.jobs.source import Source
from onsight.translator import Translator

log = logging.getLogger(__name__)


def translate_file(
    translator: Translator,
    source: Source,
    output: Path | None = None,
    report: Path | None = None,
    on_row: Callable[[Row, Result], None] = lambda row, result: None,
) -> None:
    """Write the translated file to `output`, or to standard output as it is made."""
    destination = output.resolve() if output else None
    job = fingerprint(version("onsight"), translator.identity, source.identity, destination)
    with open_journal(job) as journal:
        texts = _translations(translator, source, journal, on_row)
        if output is None:
            write_text(source.document.write(texts), None)
        for _ in texts:
            pass
        # Files are written only now, so that an interruption leaves nothing beside them.
        if output:
            texts = (result.text for result in journal.results())
            write_text(source.document.write(texts), output, source.file.output_encoding)
        if report:
            write_text(_report(source, journal), report)


def _translations(
    translator: Translator, source: Source, journal: Journal, on_row: Callable[[Row, Result], None]
) -> Iterator[str]:
    done = journal.resume(map(_stamp, source.rows()))
    if done:
        log.info("Going on after %d of %d rows from an interrupted run.", done, source.row_count)
    rows = source.rows()
    for row, result in zip(islice(rows, done), journal.results(), strict=True):
        on_row(row, result)
        yield result.text
    ahead, behind = tee(rows)
    results = translator.translate_all((row.text, row.image or None) for row in ahead)
    for row, result in zip(behind, results, strict=True):
        journal.append(_stamp(row), result)
        on_row(row, result)
        yield result.text


def _stamp(row: Row) -> str:
    """A row that was edited, or whose picture was replaced or mended, is translated again."""
    with suppress(OSError, ValueError):
        if row.image:
            return fingerprint(row.text, file_stamp(Path(row.image)))
    return fingerprint(row.text, row.image)


def _report(source: Source, journal: Journal) -> Iterator[str]:
    for row, result in zip(source.rows(), journal.results(), strict=True):
        if result.changes or result.problems:
            fields = {"line": row.line, "source": row.text, "image": row.image, **asdict(result)}
            yield json.dumps(fields, ensure_ascii=False) + "\n"
