"""Solve a least-squares problem in its working basis.

A float64 factorisation gives a first answer, and a transform T that makes the columns nearly
orthonormal. One more pass forms the residuals, and applies T, in double-double. What is left is a
problem with a condition number near 1, which float64 solves to the last digit.

A large, well-conditioned problem skips what cheap error bounds show that it does not need. The
bounds never count on rounding to average out over the rows: where values repeat, it does not.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sqerr.linear.design import Design
from sqerr.linear.lapack import back_substitute, inverse, qr_triangle
from sqerr.linear.rank import ColumnRank, find_rank
from sqerr.linear.solution import Solution
from sqerr.numerics import double_double
from sqerr.numerics.arrays import EPSILON, Floats, norms
from sqerr.numerics.double_double import DoubleDouble, SplitMatrix
from sqerr.numerics.tree import reduce_as_tree

# Below this many values, the full method costs about a millisecond and always runs.
_SMALL = 10_000
# Up to this many it costs a few, so a short cut must keep one more digit of the coefficients.
_MIDDLING = 100_000
_TOLERANCE = 1e-13
# Squares of the condition number: up to which the normal equations keep half of the digits, and
# up to which they keep nearly all.
_MILD, _HARMLESS = 1e8, 6.0
DOUBLE_DOUBLE_NOISE = 2.0**-90
_ZERO: DoubleDouble = (np.zeros(()), np.zeros(()))


class _Start(NamedTuple):
    coefficients: Floats
    transform: Floats
    rank: ColumnRank
    reach: float  # the length of the terms that cancel in the residuals
    rough_sse: float = math.nan  # known only from the normal equations
    inflation: float = math.inf  # the square of the condition number, roughly; known likewise

    @property
    def is_mild(self) -> bool:
        return self.inflation < _MILD

    @property
    def needs_polish(self) -> bool:
        """Whether the columns @ T are too far from orthonormal."""
        return self.inflation > _HARMLESS


def solve(design: Design, *, residuals_only: bool = False) -> Solution:
    """Solve the design. With `residuals_only`, the caller's coefficients may lose digits."""
    is_large = len(design.y) * design.parameters > _SMALL
    may_be_quick = is_large and (residuals_only or not design.powers)
    start = (_start_by_cholesky(design) if may_be_quick else None) or _start_by_qr(design)
    if _float64_keeps_residuals(start) and (
        residuals_only or _float64_keeps_coefficients(design, start)
    ):
        solution = _correct_in_float64(design, start)
    else:
        solution = _correct_in_double_double(design, start)
    if start.is_mild and start.needs_polish:  # the normal equations blurred the condition number
        polished = find_rank(design, inverse(solution.transform @ solution.polish))
        return replace(solution, rank=polished if polished.condition_number else start.rank)
    return solution


def _start_by_qr(design: Design) -> _Start:
    triangle = design.triangle()
    size = design.parameters
    rank = find_rank(design, triangle)
    reduced = qr_triangle(triangle[:, [*rank.kept, size]])
    transform = np.zeros((size, len(rank.kept)))
    transform[rank.kept] = inverse(reduced[:-1, :-1])
    coefficients = np.zeros(size)
    coefficients[rank.kept] = back_substitute(reduced[:-1, :-1], reduced[:-1, -1])
    reach = float(norms(triangle.T) @ np.append(np.abs(coefficients), 1.0))
    return _Start(coefficients, transform, rank, reach)


def _start_by_cholesky(design: Design) -> _Start | None:
    """From the normal equations, unless squaring the condition number costs half the digits."""
    blocks = (design.weighted(rows) for rows in design.row_blocks())
    gram = reduce_as_tree((block.T @ block for block in blocks), np.add)
    lengths = np.sqrt(np.diag(gram))
    try:
        triangle = np.linalg.cholesky(gram[:-1, :-1]).T
    except np.linalg.LinAlgError:
        return None
    transform = inverse(triangle)
    inflation = float((norms(transform) * lengths[:-1]).max()) ** 2
    if not inflation < _MILD:
        return None
    if (rank := find_rank(design, triangle)).condition_number is None:
        return None
    explained = transform.T @ gram[:-1, -1]
    coefficients = transform @ explained
    reach = float(norms(lengths * np.append(coefficients, 1.0)))
    rough_sse = float(gram[-1, -1] - explained @ explained)
    return _Start(coefficients, transform, rank, reach, rough_sse=rough_sse, inflation=inflation)


def _float64_keeps_residuals(start: _Start) -> bool:
    keeps_basis = EPSILON * math.sqrt(start.inflation) < _TOLERANCE
    return keeps_basis and (EPSILON * start.reach / _TOLERANCE) ** 2 < start.rough_sse


