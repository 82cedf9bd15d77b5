"""Settings for a process that runs nothing but sqerr."""

import ctypes
import os
import platform
import sys
from importlib.abc import MetaPathFinder

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def tune_process() -> None:
    """Set the process up. Call this before NumPy, pyarrow and pydantic load."""
    # BLAS reads this as NumPy loads. More threads would change last digits, and slow workers down.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Arrow's own allocator keeps freed memory from NumPy, which nearly doubles the peak.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # A pydantic plugin would see every request's data, and looking for one slows the start.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    sys.meta_path.insert(0, _WithoutPandas())
    _reuse_freed_memory()


class _WithoutPandas(MetaPathFinder):
    """pyarrow loads pandas wherever it is installed, which takes longer than most commands do."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("sqerr's command does not use pandas", name=name)


def _reuse_freed_memory() -> None:
    """By default, each temporary array is mapped, faulted in and unmapped again.

    One arena lets every thread reuse what the others have freed, which lowers the peak.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_TRIM_THRESHOLD, 64 * 2**20)
        mallopt(_ARENA_MAX, 1)
