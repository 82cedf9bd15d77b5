"""The charts of the errors over time."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from sqerr.evaluation.results import Change, Drift, Span
from sqerr.numerics.arrays import Floats
from sqerr.present.axes import Axis, Kind
from sqerr.present.outline import Chart, Series, Subject

_DAY = 86_400
_GAP = 1.5  # a stretch without rows, in usual distances between spans
_THIN = 0.1  # of a usual span's rows


def charts_of(
    spans: Sequence[Span], subject: Subject, change: Change | None, drift: Drift | None, name: str
) -> list[Chart]:
    """Return the charts of the RMSE and of the mean error over time. `name` is the RMSE's."""
    starts, ends = np.array([[_seconds(span.start), _seconds(span.end)] for span in spans]).T
    middles = starts / 2 + ends / 2
    is_calendar = isinstance(spans[0].start, str)
    margin = 2 * _DAY if is_calendar and len(spans) == 1 else 0
    kind: Kind = "calendar" if is_calendar else "plain"
    time = Axis.around(starts[0] - margin, ends[-1] + margin, kind)
    usual = np.median(np.diff(middles)) if len(spans) > 1 else 0.0
    gaps = np.flatnonzero(starts[1:] - ends[:-1] > _GAP * usual) + 1

    counts = np.array([span.n for span in spans])
    is_thin = counts < _THIN * np.median(counts)

    def parted(values: Floats) -> tuple[Floats, Floats]:
        values = np.where(is_thin, np.nan, values)
        return np.insert(middles, gaps, np.nan), np.insert(values, gaps, np.nan)

    def thin(values: Floats) -> list[Series]:
        points = middles[is_thin], values[is_thin]
        return [Series("dots", *points, "faint", "Few rows")] if is_thin.any() else []

    rmse = np.sqrt([span.mse for span in spans])
    baseline = np.sqrt(np.array([span.baseline_mse for span in spans], float))
    lines = [Series("dotted", *parted(rmse))]
    if not np.isnan(baseline).all():
        other = Series("dotted", *parted(baseline), "other", subject.baseline)
        lines = [other, lines[0]._replace(name=subject.candidate)]
    reference = drift.reference_mse**0.5 if drift else 0.0
    top = 1.08 * float(np.nanmax([*rmse, *baseline, reference])) or 1.0
    lines += thin(rmse)
    if drift:
        lines.append(Series("line", time.ends, [reference] * 2, "guide", "Reference"))
    if change:
        lines.append(Series("line", [_seconds(change.time)] * 2, [0, top], "far", "Change"))
    errors = Chart(
        title=f"{name} over time",
        caption="Each point is a span of time. Lower is better."
        + " The line breaks where there are no rows." * bool(len(gaps)),
        x_title=subject.time or "Time",
        y_title=name,
        x=time,
        y=Axis(0.0, top),
        series=lines,
        shape="long",
    )

    means = np.array([span.mean_error for span in spans])
    bias = errors._replace(
        title="Mean error over time",
        caption=f"Above 0, {subject.candidate} predicted too low.",
        y_title="Observed − predicted",
        y=Axis.around(min(means.min(), 0.0), max(means.max(), 0.0)),
        series=[
            Series("line", time.ends, [0, 0], "guide"),
            Series("dotted", *parted(means)),
            *thin(means),
        ],
    )
    return [errors, bias]


def _seconds(time: float | str) -> float:
    """Return seconds since 1970 on the date's own clock, so that ticks read as the table does."""
    if isinstance(time, str):
        return datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp()
    return time
