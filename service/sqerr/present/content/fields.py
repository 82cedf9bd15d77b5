"""Any result's fields as they are, and each list of records as a table."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from sqerr.present.labels import printable, shortened_apart
from sqerr.present.outline import Room, Row, Section, TextColumn, TextTable
from sqerr.schema.origins import column_names
from sqerr.schema.results import Record, Result

_MOST_VALUES = 6
MOST_TERMS = 201  # an intercept, and 200 columns
_REPEATED_IN_TERMS = ("coefficients", "intercept", "standard_errors", "p_values")
_KEEP_SUMMARY = "To keep the summary for merge, save the answer as JSON. The command takes --json."


def sections_of(result: Result, room: Room) -> list[Section]:
    """Return the sections that list the result's fields."""
    fields = _fields(result)
    if fields.pop("summary", None) is not None:
        return [*_sections("", fields, [], room), Section("", _KEEP_SUMMARY)]
    first = []
    if terms := fields.pop("terms", None):
        first = [Section("", table=_records([dict(term) for term in terms], MOST_TERMS, room))]
    columns = column_names(result.names, "x") or column_names(result.names, "y_pred")
    return [*first, *_sections("", fields, columns, room)]


def other_figures(result: Result, shown: Collection[str], room: Room) -> Section:
    """Return the single figures that a report has not shown, under their names in the answer."""
    fields = {k: v for k, v in _fields(result).items() if k not in shown}
    first, *_ = _sections("Other figures", fields, [], room)
    return first


def _fields(result: Result) -> dict[str, Any]:
    # A null is shown only where a note explains it. Otherwise it was not asked for.
    explained = {note.field for note in result.notes}
    fields: dict[str, Any] = {"n": result.n}
    fields |= {name: value for name, value in result if value is not None or name in explained}
    del fields["notes"], fields["names"], fields["where"]
    if result.where:
        fields["where"] = ", ".join(map(printable, result.where))
    if not result.dropped:
        del fields["dropped"]
    if fields.get("terms"):
        return {k: v for k, v in fields.items() if not k.startswith(_REPEATED_IN_TERMS)}
    return fields


def _sections(
    title: str, fields: Mapping[str, Any], columns: Sequence[str], room: Room
) -> Iterator[Section]:
    """`columns` names the features or outputs, in lists that have an item for each."""
    pairs = []
    below: list[Section] = []
    for name, value in fields.items():
        has_one_for_each_column = isinstance(value, list) and 0 < len(value) == len(columns)
        if isinstance(value, Record):
            below += _sections(f"{title}.{name}".lstrip("."), dict(value), columns, room)
        elif isinstance(value, list) and isinstance(first := next(filter(None, value), 0), Record):
            records = [dict(record) if record else dict.fromkeys(dict(first)) for record in value]
            if name == "outputs" and has_one_for_each_column:
                records = [{"column": c} | r for c, r in zip(columns, records, strict=True)]
            table = _records(records, room.rows, room, is_trace=name == "trace")
            below.append(Section(name, table=table))
        elif name == "coefficients" and has_one_for_each_column:
            labels = shortened_apart(columns, room.label)
            pairs += [
                Row([f"coefficient of {labels[column]}", _cell(name, coefficient)])
                for column, coefficient in zip(columns, value, strict=True)
            ]
        elif isinstance(value, dict):
            pairs += [Row([f"{name}.{key}", _cell(name, item)]) for key, item in value.items()]
        else:
            pairs.append(Row([name, _cell(name, value)]))
    yield Section(title, table=TextTable([TextColumn("", "label"), TextColumn("", "word")], pairs))
    yield from below


def _records(
    records: Sequence[Mapping[str, Any]], most: int, room: Room, *, is_trace: bool = False
) -> TextTable:
    shown = records[:most]
    if is_trace:
        evenly = np.unique(np.linspace(0, len(records) - 1, _MOST_VALUES, dtype=int))
        shown = [records[at] for at in evenly]
    columns = []
    texts = []
    for name in records[0]:
        values = [record[name] for record in shown]
        if any(isinstance(value, str) for value in values):
            labels = shortened_apart(values, room.label)
            columns.append(TextColumn(name, "label"))
            texts.append([labels[value] for value in values])
        elif any(value is not None for value in values):
            columns.append(TextColumn(name))
            texts.append([_cell(name, value) for value in values])
    hidden = len(records) - len(shown)
    left_out = f"Left out: {hidden:,} of {len(records):,}, which the JSON holds." if hidden else ""
    return TextTable(columns, [Row(cells) for cells in zip(*texts, strict=True)], left_out=left_out)


def _cell(name: str, value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, list | tuple | np.ndarray):
        if name.endswith("interval"):
            return " to ".join(_cell("", end) for end in value)
        if name.endswith("intervals"):
            return _first_few([_cell("interval", ends) for ends in value[:2]], len(value))
        items = value.ravel() if isinstance(value, np.ndarray) else value
        return _first_few([_cell("", item) for item in items[:_MOST_VALUES]], len(items))
    return str(value)


def _first_few(texts: list[str], count: int) -> str:
    more = f", ... ({count:,} in all)" if count > len(texts) else ""
    return ", ".join(texts) + more or "none"
