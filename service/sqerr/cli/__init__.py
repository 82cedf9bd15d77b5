"""The `sqerr` command."""

import gc
import os

from sqerr.cli.allocator import reuse_freed_memory


def main() -> None:
    # BLAS reads this as NumPy loads. More threads would change last digits, and slow workers down.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Arrow's own allocator keeps freed memory from NumPy, which nearly doubles the peak.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # A pydantic plugin would see every request's data, and looking for one slows the start.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    reuse_freed_memory()
    gc.disable()  # imports make no garbage, and looking for it slows them by a tenth
    from sqerr.cli.commands import sqerr

    gc.freeze()
    gc.enable()
    sqerr(prog_name="sqerr")
