"""A bound on the bytes that one worker's requests hold together."""

import threading

from sqerr.errors import SqerrError, problem

# What the others may hold while one large body goes past the bound.
_ALONGSIDE = 16 * 2**20


class InFlight:
    """Counts bytes as they arrive, so a client that only announces a large body holds nothing."""

    def __init__(self, limit: int) -> None:
        self.limit, self.held, self.lock = limit, 0, threading.Lock()


class Reservation:
    """One request's share. `beside` is what the same request holds in another reservation."""

    def __init__(self, pool: InFlight, beside: int = 0) -> None:
        self._pool, self._beside, self.held = pool, beside, 0

    def grow(self, size: int) -> None:
        pool = self._pool
        with pool.lock:
            is_alone = pool.held - self.held - self._beside <= min(_ALONGSIDE, pool.limit // 4)
            if pool.held + size > pool.limit and not is_alone:
                raise busy()
            pool.held += size
            self.held += size

    def set(self, size: int) -> None:
        """Account for memory that is in use already, whatever the bound."""
        with self._pool.lock:
            self._pool.held += size - self.held
            self.held = size


def busy() -> SqerrError:
    return problem("busy", "the worker has no room for this request now. Retry in a second.")
