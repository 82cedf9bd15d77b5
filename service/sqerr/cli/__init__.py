"""The `sqerr` command."""

import atexit
import gc
import io
import sys

from sqerr.cli.exits import keeping_exit_codes
from sqerr.cli.tuning import tune_process


def main() -> None:
    """Run the command, in a process that is set up for it."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        if isinstance(sys.stdout.buffer, io.RawIOBase):
            # Under PYTHONUNBUFFERED, a write that a full disk cuts short would raise no error.
            encoding = sys.stdout.encoding
            buffer = io.BufferedWriter(sys.stdout.detach())
            sys.stdout = io.TextIOWrapper(buffer, encoding, line_buffering=True)
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may not know every letter
    with keeping_exit_codes():
        tune_process()
        gc.disable()  # imports make no garbage, and looking for it slows them by a tenth
        from sqerr.cli.commands import sqerr

        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)  # or Python looks through all the modules as it exits
        sqerr(prog_name="sqerr")
