"""The processors that this process may run on."""

import os


def usable_cores() -> int:
    """Return the number of processors in this process's affinity mask."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1