def _float64_keeps_coefficients(design: Design, start: _Start) -> bool:
    """Rounding acts as a small change of y, in the worst direction for each coefficient."""
    (to_caller, _), _ = design.to_caller
    coefficients = to_caller @ start.coefficients
    coefficients[: int(design.intercept)] += design.y_scaling.offset
    # The residuals are rounded, and so are their products with the columns.
    change = EPSILON * (start.reach + math.sqrt(start.inflation * start.rough_sse))
    drift = change * norms(to_caller @ start.transform)
    is_middling = len(design.y) * design.parameters <= _MIDDLING
    tolerance = _TOLERANCE / 10 if is_middling else _TOLERANCE
    return bool((drift < tolerance * np.abs(coefficients)).all())


def _correct_in_float64(design: Design, start: _Start) -> Solution:
    transform = start.transform
    to_residual = np.append(-start.coefficients, 1.0)
    products, grams = [], []
    for rows in design.row_blocks():
        block = design.weighted(rows)
        block[:, -1] = block @ to_residual
        # NumPy adds pairwise. BLAS does not, and loses two digits over sorted rows.
        products.append((block * block[:, -1:]).sum(axis=0))
        if start.needs_polish:
            basis = transform.T @ block[:, :-1].T
            grams.append(basis @ basis.T)
    sums = reduce_as_tree(products, np.add)
    polish = _polish_of(reduce_as_tree(grams, np.add)) if grams else np.eye(len(transform))
    step = sums[:-1] @ transform @ polish
    return Solution(
        design=design,
        coefficients=double_double.two_sum(start.coefficients, transform @ (polish @ step)),
        sse=float(sums[-1] - step @ step),
        transform=transform,
        polish=polish,
        rank=start.rank,
        reach=start.reach,
        in_float64=True,
    )


def _polish_of(gram: Floats) -> Floats:
    return inverse(np.linalg.cholesky(gram).T)


def _correct_in_double_double(design: Design, start: _Start) -> Solution:
    transform = start.transform
    noise = DOUBLE_DOUBLE_NOISE * start.reach
    polish: Floats = np.eye(transform.shape[1])
    coefficients: DoubleDouble = start.coefficients, np.zeros(design.parameters)
    for with_gram in (start.needs_polish, False):
        slope, first_sse, gram = _measure(design, coefficients, start, with_gram)
        polish = _polish_of(gram) if with_gram else polish
        step = polish @ (polish.T @ slope)
        sse = first_sse - float(step @ slope)
        coefficients = double_double.add(coefficients, (transform @ step, 0.0))
        # In a nearly exact fit, the first answer's error can dwarf the residuals. Then go again.
        if sse > first_sse / 30 or first_sse <= noise**2:
            break

    # What is within the rounding of this arithmetic is zero, so that exact fits come out exact.
    is_noise = np.abs(coefficients[0]) < noise * norms(transform)
    coefficients[0][is_noise] = coefficients[1][is_noise] = 0.0
    if sse <= noise**2 + 64 * EPSILON * first_sse or len(design.y) == len(polish):
        sse = 0.0
    return Solution(
        design=design,
        coefficients=coefficients,
        sse=sse,
        transform=transform,
        polish=polish,
        rank=start.rank,
        reach=start.reach,
        in_float64=False,
    )


def _measure(
    design: Design, coefficients: DoubleDouble, start: _Start, with_gram: bool
) -> tuple[Floats, float, Floats]:
    """For the basis Z = columns @ T and the residuals r: ZᵀW r, rᵀW r and, if asked, ZᵀW Z."""
    to_residual = (
        np.append(-coefficients[0], 1.0)[:, None],
        np.append(-coefficients[1], 0.0)[:, None],
    )
    to_basis = np.vstack([start.transform, np.zeros(start.transform.shape[1])])
    weights = design.weights
    slopes = squares = gram = _ZERO
    for rows in design.row_blocks():
        exact = design.exact(design.observations[rows])
        bits = double_double.layer_bits(max(exact[0].shape))
        block = SplitMatrix.of(exact, bits)
        weighted = residual = block.times(to_residual, bits)
        if weights is not None:
            weighted = double_double.multiply(residual, (weights[rows, None], 0.0))
        slopes = double_double.add(slopes, block.transposed().times(weighted, bits))
        squares = double_double.add(squares, ((weighted[0] * residual[0]).sum(), 0.0))
        if with_gram:
            basis = (
                block.roughly_times(to_basis, bits)
                if start.is_mild
                else block.times((to_basis, 0.0), bits)[0]
            )
            scaled = basis if weights is None else basis * weights[rows, None]
            gram = double_double.add(gram, (basis.T @ scaled, 0.0))
    slope = double_double.matmul_termwise((to_basis.T, np.zeros_like(to_basis.T)), slopes)[0]
    return slope[:, 0], float(squares[0]), gram[0]
