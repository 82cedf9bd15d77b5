"""pandas spells the quarters of any fiscal year as 2026Q1, which in text is the calendar's."""

import re
from typing import Any

import pyarrow as pa

from sqerr.errors import problem, quoted
from sqerr.tables.columns import Column, has_column
from sqerr.tables.query import TableQuery

_FISCAL = re.compile(r"period\[\d*Q\w?-(?!DEC)\w+\]")
_QUARTER = re.compile(r"\d{4}[ -]?Q[1-4]|Q[1-4][ -]\d{4}|")
_CURE = "Convert the column: with `.dt.start_time` to dates, or with `.astype(str)` to labels."


def is_fiscal(values: Any) -> bool:
    """Return whether a frame's column holds quarters of a year that does not end in December."""
    return bool(_FISCAL.fullmatch(str(getattr(values, "dtype", ""))))


def read_quarters(quarters: Any, labels: Any, column: Column, query: TableQuery) -> Any:
    """Return their first days where the query takes them as dates, and else their labels."""
    bins = query.options.get("bins")
    is_binned = (
        column.role == "segment"
        and isinstance(bins, dict)
        and bins.get(column.name, "none") != "none"
    )
    by_label = {
        bool(_QUARTER.fullmatch(each.value))
        for each in query.where
        if column.role == "condition" and has_column(each.column.rpartition(".")[2], [column.name])
    }
    # Another table's 2026Q1 may be either quarter.
    if column.field == "on" or len(by_label) > 1:
        detail = f"{quoted(column.name)} has fiscal quarters, which could be misread. {_CURE}"
        raise problem("invalid-value", detail, f"/{column.field}")
    if column.role == "time" or is_binned or by_label == {False}:
        return pa.chunked_array([pa.array(quarters.array.to_timestamp(), from_pandas=True)])
    return labels
