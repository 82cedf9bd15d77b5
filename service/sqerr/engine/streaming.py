"""Reduce batches one by one, so that memory does not grow with the rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

from sqerr.engine.plan import Plan
from sqerr.numerics.tree import reduce_as_tree
from sqerr.operations.base import carry_names, refusing_overflow
from sqerr.operations.reducer import Reducer, ResultT
from sqerr.tables.batches import Batch
from sqerr.tables.batching.datasets import Tables
from sqerr.tables.found import Found
from sqerr.tables.threads import map_in_order

BATCH_ROWS = 400_000
_BATCH_VALUES = 4_000_000


class Reduced(NamedTuple):
    """This is the reducer's state for some batches, with what was found in reading them."""

    state: Any
    found: Found


def batches_of(tables: Tables) -> Iterator[Batch]:
    """Return the tables' batches from the start, in a size that suits a stream."""
    return tables.batches(min(BATCH_ROWS, _BATCH_VALUES // len(tables.query.columns)))


@dataclass(frozen=True)
class Stream(Generic[ResultT]):
    """A stream runs a reducer on batches, by a plan that it never changes."""

    reducer: Reducer[Any, Any, ResultT]
    plan: Plan

    def reduce(self, batches: Iterator[Batch]) -> Reduced:
        """Return the state for all the batches, which are added side by side."""
        return reduce_as_tree(map_in_order(self.add, batches), self.merge)

    def add(self, batch: Batch) -> Reduced:
        """Return the state for one batch."""
        request = self.plan.request(batch)
        with batch.naming_faults():
            return Reduced(refusing_overflow(self.reducer.add, request, batch.start), batch.found)

    def merge(self, earlier: Reduced, later: Reduced) -> Reduced:
        """Return the state for the rows of both."""
        state = refusing_overflow(self.reducer.merge, earlier.state, later.state)
        return Reduced(state, earlier.found + later.found)

    def finish(self, reduced: Reduced, first: Batch) -> ResultT:
        """Return the answer for the state of all rows. The first batch supplies the options."""
        request = self.plan.request(first)
        result = refusing_overflow(self.reducer.finish, reduced.state, request)
        carry_names(request, result)
        return result
