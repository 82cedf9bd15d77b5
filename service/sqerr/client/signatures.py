"""A method gets its signature, and the parameters in its docstring, from its request model."""

import inspect
import textwrap
from collections.abc import Callable
from functools import wraps
from inspect import Parameter
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from sqerr.errors import problem
from sqerr.operations.base import Operation
from sqerr.schema.requests import Request

Function = TypeVar("Function", bound=Callable[..., Any])

_LISTED_LAST = ("missing", "na_values", "names")
_SHAPES = {
    "vector": "array of shape (n,)",
    "matrix": "array of shape (n,) or (n, columns)",
    "number_or_vector": "float or array of shape (n,)",
    "labels": "labels of shape (n,)",
    "times": "array of shape (n,)",
}
_FOR_TABLES = """\
Parameters
----------
data : frame, path or list of paths, optional
    A pandas, polars or pyarrow table, or a file, folder, glob or URL. With it, each
    parameter that has a value for every row names a column, or several in a list.
    Without it, they hold arrays.
{fields}
**reading
    How to read `data`:

    join : dict of name to frame or path
        Further tables. A column that several have is written "name.column".
    on : str or list of str
        The key that pairs their rows.
    format : {{'csv', 'tsv', 'json', 'jsonl', 'parquet', 'arrow'}}
        By default, that of the file's extension.
    encoding, delimiter, decimal : str
        Of a text file. By default UTF-8, and the marks that the file shows.
    totals : {{'refuse', 'drop', 'keep'}}
        What to do with a CSV file's row of totals. By default, refuse.
    scheduler : str
        The address of a Dask cluster, for the operations that stream."""
_FOR_SUMMARIES = """\
Parameters
----------
data : path or list of paths, optional
    Files, folders or globs of summaries that are stored as JSON.
{fields}
**reading
    Only `encoding` applies. By default, it is UTF-8."""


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
        reading = Parameter("reading", Parameter.VAR_KEYWORD, annotation="Unpack[Reading]")
        vars(checked)["__signature__"] = signature.replace(
            parameters=[own, data, *keywords, reading]
        )

        entries = (
            _entry(operation.request, each, descriptions.get(each.name)) for each in keywords
        )
        section = _FOR_TABLES if operation.takes_tables else _FOR_SUMMARIES
        section = section.format(fields="\n".join(entries))
        docstring = inspect.getdoc(method) or ""  # python -OO leaves none
        checked.__doc__ = docstring.replace("Returns\n---", f"{section}\n\nReturns\n---")
        return cast(Function, checked)

    return decorate


def _keywords(model: type[Request], method: Callable[..., Any]) -> list[Parameter]:
    """Return a parameter for each field of the request, with the data before the options."""
    (typed_dict,) = get_args(get_type_hints(method)["keywords"])
    types = {name: hint.__forward_arg__ for name, hint in typed_dict.__annotations__.items()}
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
    ]


def _entry(model: type[Request], keyword: Parameter, description: str | None) -> str:
    """Return the keyword's entry in a docstring, in NumPy's style."""
    field = model.model_fields[keyword.name]
    kind = keyword.annotation.removesuffix(" | None")
    if data := model.data_fields().get(keyword.name):
        kind = (
            f"frame, or dict of name to {_SHAPES[data.kind]}" if data.named else _SHAPES[data.kind]
        )
        kind = f"{kind}, or column name" if data.by_row else kind.replace("(n,", "(m,")
    elif get_origin(field.annotation) is Literal:
        kind = "{" + ", ".join(map(repr, get_args(field.annotation))) + "}"
    if not field.is_required():
        kind += ", optional" if field.default is None else f", default {field.default!r}"
    text = textwrap.fill(description or field.description or "", 88)
    return f"{keyword.name} : {kind}\n{textwrap.indent(text, '    ')}"
