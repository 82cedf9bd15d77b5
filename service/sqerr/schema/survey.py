"""What one look at a request's rows finds: gaps, infinities, and numbers that may be codes."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from sqerr.numerics.arrays import Bools, Floats
from sqerr.schema.missing_codes import extremes_of_present, may_hold_a_code
from sqerr.schema.numbers import refuse_infinite


class NonNumeric(Protocol):
    """This is a column of labels or of times."""

    def __len__(self) -> int: ...
    def is_blank(self) -> Bools:
        """Return which rows have no value."""


class Survey(NamedTuple):
    """Each column is known by its pointer."""

    gaps: dict[str, Bools]  # where numbers are missing, for each column that lacks any
    suspects: list[str]  # the columns with a well-known code at one end of their values
    labels: dict[str, NonNumeric]  # their blanks are costly to find, and seldom matter

    def add_numbers(self, pointer: str, array: Floats) -> None:
        """Record a column's gaps and whether it may hold a code. Refuse an infinity."""
        least, greatest = float(array.min()), float(array.max())  # NaN if any value is
        if math.isnan(least):
            self.gaps[pointer] = np.isnan(array)
            least, greatest = extremes_of_present(array)
        if math.isinf(least) or math.isinf(greatest):
            refuse_infinite(array, pointer)
        if may_hold_a_code(array, least, greatest):
            self.suspects.append(pointer)
