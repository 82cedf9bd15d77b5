"""Let whoever started long work pause or stop it.

A thread cannot be stopped from outside, so the work calls back. The maths does so only through
`blocks` and `with_checkpoints`. An operation also says how much memory it expects to need.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)
memory_listener: ContextVar[Callable[[int], None] | None] = ContextVar("memory", default=None)


def checkpoint() -> None:
    """Call the watcher of this context, if there is one."""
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


def expect_memory(size: int) -> None:
    """Announce the bytes at the peak, so that a service can run the work alone, or stop it."""
    if listener := memory_listener.get():
        listener(size)
