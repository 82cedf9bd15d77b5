"""Exit codes. Python, click and gunicorn all end failures with 1, which here is a failed gate."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

GATE_FAILED = 1
BAD_INPUT = 2
OTHER_FAILURE = 3


class GateFailedExit(SystemExit):
    """This exit alone ends the command with the code of a failed gate."""

    def __init__(self) -> None:
        super().__init__(GATE_FAILED)


@contextmanager
def keeping_exit_codes() -> Iterator[None]:
    """Turn every way out of the block into one of the documented exit codes."""
    own_id = os.getpid()
    try:
        yield
    except BaseException as stop:
        # A server's forked workers leave through here too, and gunicorn reads their codes.
        if os.getpid() != own_id:
            raise
        code = _code_of(stop)
        if not _flush_output():
            code = OTHER_FAILURE
        sys.exit(code)


def _code_of(stop: BaseException) -> int:
    if isinstance(stop, GateFailedExit):
        return GATE_FAILED
    if isinstance(stop, SystemExit):
        if not stop.code:
            return 0
        return BAD_INPUT if stop.code == BAD_INPUT else OTHER_FAILURE
    with suppress(OSError):
        cause = isinstance(stop, OSError) and stop.strerror  # as where --help meets a full disk
        print(f"sqerr: {cause or ascii(stop)}", file=sys.stderr)
    return OTHER_FAILURE


def _flush_output() -> bool:
    """Return whether all output was written. The rest is dropped, or Python would try it again."""
    is_written = True
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            is_written = False
    return is_written
