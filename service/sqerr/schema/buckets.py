"""Bucket numbers: all that an evaluation learns of a column that nobody named."""

import re
from contextlib import suppress

import numpy as np

from sqerr.numerics.arrays import Ints
from sqerr.numerics.fingerprints import Hashes
from sqerr.schema.labels import Labels

BUCKETS = 256
# The units of a column that has an order. Summaries store them.
DATE_STEP = 2.0**20  # microseconds, or about a second
INDEX_STEP = 2.0**-10  # of a column that numbers the rows
_ID = re.compile(r"(^|[\W_])(?i:id|uuid|key)$|[a-z](Id|ID)$")


def names_an_id(name: str) -> bool:
    """Return whether a column is named like `patient_id`, `orderId` or `key`."""
    return _ID.search(name.strip()) is not None


def bucket_of(hashes: Hashes) -> Ints:
    """Return each hash's bucket. Equal labels share one, so buckets are valid clusters."""
    return np.right_shift(hashes, np.uint64(56), np.empty(len(hashes), np.uint8), casting="unsafe")


def bucket_numbers(labels: Labels) -> Ints:
    """Return the whole numbers that a field of buckets holds. Any other labels are hashed."""
    import pyarrow as pa

    column = labels.column
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        if not column.null_count:
            is_whole = pa.types.is_integer(column.type)
            return np.asarray((column if is_whole else column.cast(pa.int64())).to_numpy())
    return bucket_of(labels.hashes())
