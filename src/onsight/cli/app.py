"""The `onsight` command."""

import gc
import logging
import os
import re
import sqlite3
import sys
from itertools import pairwise
from typing import Annotated

import typer

from onsight.cli.evaluate import evaluate
from onsight.cli.features import features
from onsight.cli.options import LOCAL_CLUSTER
from onsight.cli.pivots import index, rerank, tune
from onsight.cli.probe import probe
from onsight.cli.reproduce import reproduce
from onsight.cli.serve import judge, serve
from onsight.cli.train import train
from onsight.cli.translate import translate
from onsight.core.cache import cache_root
from onsight.core.errors import OnsightError

REFUSED = 2

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"onsight {version('onsight')}")
        raise typer.Exit


@app.callback()
def onsight(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Translate captions, alt text and product titles, using the picture to get them right."""


for command in (translate, features, train, index, tune, rerank, evaluate, judge, serve):
    app.command()(command)
app.add_typer(probe, name="probe")
app.add_typer(reproduce, name="reproduce")


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar swaps the stream while it is shown.
        print(self.format(record), file=sys.stderr)


def _with_ray_address(arguments: list[str]) -> list[str]:
    """Typer has no option whose value may be left out, and a file may follow a bare --ray."""
    return [
        f"--ray={os.environ.get('RAY_ADDRESS') or LOCAL_CLUSTER}"
        if argument == "--ray" and not re.fullmatch(r"auto|local|\S+:\d+", following)
        else argument
        for argument, following in pairwise([*arguments, ""])
    ]


def main() -> None:
    log = logging.getLogger("onsight")
    log.handlers = [_StandardError()]
    log.setLevel(logging.INFO)
    log.propagate = False
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        app(_with_ray_address(sys.argv[1:]), prog_name="onsight")
    except OnsightError as error:
        log.error("Error: %s", error)
        sys.exit(REFUSED)
    except OSError as error:
        log.error("Error: %s", f"{error.filename}: {error.strerror}." if error.filename else error)
        sys.exit(REFUSED)
    except sqlite3.Error as error:
        log.error(
            "Error: the cache cannot be used (%s). Make room, or delete %s.", error, cache_root()
        )
        sys.exit(REFUSED)
    finally:
        # Spares the interpreter a last, slow walk through the models' objects.
        gc.freeze()
