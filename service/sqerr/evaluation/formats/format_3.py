"""Format 3, which release 0.3.0 wrote. It is frozen, and only read.

It has the shape of format 4. It lacks a sample of the rows, the variance within each span of time,
and with `cluster` alone, that of the rows. Of several outputs it counts only the cells.
"""

from sqerr.evaluation.accumulators.records import Json
from sqerr.evaluation.formats import format_4
from sqerr.evaluation.summary import Summary


def load(given: Json, pointer: str) -> Summary:
    """Read a summary of this format."""
    return format_4.load(given | {"format": 4}, pointer)
