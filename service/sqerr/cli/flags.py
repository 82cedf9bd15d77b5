"""Flags are the field names with dashes."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, get_args

import click
from pydantic.fields import FieldInfo

from sqerr.errors import MAX_FAULTS, SqerrError
from sqerr.operations.base import Operation
from sqerr.schema.requests import Request
from sqerr.tables.storage.sources import Format
from sqerr.tables.text_options import OPTION_SYNTAXES, choices_of, is_repeatable, text_fields

_FIELD_IN_TEXT = re.compile(r"`(\w+)`")


def flag(name: str) -> str:
    """Return the flag for a field's name."""
    return "--" + name.replace("_", "-")


def parameters(operation: Operation[Any, Any]) -> list[click.Parameter]:
    """Return the argument and the options of the operation's command."""
    model: type[Request] = operation.request
    found: list[click.Parameter] = [
        click.Argument(["data"], metavar="FILE...", nargs=-1, required=True),
        *(_option(model, name, field) for name, field in text_fields(model).items()),
    ]
    if operation.takes_tables:
        text = "Another table, whose rows are matched by --on or --by-position. Repeat for several."
        found.append(click.Option(["--join"], multiple=True, metavar="[NAME=]FILE", help=text))
        formats = click.Choice(get_args(Format))
        text = "Of files whose extension does not tell."
        found.append(click.Option(["--format"], type=formats, help=text))
    if model.field_with("scale"):
        text = "Past targets, whose differences scale each series' errors. Repeat for several."
        found.append(click.Option(["--history"], multiple=True, metavar="FILE", help=text))
    if "reference" in model.model_fields:
        text = "The stored summary of an earlier period, against which drift is measured."
        found.append(click.Option(["--reference"], metavar="FILE", help=text))
    if operation.has_report:
        text = "Also write a report: Markdown to a .md file, else HTML. Repeat for both."
        found.append(click.Option(["--report"], multiple=True, metavar="FILE", help=text))
    if operation.reducer:
        text = "Run on a Dask cluster."
        found.append(click.Option(["--scheduler"], metavar="ADDRESS", help=text))
    return [
        *found,
        click.Option(
            ["--config"],
            metavar="FILE",
            expose_value=False,
            help="A TOML file of these options, with data for the files. Flags override it.",
        ),
        click.Option(["--encoding"], default="utf-8", help="Of a text file. [default: utf-8]"),
        _switch("json", "Print the answer as the service gives it.", default=False),
        click.Option(["--url"], help="Run on this service, with the token in SQERR_TOKEN."),
    ]


def split_join(text: str, folder: str = "") -> tuple[str | None, str]:
    """Return the parts of NAME=FILE, or FILE. A path can hold a sign too, as in run/day=1/."""
    name, sign, path = text.partition("=")
    is_path = not sign or "/" in name or os.path.exists(os.path.join(folder, text))
    return (None, text) if is_path else (name, path)


def in_flag_terms(
    error: SqerrError, flags: Collection[str | None], configured: Mapping[str, str]
) -> str:
    """Return the first fault, with each field spelled as its flag or as a key of a file.

    `configured` has the name of that file for each field whose value came from it.
    """
    fault = error.errors[0]
    detail = _FIELD_IN_TEXT.sub(
        lambda name: flag(name[1]) if name[1] in flags else name[0], fault.detail
    )
    field = fault.field
    given_as = f"{field} in {configured[field]}" if field in configured else flag(field)
    if field in flags and error.code == "unknown-column":
        fault = replace(fault, pointer="")
        detail = f"for {given_as}, {detail}"
    elif field in flags and fault.source is None:
        fault = replace(fault, pointer=given_as)
    text = str(replace(fault, detail=detail))
    more = len(error.errors) - 1
    if not more:
        return text
    return f"{text} ({more}{'+' if len(error.errors) == MAX_FAULTS else ''} more.)"


def _option(model: type[Request], name: str, field: FieldInfo) -> click.Option:
    """Return the option for a field. Its values stay text, and are checked as a query string's."""
    text = (field.description or "").replace("`", "")
    if field.annotation is bool:
        text += f" [default: {'on' if field.default else 'off'}]"
        return _switch(name, text, default=None)
    if name in OPTION_SYNTAXES:
        text += f" As in {OPTION_SYNTAXES[name].example}."
    if is_repeatable(model, name):
        text += " Repeat for several."
    if not field.is_required() and field.default is not None:
        text += f" [default: {field.default}]"
    elif field.is_required() and not model.data_fields()[name].named:
        text += f" [default: {name}]"
    form, is_hidden = _form(model, name, field), model.is_internal(name)
    return click.Option([flag(name)], multiple=True, metavar=form, help=text, hidden=is_hidden)


def _switch(name: str, text: str, *, default: bool | None) -> click.Option:
    """Each switch has its opposite, by which a flag overrides a config file."""
    return click.Option([f"{flag(name)}/{flag(f'no_{name}')}"], default=default, help=text)


def _form(model: type[Request], name: str, field: FieldInfo) -> str:
    if name in OPTION_SYNTAXES:
        return OPTION_SYNTAXES[name].form
    if name in ("names_from", "values_from"):
        return "COLUMN"
    data = model.data_fields().get(name)
    if data and data.by_row:
        return "NUMBER|COLUMN" if data.takes_one_number else "COLUMN"
    if choices := choices_of(field):
        return f"[{'|'.join(choices)}]"
    return "TEXT" if str in (field.annotation, *get_args(field.annotation)) else "NUMBER"
