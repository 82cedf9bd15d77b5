"""Charts of the errors over time."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from sqerr.evaluation.results import Span
from sqerr.numerics.arrays import Floats
from sqerr.present.html.axes import TIMELINE_WIDTH, Axis
from sqerr.present.html.charts import Chart, LegendEntry, Mark, line_through
from sqerr.present.outline import Subject

_MOST_DOTS = 40


def charts_of(spans: Sequence[Span], subject: Subject) -> list[Chart]:
    """Return the charts of the RMSE and of the mean error over time."""
    middles = np.array([_seconds(span.start) / 2 + _seconds(span.end) / 2 for span in spans])
    is_calendar = isinstance(spans[0].start, str)
    time = Axis.around(middles.min(), middles.max())
    if is_calendar and len(spans) == 1:
        time = Axis(middles[0] - 2 * 86400, middles[0] + 2 * 86400)
    x = time.at(middles)

    rmse = np.sqrt([span.mse for span in spans])
    baseline = np.sqrt(np.array([span.baseline_mse for span in spans], float))
    size = Axis(0.0, 1.08 * float(np.nanmax([rmse, baseline])) or 1.0)
    has_baseline = not np.isnan(baseline).all()
    legend = [LegendEntry("curve", subject.candidate), LegendEntry("baseline", subject.baseline)]
    errors = Chart(
        title="RMSE over time",
        caption="Each point is a span of time. Lower is better.",
        x_title=subject.time or "Time",
        y_title="RMSE",
        x=time.calendar_scale() if is_calendar else time.scale(TIMELINE_WIDTH),
        y=size.scale(),
        marks=[*_series("baseline", x, size.at(baseline)), *_series("curve", x, size.at(rmse))],
        legend=legend if has_baseline else [],
    )

    means = np.array([span.mean_error for span in spans])
    bias = Axis.around(min(means.min(), 0.0), max(means.max(), 0.0))
    drift = errors._replace(
        title="Mean error over time",
        caption=f"Above 0, {subject.candidate} predicted too low.",
        y_title="Observed − predicted",
        y=bias.scale(),
        marks=[
            Mark("guide", f"M0 {100 - bias.at(0):.2f}H100"),
            *_series("curve", x, bias.at(means)),
        ],
        legend=[],
    )
    return [errors, drift]


def _seconds(time: float | str) -> float:
    """Return seconds since 1970 on the date's own clock, so that ticks read as the table does."""
    if isinstance(time, str):
        return datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp()
    return time


def _series(style: str, x: Floats, heights: Floats) -> list[Mark]:
    """Return a line that breaks where a height is NaN, with dots if there are few."""
    known = np.flatnonzero(~np.isnan(heights))
    y = 100 - heights
    runs = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    marks = [Mark(style, "".join(line_through(x[run], y[run]) for run in runs if len(run)))]
    if len(known) <= _MOST_DOTS:
        marks.append(
            Mark(f"{style} dotted", "".join(f"M{x[at]:.2f} {y[at]:.2f}h0" for at in known))
        )
    return marks
