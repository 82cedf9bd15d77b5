"""Reduce batches one by one, so that memory does not grow with the rows."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Generic, NamedTuple

from sqerr.core.tree import reduce_as_tree
from sqerr.data.batches import Batch
from sqerr.data.datasets import Tables
from sqerr.engine.executors import OnService
from sqerr.errors import LimitError
from sqerr.operations.base import Operation, carry_names, refusing_overflow
from sqerr.operations.reducer import Reducer, ResultT
from sqerr.schema.results import note

BATCH_ROWS = 400_000
_BATCH_VALUES = 4_000_000
# One thread reads, and cannot feed more than these. Each holds a batch.
_MOST_THREADS = 8


class Reduced(NamedTuple):
    state: Any
    is_local: bool  # some rows were reduced in this process


@dataclass(frozen=True)
class Stream(Generic[ResultT]):
    operation: Operation[Any, ResultT]
    tables: Tables
    service: OnService | None = None
    settled: dict[str, Any] = field(default_factory=dict)  # options that all batches share

    @property
    def reducer(self) -> Reducer[Any, Any, ResultT]:
        assert self.operation.reducer
        return self.operation.reducer

    def batches(self) -> Iterator[Batch]:
        width = len(self.tables.query.columns)
        return self.tables.batches(min(BATCH_ROWS, _BATCH_VALUES // width))

    def run(self, batches: Iterator[Batch]) -> ResultT:
        first, batches = first_with_rows(batches)
        stream = self.settled_by(first)
        reduced = reduce_as_tree(_on_all_cores(stream.add, batches), stream.merge)
        return stream.finish(reduced, first)

    def settled_by(self, first: Batch) -> "Stream[ResultT]":
        def read_all() -> Iterator[Any]:
            return map(self._parse, self.batches())

        request = self._parse(first)
        with first.naming_faults():
            return replace(self, settled=self.reducer.settle(request, read_all))

    def add(self, batch: Batch) -> Reduced:
        request = self._parse(batch)
        try:
            with batch.naming_faults():
                if self.service:
                    state = self.reducer.add_through(self.service.run, request, batch.origin(0))
                    if state is not None:
                        return Reduced(state, is_local=False)
                state = refusing_overflow(self.reducer.add, request, batch.origin(0))
                return Reduced(state, is_local=True)
        except LimitError:
            if not self.service or batch.rows < 2:
                raise
        # Only the service knows its limits.
        return self.merge(*map(self.add, batch.halves()))

    def merge(self, earlier: Reduced, later: Reduced) -> Reduced:
        state = refusing_overflow(self.reducer.merge, earlier.state, later.state)
        return Reduced(state, earlier.is_local or later.is_local)

    def finish(self, reduced: Reduced, first: Batch) -> ResultT:
        request = self._parse(first)
        result = refusing_overflow(self.reducer.finish, reduced.state, request)
        carry_names(request, result)
        if self.service and reduced.is_local:
            message = (
                "The rows were too many for one request, so they were reduced in this process."
            )
            result.notes.append(note("reduced-locally", None, message))
        return result

    def _parse(self, batch: Batch) -> Any:
        with batch.naming_faults():
            return self.operation.request.parse({**batch.fields, **self.settled})


def first_with_rows(batches: Iterator[Batch]) -> tuple[Batch, Iterator[Batch]]:
    """That batch, and the batches from it on. Where none has rows, the last stands for all."""
    for batch in batches:
        if batch.rows:
            break
    return batch, chain(iter([batch]), batches)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def _on_all_cores(add: Callable[[Batch], Reduced], batches: Iterable[Batch]) -> Iterator[Reduced]:
    """In the batches' order, so that the answer has the same bits on any number of cores."""
    threads = min(usable_cores(), _MOST_THREADS)
    running: deque[Future[Reduced]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            running.append(pool.submit(add, batch))
            if len(running) >= threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
