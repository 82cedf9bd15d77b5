"""evaluate and summarize on any number of files, of any size."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import click

from sqerr.cli import inputs
from sqerr.data.query import TableQuery
from sqerr.data.source import Source
from sqerr.data.table import read_tables
from sqerr.engine.files import Part, parts_of, source_of
from sqerr.engine.service import InProcess, Transport
from sqerr.engine.streaming import Advance, Job
from sqerr.errors import LimitError, naming_source, problem
from sqerr.evaluation.requests import EvaluationOptions
from sqerr.evaluation.summary import Summary
from sqerr.evaluation.summary_format import load
from sqerr.operations.base import Operation, refusing_overflow
from sqerr.operations.merge import finish_merged
from sqerr.operations.summarize import SUMMARIZE, SummarizeRequest, SummarizeResult
from sqerr.schema.limits import Budget
from sqerr.schema.requests import Request
from sqerr.schema.results import Result

WHOLE_UP_TO_ROWS = 2_000_000


def run_on_any_files(
    operation: Operation[Any, Result],
    names: Sequence[str],
    flags: inputs.Flags,
    transport: Transport,
    scheduler: str | None,
) -> tuple[Result, Request | None]:
    """The answer, and the request if all rows were held at once."""
    if scheduler and not isinstance(transport, InProcess):
        raise click.UsageError("Give --url or --scheduler, not both.")
    with ExitStack() as stack:
        sources = {
            name: stack.enter_context(inputs.opened(name, flags))
            if inputs.is_stream(name)
            else source_of(name, flags.format, flags.encoding)
            for name in names
        }
        if len(sources) == 1 and not scheduler:
            ((name, source),) = sources.items()
            with naming_source(name):
                if answer := _whole(operation, source, flags, transport):
                    return answer
        return _streamed(operation, sources, flags, transport, scheduler), None


def _whole(
    operation: Operation[Any, Result], source: Source, flags: inputs.Flags, transport: Transport
) -> tuple[Result, Request] | None:
    """None where the file is too large for that, and can be streamed instead."""
    can_stream = source.format != "json" and "lags" not in flags.texts
    if can_stream:
        query = TableQuery.parse(operation.request, flags.texts)
        table = next(read_tables(source, query, Budget(), WHOLE_UP_TO_ROWS + 1))
        if table.rows > WHOLE_UP_TO_ROWS:
            return None
        fields, naming_faults = table.fields, table.places.naming_faults()
    else:
        fields, naming_faults = inputs.read(source, operation.request, flags)
    try:
        with naming_faults:
            request = operation.request.parse(fields)
            return transport.run(operation, request), request
    except LimitError:
        if not can_stream or isinstance(transport, InProcess):
            raise
    return None


def _streamed(
    operation: Operation[Any, Result],
    sources: dict[str, Source],
    flags: inputs.Flags,
    transport: Transport,
    scheduler: str | None,
) -> Result:
    query = TableQuery.parse(operation.request, flags.texts)
    if "lags" in query.options:
        detail = "needs all rows at once. Join the files in time order, or cluster by period."
        raise problem("conflicting-fields", detail, "/lags")
    rules = {name: v for name, v in query.options.items() if name in EvaluationOptions.model_fields}
    options = EvaluationOptions.parse(rules)
    options.check_rules(
        has_baseline="baseline" in flags.texts, has_segments="segments" in flags.texts
    )
    rest = {name: v for name, v in query.options.items() if name in SummarizeRequest.model_fields}
    job = Job(replace(query, options=rest))
    if not isinstance(transport, InProcess):
        job = replace(job, summarize=lambda batch: load(transport.run(SUMMARIZE, batch).summary))

    parts = [part for name, source in sources.items() for part in parts_of(name, source)]
    summary = _summarized(job, parts, scheduler)
    if operation is SUMMARIZE:
        return SummarizeResult.of(summary)
    return refusing_overflow(finish_merged, summary, options)


def _summarized(job: Job, parts: list[Part], scheduler: str | None) -> Summary:
    with _progress(sum(part.size for part in parts)) as advance:
        if not scheduler:
            return job.run(parts, advance)
        from sqerr.engine.cluster import run_on_dask

        return run_on_dask(scheduler, job, parts, advance)


@contextmanager
def _progress(total: int) -> Iterator[Advance]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Reading", total=total)
        yield lambda size: progress.advance(task, size)
