"""Nested records as flat numbers and columns, with dotted names."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from sqerr.errors import problem, quoted

if TYPE_CHECKING:
    import pyarrow as pa

_ENDS = ("low", "high")
_ARROW_TYPES = {float: "float64", int: "int64", bool: "bool", str: "string"}
# MLflow takes a metric's name for a path: of these characters, and at most 250 of them.
_UNFIT_FOR_A_METRIC = re.compile(r" *(?:[^\w./ -]|/\.{0,2}(?=/))[^\w.-]*")
_LONGEST_PART = 200


def numbers_of(record: BaseModel, prefix: str = "") -> Iterator[tuple[str, float]]:
    """Yield every number that is not in a list, and the ends of intervals, by name."""
    for field, value in record:
        if isinstance(value, BaseModel):
            yield from numbers_of(value, _prefix_inside(prefix, field))
        elif isinstance(value, int | float):
            yield prefix + field, int(value) if isinstance(value, bool) else value
        elif _is_interval(field) and value is not None:
            for end, number in zip(_ENDS, value, strict=True):
                if number is not None:
                    yield f"{prefix}{field}.{end}", number


def metric_names(names: Iterable[str]) -> dict[str, str]:
    """Return each name as a part of a metric's name. One that is fit stays, and no two clash."""
    fit = {name: _fit_for_a_metric(name) for name in names}
    taken = {name for name, text in fit.items() if name == text}
    for name in sorted(fit.keys() - taken):
        numbered = (f"{fit[name]}_{number}" for number in count(2))
        fit[name] = next(text for text in chain([fit[name]], numbered) if text not in taken)
        taken.add(fit[name])
    return fit


def _fit_for_a_metric(name: str) -> str:
    return "_".join(filter(None, _UNFIT_FOR_A_METRIC.split(name)))[:_LONGEST_PART] or "_"


def table_of(record: BaseModel, name: str) -> "pa.Table":
    """Return the list of records that has this name, as a flat table."""
    import pyarrow as pa

    lists = {path: (kind, rows) for path, kind, rows in _lists_of_records(record, "")}
    if name not in lists:
        detail = f"this result has no table {quoted(name)}. It has {', '.join(lists)}."
        raise problem("invalid-value", detail)
    columns = _columns(*lists[name], prefix="")
    return pa.table({path: pa.array(values, kind) for path, kind, values in columns})


def _lists_of_records(
    record: BaseModel, prefix: str
) -> Iterator[tuple[str, type[BaseModel], Sequence[BaseModel]]]:
    for field, value in record:
        kind = _bare(type(record).model_fields[field].annotation)
        if isinstance(value, BaseModel):
            yield from _lists_of_records(value, f"{prefix}{field}.")
        elif get_origin(kind) is list and _is_record(item := get_args(kind)[0]):
            yield prefix + field, item, value or []


def _columns(
    record_type: type[BaseModel], records: Sequence[BaseModel | None], prefix: str
) -> Iterator[tuple[str, str | None, list[Any]]]:
    """Names, Arrow types and values. The types decide, so a column of nulls keeps its place."""
    for field, info in record_type.model_fields.items():
        kind = _bare(info.annotation)
        values = [getattr(record, field, None) for record in records]
        if _is_record(kind):
            yield from _columns(kind, values, _prefix_inside(prefix, field))
        elif _is_interval(field):
            for at, end in enumerate(_ENDS):
                yield f"{prefix}{field}.{end}", "float64", [ends and ends[at] for ends in values]
        elif get_origin(kind) is dict:
            mappings: list[Mapping[str, Any]] = [value or {} for value in values]
            item_type = _ARROW_TYPES.get(_bare(get_args(kind)[1]))
            for key in dict.fromkeys(key for mapping in mappings for key in mapping):
                yield f"{prefix}{field}.{key}", item_type, [each.get(key) for each in mappings]
        else:
            yield prefix + field, _ARROW_TYPES.get(kind), values


def _prefix_inside(prefix: str, field: str) -> str:
    """Return the prefix of a nested record. Scores get none, so `mse` has one name everywhere."""
    return prefix if field == "scores" else f"{prefix}{field}."


def _bare(annotation: Any) -> Any:
    """The type without `| None` and without constraints."""
    if get_origin(annotation) is Annotated:
        return _bare(get_args(annotation)[0])
    if get_origin(annotation) is Literal:
        return type(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        options = [option for option in get_args(annotation) if option is not NoneType]
        return _bare(options[0]) if len(options) == 1 else object
    return annotation


def _is_record(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def _is_interval(field: str) -> bool:
    return field.endswith("interval")
