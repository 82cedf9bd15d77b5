"""Temporary copies, of what cannot be read twice or from any position."""

import tempfile
from contextlib import AbstractContextManager

from sqerr.errors import explaining_a_full_disk, problem

_CURE = "Free some space, or set TMPDIR to a folder on another disk."


def writing_a_copy() -> AbstractContextManager[None]:
    """Return the context in which to make and fill a temporary file."""
    try:
        folder = tempfile.gettempdir()
    except FileNotFoundError:  # it found none that it could write to
        raise problem("service-failure", f"no folder takes a temporary copy. {_CURE}") from None
    return explaining_a_full_disk(f"a temporary copy in {folder}", _CURE)
