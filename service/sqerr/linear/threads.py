"""The settings of BLAS and NumPy under which fits run."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np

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
    """BLAS on one thread: its last digits change with the thread count.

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
