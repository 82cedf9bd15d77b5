"""Sums of the two losses that formats 1 and 2 lack, from those of their difference.

The baseline's sums by cell follow exactly. The variances, and format 1's sums of a segment's loss,
are estimates.
"""

from dataclasses import replace

import numpy as np

from sqerr.evaluation.accumulators.base import Accumulator
from sqerr.evaluation.accumulators.cells import Cells
from sqerr.evaluation.accumulators.clusters import ClusterSums
from sqerr.evaluation.accumulators.positions import PositionSums
from sqerr.evaluation.accumulators.times import TimeSums
from sqerr.evaluation.inference.contrasts import FAR
from sqerr.evaluation.inference.independent import by_row, sum_of_shares
from sqerr.evaluation.inference.standard_error import quotient
from sqerr.evaluation.losses import (
    BASELINE_SQUARED,
    DIFFERENCE,
    SQUARED,
    MomentsByStatistic,
    Statistic,
)
from sqerr.evaluation.summary import Breakdown, Summary
from sqerr.numerics.arrays import Floats


def with_estimates(summary: Summary) -> Summary:
    """Return the summary with all the sums that a test of the ratio needs."""
    return summary.with_each_breakdown(_completed)


def _completed(breakdown: Breakdown) -> Breakdown:
    moments = breakdown.moments
    if DIFFERENCE not in moments or not breakdown.labels:
        return breakdown
    candidate, baseline = moments[SQUARED].mean, moments[BASELINE_SQUARED].mean
    share = quotient(candidate, candidate + baseline)

    def filled(cells: Cells) -> Cells:
        if (gap := cells.z.get(DIFFERENCE)) is None:
            return cells
        own = cells.z.get(SQUARED, gap * cells.runs.spread(share))
        other = (own - gap) * cells.runs.spread(candidate < FAR * baseline)
        return replace(cells, z={SQUARED: own, BASELINE_SQUARED: other, **cells.z})

    found: list[ClusterSums | TimeSums | PositionSums] = []
    each: Accumulator
    for each in breakdown.accumulators:
        if isinstance(each, ClusterSums | TimeSums):
            found.append(replace(each, cells=filled(each.cells)))
        elif isinstance(each, PositionSums):
            found.append(each.with_cells(filled(each.cells)))
    finest = max((each.cells for each in found), key=lambda cells: len(cells.place), default=None)
    return replace(breakdown, moments=_with_variances(moments, share, finest)).with_(*found)


def _with_variances(
    moments: MomentsByStatistic, share: Floats, cells: Cells | None
) -> MomentsByStatistic:
    gap, own, other = (by_row(moments, each) for each in (DIFFERENCE, SQUARED, BASELINE_SQUARED))
    if gap is None or other is not None:
        return moments
    if own is None:
        errors = {SQUARED: gap.value * share, BASELINE_SQUARED: gap.value * (1 - share)}
    else:
        correlation = _correlation(own.value, gap.value, share, cells)
        unshared = np.sqrt(2 * own.value) * np.sqrt(gap.value * (1 - correlation))
        error = np.hypot(own.value - gap.value, unshared)
        errors = {BASELINE_SQUARED: np.minimum(error, moments[BASELINE_SQUARED].mean)}
    for statistic, error in errors.items():
        moments = moments | _with_error(moments, statistic, error)
    return moments


def _correlation(own: Floats, gap: Floats, share: Floats, cells: Cells | None) -> Floats:
    """Estimate the correlation between the candidate's loss and the difference of the losses."""
    if cells and DIFFERENCE in cells.z:
        runs = cells.runs
        first = quotient(cells.z[SQUARED], runs.spread(own))
        second = quotient(cells.z[DIFFERENCE], runs.spread(gap))
        lengths = np.sqrt(runs.sum(first**2) * runs.sum(second**2))
        return np.clip(quotient(runs.sum(first * second), lengths), -1, 1)
    # Otherwise both losses are taken to vary in proportion to their means.
    a, b = share, 1 - share
    between = quotient(a * a + b * b - (a * quotient(gap, own)) ** 2, 2 * a * b)
    between = np.clip(between, 0, quotient(np.minimum(a, b), np.maximum(a, b)))
    length = np.sqrt(np.maximum(a * a + b * b - 2 * between * a * b, 0))
    return np.clip(quotient(a - between * b, length), -1, 1)


def _with_error(
    moments: MomentsByStatistic, statistic: Statistic, error: Floats
) -> MomentsByStatistic:
    """Return moments of the statistic from which `by_row` gives this standard error."""
    own = plain = moments[statistic]
    if gap := moments.get(DIFFERENCE._replace(weight_power=2)):
        statistic = statistic._replace(weight_power=2)
        own = replace(gap, mean=plain.mean, mean_low=plain.mean_low, largest=plain.largest)
        if candidate := moments.get(SQUARED._replace(weight_power=2)):
            mean = np.clip(candidate.mean_minus(gap), 0, plain.largest)
            own = replace(own, mean=mean, mean_low=0 * mean)
    squares = np.ldexp(error, -plain.exponent) ** 2 * (plain.count - 1) / plain.count
    shift = np.ldexp(own.mean_minus(plain), -plain.exponent)
    second = np.clip(squares / sum_of_shares(plain, own, 2) - shift**2, 0, 1)
    return {statistic: replace(own, second=second, third=None)}
