"""The `sqerr` command."""

import os

from sqerr.cli.allocator import reuse_freed_memory


def main() -> None:
    # BLAS reads this as NumPy loads. More threads would change last digits, and slow workers down.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Arrow's own allocator keeps freed memory from NumPy, which nearly doubles the peak.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    reuse_freed_memory()
    from sqerr.cli.commands import sqerr

    sqerr(prog_name="sqerr")
