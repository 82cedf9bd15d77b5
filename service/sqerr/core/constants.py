"""The best constant prediction: overall, by group, and under absolute error."""

from typing import NamedTuple

import numpy as np

from sqerr.core import moments
from sqerr.core.arrays import EPSILON, Floats, Ints, unit_scaled
from sqerr.core.runs import group_rows, take
from sqerr.core.twofold import round_to_grid


class BayesRule(NamedTuple):
    groups: moments.Moments
    within_variance: float
    between_variance: float


def bayes_rule(values: Floats, weights: Floats | None, codes: Ints) -> BayesRule:
    """Split the variance into the part inside the groups and the part between their means."""
    order, runs = group_rows(codes)
    values, weights = values[order], take(weights, order)
    groups = moments.accumulate(values, weights, runs)
    whole = moments.pool(groups)
    # About the overall mean, nearly equal group means on an offset keep their differences.
    centre = np.broadcast_to(whole.mean, values.shape)
    centred = moments.accumulate(values, weights, runs, minus=centre, order=1)
    between = moments.pool(centred.without_spread()).variance[0]
    return BayesRule(
        groups, moments.mean(groups.variance, groups.weight_over(whole)), float(between)
    )


def median(values: Floats, weights: Floats | None) -> float:
    """The middle of the constants with the least weighted mean absolute error."""
    if weights is None:
        middle = [(len(values) - 1) // 2, len(values) // 2]
        low, high = np.partition(values, middle)[middle]
    else:
        order = np.argsort(values)
        scaled = unit_scaled(weights)[order]
        coarse = round_to_grid(scaled, 52 - len(values).bit_length())
        below = np.cumsum(coarse) + np.cumsum(scaled - coarse)
        # Weights of 0.1, 0.2, 0.3 must tie as 1, 2, 3 do, although they were rounded.
        half, slack = below[-1] / 2, 2 * EPSILON * below[-1]
        low, high = values[order[np.searchsorted(below, [half - slack, half + slack])]]
    return float(low if low == high else low / 2 + high / 2)
