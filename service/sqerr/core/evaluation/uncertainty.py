"""The standard error of a weighted mean m, under three assumptions about the rows.

Throughout, z = w (value − m) / Σw is a row's part in the error of m.
"""

from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import Floats, Ints
from sqerr.core.evaluation.summary import Figures
from sqerr.core.moments import Moments
from sqerr.core.runs import Runs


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
    runs, own = Runs.of_sorted(owner), groups[owner]
    shift = clusters.weight_exponent - own.weight_exponent
    weight, weight_low = np.ldexp(clusters.weight, shift), np.ldexp(clusters.weight_low, shift)
    rest = (own.weight - weight) + (own.weight_low - weight_low)
    gap = np.ldexp(clusters.mean_minus(own), -own.exponent)
    moved = np.divide(weight * gap, rest, out=np.zeros(len(gap)), where=rest > 0)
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
    peak = runs.max(np.abs(z))
    z /= runs.spread(np.where(peak > 0, peak, 1.0))
    # Each run gets a stretch of time of its own.
    width = lags + 1
    entering = times + runs.spread(np.arange(len(runs)) * (int(times.max()) + width + 1))
    events = np.concatenate([entering, entering + width])
    order = np.argsort(events, kind="stable")
    moving = np.cumsum(np.concatenate([z, -z])[order])
    lasting = np.diff(events[order], append=0)
    lasting[2 * (runs.starts + runs.sizes) - 1] = 0
    windowed = Runs(2 * runs.starts, 2 * runs.length).sum(moving**2 * lasting) / width
    return np.asarray(
        np.sqrt(np.divide(windowed, runs.sum(z * z), out=np.ones(len(runs)), where=peak > 0))
    )


def _skew(cubes: Floats, squares: Floats) -> Floats:
    spread = squares**1.5
    return np.asarray(
        np.clip(np.divide(cubes, spread, out=np.zeros(len(spread)), where=spread > 0), -1, 1)
    )
