"""Calls to LAPACK, and the settings of BLAS and NumPy under which fits run."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np

from sqerr.numerics.arrays import Floats


def qr_triangle(block: Floats) -> Floats:
    """Return R of the QR factorisation. This may overwrite `block`."""
    from scipy.linalg.lapack import dgeqrt

    factored = dgeqrt(min(8, *block.shape), block, overwrite_a=True)[0]
    return np.asarray(np.triu(factored[: block.shape[1]]))


def finite(matrix: Floats) -> Floats:
    """Return the matrix, or refuse an infinity, on which LAPACK's SVD prints and then fails."""
    if not np.isfinite(matrix).all():
        raise OverflowError("outside the range of float64")
    return matrix


def back_substitute(triangle: Floats, targets: Floats) -> Floats:
    """Solve an upper triangular system."""
    from scipy.linalg import solve_triangular

    return np.asarray(solve_triangular(triangle, targets, check_finite=False))


def inverse(triangle: Floats) -> Floats:
    """Return the inverse of an upper triangular matrix."""
    return back_substitute(triangle, np.eye(len(triangle)))


_lock = threading.Lock()
_limit = ExitStack()
_holders = 0


@cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def single_threaded() -> Iterator[None]:
    """Run BLAS on one thread, as its last digits change with the thread count.

    The limit is process-wide, so the first caller in sets it and the last one out lifts it.
    """
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        with np.errstate():  # restores the size of the buffer too
            # NumPy copies broadcast operands where a row is shorter than this, as a block's are.
            np.setbufsize(512)
            yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()
