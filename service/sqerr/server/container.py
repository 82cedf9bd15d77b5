"""The processors and memory that this process may use. os.cpu_count() knows no container."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sqerr.numerics.cores import usable_cores

WORKER_BYTES = 2**30  # a worker at its limits


def default_workers(root: Path = Path("/")) -> int:
    """Return the number of workers that the processors and the memory allow."""
    return max(1, min(_processors(root), _memory(root) // WORKER_BYTES))


def _processors(root: Path) -> int:
    limits = [
        *_limits(root, "", "cpu.max"),
        *_limits(root, "cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    quotas = [math.ceil(quota / period) for quota, period in limits if quota > 0]
    return min([usable_cores(), *quotas])


def _memory(root: Path) -> int:
    limits = [*_limits(root, "", "memory.max"), *_limits(root, "memory", "memory.limit_in_bytes")]
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([installed, *(limit for (limit,) in limits)])


def _limits(root: Path, controller: str, *files: str) -> Iterator[list[int]]:
    """Yield the numbers in these files, for this process's cgroup and for each one around it.

    Version 1 of cgroups has a tree for each controller. Version 2 has one, with an empty name.
    """
    own = Path()
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
    for group in (own, *own.parents):
        folder = root / "sys/fs/cgroup" / controller / group
        with suppress(OSError, ValueError):  # no such file, or a limit of "max"
            yield [int(word) for name in files for word in (folder / name).read_text().split()]
