"""The few rows that an answer lists: the worst, and those that lost most against the baseline."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NotRequired, Self

import numpy as np
from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.records import Count, Entries, Json, Positive, require
from sqerr.evaluation.losses import ABSOLUTE, CANDIDATE, DIFFERENCE, ERROR, Losses
from sqerr.evaluation.rows import Rows
from sqerr.numerics.arrays import Floats, Ints

_FEW = 256


class ListedRow(NamedTuple):
    """One row, with what it takes to find it again."""

    row: int
    row_id: str | None
    source: str | None
    y_true: float
    y_pred: float
    weight: float
    baseline: float | None
    segments: dict[str, str | None]
    error: float  # transformed and scaled, unlike the target and the predictions
    difference: float  # the squared error less the baseline's, or 0 without one
    time: float | str | None = None
    keys: dict[str, str | None] | None = None

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Self:
        """Return a stored row. Older formats hold no errors, as theirs are plain."""
        y_true, y_pred, baseline = stored["y_true"], stored["y_pred"], stored["baseline"]
        error = y_true - y_pred
        gap = 0.0 if baseline is None else (error + (y_true - baseline)) * (baseline - y_pred)
        return cls(**{"error": error, "difference": gap, **stored})


class RowRecord(TypedDict):
    """The fields are those of a `ListedRow`."""

    row: Count
    row_id: str | None
    source: str | None
    y_true: float
    y_pred: float
    weight: Positive
    baseline: float | None
    segments: dict[str, str | None]
    error: NotRequired[float]
    difference: NotRequired[float]
    time: NotRequired[float | str | None]
    keys: NotRequired[dict[str, str | None] | None]


class RowsRecord(TypedDict):
    """There are at most `limit` rows."""

    limit: Count
    rows: Entries[RowRecord]


@dataclass(frozen=True)
class _HighestRows(Accumulator):
    """The rows that rank highest by some measure, the highest first."""

    record_type = RowsRecord

    limit: int
    rows: list[ListedRow]

    @staticmethod
    @abstractmethod
    def _measure(row: ListedRow) -> float: ...

    @staticmethod
    @abstractmethod
    def _positions(losses: Losses, count: int) -> Ints: ...

    @classmethod
    def of(cls, limit: int, rows: Iterable[ListedRow]) -> Self:
        """Return the highest of these rows."""
        ranked = sorted(rows, key=lambda row: (-cls._measure(row), row.source or "", row.row))
        return cls(limit, ranked[:limit])

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        rows = grouped.rows
        if not grouped.is_whole or rows.is_overlap:
            return None
        limit = rows.worst_limit
        return cls.of(limit, _listed(rows, cls._positions(rows.losses, limit)) if limit else [])

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        return cls.of(min(part.limit for part in parts), (r for part in parts for r in part.rows))

    def to_record(self) -> Json:
        return {"limit": self.limit, "rows": [row._asdict() for row in self.rows]}

    @classmethod
    def from_record(cls, record: RowsRecord, reading: Reading) -> Self:
        return cls.of(record["limit"], (ListedRow.of(row) for row in record["rows"]))


class WorstRows(_HighestRows):
    """The rows with the largest weighted squared errors."""

    key = "worst_rows"

    @staticmethod
    def _measure(row: ListedRow) -> float:
        return math.sqrt(row.weight) * abs(row.error)

    @staticmethod
    def _positions(losses: Losses, count: int) -> Ints:
        errors = losses.values(ABSOLUTE)
        weights = losses.weights
        return _highest(errors if weights is None else errors * np.sqrt(weights), count)

    @classmethod
    def from_record(cls, record: RowsRecord, reading: Reading) -> Self:
        wanted = min(record["limit"], reading.counts.sum())
        require(len(record["rows"]) == wanted, "has other rows than its limit", reading.pointer)
        return super().from_record(record, reading)


class RegressedRows(_HighestRows):
    """The rows whose weighted squared errors exceed the baseline's by most."""

    key = "regressed_rows"

    @staticmethod
    def _measure(row: ListedRow) -> float:
        return row.weight * row.difference

    @staticmethod
    def _positions(losses: Losses, count: int) -> Ints:
        if losses.baseline is None:
            return np.arange(0)
        excess = np.fmax(losses.values(DIFFERENCE), 0.0)  # also where the baseline is missing
        if losses.weights is not None:
            excess *= losses.weights
        positions = _highest(excess, count)
        return positions[excess[positions] > 0]


def _listed(rows: Rows, positions: Ints) -> list[ListedRow]:
    numbers = rows.in_request(positions)
    count = len(numbers)
    chosen = rows.losses[positions]
    ids = [None] * count if rows.data.row_id is None else rows.data.row_id.texts(numbers)
    labels = {name: column.labels.texts(numbers) for name, column in rows.columns.items()}
    y_true, y_pred = chosen.y_true.tolist(), chosen.models[CANDIDATE].tolist()
    weights = [1.0] * count if chosen.weights is None else chosen.weights.tolist()
    baseline = [math.nan] * count if chosen.baseline is None else chosen.baseline.tolist()
    errors = chosen.values(ERROR).tolist()
    differences = np.zeros(count) if chosen.baseline is None else chosen.values(DIFFERENCE)
    keys = {name: column.texts(numbers) for name, column in (rows.data.keys or {}).items()}
    time = rows.data.time
    return [
        ListedRow(
            row=origin.row,
            row_id=ids[at],
            source=origin.source,
            y_true=y_true[at],
            y_pred=y_pred[at],
            weight=weights[at],
            baseline=None if math.isnan(baseline[at]) else baseline[at],
            segments={name: texts[at] for name, texts in labels.items()},
            error=errors[at],
            difference=0.0 if math.isnan(baseline[at]) else float(differences[at]),
            time=None if time is None else time.scale.spell(time.values[numbers[at]]),
            keys={name: texts[at] for name, texts in keys.items()} or None,
        )
        for at, origin in enumerate(map(rows.origin.of_row, (numbers // rows.outputs).tolist()))
    ]


def _highest(values: Floats, count: int) -> Ints:
    """The positions of the highest values, in no order. Among equals, the first."""
    if count >= len(values):
        return np.arange(len(values))
    if len(values) <= _FEW:
        return (-values).argsort(kind="stable")[:count]
    # A sample sets a bar that few values reach, so that few need sorting.
    sample = values[:: max(min(len(values) // count, 32), 1)]
    candidates = np.flatnonzero(values >= np.partition(sample, -count)[-count])
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]
