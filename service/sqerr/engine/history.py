"""A table of past targets becomes each row's `scale`, so that no operation knows of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqerr.errors import SqerrError, problem, quoted
from sqerr.evaluation.requests import Scaling
from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.differences import Steps, log1p_difference, series_order
from sqerr.schema.fields import ClusterColumn, TargetMatrix, TimeColumn
from sqerr.schema.labels import Labels
from sqerr.schema.labels.instants import DAY
from sqerr.schema.labels.measures import iso_texts
from sqerr.schema.limits import Budget
from sqerr.schema.requests import Missing, as_matrix
from sqerr.schema.results import Note, note
from sqerr.schema.rows import usable_rows
from sqerr.tables.batches import Batch
from sqerr.tables.columns import has_column
from sqerr.tables.opening import Input, dataset_of
from sqerr.tables.query import Dialect, TableQuery

_SHARED = (
    *Dialect.model_fields,
    "time_format",
    "y_true",
    "cluster",
    "time",
    "na_values",
    "transform",
    "season",
)
_WEEKS_TO_SHOW_CLOSED_DAYS = 4
_MOST_GAPS = 0.75  # of the spacings; with more, the shortest one is a stray and no step


class _Past(Scaling):
    y_true: TargetMatrix
    cluster: ClusterColumn | None = None
    time: TimeColumn
    missing: Missing = "drop"


class Scales(NamedTuple):
    """Each series has a row of scales, one for each output. A last row of NaN serves all others."""

    series: pa.Array
    values: Floats
    season: int

    def added_to(self, request: Any) -> Any:
        """Return the request with the scale of each row."""
        labels = _series_of(request)
        scale = self.values[_positions(labels, self.series)][labels.codes]
        if scale.shape[1] != as_matrix(request.y_true).shape[1]:
            raise problem("shape-mismatch", "needs a column for each output.", "/history")
        if request.missing != "drop" and np.isnan(scale).any():
            row = int(np.isnan(scale).any(axis=1).argmax())
            name = quoted(labels.texts(np.array([row]))[0] or "") if request.cluster else "this row"
            detail = (
                f"{name} has no scale: before its first scored time, its history is absent, flat, "
                f"or no longer than the season of {self.season}. Extend `history`, or set "
                '`missing` to "drop" to leave such rows out.'
            )
            raise problem(
                "missing-value", detail, f"/{'cluster' if request.cluster else 'time'}/{row}"
            )
        fields = {name: getattr(request, name) for name in request.model_fields_set}
        return request.parse(fields | {"scale": scale, "season": self.season})


@dataclass(frozen=True)
class History:
    """A history holds past targets in memory, with the way back to their files."""

    batch: Batch
    notes: list[Note] = field(default_factory=list)

    @classmethod
    def read(cls, table: Input, given: dict[str, Any], budget: Budget | None = None) -> "History":
        """Read the columns that `given` names, as it says, and take `season` out of it."""
        if given.get("scale") is not None:
            raise problem("conflicting-fields", "give this or `scale`, not both.", "/history")
        if given.get("time") is None:
            detail = "this needs `time`, to tell the past from the scored rows. Give that too."
            raise problem("conflicting-fields", detail, "/history")
        options = {name: given[name] for name in _SHARED if given.get(name) is not None}
        given.pop("season", None)
        query = TableQuery.of(_Past, options)
        present = table.tables[0].schema(query).names
        for name in {column.field for column in query.columns}:
            own = [column.name for column in query.columns if column.field == name]
            options[name] = [_spelled_as_in(present, each, given.get("on")) for each in own]
        dataset = dataset_of(_Past, options, [table], budget)
        batch = dataset if isinstance(dataset, Batch) else dataset.whole()
        if pattern := options.get("time_format"):
            times = iso_texts(Labels.of(batch.fields["time"], "/time").column, pattern)
            batch = batch.with_options({"time": Labels(times)})
        return cls(batch, list(dataset.notes))

    def scales(self, batches: Iterable[Batch], parse: Callable[[Batch], Any]) -> Scales:
        """Return the scales for the rows of these batches, from the times before theirs."""
        with self.batch.naming_faults():
            past = _Past.parse(self.batch.fields)
        labels = _series_of(past)
        starts = np.full(labels.distinct + 1, np.inf)
        for batch in batches:
            request = parse(batch)
            with batch.naming_faults():
                used = usable_rows(request, optional=["baseline"], allow_none=True, by_cell=True)
                if used.n:
                    _check_same_clock(past, request)
            own = _series_of(request)
            series = _positions(own, labels.names)[own.codes]
            kept = slice(None) if used.kept is None else used.kept
            np.minimum.at(starts, series[kept], request.time.values[kept])

        with self.batch.naming_faults():
            usable_rows(past, allow_none=True, by_cell=True)  # refuses codes such as -999
            is_past = past.time.values < starts[labels.codes]
            if past.cluster:
                is_past &= ~labels.is_blank()
            past.check_domain(np.flatnonzero(is_past))
            columns = [
                self._scales_of(past, labels, values, np.flatnonzero(is_past & ~np.isnan(values)))
                for values in as_matrix(past.y_true).T
            ]
        return Scales(labels.names, np.column_stack(columns), past.season or 1)

    def _scales_of(self, past: _Past, labels: Labels, column: Floats, rows: Ints) -> Floats:
        """Return each series' root mean square difference in these rows."""
        rows = rows[series_order(labels.codes[rows], past.time.values[rows])]
        series, times, values = labels.codes[rows], past.time.values[rows], column[rows]
        if len(twins := np.flatnonzero((series[1:] == series[:-1]) & (times[1:] == times[:-1]))):
            if len(unlike := twins[values[twins] != values[twins + 1]]):
                detail = "`history` has another value for this series and time. Keep one of them."
                raise _at_row(rows[unlike[0] + 1], detail)
            return self._scales_of(past, labels, column, np.delete(rows, twins))

        steps = Steps.of(series, times)
        if steps.gaps and past.time.kind == "date":
            steps = Steps.of(series, _in_open_days(times))
        if gaps := steps.gaps:
            ends = times[steps.shortest : steps.shortest + 2]
            step = "from {} to {}".format(*map(past.time.scale.spell, ends))
            if gaps > _MOST_GAPS * np.count_nonzero(steps.counts):
                detail = (
                    f"the times in `history` are not evenly spaced: few are as close as {step}. "
                    "Give it a row for each step, or give `scale`."
                )
                raise _at_row(rows[steps.shortest + 1], detail)
            message = (
                f"Gaps in the history, where a step is as long as {step}: {gaps:,}. The scales "
                "rest on the differences whose two ends are known. Add any rows that mean 0."
            )
            if (found := note("history-gaps", "season", message)) not in self.notes:
                self.notes.append(found)

        earlier, later = steps.pairs(series, past.season or 1)
        minus = log1p_difference if past.transform else np.subtract
        owners, size = series[later].astype(np.intp), labels.distinct + 1
        with np.errstate(all="ignore"):
            squares = np.bincount(owners, minus(values[later], values[earlier]) ** 2, size)
            return np.where(squares, np.sqrt(squares / np.bincount(owners, None, size)), np.nan)


