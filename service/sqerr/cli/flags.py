"""Flags are the field names with dashes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from sqerr.data.query import Dialect, is_repeatable, table_fields
from sqerr.data.source import Format
from sqerr.errors import SqerrError
from sqerr.operations.base import Operation
from sqerr.schema.fields import Data


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def parameters(operation: Operation[Any, Any]) -> list[click.Parameter]:
    model = operation.request
    is_sharded = operation.name in ("evaluate", "summarize")
    metavar = "FILE..." if is_sharded or not operation.takes_tables else "FILE"
    found: list[click.Parameter] = [
        click.Argument(["files"], metavar=metavar, nargs=-1, required=True)
    ]
    for name in table_fields(model):
        data = model.data_fields().get(name)
        found.append(_option(name, model.model_fields[name], data, is_repeatable(model, name)))
    if operation.takes_tables:
        found += [_option(name, field, None, False) for name, field in Dialect.model_fields.items()]
        formats = click.Choice(get_args(Format))
        found.append(click.Option(["--format"], type=formats, help="By default, the extension's."))
    if operation.has_report:
        found.append(click.Option(["--report"], metavar="FILE", help="Also write an HTML report."))
    if is_sharded:
        found.append(
            click.Option(["--scheduler"], metavar="ADDRESS", help="Run on a Dask cluster.")
        )
    return [
        *found,
        click.Option(["--encoding"], default="utf-8", help="Of a text file. [default: utf-8]"),
        click.Option(["--json"], is_flag=True, help="Print the answer as the service gives it."),
        click.Option(["--url"], help="Run on this service, with the token in SQERR_TOKEN."),
    ]


def in_flag_terms(error: SqerrError, arguments: Sequence[str]) -> str:
    fault = error.errors[0]
    name = fault.pointer[1:]
    if error.code == "unknown-column":
        fault = replace(
            fault, pointer="", detail=fault.detail.replace("Name", f"Give {flag(name)}", 1)
        )
    elif any(word.partition("=")[0] == flag(name) for word in arguments) and fault.column is None:
        fault = replace(fault, pointer=flag(name), source=None)
    text = str(fault)
    for option in ("missing", "totals", "decimal", "link"):
        for verb in ("set", "Set"):
            text = text.replace(f"{verb} {option} to ", f"{verb} {flag(option)} to ")
    more = len(error.errors) - 1
    return f"{text} ({more}{'+' * (more >= 19)} more.)" if more else text


def _option(name: str, field: FieldInfo, data: Data | None, is_repeated: bool) -> click.Option:
    """Values stay text. They are checked where a query string's are."""
    text = (field.description or "").replace("`", "")
    if field.annotation is bool:
        default = f" [default: {'on' if field.default else 'off'}]"
        both = f"{flag(name)}/--no-{flag(name)[2:]}" if field.default else flag(name)
        return click.Option([both], is_flag=True, default=None, help=text + default)
    kinds = (field.annotation, *get_args(field.annotation))
    choices = [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    metavar = f"[{'|'.join(choices)}]" if choices else "TEXT" if str in kinds else "NUMBER"
    if data and data.by_row:
        metavar = "NUMBER|COLUMN" if data.kind == "number_or_vector" else "COLUMN"
    text += " Repeat for several." * is_repeated
    if (default := name if field.is_required() else field.default) is not None:
        text += f" [default: {default}]"
    return click.Option([flag(name)], multiple=True, metavar=metavar, help=text)
