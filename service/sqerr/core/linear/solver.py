"""Solve a least-squares problem in its working basis.

A float64 factorisation gives a first answer, and a transform T that makes the columns nearly
orthonormal. One more pass applies T and forms the residuals in double-double. What is left is a
problem with a condition number near 1, which float64 solves to the last digit.
"""

from dataclasses import dataclass

import numpy as np

from sqerr.core import twofold
from sqerr.core.arrays import EPSILON, Floats, norms
from sqerr.core.linear.design import Design, triangle_of
from sqerr.core.linear.rank import Rank, find_rank
from sqerr.core.twofold import Twofold

# Below this many values, the double-double pass costs a few milliseconds and always runs.
_ALWAYS_REFINE = 100_000
_QUICK_TOLERANCE = 1e-13
_TWOFOLD_NOISE = 2.0**-92


@dataclass(frozen=True)
class Solution:
    """All in working units."""

    coefficients: Twofold  # zero for the columns that are not kept
    sse: float
    transform: Floats  # T, with a row for every column and a column for every kept one
    polish: Floats  # the working columns @ T @ polish are orthonormal
    rank: Rank


def solve(design: Design) -> Solution:
    is_large = len(design.y) * design.parameters > _ALWAYS_REFINE
    quick = _solve_in_float64(design) if is_large and design.degree == 1 else None
    return quick or _solve_in_twofold(design)


def _solve_in_twofold(design: Design) -> Solution:
    triangle = design.triangle()
    rank = find_rank(design, triangle)
    kept, size = rank.kept, design.parameters
    transform, start = np.zeros((size, len(kept))), np.zeros(size)
    transform[kept], start[kept] = _first_answer(triangle_of(triangle[:, [*kept, size]]))

    to_basis_and_residual = np.zeros((size + 1, len(kept) + 1))
    to_basis_and_residual[:size] = np.column_stack([transform, -start])
    to_basis_and_residual[size, -1] = 1.0
    gram: Twofold = (np.zeros(()), np.zeros(()))
    against_residual = gram
    for rows in design.row_blocks():
        block = design.exact(design.x[rows], design.y[rows])
        high, low = twofold.matmul(block, (to_basis_and_residual, 0.0))
        residual, weighted = (high[:, -1:], low[:, -1:]), high
        if design.weights is not None:
            residual = twofold.multiply(residual, (design.weights[rows, None], 0.0))
            weighted = high * design.weights[rows, None]
        against_residual = twofold.add(against_residual, twofold.matmul((high.T, low.T), residual))
        gram = twofold.add(gram, (high.T @ weighted, 0.0))

    slope, first_sse = against_residual[0][:-1, 0], float(against_residual[0][-1, 0])
    polish = _inverse(np.linalg.cholesky(gram[0][:-1, :-1]).T)
    step = polish @ (polish.T @ slope)
    sse = first_sse - float(step @ slope)
    high, low = twofold.two_sum(start, transform @ step)

    # What is within the rounding of this arithmetic is zero, so that exact fits come out exact.
    reach = float(norms(triangle.T) @ np.append(np.abs(start), 1.0))
    is_noise = np.abs(high) < _TWOFOLD_NOISE * reach * norms(transform)
    high[is_noise] = low[is_noise] = 0.0
    if sse < 64 * EPSILON * first_sse + (_TWOFOLD_NOISE * reach) ** 2 or len(design.y) == len(kept):
        sse = 0.0
    return Solution((high, low), sse, transform, polish, rank)


def _solve_in_float64(design: Design) -> Solution | None:
    """Normal equations and one correction, or None unless every figure keeps 13 digits."""
    n, size = len(design.y), design.parameters
    gram: Twofold = (np.zeros(()), np.zeros(()))
    for rows in design.row_blocks():
        block = design.rounded(rows)
        gram = twofold.add(gram, (block.T @ block, 0.0))
    try:
        triangle = np.linalg.cholesky(gram[0]).T
    except np.linalg.LinAlgError:
        return None
    rank, lengths = find_rank(design, triangle), norms(triangle.T)
    transform, start = _first_answer(triangle)
    inflation = float((norms(transform) * lengths[:size]).max()) ** 2
    if rank.condition_number is None or 4 * EPSILON * inflation > _QUICK_TOLERANCE:
        return None

    # Each row's rounding acts as a little extra noise in y, so it moves a coefficient by a
    # fraction of its standard error.
    rounding = EPSILON * float(norms(lengths * np.append(start, 1.0))) / np.sqrt(n)
    (to_caller, _), _ = design.to_caller()
    coefficients = to_caller @ start
    if design.intercept:
        coefficients[0] += design.y_shift.offset[0]
    drift = rounding * norms(to_caller @ transform)
    if (
        4 * rounding > _QUICK_TOLERANCE * triangle[size, size]
        or (drift > _QUICK_TOLERANCE * np.abs(coefficients)).any()
    ):
        return None

    sums: Twofold = (np.zeros(()), np.zeros(()))
    to_residual = np.append(-start, 1.0)
    for rows in design.row_blocks():
        block = design.rounded(rows)
        block[:, -1] = block @ to_residual
        sums = twofold.add(sums, (block[:, -1] @ block, 0.0))
    step = transform.T @ sums[0][:-1]
    solved, sse = twofold.two_sum(start, transform @ step), float(sums[0][-1] - step @ step)
    return Solution(solved, sse, transform, np.eye(size), rank)


def _first_answer(triangle: Floats) -> tuple[Floats, Floats]:
    """The inverse of the columns' R, and the coefficients."""
    from scipy.linalg import solve_triangular

    return _inverse(triangle[:-1, :-1]), solve_triangular(triangle[:-1, :-1], triangle[:-1, -1])


def _inverse(triangle: Floats) -> Floats:
    from scipy.linalg import solve_triangular

    return np.asarray(solve_triangular(triangle, np.eye(len(triangle))))
