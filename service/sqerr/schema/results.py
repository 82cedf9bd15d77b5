"""The base of every result."""

import reprlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from sqerr.schema import flat
from sqerr.schema.origins import Origin

if TYPE_CHECKING:
    import pyarrow

_FIRST_IN_REPR = ("n", "best", "mse", "rmse", "gate.passed")


class Record(BaseModel):
    """Every object in an answer is a record. None of its numbers is ever NaN or infinite."""

    model_config = ConfigDict(
        allow_inf_nan=False, defer_build=True, json_schema_serialization_defaults_required=True
    )

    def __eq__(self, other: object) -> bool:
        """By the fields alone, which may be arrays."""
        if not isinstance(other, Record):
            return NotImplemented
        return type(other) is type(self) and _are_equal(vars(self), vars(other))


class Note(Record):
    """Says why a figure is null, or how to read it."""

    code: str = Field(description="A stable name for the kind of note.")
    field: str | None = Field(description="The field of the answer that it concerns.")
    message: str


def note(code: str, field: str | None, message: str) -> Note:
    """Return a note on a field of the answer."""
    return Note(code=code, field=field, message=message)


class LeftOut(Record):
    """Says how many rows fail a condition of `where`."""

    condition: str = Field(description="Several with = on one column are one, joined by `or`.")
    rows: int = Field(description="The rows that fail it, whether or not they fail another too.")
    unmatched: int = Field(
        description="Of those, the rows whose key is not in the lookup that has the column."
    )


class Result(Record):
    """Every result counts its rows, and carries notes."""

    n: int = Field(description="The rows used: complete, and of positive weight.")
    dropped: int = Field(description="The rows left out for a missing value.")
    notes: list[Note] = Field(description="Why a figure is null, or how to read it.")
    names: dict[str, str] = Field(
        default_factory=dict,
        description="The name of each field's column, and under `data`, of the files. "
        "The columns of a matrix are `x.0`, `x.1` and so on.",
    )
    where: list[str] = Field(
        default_factory=list, description="The conditions that chose the rows from a table."
    )
    left_out: list[LeftOut] | None = Field(
        default=None, description="With `where`: how many rows each condition left out."
    )

    def metrics(self) -> dict[str, float]:
        """Return the result's numbers as a flat dict, such as `mlflow.log_metrics` takes.

        Scores go by their own names (`mse`), and other nested numbers by their path
        (`comparison.p_value`, `mse_interval.low`). True is 1. Nulls and lists are left out.
        """
        return dict(flat.numbers_of(self))

    def to_table(self, name: str) -> "pyarrow.Table":
        """Return a list of records, such as `"segments"` or `"gate.checks"`, as a pyarrow table.

        Columns are named as in `metrics`. Call `.to_pandas()` on it, or `polars.from_arrow`.
        """
        return flat.table_of(self, name)

    def locate_rows(self, origin_of: Callable[[int], Origin]) -> None:
        """Renumber the rows that this result lists, where several files were read as one."""

    def set_where(self, conditions: Sequence[str]) -> None:
        """Record the conditions that chose the rows."""
        self.where = list(conditions)

    def name_repeats(self, column: str) -> None:
        """Say which column tells repeated targets apart. Only the process that read it knows."""

    def __str__(self) -> str:
        from sqerr import present

        return present.as_text(self)

    def __repr__(self) -> str:
        numbers = self.metrics()
        values = dict(self) | numbers
        first = [name for name in _FIRST_IN_REPR if name in values]
        others = [name for name in numbers if name not in (*first, "dropped") and "." not in name]
        shown = ", ".join(f"{name}={_brief(values[name])}" for name in [*first, *others][:4])
        return f"<{type(self).__name__}: {shown}, ...>"

    def _repr_html_(self) -> str:
        from sqerr import present

        return present.as_notebook_html(self)


class ReportedResult(Result):
    """This kind of result can also be shown as a report."""

    def to_html(self) -> str:
        """Return the report, as one HTML page that loads nothing. Save it as UTF-8."""
        from sqerr import present

        return present.as_html(self)

    def to_markdown(self) -> str:
        """Return the report as Markdown, of a size that fits a pull request or a CI summary."""
        from sqerr import present

        return present.as_markdown(self)


def _brief(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else reprlib.repr(value)


def _are_equal(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_are_equal(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_are_equal, first, second))
    return bool(first == second)
