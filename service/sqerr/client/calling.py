"""A method's arguments as a dataset for the engine."""

import inspect
import os
from collections.abc import Callable, Mapping
from functools import cache, wraps
from typing import Any, TypeVar, cast, get_args

from sqerr import engine
from sqerr.client.arguments import Reading, Table
from sqerr.client.docstrings import filled_in
from sqerr.errors import problem
from sqerr.operations.base import Operation
from sqerr.operations.reducer import ResultT
from sqerr.schema.requests import Request
from sqerr.tables.arrays import Arrays, beside_a_table
from sqerr.tables.batches import Batch
from sqerr.tables.frames import is_frame
from sqerr.tables.opening import Input, dataset_of, find_input
from sqerr.tables.query import TableOptions
from sqerr.tables.source import Format

_PLAIN = (str, int, float, bool)

Method = TypeVar("Method", bound=Callable[..., Any])


def public(method: Method) -> Method:
    """Complete an operation's docstring, and explain a call such as `score(y, p)`."""

    @wraps(method)
    def checked(self: "Caller", *positional: Any, **keywords: Any) -> Any:
        if len(positional) > 1:
            first, second = list(inspect.signature(method).parameters)[2:4]
            detail = (
                "only the table or its files go by position. Name the rest, as in "
                f"{method.__name__}({first}=..., {second}=...)."
            )
            raise problem("invalid-value", detail)
        return method(self, *positional, **keywords)

    if method.__doc__:  # python -OO leaves none
        checked.__doc__ = filled_in(method.__doc__)
    return cast(Method, checked)


class Caller:
    """The base of the classes that `Client` gets its methods from."""

    _executor: engine.Executor

    def _run(
        self,
        operation: Operation[Any, ResultT],
        data: Table | None,
        reading: Reading,
        **fields: Any,
    ) -> ResultT:
        model = operation.request
        given = given_fields(model, fields, reading, has_data=data is not None)
        if data is None:
            return engine.run(operation, Batch(Arrays(model, given).fields), self._executor)
        given |= {name: reading.get(name) for name in TableOptions.model_fields}
        dataset = dataset_of(model, beside_a_table(model, given), inputs_of(data, reading))
        return engine.run(operation, dataset, self._executor_for(reading))

    def _executor_for(self, reading: Reading) -> engine.Executor:
        scheduler = reading.get("scheduler")
        if scheduler is None:
            return self._executor
        if isinstance(self._executor, engine.OnService):
            detail = "a client with a URL sends its rows to that service. Use one without."
            raise problem("conflicting-fields", detail, "/scheduler")
        return engine.OnDask(scheduler)


def given_fields(
    model: type[Request], fields: Mapping[str, Any], reading: Reading, *, has_data: bool
) -> dict[str, Any]:
    """The fields that are not at their defaults, with options as plain Python values.

    A default that was passed on would replace the rule of a request that is read from a file.
    """
    if reading:
        _check_reading(model, reading, has_data=has_data)
    defaults = _option_defaults(model)
    given = {}
    for name, value in fields.items():
        if value is None:
            continue
        if name not in defaults:
            given[name] = value
        elif value is not defaults[name]:
            option = _plain(value)
            if type(option) is not type(defaults[name]) or option != defaults[name]:
                given[name] = option
    if isinstance(given.get("na_values"), int | float):
        given["na_values"] = [given["na_values"]]
    return given


def inputs_of(data: Table, reading: Reading) -> list[Input]:
    """The main table, and then those to join to it."""
    join = reading.get("join")
    tables: list[tuple[Any, str | None]] = [(data, None)]
    if isinstance(join, Mapping):
        tables += [(table, str(name)) for name, table in join.items()]
    elif join is not None:
        unnamed = join if isinstance(join, list | tuple) else [join]
        if any(map(is_frame, unnamed)):
            raise problem("invalid-value", 'give each frame a name: {"new": frame}.', "/join")
        tables += [(path, None) for path in unnamed]
    kind = reading.get("format")
    encoding = reading.get("encoding") or "utf-8"
    return [find_input(table, name, kind=kind, encoding=encoding) for table, name in tables]


def _check_reading(model: type[Request], reading: Reading, *, has_data: bool) -> None:
    for name, value in reading.items():
        if name not in Reading.__annotations__:
            raise model.unknown(name, [*model.model_fields, *Reading.__annotations__])
        if value is None:
            continue
        if not has_data:
            detail = "this says how to read a table, but there is none. Pass it first."
            raise problem("conflicting-fields", detail, f"/{name}")
        if name in ("format", "encoding", "scheduler") and not isinstance(value, str):
            raise problem("invalid-value", "should be a string.", f"/{name}")
        if name == "format" and value not in get_args(Format):
            detail = f"should be one of {', '.join(get_args(Format))}."
            raise problem("invalid-value", detail, "/format")


@cache
def _option_defaults(model: type[Request]) -> dict[str, Any]:
    return {
        name: field.default
        for name, field in model.model_fields.items()
        if name not in model.data_fields() and not field.is_required()
    }


def _plain(option: Any) -> Any:
    """Requests are strict about types, as JSON is. Callers also hold tuples, arrays and paths."""
    if type(option) in _PLAIN:
        return option
    if isinstance(option, Mapping):
        return {key: _plain(value) for key, value in option.items()}
    if isinstance(option, list | tuple | range | set | frozenset):
        return [_plain(item) for item in option]
    if isinstance(option, os.PathLike):
        return os.fspath(option)
    for method in ("tolist", "to_list"):
        if hasattr(type(option), method):
            return getattr(option, method)()
    return option
