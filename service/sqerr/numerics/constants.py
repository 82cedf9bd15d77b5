"""The best constant prediction: overall, by group, and under absolute error."""

import numpy as np

from sqerr.numerics.arrays import EPSILON, Floats, Ints, blocks, unit_scaled
from sqerr.numerics.double_double import round_to_grid
from sqerr.numerics.moments import Moments, Quantity, accumulate_groups, mean, pool
from sqerr.numerics.sums import BlockSums


def bayes_rule(
    values: Floats, weights: Floats | None, codes: Ints, count: int
) -> tuple[Moments, float, float]:
    """Return the groups' moments, the variance within them, and that between their means."""

    def by_group(quantity: Quantity) -> Moments:
        return accumulate_groups({0: quantity}, weights, codes, count)[0]

    groups = by_group(Quantity(values))
    between = pool(groups.without_spread())
    if between.variance_in(groups.exponent.max()) < 1e-18:
        # About the overall mean, nearly equal group means on an offset keep their differences.
        centre = np.broadcast_to(between.mean, values.shape)
        between = pool(by_group(Quantity(values, minus=centre, order=1)).without_spread())
    within = mean(groups.variance, groups.weight_over(between))
    return groups, within, float(between.variance[0])


def mean_distance(values: Floats, weights: Floats | None, constant: float) -> float:
    """Return the mean absolute error of a constant."""
    sums = BlockSums(weights)
    for rows in blocks(len(values)):
        sums.add(rows, np.abs(values[rows] - constant))
    return sums.means()[0]


def median(values: Floats, weights: Floats | None) -> float:
    """Return the middle of the constants with the least weighted mean absolute error."""
    if weights is None:
        # Partitioning at one place is several times faster than at two.
        middle = len(values) // 2
        parted = np.partition(values, middle)
        high = parted[middle]
        low = high if len(values) % 2 else parted[:middle].max()
    else:
        order = np.argsort(values)
        scaled = unit_scaled(weights)[order]
        coarse = round_to_grid(scaled, 52 - len(values).bit_length())
        below = np.cumsum(coarse) + np.cumsum(scaled - coarse)
        # Weights of 0.1, 0.2, 0.3 must tie as 1, 2, 3 do, although they were rounded.
        half = below[-1] / 2
        slack = 2 * EPSILON * below[-1]
        low, high = values[order[np.searchsorted(below, [half - slack, half + slack])]]
    return float(low if low == high else low / 2 + high / 2)
