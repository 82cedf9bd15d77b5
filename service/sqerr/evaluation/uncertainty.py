"""The standard error of a weighted mean m, under three assumptions about the rows.

Throughout, z = w (value − m) / Σw is a row's part in the error of m.
"""

from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import Floats, Ints, blocks
from sqerr.core.moments import Moments, pool
from sqerr.core.runs import Runs
from sqerr.evaluation.summary import Figures


class Estimate(NamedTuple):
    """One entry for each group."""

    mean: Floats
    standard_error: Floats
    units: Ints  # independent rows or clusters; the degrees of freedom are one fewer
    skew: Floats  # Σz³ / (Σz²)^1.5, the skewness of the mean; 0 where it is not kept
    largest: Floats


def independent(figures: Figures, name: str) -> Estimate:
    """n / (n − 1) · Σz². Without weights, this is the usual standard error."""
    plain = figures[name]
    unit, n = plain.exponent, plain.count

    def with_weights_to(power: int) -> tuple[Moments, Floats, Floats]:
        """Those moments, their mean's distance from m, and Σw^power / (Σw)^power."""
        powered = figures.get(f"{name}_w{power}", plain)
        shift = powered.weight_exponent - power * plain.weight_exponent
        share = np.ldexp(powered.weight / plain.weight**power, shift)
        return powered, np.ldexp(powered.mean_minus(plain), -unit), share

    squared, gap, share = with_weights_to(2)
    squares = share * (squared.variance_in(unit) + gap**2)
    skew: Floats = np.zeros(len(n))
    cubed, gap, share = with_weights_to(3)
    if cubed.third is not None:
        cubes = share * (cubed.third + 3 * gap * cubed.variance_in(unit) + gap**3)
        skew = _skew(cubes, squares)
    error = np.ldexp(np.sqrt(squares * n / np.maximum(n - 1, 1)), unit)
    return Estimate(plain.mean, error, n, skew, plain.largest)


def clustered(groups: Moments, clusters: Moments, owner: Ints) -> Estimate:
    """The jackknife, (G − 1) / G · Σ(m without that cluster − m)², in closed form.

    `owner` is each cluster's group, in rising order.
    """
    runs, moved = Runs.of_sorted(owner), np.zeros(len(owner))
    is_dominant = np.zeros(len(owner), dtype=bool)
    for block in blocks(len(owner)):
        own = groups[owner[block]]
        share = clusters[block].weight_over(own)
        gap = np.ldexp(clusters[block].mean_minus(own), -own.exponent)
        is_dominant[block] = share > 0.75
        moved[block] = gap * share / np.maximum(1 - share, 0.25)
    # For a cluster with most of the weight, 1 − share cancels. The others are pooled instead.
    has_rest = runs.max(is_dominant) & (runs.sizes > 1)
    if has_rest.any():
        others = np.flatnonzero(has_rest[owner] & ~is_dominant)
        own = groups[np.flatnonzero(has_rest)]
        gap = own.mean_minus(pool(clusters[others], owner[others]))
        moved[has_rest[owner] & is_dominant] = np.ldexp(gap, -own.exponent)
    squares, count = runs.sum(moved**2), runs.sizes
    error = np.ldexp(np.sqrt(squares * (count - 1) / count), groups.exponent)
    return Estimate(groups.mean, error, count, _skew(runs.sum(moved**3), squares), groups.largest)


def serial_inflation(
    values: Floats, weights: Floats | None, times: Ints, runs: Runs, groups: Moments, lags: int
) -> Floats:
    """The factor by which autocovariances in a Bartlett window widen each run's standard error.

    The window's sum equals Σ(sum of z over lags + 1 consecutive times)² / (lags + 1). That moving
    sum changes only where a row enters or leaves it, so absent rows and lags cost nothing.
    """
    z = (values - runs.spread(groups.mean)) - runs.spread(groups.mean_low)
    if weights is not None:
        z *= weights / runs.spread(runs.max(weights))
    peak = np.maximum(runs.max(z), -runs.min(z))
    z /= runs.spread(np.where(peak > 0, peak, 1.0))
    squares, before, width = runs.sum(z * z), np.append(0.0, np.cumsum(z)), lags + 1
    # Each run gets a stretch of time of its own, and a last time closes them all.
    stretch = int(times.max()) + 2 * width
    enters = np.append(times + runs.spread(np.arange(len(runs)) * stretch), len(runs) * stretch)
    for rows in blocks(len(z)):
        after = slice(rows.start + 1, rows.stop + 1)
        now, leaving = enters[rows], enters[rows] + width
        oldest, unseen = enters.searchsorted(now - width, "right"), enters.searchsorted(leaving)
        # The squared moving sum as each row enters, and as it leaves, times how long that lasts.
        z[rows] = (before[after] - before[oldest]) ** 2 * (
            np.minimum(enters[after], enters[oldest] + width) - now
        )
        z[rows] += (before[unseen] - before[after]) ** 2 * (
            np.minimum(enters[unseen], enters[after] + width) - leaving
        )
    ratio = np.divide(runs.sum(z) / width, squares, out=np.ones(len(runs)), where=peak > 0)
    return np.asarray(np.sqrt(ratio))


def _skew(cubes: Floats, squares: Floats) -> Floats:
    spread = squares**1.5
    return np.asarray(
        np.clip(np.divide(cubes, spread, out=np.zeros(len(spread)), where=spread > 0), -1, 1)
    )
