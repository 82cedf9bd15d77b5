"""Which columns are independent, given that the input itself was rounded."""

from typing import NamedTuple

import numpy as np

from sqerr.linear.design import Design
from sqerr.linear.lapack import back_substitute, finite, inverse, qr_triangle
from sqerr.numerics.arrays import EPSILON, Floats, Ints, norms


class ColumnRank(NamedTuple):
    """The rank says which columns are independent, and how the others depend on them."""

    kept: Ints  # independent columns of the working matrix, in rising order
    null_space: Floats  # one column for each dependency among the working columns
    condition_number: float | None  # of the centred columns at unit length


def find_rank(design: Design, triangle: Floats) -> ColumnRank:
    """Judge what the columns add to those known to be independent, in units of their rounding.

    Known are the intercept, and the polynomials that x has enough distinct values for.
    """
    size = design.parameters
    known = np.arange(design.powers.rank if design.powers else int(design.intercept))
    judged = np.arange(design.x_columns.stop if design.powers else len(known), size)
    spare_powers = np.eye(size)[:, len(known) : size - len(judged)]
    square = triangle[:size, :size]
    if spare_powers.size and len(judged):
        square = qr_triangle(square[:, [*known, *judged]])
    top, rest = slice(len(known)), slice(len(known), len(known) + len(judged))

    noise = 32 * EPSILON * norms(square[:, rest].T) + _noise_of_offsets(design)[judged]
    noise[noise == 0] = 1.0
    scaled = finite(square[rest, rest] / noise)
    rank = int((np.linalg.svdvals(scaled) > 1).sum())
    if rank == len(judged):
        condition = None if spare_powers.size else _condition_number(design, square)
        return ColumnRank(np.concatenate([known, judged]), spare_powers, condition)

    kept, dependencies = _dependencies(scaled, rank, noise)
    null_space = np.zeros((size, dependencies.shape[1]))
    null_space[judged] = dependencies
    null_space[known] = -back_substitute(square[top, top], square[top, rest] @ dependencies)
    if design.powers:  # what rounding alone left of a power is no part of the dependency
        null_space[known] *= np.abs(null_space[known]) > 1e-11
    return ColumnRank(
        np.concatenate([known, judged[kept]]), np.hstack([null_space, spare_powers]), None
    )


def _noise_of_offsets(design: Design) -> Floats:
    """Centring magnifies the rounding of a column with an offset.

    Were that ignored, Celsius beside Kelvin would pass as independent.
    """
    # The heaviest row's rounding moves the mean with it, so only the other rows' counts.
    weights = design.weights
    rest = len(design.y) if weights is None else np.delete(weights, weights.argmax()).sum()
    return np.asarray(2 * EPSILON * np.abs(design.offsets) * np.sqrt(rest))


def _dependencies(scaled: Floats, rank: int, noise: Floats) -> tuple[Ints, Floats]:
    """The columns to keep, and for each other one a combination of columns that is zero."""
    from scipy.linalg import qr

    pivots = qr(scaled, mode="r", pivoting=True)[1]
    kept, spare = np.sort(pivots[:rank]), np.sort(pivots[rank:])
    recipe = np.linalg.lstsq(scaled[:, kept], scaled[:, spare], rcond=0)[0]
    # An entry that noise could explain is no part of the dependency.
    doubt = norms(np.linalg.pinv(scaled[:, kept], rcond=0))[:, None] * (1 + norms(recipe.T))
    recipe[(np.abs(recipe) < doubt) & (doubt < 1e-3)] = 0.0
    combinations = np.zeros((len(noise), len(spare)))
    combinations[kept] = -recipe * noise[spare] / noise[kept, None]
    combinations[spare, np.arange(len(spare))] = 1.0
    return kept, combinations


def _condition_number(design: Design, triangle: Floats) -> float:
    """That of the caller's centred columns at unit length, from R of the working ones."""
    slopes = slice(int(design.intercept), None)
    centred = triangle[slopes, slopes]
    if not centred.size:
        return 1.0
    if not design.powers:
        singular = np.linalg.svdvals(centred / norms(centred.T))
        return float(singular[0] / singular[-1])
    to_powers = design.to_caller[0][0][slopes, slopes]
    powers = centred @ inverse(to_powers)
    lengths = norms(powers.T)
    # The least singular value would drown in rounding. The inverse's greatest does not.
    inverted = finite(lengths[:, None] * to_powers @ inverse(centred))
    return float(np.linalg.norm(finite(powers / lengths), 2) * np.linalg.norm(inverted, 2))
