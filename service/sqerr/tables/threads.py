"""Work on a stream of items on several cores, and keep their order."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from sqerr.numerics.checkpoints import checkpoint
from sqerr.numerics.cores import usable_cores

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
# One thread reads, and cannot feed more than these. Each holds an item in memory.
_MOST_THREADS = 8


def map_in_order(
    work: Callable[[Item], Outcome], items: Iterator[Item], *, ahead: int = 0, frugal: bool = False
) -> Generator[Outcome, None, None]:
    """Yield the outcome for each item in order, so that it is the same on any number of cores.

    `ahead` items wait beside those at work. With `frugal`, two threads work at most.
    """
    first = deque(islice(items, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    threads = min(usable_cores(), 2 if frugal else _MOST_THREADS)
    running: deque[Future[Outcome]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in chain((first.popleft() for _ in range(2)), items):
            checkpoint()
            running.append(pool.submit(work, item))
            if len(running) >= threads + ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
