"""Reduce batches one by one, so that memory does not grow with the rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from sqerr.engine.dates import DateFormats, find_formats, has_open_dates, with_dates_read
from sqerr.engine.executors import OnService
from sqerr.errors import LimitError
from sqerr.numerics.tree import reduce_as_tree
from sqerr.operations.base import Operation, carry_names, refusing_overflow
from sqerr.operations.reducer import Reducer, ResultT
from sqerr.schema.results import note
from sqerr.tables.batches import Batch
from sqerr.tables.batching.datasets import Tables
from sqerr.tables.found import NOTHING, Found
from sqerr.tables.threads import map_in_order

if TYPE_CHECKING:
    from sqerr.engine.history import History, Scales

BATCH_ROWS = 400_000
_BATCH_VALUES = 4_000_000
_T = TypeVar("_T")


class Reduced(NamedTuple):
    """This is the reducer's state for some batches."""

    state: Any
    is_local: bool  # some rows were reduced in this process
    found: Found  # in reading them


class _OpenDatesError(Exception):
    """A batch has dates whose format only the whole column can show."""


class _OpenOptionsError(Exception):
    """A batch needs options that only all the rows can settle, such as the edges of bands."""


@dataclass(frozen=True)
class Stream(Generic[ResultT]):
    """A stream runs an operation on tables, a batch at a time."""

    operation: Operation[Any, ResultT]
    tables: Tables
    service: OnService | None = None
    history: "History | None" = None  # until it has given `scales`
    # What all batches share, once a pass over them has settled it.
    formats: DateFormats | None = None
    options: dict[str, Any] | None = None
    scales: "Scales | None" = None

    @property
    def reducer(self) -> Reducer[Any, Any, ResultT]:
        """Return the operation's reducer."""
        assert self.operation.reducer
        return self.operation.reducer

    def batches(self) -> Iterator[Batch]:
        """Return the tables' batches, from the start."""
        width = len(self.tables.query.columns)
        return self.tables.batches(min(BATCH_ROWS, _BATCH_VALUES // width))

    def run(self, batches: Iterator[Batch]) -> tuple[ResultT, Found]:
        """Return the answer, and what reading found. Some batches may have been read already."""

        def reduce(stream: Stream[ResultT]) -> tuple[ResultT, Found]:
            first, rest = first_with_rows(batches if stream is self else stream.batches())
            return stream.finish(
                reduce_as_tree(map_in_order(stream.add, rest), stream.merge), first
            )

        return self.settling(reduce)

    def settling(self, run: Callable[["Stream[ResultT]"], _T]) -> _T:
        """Run the stream. If a batch cannot be read alone, look at them all and start again."""
        try:
            return self._settling_options(run)
        except _OpenDatesError:
            pass  # and go on outside the handler, whose traceback holds batches
        return replace(self, formats=find_formats(self.batches()))._settling_options(run)

    def _settling_options(self, run: Callable[["Stream[ResultT]"], _T]) -> _T:
        if self.history:
            scales = self.history.scales(self.batches(), self._parse)
            return replace(self, history=None, scales=scales)._settling_options(run)
        try:
            return run(self)
        except _OpenOptionsError:
            pass
        except LimitError as error:  # bands may cure too many segments
            if not self._is_about_segments(error):
                raise
        first, batches = first_with_rows(self.batches())
        request = self._parse(first)
        with first.naming_faults():
            options = self.reducer.settle(request, lambda: map(self._parse, batches))
        return run(replace(self, options=options))

    def add(self, batch: Batch) -> Reduced:
        """Return the state for one batch, from the service if there is one and it can."""
        request = self._request(batch)
        try:
            with batch.naming_faults():
                if self.service:
                    state = self.reducer.add_through(self.service.run, request, batch.start)
                    if state is not None:
                        return Reduced(state, is_local=False, found=batch.found)
                state = refusing_overflow(self.reducer.add, request, batch.start)
                return Reduced(state, is_local=True, found=batch.found)
        except LimitError as error:
            if not self.service or batch.rows < 2:
                raise
            if self._is_about_segments(error):  # fewer rows would have as many
                return replace(self, service=None).add(batch)
        # Only the service knows its limits.
        return self.merge(*map(self.add, batch.halves()))

    def merge(self, earlier: Reduced, later: Reduced) -> Reduced:
        """Return the state for the rows of both."""
        state = refusing_overflow(self.reducer.merge, earlier.state, later.state)
        return Reduced(state, earlier.is_local or later.is_local, earlier.found + later.found)

    def finish(self, reduced: Reduced, first: Batch) -> tuple[ResultT, Found]:
        """Return the answer for the state of all rows. `first` gives the options."""
        request = self._request(first)
        result = refusing_overflow(self.reducer.finish, reduced.state, request)
        carry_names(request, result)
        if self.service and reduced.is_local:
            message = (
                "The rows were too many for one request, so they were reduced in this process."
            )
            result.notes.append(note("reduced-locally", None, message))
        return result, reduced.found

    def _is_about_segments(self, error: LimitError) -> bool:
        return error.errors[0].pointer == f"/{self.operation.request.field_with('segment')}"

    def _request(self, batch: Batch) -> Any:
        request = self._parse(batch)
        with batch.naming_faults():
            request = self.scales.added_to(request) if self.scales else request
            options = self.reducer.settle(request, None) if self.options is None else self.options
        if options is None:
            raise _OpenOptionsError
        return request.model_copy(update=options)

    def _parse(self, batch: Batch) -> Any:
        if self.formats is None and has_open_dates(batch):
            raise _OpenDatesError
        with batch.naming_faults():
            return self.operation.request.parse(with_dates_read(batch, self.formats or {}))


def first_with_rows(batches: Iterator[Batch]) -> tuple[Batch, Iterator[Batch]]:
    """Return that batch, and the batches from it on. If none has rows, the last stands in."""
    found = NOTHING
    for batch in batches:
        found += batch.found
        if batch.rows:
            break
    first = replace(batch, found=found)
    return first, chain(iter([first]), batches)
