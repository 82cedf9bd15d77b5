"""A method gets its signature, and the parameters in its docstring, from its request model."""

import inspect
import textwrap
from collections.abc import Callable
from functools import wraps
from inspect import Parameter
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from sqerr.client.arguments import TableKeywords
from sqerr.errors import problem
from sqerr.operations.base import Operation
from sqerr.schema.requests import Request
from sqerr.tables.query import TableOptions

Function = TypeVar("Function", bound=Callable[..., Any])

_LISTED_LAST = ("missing", "na_values", "names")
_SHAPES = {
    "vector": "array of shape (n,)",
    "matrix": "array of shape (n,) or (n, columns)",
    "number_or_vector": "float or array of shape (n,)",
    "labels": "labels of shape (n,)",
    "times": "array of shape (n,)",
}
_TABLE = """\
data : frame, path or list of paths, optional
    A pandas, polars or pyarrow table, or a file, folder, glob or URL. With it, each
    parameter that has a value for every row names a column, or several in a list.
    Without it, they hold arrays. Beside a frame, they may do either."""
_SUMMARIES = """\
data : path or list of paths, optional
    Files, folders or globs of summaries that are stored as JSON."""
_HISTORY = (
    "Past targets, in the columns that `y_true`, `cluster` and `time` name. A series' scale is the "
    "root mean square of its differences over `season` steps, before its first scored time."
)
# The keywords of `TableKeywords` that `TableOptions` does not describe.
_READING = {
    "join": 'Further tables, by name. A column that several have is written "name.column".',
    "format": "One of csv, tsv, json, jsonl, parquet and arrow. Where no extension tells it.",
    "encoding": "Of a text file. By default, UTF-8.",
    "scheduler": "The address of a Dask cluster, for the operations that stream.",
}


def method_of(
    operation: Operation[Any, Any], **descriptions: str
) -> Callable[[Function], Function]:
    """Return a decorator that spells out a method's `**keywords` for `help()` and `inspect`.

    `descriptions` replace those of the request's fields, where Python differs from JSON.
    """

    def decorate(method: Function) -> Function:
        keywords = _keywords(operation.request, method)

        @wraps(method)
        def checked(self: object, *positional: Any, **given: Any) -> Any:
            if len(positional) > 1:
                detail = (
                    "only the table or its files go by position. Name the rest, as in "
                    f"{method.__name__}({keywords[0].name}=..., {keywords[1].name}=...)."
                )
                raise problem("invalid-value", detail)
            return method(self, *positional, **given)

        signature = inspect.signature(method)
        own, data, _ = signature.parameters.values()
        reading = Parameter("reading", Parameter.VAR_KEYWORD, annotation="Unpack[TableKeywords]")
        vars(checked)["__signature__"] = signature.replace(
            parameters=[own, data, *keywords, reading]
        )

        section = _parameters_section(operation, keywords, descriptions)
        docstring = inspect.getdoc(method) or ""  # python -OO leaves none
        checked.__doc__ = docstring.replace("Returns\n---", f"{section}\n\nReturns\n---")
        return cast(Function, checked)

    return decorate


def _keywords(model: type[Request], method: Callable[..., Any]) -> list[Parameter]:
    """Return a parameter for each field of the request, with the data before the options."""
    (typed_dict,) = get_args(get_type_hints(method)["keywords"])
    types = _types(typed_dict)
    fields = model.model_fields

    def rank(name: str) -> tuple[bool, bool]:
        return not (name in model.data_fields() or fields[name].is_required()), name in _LISTED_LAST

    return [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=None if fields[name].is_required() else fields[name].default,
            annotation=types.get(name, "Any"),
        )
        for name in sorted(fields, key=rank)
        if not model.is_internal(name)
    ]


def _types(typed_dict: type) -> dict[str, str]:
    return {name: hint.__forward_arg__ for name, hint in typed_dict.__annotations__.items()}


def _parameters_section(
    operation: Operation[Any, Any], keywords: list[Parameter], descriptions: dict[str, str]
) -> str:
    """Return the section "Parameters" of a docstring in NumPy's style."""
    model = operation.request
    lines = ["Parameters", "----------", _TABLE if operation.takes_tables else _SUMMARIES]
    for keyword in keywords:
        text = descriptions.get(keyword.name) or model.model_fields[keyword.name].description
        lines.append(_entry(keyword.name, _kind(model, keyword), text))
    lines.append("**reading\n    How to read `data`:\n")
    for name, kind in _types(TableKeywords).items():
        if operation.takes_tables or name == "encoding":
            text = _READING.get(name) or TableOptions.model_fields[name].description
            lines.append(textwrap.indent(_entry(name, kind.removesuffix(" | None"), text), "    "))
    if model.field_with("scale"):
        lines.append(textwrap.indent(_entry("history", "Table", _HISTORY), "    "))
    return "\n".join(lines)


def _entry(name: str, kind: str, text: str | None) -> str:
    return f"{name} : {kind}\n" + textwrap.indent(textwrap.fill(text or "", 84), "    ")


def _kind(model: type[Request], keyword: Parameter) -> str:
    """Return the keyword's type or shape, and its default."""
    field = model.model_fields[keyword.name]
    kind: str = keyword.annotation.removesuffix(" | None")
    if data := model.data_fields().get(keyword.name):
        kind = (
            f"frame, or dict of name to {_SHAPES[data.kind]}" if data.named else _SHAPES[data.kind]
        )
        kind = f"float or {kind}" if data.may_be_constant else kind
        kind = f"{kind}, or column name" if data.by_row else kind.replace("(n,", "(m,")
    elif get_origin(field.annotation) is Literal:
        kind = "{" + ", ".join(map(repr, get_args(field.annotation))) + "}"
    if not field.is_required():
        kind += ", optional" if field.default is None else f", default {field.default!r}"
    return kind
