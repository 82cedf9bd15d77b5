"""When a request runs: decided by the work that it turns out to be.

A request starts in the quick lane. Once it has used much time it moves to the long lane, and once
its data proves large, to the lane that runs one at a time. Where that lane is full, the request
gives up what it has done and waits to start again, so that waiting holds no thread and no arrays.
"""

import asyncio
import gc
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from sqerr.numerics.checkpoints import memory_listener, watched_by
from sqerr.server.in_flight import Reservation, busy

Answer = TypeVar("Answer")

# CPU time for the requests in the quick lane to share. One that has used its share is long.
_QUICK_SECONDS = 0.8
_LARGE_BYTES = 2 * 2**20  # of input
_PEAK_BYTES_A_BYTE = 10  # what work usually takes for each byte of its input
_MAX_WAITING = 256  # in each lane; further requests get 503


class _Interrupted(BaseException):
    """Stops an attempt. It is no Exception, so that nothing on its way reports it as a fault."""


class _Lane:
    def __init__(self, width: int) -> None:
        self.width = width
        self.running = 0
        self._waiting = 0
        self._places = asyncio.Semaphore(width)

    @property
    def is_full(self) -> bool:
        return self._places.locked()

    async def enter(self, departure: asyncio.Future[Any]) -> bool:
        """Wait for a place. Return False if the caller left first."""
        if not self.is_full:
            await self._places.acquire()
        elif self._waiting >= _MAX_WAITING:
            raise busy()
        else:
            entry = asyncio.ensure_future(self._places.acquire())
            self._waiting += 1
            await asyncio.wait([entry, departure], return_when=asyncio.FIRST_COMPLETED)
            self._waiting -= 1
            if entry.cancel():
                return False
        self.running += 1
        return True

    def leave(self) -> None:
        self.running -= 1
        self._places.release()


class Lanes:
    """These are a worker's three lanes, and the threads that they share."""

    def __init__(self) -> None:
        self.quick = _Lane(8)
        self.long = _Lane(2)
        self.large = _Lane(1)  # one at a time bounds the memory
        self.threads = ThreadPoolExecutor(self.quick.width + self.long.width + self.large.width)


class Job:
    """A job is one request's way through the lanes.

    `departure` is done once its caller has left.
    """

    def __init__(
        self, lanes: Lanes, body_size: int, reservation: Reservation, departure: asyncio.Future[Any]
    ) -> None:
        self.reservation = reservation
        self._lanes = lanes
        self._departure = departure
        self._loop = asyncio.get_running_loop()
        self._lane = lanes.large if body_size > _LARGE_BYTES else lanes.quick
        self._next_lane = self._lane
        self._started = 0.0

    @property
    def may_start_again(self) -> bool:
        """Return whether the work may yet be stopped, to start again in another lane."""
        return self._lane is not self._lanes.large

    async def run(self, work: Callable[[], Answer]) -> Answer | None:
        """Return what `work` returns, or None if the caller has left."""
        held = self.reservation.held
        while not self._departure.done() and await self._lane.enter(self._departure):
            try:
                answer = await self._loop.run_in_executor(self._lanes.threads, self._attempt, work)
            finally:
                self._lane.leave()
            if answer is not None:
                return answer
            self.reservation.set(held)
            self._lane = self._next_lane
        return None

    def expect(self, size: int) -> None:
        """Make room before the work's input grows to this many bytes. This may stop the work."""
        self._expect_peak(size * _PEAK_BYTES_A_BYTE)

    def _expect_peak(self, size: int) -> None:
        if size > _LARGE_BYTES * _PEAK_BYTES_A_BYTE and self._lane is not self._lanes.large:
            self._move_to(self._lanes.large)
            self.reservation.start_large_work()
        self._check()

    def _attempt(self, work: Callable[[], Answer]) -> Answer | None:
        self._started = time.thread_time()
        listening = memory_listener.set(self._expect_peak)
        if self._lane is self._lanes.large:
            self.reservation.start_large_work()
        try:
            with watched_by(self._check):
                self._check()
                return work()
        except _Interrupted:
            pass
        finally:
            memory_listener.reset(listening)
        gc.collect()  # the exception's frames can hold the arrays in a cycle
        return None

    def _check(self) -> None:
        if self._departure.done():
            raise _Interrupted
        quick = self._lanes.quick
        used = time.thread_time() - self._started
        if self._lane is quick and used * quick.running > _QUICK_SECONDS:
            self._move_to(self._lanes.long)

    def _move_to(self, lane: _Lane) -> None:
        async def take_a_free_place() -> None:
            if not lane.is_full:
                await lane.enter(self._departure)
                self._lane.leave()
                self._lane = lane

        self._next_lane = lane
        asyncio.run_coroutine_threadsafe(take_a_free_place(), self._loop).result()
        if self._lane is not lane:
            raise _Interrupted
