"""Which columns are independent, given that the input itself was rounded."""

from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import EPSILON, Floats, Ints, norms
from sqerr.core.linear.design import Design


class Rank(NamedTuple):
    kept: Ints  # independent columns of the working matrix, in rising order
    null_space: Floats  # one column for each dependency among the working columns
    condition_number: float | None  # of the centred columns at unit length


def find_rank(design: Design, triangle: Floats) -> Rank:
    """Judge the centred columns, each in units of its own rounding noise.

    Centring magnifies the rounding of a column with an offset. Were that ignored, Celsius beside
    Kelvin would pass as independent.
    """
    from scipy.linalg import qr, svdvals

    first, size = int(design.intercept), design.parameters
    if powers := design.powers:
        is_full = powers.rank == size
        known = powers.condition_number(triangle[:size, :size]) if is_full else None
        return Rank(np.arange(powers.rank), np.eye(size)[:, powers.rank :], known)
    centred = triangle[first:size, first:size]
    noise = 32 * EPSILON * norms(triangle[:size, first:size].T)
    if design.intercept:
        # The heaviest row's rounding moves the mean with it, so only the other rows' counts.
        weights = design.weights
        rest = len(design.y) if weights is None else np.delete(weights, weights.argmax()).sum()
        noise += 2 * EPSILON * np.abs(design.x_shift.offset) * np.sqrt(rest)
    noise[noise == 0] = 1.0
    scaled = centred / noise
    rank = int((svdvals(scaled) > 1).sum())
    if rank == size - first:
        singular = svdvals(centred / norms(centred.T))
        condition = float(singular[0] / singular[-1]) if rank else 1.0
        return Rank(np.arange(size), np.empty((size, 0)), condition)

    pivots = qr(scaled, mode="r", pivoting=True)[1]
    kept, spare = np.sort(pivots[:rank]), np.sort(pivots[rank:])
    recipe = np.linalg.lstsq(scaled[:, kept], scaled[:, spare], rcond=0)[0]
    # An entry that noise could explain is no part of the dependency.
    doubt = norms(np.linalg.pinv(scaled[:, kept], rcond=0))[:, None] * (1 + norms(recipe.T))
    recipe[(np.abs(recipe) < doubt) & (doubt < 1e-3)] = 0.0
    null_space = np.zeros((size, len(spare)))
    null_space[first + kept] = -recipe * noise[spare] / noise[kept, None]
    null_space[first + spare, np.arange(len(spare))] = 1.0
    if design.intercept:
        null_space[0] = -(triangle[0, 1:size] @ null_space[1:]) / triangle[0, 0]
    return Rank(np.concatenate([np.arange(first), first + kept]), null_space, None)
