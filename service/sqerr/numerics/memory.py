"""Work that needs far more memory than its input says so first. A service then runs it alone."""

from collections.abc import Callable
from contextvars import ContextVar

memory_listener: ContextVar[Callable[[int], None] | None] = ContextVar("memory", default=None)


def expect_memory(size: int) -> None:
    """`size` is roughly the bytes at the peak. Like `checkpoint`, this may stop the work."""
    if listener := memory_listener.get():
        listener(size)
