"""Count how many steps each forecast looks ahead, from its `origin` to its `time`."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.errors import problem
from sqerr.evaluation.layout import HORIZON
from sqerr.numerics.arrays import Floats
from sqerr.schema.calendar import evenly_counted, refuse_short_years, step_numbers
from sqerr.schema.fields import named_columns
from sqerr.schema.labels import Labels
from sqerr.schema.times import TimeKind, Times

_COARSE_TO_FINE = ("number", "date", "timestamp")
_SAME_STEP = 2 / 3  # of the series' step: the shortest month is longer than that


class Horizons(NamedTuple):
    """The times of the series in order, each with the number of its step."""

    times: Floats
    steps: Floats

    @classmethod
    def of(cls, rows: Iterable[tuple[Times, Times]], past: Times | None) -> "Horizons":
        """Number the steps among these origins and times, and any past times of a history."""
        origins: Floats = np.empty(0)
        times = origins
        kind: TimeKind = "number"
        is_ahead = False
        for origin, time in rows:
            if len(origin) and len(origin) == len(time):  # else the request says what is wrong
                _check_same_clock(origin, time)
                origins, times = _with(origins, origin), _with(times, time)
                kind = max(kind, time.kind, key=_COARSE_TO_FINE.index)
                is_ahead |= bool((time.values > origin.values).any())
        if len(times) and len(origins) and not is_ahead:
            detail = "no `time` lies after its origin. This is when a forecast was made. Swap them."
            raise problem("conflicting-fields", detail, "/origin")
        times = times if past is None else _with(times, past)
        if len(times) == 1:
            detail = (
                "the rows have only one `time`, which cannot show how many steps ahead it lies. "
                "Give `history`, or leave out `origin`."
            )
            raise problem("conflicting-fields", detail, "/origin")
        if not len(both := np.union1d(origins, times)):
            return cls(both, both)
        if kind == "number":
            refuse_short_years([both], "/time")
        counted, own = evenly_counted(both, kind), evenly_counted(times, kind)
        # An origin may lie between two times of an even series, as Prophet's cutoffs do.
        if _is_even(own):
            step = np.diff(counted[np.isin(both, times)]).min()
            if np.diff(counted).min() < _SAME_STEP * step:
                return cls(times, step_numbers(own))
        return cls(both, step_numbers(counted))

    def segments_for(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """Return the rows' segment columns, led by `horizon`. A given `horizon` is kept."""
        origin, time = fields["origin"].values, fields["time"].values
        given = (
            {} if fields.get("segments") is None else named_columns(fields["segments"], "/segments")
        )
        if len(origin) != len(time):
            return dict(given)
        horizons: Any = self._step_at(time) - self._step_at(origin)
        horizons = pa.array(horizons.astype(np.int64), mask=np.isnan(origin + time))
        return {HORIZON: Labels.of(horizons, "/origin"), **given}

    def _step_at(self, times: Floats) -> Floats:
        """Return each time's step. One between two known times is a step before the later."""
        if not len(self.times):
            return np.zeros(len(times))
        at = np.minimum(self.times.searchsorted(times), len(self.times) - 1)
        return np.asarray(self.steps[at] - (self.times[at] > times))


def _is_even(rising: Floats) -> bool:
    """Return whether three times or more all lie on the grid of their shortest spacing."""
    if len(rising) < 3:
        return False
    steps = np.diff(rising) / np.diff(rising).min()
    return bool((np.abs(steps - np.rint(steps)) < 0.05).all())


def _with(known: Floats, times: Times) -> Floats:
    distinct = pa.array(times.values, from_pandas=True).unique().drop_null()
    return np.asarray(np.union1d(known, distinct.to_numpy()))


def _check_same_clock(origin: Times, time: Times) -> None:
    if not origin.scale.is_like(time.scale):
        detail = (
            "this and `time` are unlike: numbers beside dates, or a time zone beside none. "
            "Write both in one way."
        )
        raise problem("conflicting-fields", detail, "/origin")
