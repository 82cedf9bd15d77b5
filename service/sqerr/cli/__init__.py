"""The `sqerr` command."""

import gc
import io
import os
import sys

from sqerr.cli.allocator import reuse_freed_memory
from sqerr.cli.exits import keeping_exit_codes


def main() -> None:
    # BLAS reads this as NumPy loads. More threads would change last digits, and slow workers down.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Arrow's own allocator keeps freed memory from NumPy, which nearly doubles the peak.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # A pydantic plugin would see every request's data, and looking for one slows the start.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may not know every letter
    with keeping_exit_codes():
        reuse_freed_memory()
        gc.disable()  # imports make no garbage, and looking for it slows them by a tenth
        from sqerr.cli.commands import sqerr

        gc.freeze()
        gc.enable()
        sqerr(prog_name="sqerr")
