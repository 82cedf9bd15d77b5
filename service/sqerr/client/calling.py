"""A method's arguments become a dataset, which the engine runs."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, get_args

from sqerr import engine
from sqerr.client.arguments import Paths, Table, TableKeywords
from sqerr.errors import problem
from sqerr.operations.base import Operation
from sqerr.operations.gradient import GRADIENT, GradientResult
from sqerr.operations.merge import MERGE, MergeResult
from sqerr.operations.reducer import ResultT
from sqerr.operations.summarize import SummarizeResult
from sqerr.schema.origins import column_names
from sqerr.schema.requests import Request
from sqerr.schema.results import Result
from sqerr.tables.batches import Batch
from sqerr.tables.in_memory.added_columns import with_arrays_added
from sqerr.tables.in_memory.arrays import Arrays, beside_a_table
from sqerr.tables.in_memory.frames import Frame, is_frame
from sqerr.tables.opening import Input, dataset_of, find_input
from sqerr.tables.query import TableOptions
from sqerr.tables.storage.sources import Format
from sqerr.tables.summaries import reference_in, summaries_in

if TYPE_CHECKING:
    from sqerr.engine.history import History

Keywords = Mapping[str, Any]


def call(
    operation: Operation[Any, ResultT],
    executor: engine.Executor,
    data: Table | None,
    keywords: Keywords,
) -> ResultT:
    """Return the operation's result for arrays, or for columns of `data`."""
    model = operation.request
    keywords = dict(keywords)
    past = keywords.pop("history", None) if model.field_with("scale") else None
    given, reading = _split(model, keywords, has_data=data is not None)
    if data is None:
        fields = Arrays(model, given).fields
        history = None if past is None else _history_of_arrays(past, fields)
        return engine.run(operation, Batch(fields), executor, history=history)
    main: Table | Frame = data
    if is_frame(data):
        main, given = with_arrays_added(model, data, given)
    given |= {name: reading[name] for name in TableOptions.model_fields if name in reading}
    history = None if past is None else engine.read_history(_table(past, "history", reading), given)
    dataset = dataset_of(model, beside_a_table(model, given), _inputs(main, reading))
    if "scheduler" in reading:
        if isinstance(executor, engine.OnService):
            detail = "a client with a URL sends its rows to that service. Use one without."
            raise problem("conflicting-fields", detail, "/scheduler")
        executor = engine.OnDask(reading["scheduler"])
    return engine.run(operation, dataset, executor, history=history)


def _history_of_arrays(table: Table, fields: dict[str, Any]) -> "History":
    """Return the history whose columns have the arrays' names, or else those of their fields."""
    names = fields.get("names") or {}
    given = fields | {
        name: column_names(names, name) or name
        for name in fields.keys() & {"y_true", "cluster", "time"}
    }
    return engine.read_history(_table(table, "history", {}), given)


def call_gradient(
    executor: engine.Executor, data: Table | None, keywords: Keywords
) -> GradientResult:
    """Return the result of `gradient`, with derivatives laid out as the caller's predictions."""
    if data is not None:
        return call(GRADIENT, executor, data, keywords)
    given, _ = _split(GRADIENT.request, keywords, has_data=False)
    arrays = Arrays(GRADIENT.request, given)
    result = engine.run(GRADIENT, Batch(arrays.fields), executor)
    result.gradient = arrays.like_the_predictions(result.gradient)
    if result.hessian is not None:
        result.hessian = arrays.like_the_predictions(result.hessian)
    return result


def call_merge(executor: engine.Executor, data: Paths | None, keywords: Keywords) -> MergeResult:
    """Return the result of `merge` for summaries, results that hold them, or their files."""
    options = dict(keywords)
    summaries = options.pop("summaries", None)
    if data is not None and summaries is not None:
        raise problem("conflicting-fields", "give these or their files, not both.", "/summaries")
    if unknown := options.keys() - {*MERGE.request.model_fields, "encoding"}:
        raise MERGE.request.unknown(min(unknown))
    parts = _listed(summaries if data is None else data)
    are_paths = bool(parts) and all(isinstance(part, str | os.PathLike) for part in parts)
    given, reading = _split(MERGE.request, options, has_data=are_paths)
    if are_paths:
        dataset = summaries_in(_inputs(parts, reading | {"format": "json"})[0], given)
    else:
        parts = [p.summary if isinstance(p, SummarizeResult | MergeResult) else p for p in parts]
        dataset = Batch({**given, "summaries": parts})
    return engine.run(MERGE, dataset, executor)


def _listed(parts: object) -> list[Any]:
    if isinstance(parts, str | os.PathLike):
        return [parts]
    if isinstance(parts, Mapping | Result) or not isinstance(parts, Iterable):
        detail = "expected a list of summaries, or their files."
        raise problem("invalid-value", detail, "/summaries")
    return list(parts)


def _split(
    model: type[Request], keywords: Keywords, *, has_data: bool
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the request's fields, and the keywords that say how to read a table.

    None and defaults are left out. They would replace the rules of a request that is in a file.
    """
    arrays, defaults = model.data_fields(), _defaults(model)
    given, reading = {}, {}
    for name, value in keywords.items():
        if name not in defaults and name not in TableKeywords.__annotations__:
            raise model.unknown(name, [*defaults, *TableKeywords.__annotations__])
        if value is None:
            continue
        if name in arrays:
            is_scalar = arrays[name].takes_one_number and getattr(value, "ndim", None) == 0
            given[name] = value.item() if is_scalar and hasattr(value, "item") else value
        elif name in defaults:
            option = _plain(value)
            if type(option) is not type(defaults[name]) or option != defaults[name]:
                given[name] = option
        else:
            reading[name] = value
    _check_reading(reading, has_data=has_data)
    if isinstance(given.get("reference"), str):
        given["reference"] = reference_in(find_input(given["reference"], kind="json"))
    if isinstance(given.get("na_values"), int | float | str):
        given["na_values"] = [given["na_values"]]
    return given, reading


@cache
def _defaults(model: type[Request]) -> dict[str, Any]:
    return {name: field.default for name, field in model.model_fields.items()}


def _inputs(data: Table | Frame, reading: Keywords) -> list[Input]:
    """Return the main table, and then those to join to it."""
    join = reading.get("join")
    tables: list[tuple[Any, str | None]] = [(data, None)]
    if isinstance(join, Mapping):
        tables += [(table, str(name)) for name, table in join.items()]
    elif join is not None:
        unnamed = join if isinstance(join, list | tuple) else [join]
        if any(map(is_frame, unnamed)):
            raise problem("invalid-value", 'give each frame a name: {"new": frame}.', "/join")
        tables += [(path, None) for path in unnamed]
    return [_table(table, name, reading) for table, name in tables]


def _table(table: Table, name: str | None, reading: Keywords) -> Input:
    encoding = reading.get("encoding") or "utf-8"
    return find_input(table, name, kind=reading.get("format"), encoding=encoding)


def _check_reading(reading: Keywords, *, has_data: bool) -> None:
    for name, value in reading.items():
        if not has_data:
            detail = "this says how to read a table, but there is none. Pass it first."
            raise problem("conflicting-fields", detail, f"/{name}")
        if name in ("format", "encoding", "scheduler") and not isinstance(value, str):
            raise problem("invalid-value", "should be a string.", f"/{name}")
        if name == "format" and value not in get_args(Format):
            detail = f"should be one of {', '.join(get_args(Format))}."
            raise problem("invalid-value", detail, "/format")


def _plain(option: Any) -> Any:
    """Convert tuples, arrays and paths to JSON's types, since requests accept only those."""
    if type(option) in (str, int, float, bool):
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
