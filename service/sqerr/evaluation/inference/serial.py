"""Rows that depend on those near them in time: the clusters' jackknife, over stretches of time.

Neighbouring stretches may still be alike, so the variance is widened as for an AR(1). The constants
were tuned by trial, on real predictions and simulated ones (benchmarks/real.py, simulation.py).
"""

import numpy as np

from sqerr.evaluation.accumulators.cells import Cells
from sqerr.evaluation.inference.standard_error import StandardError, quotient
from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.persistence import inflation, persistence
from sqerr.numerics.runs import Runs

_MOST_STRETCHES = 32  # longer ones bring out persistence that hides under noise
_FEWEST_STRETCHES = 3  # to which `lags` can cut them


def in_stretches(cells: Cells, ranks: Ints, length: Ints, times: Floats, lags: int | None) -> Cells:
    """Return the cells joined into stretches of about equal length.

    Each cell lies at its rank, below the `length` of its group, which has so many distinct `times`.
    """
    count = np.minimum(length, _MOST_STRETCHES)
    if lags:
        by_lags = np.maximum((1.5 * times / (lags + 1)).astype(np.int64) + 1, _FEWEST_STRETCHES)
        count = np.minimum(count, by_lags)
    return cells.joined(ranks * count[cells.group] // length[cells.group])


def allowing_for_persistence(
    error: StandardError, runs: Runs, z: Floats, *, is_pooled: bool
) -> StandardError:
    """Widen the jackknife's error of each run of stretches.

    A short series cannot tell how long its errors persist, but a column's segments can together.
    Their pooled correlation needs less allowance for luck, and their many tests need truer tails.
    """
    sizes = runs.sizes
    z = quotient(z, runs.spread(runs.max(np.abs(z))))
    squares = runs.sum(z * z)
    lag_one = quotient(runs.sum(np.where(runs.ranks() > 0, z * np.roll(z, 1), 0.0)), squares)
    rho, power = persistence(lag_one, sizes), 1.0
    if is_pooled and np.count_nonzero(is_telling := (squares > 0) & (sizes > 2)) > 1:
        length = sizes[is_telling].mean()
        pooled = np.average(lag_one, weights=sizes * is_telling)
        rho, power = np.clip((pooled * length + 1) / max(length - 4, 1), 0, 0.95), 1.5
    factor = inflation(rho, sizes)
    return error._replace(
        value=error.value * np.sqrt(quotient(factor * (sizes - 1), sizes - factor)),
        degrees_of_freedom=np.maximum(error.degrees_of_freedom / factor**power, 1),
    )
