"""Choose between one request for all rows, and a stream of batches."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from sqerr.engine.executors import Executor, Here, OnDask, OnService
from sqerr.engine.streaming import Stream
from sqerr.errors import LimitError, problem
from sqerr.operations.base import Operation
from sqerr.operations.reducer import ResultT
from sqerr.schema.limits import Budget
from sqerr.schema.results import note
from sqerr.tables.batches import Batch, concatenate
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
        result, found = _run_on_dask(operation, dataset, executor, advance, history)
    elif isinstance(dataset, Batch) and not operation.takes_tables:
        result, found = _run_on_summaries(operation, dataset, executor)
    elif isinstance(dataset, Batch):
        result, found = _run_whole(operation, dataset, executor, history)
    elif operation.reducer is None or (dataset.is_in_memory and isinstance(executor, Here)):
        result, found = _run_whole(operation, dataset.whole(), executor, history)
    else:
        result, found = _run_in_flat_memory(operation, dataset, executor, advance, history)
    if operation.reducer and (reducer := operation.reducer.second_pass(result)):
        assert isinstance(dataset, Tables)
        result, _ = _run_again(replace(operation, reducer=reducer), dataset, executor, history)
    result.notes.extend([*dataset.notes, *found.notes(), *(history.notes if history else ())])
    result.set_where(dataset.conditions)
    result.left_out = found.left_out(dataset.conditions) or None
    return result


def read_history(table: Input, given: Mapping[str, Any], budget: Budget | None = None) -> "History":
    """Return the history in a table. Its module loads only now, as few runs need it."""
    from sqerr.engine.history import History

    return History.read(table, given, budget)


def _run_whole(
    operation: Operation[Any, ResultT], batch: Batch, executor: Executor, history: "History | None"
) -> tuple[ResultT, Found]:
    with batch.naming_faults():
        request = operation.request.parse(batch.fields)
    scales = history and history.scales([batch], lambda _: request)
    with batch.naming_faults():
        result = executor.run(operation, scales.added_to(request) if scales else request)
    if batch.has_several_files or batch.is_renumbered:
        result.locate_rows(batch.origin)
    return result, batch.found


def _run_on_summaries(
    operation: Operation[Any, ResultT], batch: Batch, executor: Executor
) -> tuple[ResultT, Found]:
    """What a service refuses is merged here. In stages, a fault would name the wrong summary."""
    try:
        return _run_whole(operation, batch, executor, None)
    except LimitError:
        if not isinstance(executor, OnService):
            raise
    result, found = _run_whole(operation, batch, Here(), None)
    message = "The summaries were too large for one request, so they were merged in this process."
    result.notes.append(note("reduced-locally", None, message))
    return result, found


def _run_in_flat_memory(
    operation: Operation[Any, ResultT],
    tables: Tables,
    executor: Executor,
    advance: Advance,
    history: "History | None",
) -> tuple[ResultT, Found]:
    """Rows are held for as long as they are few. If more come, those held start the stream."""
    stream = Stream(
        operation, tables, executor if isinstance(executor, OnService) else None, history
    )
    numbers = sum(not each.is_label or each.role == "slice" for each in tables.query.columns)
    most_rows = min(WHOLE_UP_TO_ROWS, WHOLE_UP_TO_NUMBERS // numbers)
    batches = _advancing(stream.batches(), advance)
    if tables.has_several_files and stream.reducer.keeps_files_apart:
        return stream.run(batches)
    held: deque[Batch] = deque()
    rows = 0
    for batch in batches:
        held.append(batch)
        rows += batch.rows
        if rows > most_rows:
            return stream.run(chain(_draining(held), batches))
    if isinstance(executor, Here):
        return _run_whole(operation, concatenate(list(_draining(held))), executor, history)
    try:
        return _run_whole(operation, concatenate(list(held)), executor, history)
    except LimitError:
        return stream.run(_draining(held))


def _run_again(
    operation: Operation[Any, ResultT],
    tables: Tables,
    executor: Executor,
    history: "History | None",
) -> tuple[ResultT, Found]:
    if isinstance(executor, OnDask):
        return _run_on_dask(operation, tables, executor, lambda _: None, history)
    stream = Stream(operation, tables, history=history)
    return stream.run(stream.batches())


def _run_on_dask(
    operation: Operation[Any, ResultT],
    dataset: Dataset,
    executor: OnDask,
    advance: Advance,
    history: "History | None",
) -> tuple[ResultT, Found]:
    from sqerr.engine.dask import reduce_on_dask

    if operation.reducer is None or isinstance(dataset, Batch) or not dataset.is_shared:
        detail = (
            "Dask streams files that its workers can open. It takes no frame, pipe, join or JSON "
            "request, and no operation that needs all rows at once. Leave it out."
        )
        raise problem("conflicting-fields", detail, "/scheduler")
    return reduce_on_dask(executor.address, Stream(operation, dataset, None, history), advance)


def _advancing(batches: Iterator[Batch], advance: Advance) -> Iterator[Batch]:
    for batch in batches:
        advance(batch.size)
        yield batch


def _draining(batches: deque[Batch]) -> Iterator[Batch]:
    """Each batch is freed as soon as it has been used."""
    while batches:
        yield batches.popleft()
