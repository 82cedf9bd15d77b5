"""A bound on the bytes that one worker's requests hold together."""

import threading

from sqerr.errors import SqerrError, problem

TINY = 32 * 1024  # a body or an answer of this size needs no room
# What the others may hold while one large body goes past the bound.
_ALONGSIDE = 16 * 2**20


class InFlight:
    """This counts bytes as they arrive, so a client that only announces a body holds nothing."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.alongside = min(_ALONGSIDE, limit // 4)
        self.held = 0
        self.outsized: Reservation | None = None  # the one that was let past the limit
        self.working: Reservation | None = None  # the one whose arrays are large
        self.lock = threading.Lock()


class Reservation:
    """A reservation is one request's share of the bytes in flight."""

    def __init__(self, pool: InFlight) -> None:
        self._pool = pool
        self.held = 0

    def grow(self, size: int) -> None:
        """Take more room, or refuse the request."""
        pool = self._pool
        with pool.lock:
            if self.held + size > TINY and not self._admit(size):
                raise busy()
            pool.held += size
            self.held += size

    def start_large_work(self) -> None:
        """Let no other body past the limit until the next `set`."""
        with self._pool.lock:
            self._pool.working = self

    def set(self, size: int) -> None:
        """Account for all that the request still holds, whatever the bound."""
        pool = self._pool
        with pool.lock:
            pool.held += size - self.held
            self.held = size
            if pool.outsized is self:
                pool.outsized = None
            if pool.working is self:
                pool.working = None

    def _admit(self, size: int) -> bool:
        pool = self._pool
        if pool.outsized:
            beside_it = pool.held - pool.outsized.held + size
            return pool.outsized is self or beside_it <= pool.alongside
        if pool.held + size <= pool.limit:
            return True
        if pool.held - self.held <= pool.alongside and pool.working in (None, self):
            pool.outsized = self
        return pool.outsized is self


def busy() -> SqerrError:
    """Return the error for a request that the worker has no room for."""
    return problem("busy", "the worker has no room for this request now. Retry in a second.")
