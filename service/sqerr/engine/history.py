"""Turn a table of past targets into each row's `scale`, so that operations need no history."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sqerr.errors import SqerrError, problem, quoted
from sqerr.evaluation.requests import OF_THE_BASELINE, Scaling
from sqerr.numerics.arrays import Bools, Floats, Ints, blocks
from sqerr.numerics.differences import Steps, last_rows, log1p_difference, series_order
from sqerr.numerics.fingerprints import hash_rows
from sqerr.numerics.runs import distinct
from sqerr.schema.calendar import evenly_counted, refuse_short_years
from sqerr.schema.fields import ClusterColumn, TargetMatrix, TimeColumn
from sqerr.schema.labels import Labels
from sqerr.schema.labels.conditions import Condition
from sqerr.schema.labels.measures import iso_texts
from sqerr.schema.limits import Budget
from sqerr.schema.requests import Missing, as_matrix
from sqerr.schema.results import Note, note
from sqerr.schema.rows import usable_rows
from sqerr.schema.times import Times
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
_MOST_GAPS = 0.75  # of the spacings; with more, the shortest one is a stray and no step


# A complex number holds a series and an origin, as NumPy sorts those by one and then the other.
Windows = NDArray[np.complexfloating[Any, Any]]


class _Past(Scaling):
    y_true: TargetMatrix
    cluster: ClusterColumn | None = None
    time: TimeColumn
    missing: Missing = "drop"


class Scales(NamedTuple):
    """`values` has a row for each window, with the scale of each output.

    A window is a series at one origin or, where there are no origins, the series itself. A last row
    of NaN stands for any window that is not listed.
    """

    series: pa.Array
    windows: Windows  # rising
    values: Floats
    season: int

    def fields_for(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """Return the fields that give these rows their scales."""
        labels = _series_of(fields.get("cluster"), len(fields["time"]))
        series = _positions(labels, self.series)
        if fields.get("origin") is None:
            scale = self._of(series + 0j)[labels.codes]
        else:
            scale = self._of(series[labels.codes] + 1j * np.nan_to_num(fields["origin"].values))
        if fields.get("missing") != "drop" and np.isnan(scale).any():
            row = int(np.isnan(scale).any(axis=1).argmax())
            is_named = fields.get("cluster") is not None
            name = quoted(labels.texts(np.array([row]))[0] or "") if is_named else "this row"
            detail = (
                f"{name} has no scale: up to its origin or first scored time, its history is "
                f"absent, flat, or no longer than the season of {self.season}. Extend `history`, "
                'or set `missing` to "drop" to leave such rows out.'
            )
            raise problem("missing-value", detail, f"/{'cluster' if is_named else 'time'}/{row}")
        return {"scale": scale, "season": self.season}

    def _of(self, windows: Windows) -> Floats:
        at = self.windows.searchsorted(windows)
        is_known = np.append(self.windows, np.nan)[at] == windows
        return np.asarray(self.values[np.where(is_known, at, -1)])


@dataclass(frozen=True)
class History:
    """A history holds past targets in memory, and knows the file and line of each."""

    batch: Batch
    notes: list[Note] = field(default_factory=list)
    power: int = 2  # of the differences that make a scale: 1 for a loss in the target's units

    @classmethod
    def read(
        cls, table: Input, given: Mapping[str, Any], budget: Budget | None = None
    ) -> "History":
        """Read the history's columns from the table, by the names and options of the request."""
        if given.get("scale") is not None:
            raise problem("conflicting-fields", "give this or `scale`, not both.", "/history")
        if given.get("time") is None:
            detail = "this needs `time`, to tell the past from the scored rows. Give that too."
            raise problem("conflicting-fields", detail, "/history")
        options = {name: given[name] for name in _SHARED if given.get(name) is not None}
        query = TableQuery.of(_Past, options)
        schema = table.tables[0].schema(query)
        present, keys = schema.names, _listed(given.get("on"))
        for name in {column.field for column in query.columns}:
            own = [column.name for column in query.columns if column.field == name]
            options[name] = [_spelled_as_in(present, each, keys) for each in own]
        if not all(has_column(name, present) for name in options.get("time", ())):
            # The scored rows' time is their origin, which only forecasts have.
            dated = [
                name
                for name in present
                if any(has_column(name, key.split("=")) for key in keys)
                and schema.kind_of(name) == "dates"
            ]
            options["time"] = dated if len(dated) == 1 else options["time"]

        def rows(**more: Any) -> Batch:
            dataset = dataset_of(_Past, options | more, [table], budget)
            return dataset if isinstance(dataset, Batch) else dataset.whole()

        batch = rows()
        # A condition such as split=test is about the scored rows. One such as target=cases is not.
        if (where := _conditions(given, present, options)) and _has_repeats(batch):
            batch = rows(where=where)
        if pattern := options.get("time_format"):
            times = iso_texts(Labels.of(batch.fields["time"], "/time").column, pattern)
            batch = batch.with_options({"time": Labels(times)})
        return cls(batch, list(batch.notes), 2 if given.get("loss") in (None, "squared") else 1)

    @property
    def times(self) -> Times:
        """Return the times of all its rows."""
        with self.batch.naming_faults():
            return Times.of(self.batch.fields["time"], "/time")

    def scales(self, batches: Iterable[Batch], parse: Callable[[Batch], Any]) -> Scales:
        """Return the scales for the rows of these batches, from the times before theirs."""
        with self.batch.naming_faults():
            past = _Past.parse(self.batch.fields)
        labels = _series_of(past.cluster, len(past.time))
        starts = np.full(labels.distinct + 1, np.inf)
        windows: Windows = np.empty(0, complex)
        for batch in batches:
            request = parse(batch)
            with batch.naming_faults():
                used = usable_rows(request, optional=OF_THE_BASELINE, allow_none=True, by_cell=True)
                if used.n:
                    _check_same_clock(past, request)
                    if as_matrix(past.y_true).shape[1] != as_matrix(request.y_true).shape[1]:
                        raise problem(
                            "shape-mismatch", "needs a column for each output.", "/history"
                        )
            own = _series_of(request.cluster, len(request.time))
            series = _positions(own, labels.names)[own.codes]
            kept = slice(None) if used.kept is None else used.kept
            np.minimum.at(starts, series[kept], request.time.values[kept])
            if request.origin is not None:
                windows = np.union1d(windows, series[kept] + 1j * request.origin.values[kept])

        # The last time that counts for each window, and for any window of each series.
        limits, latest = windows.imag, np.full(len(starts), -np.inf)
        if not len(windows):
            windows, limits = np.arange(len(starts)) + 0j, np.nextafter(starts, -np.inf)
        wanted = windows.real.astype(np.intp)
        np.maximum.at(latest, wanted, limits)
        with self.batch.naming_faults():
            if past.time.kind == "number":
                refuse_short_years([past.time.values, starts], "/time")
            if past.survey.suspects:  # refuse codes such as -999
                usable_rows(past, allow_none=True, by_cell=True)
            is_past = np.empty(len(labels), bool)
            for rows in blocks(len(labels)):
                is_past[rows] = past.time.values[rows] <= latest[labels.codes[rows]]
            if labels.names.null_count:
                is_past &= ~labels.is_blank()
            if past.transform:
                past.check_domain(np.flatnonzero(is_past))
            columns = [
                self._scales_of(past, labels, values, is_past & ~np.isnan(values), wanted, limits)
                for values in as_matrix(past.y_true).T
            ]
        return Scales(labels.names, windows, np.column_stack(columns), past.season or 1)

    def _scales_of(
        self,
        past: _Past,
        labels: Labels,
        column: Floats,
        is_used: Bools,
        wanted: Ints,
        limits: Floats,
    ) -> Floats:
        """Return the usual size of a difference in each wanted series, up to its limit."""
        scales = np.full(len(wanted) + 1, np.nan)
        rows: Ints | None = None if is_used.all() else np.flatnonzero(is_used)  # None saves a copy
        arrays: list[Any] = [labels.codes, past.time.values, column]
        if rows is not None:
            arrays = [each[rows] for each in arrays]
        if (order := series_order(*arrays[:2])) is not None:
            rows, arrays = order if rows is None else rows[order], [each[order] for each in arrays]
        series, times, values = arrays
        if len(series) < 2:
            return scales

        def fault(position: int, detail: str) -> SqerrError:
            row = position if rows is None else rows[position]
            return problem("invalid-value", detail, f"/time/{row}")

        if len(twins := np.flatnonzero((series[1:] == series[:-1]) & (times[1:] == times[:-1]))):
            if len(unlike := twins[values[twins] != values[twins + 1]]):
                detail = (
                    "the history has another value for this series and time. If it is of another "
                    "series, name the column of the series as `cluster`. Else choose one with "
                    "`where`, on the column that tells them apart."
                )
                raise fault(unlike[0] + 1, detail)
            is_used[twins if rows is None else rows[twins]] = False
            return self._scales_of(past, labels, column, is_used, wanted, limits)

        steps = Steps.of(series, times)
        if len(steps.gaps):
            steps = Steps.of(series, evenly_counted(times, past.time.kind))
        if gaps := len(steps.gaps):
            pair = times[steps.shortest : steps.shortest + 2]
            step = "from {} to {}".format(*map(past.time.scale.spell, pair))
            if gaps > _MOST_GAPS * (len(series) - len(steps.runs)):
                detail = (
                    f"the times in `history` are not evenly spaced: few are as close as {step}. "
                    "Give it a row for each step, or give `scale`."
                )
                raise fault(steps.shortest + 1, detail)
            message = (
                f"Gaps in the history, where a step is as long as {step}: {gaps:,}. The scales "
                "rest on the differences whose two ends are known. Add any rows that mean 0."
            )
            if (found := note("history-gaps", "season", message)) not in self.notes:
                self.notes.append(found)

        minus = log1p_difference if past.transform else np.subtract
        ends = last_rows(series, times, wanted.astype(series.dtype), limits)
        known = np.flatnonzero(ends >= 0)
        with np.errstate(all="ignore"):
            means = steps.mean_powers(values, past.season or 1, minus, ends[known], self.power)
        scales[known] = np.where(means, means ** (1 / self.power), np.nan)
        return scales


