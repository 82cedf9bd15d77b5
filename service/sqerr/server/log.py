"""Lines for standard output. A reader that falls behind loses lines, and holds up no request."""

import os
import select
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_MAX_WAITING_LINES = 4_000  # so that a log which nobody reads cannot fill the memory
_FLUSH_SECONDS = 0.05
_LAST_FLUSH_SECONDS = 1


class Log:
    """The log writes lines to standard output, and counts those that it has to drop."""

    def __init__(self, count_dropped: Callable[[int], None]) -> None:
        self._count_dropped = count_dropped
        self._waiting: deque[bytes] = deque()
        self._is_in_background = False

    def write(self, line: bytes) -> None:
        """Write the line, or queue it while the log runs in the background."""
        if not self._is_in_background:
            self._write(line)
        elif len(self._waiting) < _MAX_WAITING_LINES:
            self._waiting.append(line)
        else:
            self._count_dropped(1)

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Within this block, let only a thread of the log's own wait for the reader."""
        stop = threading.Event()

        def keep_flushing() -> None:
            while not stop.wait(_FLUSH_SECONDS):
                self._flush()
            self._flush()

        writer = threading.Thread(target=keep_flushing, daemon=True)
        self._is_in_background = True
        writer.start()
        try:
            yield
        finally:
            stop.set()
            writer.join(_LAST_FLUSH_SECONDS)

    def _flush(self) -> None:
        while self._waiting:
            # A pipe keeps a write of this size whole, so the workers' lines do not interleave.
            lines = self._waiting.popleft()
            while self._waiting and len(lines) + len(self._waiting[0]) <= select.PIPE_BUF:
                lines += self._waiting.popleft()
            self._write(lines)

    def _write(self, lines: bytes) -> None:
        try:
            while lines:
                lines = lines[os.write(1, lines) :]
        except OSError:  # a closed pipe, or a full disk
            self._count_dropped(lines.count(b"\n"))


def stderr_has_room(_: object) -> bool:
    """Return whether a message would not block. The server's own are too few to need a thread."""
    return bool(select.select([], [2], [], 0)[1])
