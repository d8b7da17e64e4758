"""Which significance test is run, how many times and from which seed."""

from typing import Literal, get_args

from onsight.core.errors import OnsightError

PairedTest = Literal["randomization", "bootstrap"]

DEFAULT_TRIALS = 10_000
DEFAULT_SEED = 12345
MAX_TRIALS = 1_000_000


def check_test(test: PairedTest, trials: int, seed: int) -> None:
    if test not in get_args(PairedTest):
        raise OnsightError(f"There is no test called {test!r}. Use randomization or bootstrap.")
    if not 1 <= trials <= MAX_TRIALS:
        raise OnsightError(f"The number of trials must be from 1 to {MAX_TRIALS:,}, not {trials}.")
    if seed < 0:
        raise OnsightError(f"The seed must be 0 or more, not {seed}.")
