"""The TOML file that --config names, as defaults for a command's flags."""

import glob
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from sqerr.cli.flags import split_join
from sqerr.cli.reports import remove_stale_report
from sqerr.errors import naming_source, pointer_to, problem
from sqerr.schema.requests import Request
from sqerr.tables.storage.listing import STANDARD_INPUT
from sqerr.tables.storage.locations import LocalPath, location_of
from sqerr.tables.text_options import (
    OPTION_SYNTAXES,
    format_option,
    has_type,
    is_repeatable,
    text_fields,
)

# A chained URL, as in zip://a.csv::runs.zip, in two parts. The second may be a local path.
_CHAIN = re.compile(r"(?!.*https?:/)(\w+://.*::)(.+)", re.IGNORECASE)


def read_config(name: str, context: click.Context, model: type[Request]) -> dict[str, Any]:
    """Return the file's values as the flags would spell them, for click's `default_map`."""
    parameters = {each.name: each for each in context.command.params if each.name != "config"}
    folder = os.path.dirname(name)
    defaults = {}
    with naming_source(location_of(name).name):
        document = _load(name)
        if "report" in parameters:
            with suppress(TypeError):  # explained below
                for report in _as_list(document.get("report", [])):
                    remove_stale_report(_from_folder(folder, report))
        for key, value in document.items():
            if key not in parameters:
                raise model.unknown(key, list(map(str, parameters)))
            with _naming_key(key):
                default = _default(parameters[key], value, folder, model)
                defaults[key] = parameters[key].type_cast_value(context, default)
    return defaults


def _load(name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(name).expanduser().read_text(encoding="utf-8-sig"))
    except OSError as error:
        detail = f"{error.strerror}. Give `config` the path of a TOML file."
    except ValueError as error:
        detail = f"this is not TOML in UTF-8: {error}."
    raise problem("unreadable-body", detail)


@contextmanager
def _naming_key(key: str) -> Iterator[None]:
    try:
        yield
    except click.BadParameter as error:
        raise problem("invalid-value", error.message, pointer_to(key)) from None


def _default(parameter: click.Parameter, value: Any, folder: str, model: type[Request]) -> Any:
    """Return a switch's state, or else a flag's text. The request model judges that text."""
    key = str(parameter.name)
    form = parameter.metavar or ""
    if isinstance(parameter, click.Option) and parameter.is_flag:
        if not isinstance(value, bool):
            raise click.BadParameter("should be true or false, without quotes.")
        return value
    items = _as_list(value)
    if key in model.constant_fields() and type(value) is int:
        items = [float(value)]  # as text, 2025 could name a column
    if key in OPTION_SYNTAXES and not (items and all(isinstance(item, str) for item in items)):
        value = value if isinstance(value, dict) else items
        if not has_type(model, key, value):
            example = OPTION_SYNTAXES[key].example
            raise click.BadParameter(f"should be as in a JSON request, or text such as {example}.")
        return format_option(key, value)
    if key == "join" and isinstance(value, dict):
        items = [
            f"{name}={path}" if isinstance(path, str) else path for name, path in value.items()
        ]

    is_field = key in text_fields(model)
    takes_several = parameter.multiple or parameter.nargs < 0
    if isinstance(value, list) and not (is_repeatable(model, key) if is_field else takes_several):
        raise click.BadParameter("should be one value, not a list.")
    takes_numbers = is_field and form not in ("COLUMN", "FILE")
    if any(type(item) not in ((str, int, float) if takes_numbers else (str,)) for item in items):
        wanted = "a number" if form == "NUMBER" else "text, in quotes"
        raise click.BadParameter(f"should be {wanted}.")
    texts = [str(item) for item in items]
    if key == "join":
        pairs = [split_join(text, folder) for text in texts]
        texts = [(f"{name}=" if name else "") + _from_folder(folder, path) for name, path in pairs]
    elif "FILE" in form:
        texts = [_from_folder(folder, text) for text in texts]
    return texts if takes_several else texts[0]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _from_folder(folder: str, path: str) -> str:
    """Return a path that is relative to `folder` as one that is relative to the working folder."""
    if chain := _CHAIN.fullmatch(path):
        return chain[1] + _from_folder(folder, chain[2])
    if path in ("", STANDARD_INPUT) or not isinstance(location_of(path), LocalPath):
        return path
    path = os.path.expanduser(path)
    is_glob = glob.escape(path) != path and not os.path.lexists(os.path.join(folder, path))
    return os.path.join(glob.escape(folder) if is_glob else folder, path)
