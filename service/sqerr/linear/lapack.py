"""Calls to LAPACK."""

import numpy as np

from sqerr.numerics.arrays import Floats


def qr_triangle(block: Floats) -> Floats:
    """R of the QR factorisation. It may overwrite `block`."""
    from scipy.linalg.lapack import dgeqrt

    factored = dgeqrt(min(8, *block.shape), block, overwrite_a=True)[0]
    return np.asarray(np.triu(factored[: block.shape[1]]))


def finite(matrix: Floats) -> Floats:
    """Given an infinity, LAPACK's SVD prints to the terminal and fails to converge."""
    if not np.isfinite(matrix).all():
        raise OverflowError("outside the range of float64")
    return matrix


def back_substitute(triangle: Floats, targets: Floats) -> Floats:
    from scipy.linalg import solve_triangular

    return np.asarray(solve_triangular(triangle, targets, check_finite=False))


def inverse(triangle: Floats) -> Floats:
    return back_substitute(triangle, np.eye(len(triangle)))
