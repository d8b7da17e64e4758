"""Work that comes in chunks, done here or elsewhere."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

Chunk = TypeVar("Chunk")
Done = TypeVar("Done")


class Mapper(Protocol):
    def __call__(
        self, make_worker: Callable[[], Callable[[Chunk], Done]], chunks: Iterable[Chunk]
    ) -> Iterator[Done]:
        """Make each worker once, and yield what they make of the chunks, in order."""


def in_this_process(
    make_worker: Callable[[], Callable[[Chunk], Done]], chunks: Iterable[Chunk]
) -> Iterator[Done]:
    return map(make_worker(), chunks)
