"""Run an operation on a file, and print its answer."""

import os
from typing import Any

import click

from sqerr.cli import inputs, text
from sqerr.client.transports import Http, InProcess
from sqerr.errors import naming_source
from sqerr.operations.base import Operation
from sqerr.schema.json_body import write_result
from sqerr.tables.query import TableQuery


def run(operation: Operation[Any, Any], given: dict[str, Any]) -> bool:
    """Whether any gate passed."""
    transport = Http(given["url"], os.environ.get("SQERR_TOKEN")) if given["url"] else InProcess()
    flags = inputs.Flags.of(operation.request, given)
    if len(given["files"]) > 1:
        raise click.UsageError(f"{operation.name} takes one file.")
    name = given["files"][0]
    with inputs.opened(name, flags) as source, naming_source(name):
        fields, naming_faults = inputs.read(source, operation.request, flags)
        with naming_faults:
            result = transport.run(operation, operation.request.parse(fields))
    columns = (
        [] if source.format == "json" else TableQuery.parse(operation.request, flags.texts).columns
    )
    click.echo(write_result(result) if given["json"] else text.render(result, columns))
    return True