def _spelled_as_in(present: list[str], name: str, keys: Sequence[str]) -> str:
    """Return the name by which the history knows a column of the scored rows.

    It may lack a joined table's prefix, or be the other name in a key such as `a=b`.
    """
    pairs = [key.split("=") for key in keys]
    spellings = [name, name.partition(".")[2] or name, *(s for p in pairs if name in p for s in p)]
    return next((each for each in spellings if has_column(each, present)), name)


def _conditions(given: Mapping[str, Any], present: list[str], own: Mapping[str, Any]) -> list[str]:
    """Return the conditions of `where` on the history's columns, other than time and target."""
    texts, targets = _listed(given.get("where")), _listed(given.get("y_true"))
    table = targets[0][: targets[0].find(".") + 1] if targets else ""  # as in truth.cases
    found = [
        each._replace(column=each.column.removeprefix(table))
        for each in map(Condition.parse, texts)
    ]
    used = [*own["time"], *own["y_true"]]
    return [
        str(c) for c in found if has_column(c.column, present) and not has_column(c.column, used)
    ]


def _has_repeats(batch: Batch) -> bool:
    """Return whether two rows have one series and one time."""
    keys = [Labels.of(batch.fields[name], "") for name in batch.fields.keys() & {"cluster", "time"}]
    return len(distinct(hash_rows([each.hashes() for each in keys]))) < len(keys[0])


def _listed(texts: str | Sequence[str] | None) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts or ()


def _series_of(cluster: Any, rows: int) -> Labels:
    """Return the rows' clusters. Without any, they are one series."""
    return Labels.of(np.zeros(rows, np.int8) if cluster is None else cluster, "/cluster")


def _positions(labels: Labels, among: pa.Array) -> Ints:
    """Return the position of each distinct label among others, or one past their end."""
    return np.asarray(pc.index_in(labels.names, among).fill_null(len(among)))


def _check_same_clock(past: _Past, request: Any) -> None:
    if len(past.time) and not past.time.scale.is_like(request.time.scale):
        detail = (
            "these times and those of `history` are unlike: numbers beside dates, or a time zone "
            "beside none. Write both in one way."
        )
        raise problem("invalid-value", detail, "/time")
