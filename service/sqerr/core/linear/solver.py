"""Solve a least-squares problem in its working basis.

A float64 factorisation gives a first answer, and a transform T that makes the columns nearly
orthonormal. One more pass forms the residuals, and applies T, in double-double. What is left is a
problem with a condition number near 1, which float64 solves to the last digit.

A large, well-conditioned problem skips what cheap error bounds show that it does not need.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sqerr.core import twofold
from sqerr.core.arrays import EPSILON, Floats, norms
from sqerr.core.linear.design import Design, triangle_of
from sqerr.core.linear.rank import Rank, find_rank
from sqerr.core.twofold import Layers, Twofold

# Below this many values, the full method costs a few milliseconds and always runs.
_LARGE = 100_000
_TOLERANCE = 1e-13
_TWOFOLD_NOISE = 2.0**-90
_ZERO: Twofold = (np.zeros(()), np.zeros(()))


@dataclass(frozen=True)
class Solution:
    """All in working units."""

    coefficients: Twofold  # zero for the columns that are not kept
    sse: float
    transform: Floats  # T, with a row for every column and a column for every kept one
    polish: Floats  # the working columns @ T @ polish are orthonormal
    rank: Rank


class _Start(NamedTuple):
    coefficients: Floats
    transform: Floats
    rank: Rank
    reach: float  # the length of the terms that cancel in the residuals
    rough_sse: float | None = None  # known only where T needs no polish
    is_mild: bool = False  # the condition number is below about 1e4


def solve(design: Design) -> Solution:
    is_large = len(design.y) * design.parameters > _LARGE and design.degree == 1
    start = (_start_by_cholesky(design) if is_large else None) or _start_by_qr(design)
    if _float64_is_enough(design, start):
        return _correct_in_float64(design, start)
    return _correct_in_twofold(design, start)


def _start_by_qr(design: Design) -> _Start:
    triangle, size = design.triangle(), design.parameters
    rank = find_rank(design, triangle)
    reduced = triangle_of(triangle[:, [*rank.kept, size]])
    transform = np.zeros((size, len(rank.kept)))
    transform[rank.kept] = _inverse(reduced[:-1, :-1])
    coefficients = np.zeros(size)
    coefficients[rank.kept] = _solved(reduced[:-1, :-1], reduced[:-1, -1])
    reach = float(norms(triangle.T) @ np.append(np.abs(coefficients), 1.0))
    return _Start(coefficients, transform, rank, reach)


def _start_by_cholesky(design: Design) -> _Start | None:
    """From the normal equations, unless squaring the condition number costs half the digits."""
    total = _ZERO
    for rows in design.row_blocks():
        block = design.rounded(rows)
        total = twofold.add(total, (block.T @ block, 0.0))
    gram, lengths = total[0], np.sqrt(np.diag(total[0]))
    try:
        triangle = np.linalg.cholesky(gram[:-1, :-1]).T
    except np.linalg.LinAlgError:
        return None
    transform = _inverse(triangle)
    inflation = float((norms(transform) * lengths[:-1]).max()) ** 2
    if not inflation < 1e8:
        return None
    if (rank := find_rank(design, triangle)).condition_number is None:
        return None
    explained = transform.T @ gram[:-1, -1]
    coefficients = transform @ explained
    reach = float(norms(lengths * np.append(coefficients, 1.0)))
    needs_polish = 4 * EPSILON * inflation > _TOLERANCE
    rough_sse = None if needs_polish else float(gram[-1, -1] - explained @ explained)
    return _Start(coefficients, transform, rank, reach, rough_sse, is_mild=True)


def _float64_is_enough(design: Design, start: _Start) -> bool:
    """Rounding acts as a little noise in y, and moves the figures as such noise would."""
    noise = EPSILON * start.reach / np.sqrt(len(design.y))
    if start.rough_sse is None or (4 * noise / _TOLERANCE) ** 2 >= start.rough_sse:
        return False
    (to_caller, _), _ = design.to_caller()
    coefficients = to_caller @ start.coefficients
    coefficients[: int(design.intercept)] += design.y_shift.offset
    drift = noise * norms(to_caller @ start.transform)
    return bool((drift < _TOLERANCE * np.abs(coefficients)).all())


def _correct_in_float64(design: Design, start: _Start) -> Solution:
    sums, to_residual = _ZERO, np.append(-start.coefficients, 1.0)
    for rows in design.row_blocks():
        block = design.rounded(rows)
        block[:, -1] = block @ to_residual
        sums = twofold.add(sums, (block[:, -1] @ block, 0.0))
    step = start.transform.T @ sums[0][:-1]
    coefficients = twofold.two_sum(start.coefficients, start.transform @ step)
    sse = float(sums[0][-1] - step @ step)
    return Solution(coefficients, sse, start.transform, np.eye(len(step)), start.rank)


def _correct_in_twofold(design: Design, start: _Start) -> Solution:
    transform, noise = start.transform, _TWOFOLD_NOISE * start.reach
    polish: Floats = np.eye(transform.shape[1])
    coefficients: Twofold = start.coefficients, np.zeros(design.parameters)
    for with_gram in (start.rough_sse is None, False):
        slope, first_sse, gram = _measure(design, coefficients, start, with_gram)
        polish = _inverse(np.linalg.cholesky(gram).T) if with_gram else polish
        step = polish @ (polish.T @ slope)
        sse = first_sse - float(step @ slope)
        coefficients = twofold.add(coefficients, (transform @ step, 0.0))
        # In a nearly exact fit, the first answer's error can dwarf the residuals. Then go again.
        if sse > first_sse / 30 or first_sse <= noise**2:
            break

    # What is within the rounding of this arithmetic is zero, so that exact fits come out exact.
    is_noise = np.abs(coefficients[0]) < noise * norms(transform)
    coefficients[0][is_noise] = coefficients[1][is_noise] = 0.0
    if sse <= noise**2 + 64 * EPSILON * first_sse or len(design.y) == len(polish):
        sse = 0.0
    rank = start.rank
    if start.is_mild and start.rough_sse is None:  # the normal equations blurred this figure
        polished = find_rank(design, _inverse(transform @ polish)).condition_number
        rank = rank._replace(condition_number=polished or rank.condition_number)
    return Solution(coefficients, sse, transform, polish, rank)


def _measure(
    design: Design, coefficients: Twofold, start: _Start, with_gram: bool
) -> tuple[Floats, float, Floats]:
    """For the basis Z = columns @ T and the residuals r: ZᵀW r, rᵀW r and, if asked, ZᵀW Z."""
    to_residual = (
        np.append(-coefficients[0], 1.0)[:, None],
        np.append(-coefficients[1], 0.0)[:, None],
    )
    to_basis = np.vstack([start.transform, np.zeros(start.transform.shape[1])])
    slopes = squares = gram = _ZERO
    for rows in design.row_blocks():
        exact = design.exact(design.x[rows], design.y[rows])
        bits = twofold.layer_bits(max(exact[0].shape))
        block, weights = Layers.of(exact, bits), design.weights
        weighted = residual = block.times(to_residual, bits)
        if weights is not None:
            weighted = twofold.multiply(residual, (weights[rows, None], 0.0))
        slopes = twofold.add(slopes, block.transposed().times(weighted, bits))
        squares = twofold.add(squares, ((weighted[0] * residual[0]).sum(), 0.0))
        if with_gram:
            basis = (
                block.roughly_times(to_basis, bits)
                if start.is_mild
                else block.times((to_basis, 0.0), bits)[0]
            )
            scaled = basis if weights is None else basis * weights[rows, None]
            gram = twofold.add(gram, (basis.T @ scaled, 0.0))
    slope = twofold.matmul_termwise((to_basis.T, np.zeros_like(to_basis.T)), slopes)[0][:, 0]
    return slope, float(squares[0]), gram[0]


def _inverse(triangle: Floats) -> Floats:
    return _solved(triangle, np.eye(len(triangle)))


def _solved(triangle: Floats, targets: Floats) -> Floats:
    from scipy.linalg import solve_triangular

    return np.asarray(solve_triangular(triangle, targets))
