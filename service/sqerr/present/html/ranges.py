"""The intervals that are drawn in a table's rows."""

from typing import NamedTuple

import numpy as np

from sqerr.present.html.axes import CELL_WIDTH, Axis, Scale
from sqerr.present.outline import Plot, Range, Table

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


class Drawing(NamedTuple):
    """A drawing has the axis and the whiskers of a table's rows."""

    scale: Scale
    guide: float
    whiskers: list[Whisker | None]  # one for each row

    @property
    def has_arrows(self) -> bool:
        """Return whether any whisker runs past the axis."""
        return any(each and (each.runs_left or each.runs_right) for each in self.whiskers)


def drawing_of(table: Table) -> Drawing | None:
    """Return the drawing of a table's ranges, or None if it has none."""
    ranges = [row.range for row in table.rows if row.range]
    if table.plot is None or not ranges:
        return None
    axis = _axis(table.plot, ranges)
    return Drawing(
        scale=axis.scale(CELL_WIDTH, is_change=table.plot.is_change),
        guide=axis.at(table.plot.guide),
        whiskers=[row.range and _whisker(row.range, axis) for row in table.rows],
    )


def _axis(plot: Plot, ranges: list[Range]) -> Axis:
    """Return an axis that one huge interval runs off, so as not to squash the others."""
    ends = np.array([(each.low, each.point, each.high) for each in ranges])
    ends = ends.clip(-_FARTHEST, _FARTHEST)
    points = ends[[each.must_fit for each in ranges], 1]
    usual = np.quantile(np.abs(ends - plot.guide).max(axis=1), 0.5, method="lower")
    reach = max(_REACH * usual, 1.25 * np.abs(points - plot.guide).max(initial=0)) or np.inf
    low = np.clip(ends.min(), plot.guide - reach, plot.guide)
    high = np.clip(ends.max(), plot.guide, plot.guide + reach)
    return Axis.around(low, high)


def _whisker(drawn: Range, axis: Axis) -> Whisker:
    return Whisker(
        point=axis.at(drawn.point) if axis.low <= drawn.point <= axis.high else None,
        low=axis.clamped(drawn.low),
        high=axis.clamped(drawn.high),
        runs_left=drawn.low < axis.low,
        runs_right=drawn.high > axis.high,
    )
