"""Choose between one request for all rows, and a stream of batches."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from sqerr.engine.executors import (
    Executor,
    Here,
    OnDask,
    OnService,
    WithinLimits,
    reduced_locally,
    run_instead,
)
from sqerr.engine.plan import Plan
from sqerr.engine.streaming import Reduced, Stream, batches_of
from sqerr.errors import LimitError, problem
from sqerr.numerics.arrays import BLOCK
from sqerr.operations.base import Operation
from sqerr.operations.reducer import ResultT
from sqerr.schema.limits import Budget
from sqerr.tables.batches import Batch, concatenate, first_rows_of
from sqerr.tables.batching.datasets import Dataset, Tables
from sqerr.tables.found import Found
from sqerr.tables.opening import Input

if TYPE_CHECKING:
    from sqerr.engine.history import History

# Told the bytes of files that have just been read.
Advance = Callable[[int], None]

WHOLE_UP_TO_ROWS = 2_000_000
WHOLE_UP_TO_NUMBERS = 24_000_000


def run(
    operation: Operation[Any, ResultT],
    dataset: Dataset,
    executor: Executor | None = None,
    advance: Advance = lambda _: None,
    history: "History | None" = None,
) -> ResultT:
    """Return the operation's answer for the dataset, with the notes from reading it."""
    executor = executor or Here()
    if history:  # a request takes `season` only beside the scales, which bring it
        dataset = dataset.without_option("season")
    if isinstance(executor, OnDask):
        _check_fit_for_dask(operation, dataset)
    if isinstance(dataset, Tables):
        dataset = _with_screened_columns(dataset)
    if isinstance(dataset, Batch):
        result, found = _run_whole(operation, dataset, executor, history)
    elif operation.reducer is None or (dataset.is_in_memory and isinstance(executor, Here)):
        result, found = _run_whole(operation, dataset.whole(), executor, history)
    else:
        result, found = _run_in_flat_memory(operation, dataset, executor, advance, history)
    result.notes.extend([*dataset.notes, *found.notes(), *(history.notes if history else ())])
    result.set_where(dataset.conditions)
    if found.excluded:
        result.left_out = found.left_out(dataset.conditions)
    if dataset.repeats_by:
        result.name_repeats(dataset.repeats_by)
    return result


def read_whole(tables: Tables) -> Batch:
    """Return all the rows as one batch, with any unnamed columns that are to be screened."""
    return _with_screened_columns(tables).whole()


def read_history(table: Input, given: Mapping[str, Any], budget: Budget | None = None) -> "History":
    """Return the history in a table. Its module loads only now, as few runs need it."""
    from sqerr.engine.history import History

    return History.read(table, given, budget)


def _with_screened_columns(tables: Tables) -> Tables:
    if not tables.model.field_with("bucket"):
        return tables
    from sqerr.engine.columns import with_screened_columns

    return with_screened_columns(tables)


def _run_whole(
    operation: Operation[Any, ResultT], batch: Batch, executor: Executor, history: "History | None"
) -> tuple[ResultT, Found]:
    if isinstance(executor, WithinLimits):
        with batch.naming_faults():
            operation.check_rows(batch.fields)
    request = Plan.of_whole(operation, batch, history).request(batch)
    with batch.naming_faults():
        try:
            result = executor.run(operation, request)
        except LimitError:
            is_any_size = (batch.columns and operation.reducer) or not operation.takes_tables
            if not (isinstance(executor, OnService) and is_any_size):
                raise
            result = run_instead(operation, request, "The request is over the service's limits")
    if batch.has_several_files or batch.is_renumbered:
        result.locate_rows(batch.origin)
    return result, batch.found


def _run_in_flat_memory(
    operation: Operation[Any, ResultT],
    tables: Tables,
    executor: Executor,
    advance: Advance,
    history: "History | None",
) -> tuple[ResultT, Found]:
    """Run a small dataset as one request, and a large one as a stream of batches.

    The size is not known in advance, so batches are held until they end or prove too many.
    """
    assert operation.reducer
    held: deque[Batch] = deque()
    is_on_dask = isinstance(executor, OnDask)
    batches = batches_of(tables) if is_on_dask else _advancing(batches_of(tables), advance)
    if not (is_on_dask or (tables.has_several_files and operation.reducer.keeps_files_apart)):
        numbers = sum(not each.is_label or each.role == "slice" for each in tables.query.columns)
        if _hold(batches, held, min(WHOLE_UP_TO_ROWS, WHOLE_UP_TO_NUMBERS // numbers)):
            return _run_whole(operation, concatenate(list(_draining(held))), executor, history)
    _hold(batches, held, BLOCK)
    first = first_rows_of(held, BLOCK)
    plan = Plan.of_stream(operation, first, partial(batches_of, tables.preview()), history)

    def reduce(stream: Stream[ResultT], batches: Iterator[Batch], advance: Advance) -> Reduced:
        if isinstance(executor, OnDask):
            from sqerr.engine.dask import reduce_on_dask

            return reduce_on_dask(executor.address, stream, tables, advance)
        return stream.reduce(batches)

    stream = Stream(operation.reducer, plan)
    reduced = reduce(stream, chain(_draining(held), batches), advance)
    result = stream.finish(reduced, first)
    if reducer := operation.reducer.second_pass(result):
        again = replace(stream, reducer=reducer)
        result = again.finish(reduce(again, batches_of(tables), lambda _: None), first)
    if isinstance(executor, OnService):
        result.notes.append(reduced_locally("The rows or files are too many for one request"))
    return result, reduced.found


def _check_fit_for_dask(operation: Operation[Any, Any], dataset: Dataset) -> None:
    if operation.reducer is None or isinstance(dataset, Batch) or not dataset.is_shared:
        detail = (
            "Dask streams files that its workers can open. It takes no frame, pipe, join or JSON "
            "request, and no operation that needs all rows at once. Leave it out."
        )
        raise problem("conflicting-fields", detail, "/scheduler")


def _hold(batches: Iterator[Batch], held: deque[Batch], most_rows: int) -> bool:
    """Move batches to `held` until it has more than so many rows. Return whether they ran out."""
    rows = sum(batch.rows for batch in held)
    while rows <= most_rows:
        if (batch := next(batches, None)) is None:
            return True
        held.append(batch)
        rows += batch.rows
    return False


def _advancing(batches: Iterator[Batch], advance: Advance) -> Iterator[Batch]:
    for batch in batches:
        advance(batch.size)
        yield batch


def _draining(batches: deque[Batch]) -> Iterator[Batch]:
    """Yield the batches and remove them from the queue, so that each is freed once it is used."""
    while batches:
        yield batches.popleft()
