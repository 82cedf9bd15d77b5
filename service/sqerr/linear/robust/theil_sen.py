"""The Theil-Sen line."""

import math

import numpy as np

from sqerr.linear.robust.outliers import RobustFit, with_outliers
from sqerr.numerics.arrays import Floats, with_checkpoints


def theil_sen(x: Floats, y: Floats) -> RobustFit:
    """Return the line with the median slope of all pairs with distinct x, and median residual 0."""
    column = x[:, 0]
    order = np.argsort(column)
    slope = _median_slope(column[order], y[order])
    middle = order[len(y) // 2]  # measured from this x, an offset costs the residuals no digits
    left = y - slope * (column - column[middle])
    level = float(np.median(left))
    return with_outliers(x, y, np.array([level - slope * column[middle], slope]), left - level)


def _median_slope(x: Floats, y: Floats) -> float:
    """For rising x. Only the slopes near the median are kept, not all n²/2 of them."""
    if x[0] == x[-1]:
        return 0.0
    random, n = np.random.default_rng(0), len(x)
    first, second = random.integers(n, size=(2, min(n * n, 10**6)))
    is_pair = x[first] != x[second]
    sample = np.sort((y[first] - y[second])[is_pair] / (x[first] - x[second])[is_pair])
    middle, margin = len(sample) // 2, 8 * math.isqrt(len(sample))
    low, high = -math.inf, math.inf
    if margin < middle - 1:  # sixteen standard deviations of the sample's median to either side
        low, high = sample[middle - margin], sample[middle + margin]
    pairs = up_to_low = 0
    inside = []
    for gap in with_checkpoints(range(1, n)):
        run = x[gap:] - x[:-gap]
        slopes = (y[gap:] - y[:-gap])[run > 0] / run[run > 0]
        inside.append(slopes[(slopes > low) & (slopes < high)])
        pairs += len(slopes)
        up_to_low += int(np.count_nonzero(slopes <= low))
    ranked = np.concatenate([[low], np.sort(np.concatenate(inside)), [high]])
    ranks = np.array([(pairs - 1) // 2, pairs // 2]) - up_to_low + 1
    return float(ranked[np.clip(ranks, 0, len(ranked) - 1)].mean())
