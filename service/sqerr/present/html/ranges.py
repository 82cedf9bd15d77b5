"""The intervals that are drawn in a table's rows."""

from typing import NamedTuple

import numpy as np

from sqerr.present.axes import CELL_WIDTH, Axis, Scale
from sqerr.present.outline import Plot, Range, TextTable

# The axis reaches this many times as far from the guide as the median range does.
_REACH = 4
_FARTHEST = 1e300


class Whisker(NamedTuple):
    """A whisker is a range in per cent of the axis. What runs past an end gets an arrow there."""

    point: float | None  # None if it is past an end
    low: float
    high: float
    runs_left: bool
    runs_right: bool
    is_open: bool  # it has no upper bound


class Drawing(NamedTuple):
    """A drawing has the axis and the whiskers of a table's rows."""

    scale: Scale
    guide: float
    whiskers: list[Whisker | None]  # one for each row

    @property
    def key(self) -> str:
        """Return what the arrows mean, if there are any."""
        drawn = list(filter(None, self.whiskers))
        is_cut = any(each.runs_left or (each.runs_right and not each.is_open) for each in drawn)
        key = "A solid arrow marks what runs past the axis. " * is_cut
        is_open = any(each.is_open for each in drawn)
        return key + "An open arrow marks an interval with no bound." * is_open


def drawing_of(table: TextTable) -> Drawing | None:
    """Return the drawing of a table's ranges, or None if it has none."""
    ranges = [row.range for row in table.rows if row.range]
    if table.plot is None or not ranges:
        return None
    axis = _axis(table.plot, ranges)
    return Drawing(
        scale=axis.scale(CELL_WIDTH),
        guide=axis.at(table.plot.guide),
        whiskers=[row.range and _whisker(row.range, axis) for row in table.rows],
    )


def _axis(plot: Plot, ranges: list[Range]) -> Axis:
    """Return an axis that one huge interval runs off, so as not to squash the others."""
    ends = np.array([(each.low, each.point, each.high) for each in ranges])
    is_open = np.isinf(ends[:, 2])
    ends[is_open, 2] = 2 * ends[is_open, 1] - ends[is_open, 0]  # room to show that it goes on
    ends = ends.clip(-_FARTHEST, _FARTHEST)
    points = ends[[each.must_fit for each in ranges], 1]
    usual = np.quantile(np.abs(ends - plot.guide).max(axis=1), 0.5, method="lower")
    reach = max(_REACH * usual, 1.25 * np.abs(points - plot.guide).max(initial=0)) or np.inf
    low = np.clip(ends.min(), plot.guide - reach, plot.guide)
    high = np.clip(ends.max(), plot.guide, plot.guide + reach)
    return Axis.around(low, high, "change" if plot.is_change else "plain")


def _whisker(drawn: Range, axis: Axis) -> Whisker:
    return Whisker(
        point=axis.at(drawn.point) if axis.low <= drawn.point <= axis.high else None,
        low=axis.clamped(drawn.low),
        high=axis.clamped(drawn.high),
        runs_left=drawn.low < axis.low,
        runs_right=drawn.high > axis.high,
        is_open=drawn.high == np.inf,
    )
