"""Which rows each update learns from. It depends on the seed alone, so a run can resume."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from onsight.training.settings import Settings


class BatchPlan:
    """Rows of about one length go together, so that little of a batch is padding."""

    def __init__(self, lengths: Sequence[tuple[int, int]], settings: Settings) -> None:
        """`lengths` holds each row's source and target length."""
        self._lengths, self._seed = np.array(lengths), settings.seed
        self._ends, start = [], 0
        most_rows, most_tokens = settings.batch_size or np.inf, settings.batch_tokens or np.inf
        for place, length in enumerate(np.sort(self._lengths[:, 1]).tolist()):
            size = place + 1 - start
            if size > 1 and (size > most_rows or size * length > most_tokens):
                self._ends.append(start := place)
        self.updates_an_epoch = len(self._ends) + 1

    def batches(self, done: int) -> Iterator[list[int]]:
        """Yield the rows of each update after the first `done`, without end."""
        first_epoch, skipped = divmod(done, self.updates_an_epoch)
        for epoch in count(first_epoch):
            random = np.random.default_rng([self._seed, epoch])
            sources, targets = self._lengths.T
            order = np.lexsort((sources + 3 * random.random(len(sources)), targets))
            batches = np.split(order, self._ends)
            for place in random.permutation(len(batches))[skipped:]:
                yield batches[place].tolist()
            skipped = 0
