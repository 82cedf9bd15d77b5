"""A result as a short text for people."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sqerr.evaluation.results import Evaluation
from sqerr.operations.ols import OlsResult
from sqerr.operations.summarize import SummarizeResult
from sqerr.present.evaluation_text import evaluation_lines
from sqerr.present.sentences import notes_to_show
from sqerr.present.terminal import MOST_ROWS, more_line, table, wrapped
from sqerr.schema.origins import column_names, name_columns
from sqerr.schema.results import Record, Result


def render(result: Result, columns: object = None) -> str:
    if isinstance(columns, list) and not result.names:
        for field in ("x", "y_pred"):
            result.names |= name_columns(field, [c.name for c in columns if c.field == field])
    shown = result.notes
    if isinstance(result, Evaluation):
        lines, shown = evaluation_lines(result), notes_to_show(result)
    elif isinstance(result, SummarizeResult):
        lines = table([("n", result.n), ("dropped", result.dropped)])
        lines += ["", "To keep the summary for sqerr merge, add --json and save the output."]
    else:
        names = column_names(result.names, "x") or column_names(result.names, "y_pred")
        lines = _fields(result, names)
    notes = [line for note in shown for line in wrapped(f"Note: {note.message}")]
    return "\n".join([*lines, "", *notes] if notes else lines)


def _fields(result: Result, names: list[str]) -> list[str]:
    fields = {name: value for name, value in vars(result).items() if name not in ("notes", "names")}
    # A null is shown only where a note explains it. Otherwise it was not asked for.
    explained = {note.field for note in result.notes}
    fields = {name: v for name, v in fields.items() if v is not None or name in explained}
    fields = {"n": result.n} | fields
    if not result.dropped:
        del fields["dropped"]
    lines = []
    if isinstance(result, OlsResult):
        lines = [*_coefficients(result, names), ""]
        shown = ("coefficients", "intercept", "standard_errors", "p_values")
        fields = {name: value for name, value in fields.items() if not name.startswith(shown)}
    return lines + _section(fields, names, "")


def _section(fields: dict[str, Any], names: list[str], indent: str) -> list[str]:
    plain, below = [], []
    for name, value in fields.items():
        if isinstance(value, Record):
            below += ["", indent + name, *_section(vars(value), names, indent + "  ")]
        elif isinstance(value, list) and value and isinstance(value[0], Record):
            below += ["", indent + name, *_records(name, value, names)]
        elif isinstance(value, np.ndarray):
            plain.append((name, value.ravel()))
        elif name == "coefficients" and value and len(names) == len(value):
            plain += [(f"coefficient of {n}", v) for n, v in zip(names, value, strict=True)]
        else:
            plain.append((name, value))
    return table(plain, indent=indent) + below


def _records(name: str, parts: list[Record], names: list[str]) -> list[str]:
    rows = [vars(part) for part in parts]
    if name == "outputs" and len(names) == len(rows):
        rows = [{"column": column} | row for column, row in zip(names, rows, strict=True)]
    shown = rows[:MOST_ROWS]
    if name == "trace":
        shown = [rows[at] for at in np.unique(np.linspace(0, len(rows) - 1, 6, dtype=int))]
    header = [key for key in rows[0] if any(row[key] is not None for row in rows)]
    lines = table([[row[key] for key in header] for row in shown], header, "  ")
    return lines + more_line(len(rows) - len(shown))


def _coefficients(result: OlsResult, names: list[str]) -> list[str]:
    count = len(result.coefficients)
    if len(names) == 1:
        names = names + [f"{names[0]}^{power}" for power in range(2, count + 1)]
    absent = [None] * count
    rows: list[Sequence[Any]] = list(
        zip(
            names or [f"x{index}" for index in range(count)],
            result.coefficients,
            result.standard_errors or absent,
            result.p_values or absent,
            strict=True,
        )
    )
    errors = result.intercept_standard_error, result.intercept_p_value
    rows.insert(0, ("intercept", result.intercept, *errors))
    return table(rows, ["term", "coefficient", "standard_error", "p_value"])
