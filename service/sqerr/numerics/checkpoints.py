"""Points in long work at which whoever started it may pause or stop it.

A thread cannot be stopped from outside, so every loop that can run for long calls `checkpoint`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)


def checkpoint() -> None:
    if watcher := _watcher.get():
        watcher()


@contextmanager
def watched_by(watcher: Callable[[], None]) -> Iterator[None]:
    """Call `watcher` at each checkpoint in this context. It raises to stop the work."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
