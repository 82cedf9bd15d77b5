"""Set glibc's allocator up for arrays that come and go."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def reuse_freed_memory() -> None:
    """By default, each temporary array is mapped, faulted in and unmapped again.

    One arena lets every thread reuse what the others have freed, which lowers the peak.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_TRIM_THRESHOLD, 64 * 2**20)
        mallopt(_ARENA_MAX, 1)
