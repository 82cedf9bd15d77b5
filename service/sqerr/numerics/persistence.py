"""How far the values of a series follow their neighbours, as those of an AR(1) do."""

import numpy as np

from sqerr.numerics.arrays import Floats, Ints

FEWEST_TIMES = 8  # that can show how a series varies and persists
_MOST = 0.85  # beyond it, a few dozen values are about one


def persistence(lag_one: Floats, count: Ints | int) -> Floats:
    """Return a cautious estimate of the correlation between neighbours.

    `lag_one` is the sample correlation of a centred series of `count` values. It is raised, since
    it is biased low and may be low by chance. Too short a series is taken to have none.
    """
    raised = (lag_one * count + 2) / np.maximum(count - 4, 1)
    return np.asarray(np.clip(raised, 0, _MOST) * (count >= FEWEST_TIMES))


def inflation(rho: Floats | float, count: Floats | Ints | float) -> Floats:
    """Return the variance of a mean of so many values, over that of independent ones."""
    return np.asarray((1 + rho) / (1 - rho) - 2 * rho * (1 - rho**count) / (count * (1 - rho) ** 2))
