"""Time one feature through each interface, in turn with its peer. Linux only."""

import base64
import math
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx

from common import ONSIGHT, seconds
from contenders import lines

ONES = [f"one{number}" for number in range(6)]
HEADER = """\
| Job | Through | One, cold | One, warm | Many, cold | Many, warm | Target for many |
|---|---|---|---|---|---|---|"""


class Times(NamedTuple):
    """Seconds. Cold includes starting the process, and warm is in one that has done a job."""

    one_cold: float = math.nan
    one_warm: float = math.nan
    many_cold: float = math.nan
    many_warm: float = math.nan


Timer = Callable[[str], Times]
"""Takes the prefix of a feature's jobs."""


def run(command: list) -> float:
    """Run a command, and return its peak resident GB."""
    with Path("log").open("w+") as log:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        # Status 1 also means that some rows need a look.
        if status and "to look at" not in (said := log.read()):
            sys.exit(f"{command} failed:\n{said}")
    return usage.ru_maxrss / 1e6


def program(*words: object, one: bool = True) -> Timer:
    """A whole process for each job, whose name takes the place of {}."""

    def timed(job: str) -> float:
        return seconds(lambda: run([str(word).replace("{}", job) for word in words]))

    return lambda prefix: Times(
        one_cold=timed(prefix + ONES[0]) if one else math.nan, many_cold=timed(f"{prefix}many")
    )


def command(arguments: str, one: bool = True) -> Timer:
    return program(*ONSIGHT, *arguments.split(), one=one)


def python(*contender: object) -> Timer:
    @contextmanager
    def started() -> Iterator[Callable]:
        script = [sys.executable, Path(__file__).with_name("contenders.py"), *map(str, contender)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with Path("log").open("w") as log, subprocess.Popen(script, stderr=log, **pipes) as process:

            def work(job: str) -> None:
                print(job, file=process.stdin, flush=True)
                if "done\n" not in process.stdout:
                    sys.exit(f"{contender} failed:\n{Path('log').read_text()}")

            yield work

    return partial(_in_one_process, started)


@contextmanager
def server(*arguments: str) -> Iterator[tuple[httpx.Client, int]]:
    """Yield a client of `onsight serve`, and the number of its process."""
    serve = [*ONSIGHT, "serve", "--to=de", "--port=0", *arguments]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = (re.search(r"http://\S+", line) for line in process.stderr)
            yield httpx.Client(base_url=next(filter(None, said))[0], timeout=600), process.pid
        finally:
            process.terminate()


def http(*arguments: str, photos: bool = False) -> Timer:
    """All the texts of a job go in one request."""

    def work(client: httpx.Client, job: str) -> None:
        fields = {"q": lines(f"{job}.en"), "source": "en", "target": "de"}
        if photos:
            contents = (Path(photo).read_bytes() for photo in lines(f"{job}.photos"))
            fields["image"] = [base64.b64encode(content).decode() for content in contents]
        client.post("translate", json=fields).raise_for_status()

    @contextmanager
    def started() -> Iterator[Callable]:
        with server(*arguments) as (client, _):
            yield partial(work, client)

    return partial(_in_one_process, started)


def race(
    title: str,
    prefix: str,
    timers: dict[str, Timer],
    *,
    target: float | None = None,
    rounds: int = 1,
    reset: Callable[[], None],
) -> Times:
    """Print each timer's best round, with its speed against the first. Return the first's."""
    found = {name: [] for name in timers}
    for _ in range(rounds):
        for name, timer in timers.items():
            reset()
            found[name].append(timer(prefix))
    best = {name: Times(*map(min, zip(*own, strict=True))) for name, own in found.items()}
    first = next(iter(best.values()))
    for name, times in best.items():
        peer = Times() if times is first else first
        goal = target if name in ("command", "Python", "HTTP") else None
        print_row(title if times is first else "", name, times, peer, goal)
    return first


def print_row(title: str, name: str, times: Times, peer: Times, target: float | None) -> None:
    def cell(own: float, theirs: float) -> str:
        ratio = "" if math.isnan(theirs) else f" ({theirs / own:.{2 if theirs < own else 1}f}×)"
        return "" if math.isnan(own) else f"{own:.3g} s{ratio}"

    is_met = target and peer.many_cold >= target * times.many_cold
    verdict = f"{target}×: {'met' if is_met else '**missed**'}" if target else ""
    print("|", " | ".join([title, name, *map(cell, times, peer), verdict]), "|", flush=True)


def _in_one_process(started: Callable, prefix: str) -> Times:
    """The cold time for many is that of the first item and of the many together."""
    start = time.perf_counter()
    with started() as work:
        work(prefix + ONES[0])
        cold = time.perf_counter() - start
        warm = statistics.median(seconds(partial(work, prefix + job)) for job in ONES[1:])
        many = seconds(partial(work, f"{prefix}many"))
    return Times(cold, warm, cold + many, many)
