"""Run an operation on its files, and print the answer."""

import os
from pathlib import Path
from typing import Any

import click

from sqerr.cli import inputs
from sqerr.data.query import TableQuery
from sqerr.engine.service import Http, InProcess, Transport
from sqerr.errors import listed, naming_source, problem
from sqerr.evaluation.results import Evaluation
from sqerr.operations.base import Operation
from sqerr.operations.evaluate import EVALUATE
from sqerr.operations.merge import MERGE
from sqerr.operations.summarize import SUMMARIZE
from sqerr.present import text
from sqerr.schema.json_body import write_result
from sqerr.schema.requests import Request
from sqerr.schema.results import Result, note


def run(operation: Operation[Any, Any], given: dict[str, Any]) -> bool:
    """Whether any gate passed."""
    transport = Http(given["url"], os.environ.get("SQERR_TOKEN")) if given["url"] else InProcess()
    flags, files = inputs.Flags.of(operation.request, given), given["files"]
    request: Request | None = None
    result: Result
    if given.get("report") and any(
        Path(given["report"]).resolve() == Path(f).resolve() for f in files
    ):
        raise click.UsageError("--report would overwrite an input. Name another file.")
    ignored: list[str] = []
    if operation in (EVALUATE, SUMMARIZE, MERGE):
        files, ignored = inputs.find_inputs(files)
    if operation is MERGE:
        fields, naming_faults = inputs.read_summaries(files, flags)
        with naming_faults:
            result = transport.run(MERGE, MERGE.request.parse(fields))
    elif operation in (EVALUATE, SUMMARIZE):
        from sqerr.cli.sharding import run_on_any_files

        result, request = run_on_any_files(operation, files, flags, transport, given["scheduler"])
    else:
        result = _run_on_one_file(operation, files, flags, transport)
    if ignored:
        message = f"Files and folders that start with . or _ were not read: {listed(ignored, 5)}."
        result.notes.append(note("ignored-files", None, message))

    columns = TableQuery.parse(operation.request, flags.texts).columns
    columns = [column for column in columns if column.field in flags.texts]
    click.echo(write_result(result) if given["json"] else text.render(result, columns))
    if not isinstance(result, Evaluation):
        return True
    if given["report"]:
        _write_report(given["report"], result, request)
    return result.gate is None or result.gate.passed


def _run_on_one_file(
    operation: Operation[Any, Result],
    files: tuple[str, ...],
    flags: inputs.Flags,
    transport: Transport,
) -> Result:
    if len(files) > 1:
        raise click.UsageError(f"{operation.name} takes one file. evaluate takes several.")
    with inputs.opened(files[0], flags) as source, naming_source(files[0]):
        fields, naming_faults = inputs.read(source, operation.request, flags)
        with naming_faults:
            return transport.run(operation, operation.request.parse(fields))


def _write_report(path: str, result: Evaluation, request: Request | None) -> None:
    from sqerr.present.html.page import render

    try:
        Path(path).write_text(render(result), encoding="utf-8")
    except OSError as error:
        with naming_source(path):
            raise problem("invalid-value", f"cannot write the report: {error.strerror}.") from None