def _spelled_as_in(present: list[str], name: str, keys: str | list[str] | None) -> str:
    """Return a column's name without its table's, or a key's other name, if only that is there."""
    pairs = [key.split("=") for key in ([keys] if isinstance(keys, str) else keys or ())]
    spellings = [name, name.partition(".")[2] or name, *(s for p in pairs if name in p for s in p)]
    return next((each for each in spellings if has_column(each, present)), name)


def _series_of(request: Any) -> Labels:
    """Return the rows' clusters. Without any, they are one series."""
    one = request.cluster is None
    return Labels.of(np.zeros(len(request.time), np.int8), "") if one else request.cluster


def _positions(labels: Labels, among: pa.Array) -> Ints:
    """Return the position of each distinct label among others, or one past their end."""
    return np.asarray(pc.index_in(labels.names, among).fill_null(len(among)))


def _check_same_clock(past: _Past, request: Any) -> None:
    clocks = {(each.time.kind == "number", each.time.zone is None) for each in (past, request)}
    if len(clocks) > 1 and len(past.time):
        detail = (
            "these times and those of `history` are unlike: numbers beside dates, or a time zone "
            "beside none. Write both in one way."
        )
        raise problem("invalid-value", detail, "/time")


def _in_open_days(dates: Floats) -> Floats:
    """Return the dates counted without the weekdays that never occur, as in trading days."""
    days = (dates // DAY).astype(np.int64)
    is_open = np.bincount((days + 3) % 7, minlength=7) > 0  # 1970 began on a Thursday
    if np.ptp(days) < 7 * _WEEKS_TO_SHOW_CLOSED_DAYS or not (np.diff(days) == 1).any():
        return dates
    counted = np.busday_count("1970-01-01", days.astype("datetime64[D]"), is_open.tolist())
    return np.asarray(counted, np.float64)


def _at_row(row: int, detail: str) -> SqerrError:
    return problem("invalid-value", detail, f"/time/{row}")
