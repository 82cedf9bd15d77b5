"""Limits on the size of a request, which keep a service's worker within 1 GiB.

benchmarks/resilience.py measures a worker at each of them. Few of them hold in process.
"""

import sys

from sqerr.errors import problem
from sqerr.numerics.checkpoints import checkpoint

MAX_VALUES = 24_000_000
# For the operations that need much more memory for each row than the row itself takes.
FEWER_ROWS = 2_100_000
MAX_COLUMNS = 1_000
MAX_SEGMENTS = 10_000
MAX_SEGMENT_COLUMNS = 32
MAX_LABEL_BYTES = 1_000
MAX_DISTINCT_BYTES = 24_000_000  # of the labels in one column
# A label counts as one value, or as one for each of this many bytes that it takes.
BYTES_PER_VALUE = 8
SEND_LESS = "Send fewer rows, or run it in process. To evaluate, summarize parts and merge them."


def check_limit(amount: float, limit: float, what: str, cure: str, pointer: str = "") -> None:
    """Refuse an amount that is over the limit."""
    if amount > limit:
        detail = f"{amount:,.0f} {what} are over the limit of {limit:,.0f}. {cure}"
        raise problem("too-large", detail, pointer)


class Budget:
    """A budget counts values as they are decoded, so that a small body cannot expand freely."""

    cure = SEND_LESS

    def __init__(self, values: int = sys.maxsize, inflated_bytes: int = sys.maxsize) -> None:
        self.limit, self.inflated_bytes, self.spent = values, inflated_bytes, 0

    @property
    def is_limited(self) -> bool:
        """Return whether there is a limit, as on a service."""
        return self.limit < sys.maxsize

    @property
    def left(self) -> int:
        """Return how many more values may be decoded."""
        return self.limit - self.spent

    def expect(self, values: int, pointer: str = "") -> None:
        """Refuse values that would pass the limit, before they are decoded."""
        if values > self.left:
            detail = (
                f"the request holds more than the {self.limit:,} values that this operation takes."
            )
            raise problem("too-large", f"{detail} {self.cure}", pointer)

    def spend(self, values: int, pointer: str = "") -> None:
        """Count decoded values, and refuse those that pass the limit."""
        self.expect(values, pointer)
        self.spent += values

    def spend_on_handling(self, values: int) -> None:
        """Count a batch or a page as a hundred values at least. It costs that, however empty."""
        checkpoint()
        self.spend(max(100 - values, 0))

    def expect_inflated(self, size: int) -> None:
        """Refuse data that would inflate to more bytes than the limit."""
        cure = "Write the file in smaller batches, or with fewer columns."
        check_limit(size, self.inflated_bytes, "bytes after decompression", cure)
