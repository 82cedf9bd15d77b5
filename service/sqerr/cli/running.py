"""Flags and files as a dataset, and the result as output."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import click

from sqerr import engine, present
from sqerr.cli import reports
from sqerr.cli.exits import GateFailedExit
from sqerr.cli.flags import split_join
from sqerr.engine.running import Advance
from sqerr.engine.service import Http
from sqerr.errors import explaining_a_full_disk, problem
from sqerr.operations.base import Operation
from sqerr.schema.json_body import write_result
from sqerr.tables.batching.datasets import Dataset, Tables
from sqerr.tables.opening import Input, dataset_of, find_input
from sqerr.tables.storage.sources import Format
from sqerr.tables.summaries import reference_in, summaries_in
from sqerr.tables.text_options import parse_text_options


@dataclass(frozen=True)
class CommandOptions:
    """These are the command's own parameters. All others are the operation's fields."""

    data: Sequence[str]
    encoding: str
    json: bool
    url: str | None
    format: Format | None = None
    history: Sequence[str] = ()
    join: Sequence[str] = ()
    reference: str | None = None
    report: Sequence[str] = ()
    scheduler: str | None = None


def run(
    operation: Operation[Any, Any], options: CommandOptions, words: Mapping[str, Sequence[str]]
) -> None:
    """Run the operation on the files, write its reports and print its result."""
    given = parse_text_options(operation.request, words)
    executor = _executor(options)
    kind = options.format if operation.takes_tables else "json"
    inputs = [find_input(options.data, kind=kind, encoding=options.encoding)]
    inputs += [_joined(text, options) for text in options.join]
    past = (
        [find_input(options.history, kind=kind, encoding=options.encoding)]
        if options.history
        else []
    )
    read = inputs + past
    if options.reference is not None:
        read.append(find_input(options.reference, kind="json", encoding=options.encoding))
        given["reference"] = reference_in(read[-1])
    for name in options.report:
        reports.check_report_name(name, [file for each in read for file in each.locations])
    history = engine.read_history(past[0], given) if past else None

    dataset: Dataset
    if operation.takes_tables:
        dataset = dataset_of(operation.request, given, inputs)
    else:
        dataset = summaries_in(inputs[0], given)
    if operation.compute_shown and not options.json:
        operation = replace(operation, compute=operation.compute_shown)
    with _progress(dataset) as advance:
        result = engine.run(operation, dataset, executor, advance, history)

    for name in options.report:
        is_markdown = name.lower().endswith(".md")
        text = present.as_markdown(result) if is_markdown else present.as_html(result)
        reports.write_report(name, text)
    with explaining_a_full_disk("the output"):
        click.echo(write_result(result) if options.json else present.as_text(result))
    if (gate := getattr(result, "gate", None)) is not None and not gate.passed:
        raise GateFailedExit


def _executor(options: CommandOptions) -> engine.Executor:
    if options.url and options.scheduler:
        raise problem("conflicting-fields", "give this or `url`, not both.", "/scheduler")
    if options.url:
        return engine.OnService(Http(options.url, os.environ.get("SQERR_TOKEN")))
    return engine.OnDask(options.scheduler) if options.scheduler else engine.Here()


def _joined(text: str, options: CommandOptions) -> Input:
    name, path = split_join(text)
    return find_input(path, name, kind=options.format, encoding=options.encoding)


@contextmanager
def _progress(dataset: Dataset) -> Iterator[Advance]:
    if not (isinstance(dataset, Tables) and sys.stderr and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Reading", total=dataset.size or None)
        yield lambda size: progress.advance(task, size)
