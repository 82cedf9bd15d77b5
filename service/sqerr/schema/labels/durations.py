"""Durations and times of day in text, such as 36h, 2 days 03:00:00 and 9:30, by their size."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqerr.numerics.arrays import Floats
from sqerr.schema.labels.instants import SECOND

# There is no m, which may be minutes, months or metres.
_SECONDS_IN = {
    **dict.fromkeys(["week", "weeks", "w", "W"], 7 * 86_400),
    **dict.fromkeys(["day", "days", "d", "D"], 86_400),
    **dict.fromkeys(["hour", "hours", "hr", "hrs", "h"], 3_600),
    **dict.fromkeys(["minute", "minutes", "min", "mins"], 60),
    **dict.fromkeys(["second", "seconds", "sec", "secs", "s"], 1),
    "ms": 0.001,
}
DURATION = (
    rf"^(?:(?P<amount>-?\d+(?:\.\d+)?) ?(?P<unit>{'|'.join(_SECONDS_IN)})(?:,? \+?|$))?"
    r"(?:(?P<hours>\d+):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?"
    r"(?: ?(?P<half>[AP]M|[ap]m))?)?$"
)


def read_durations(texts: pa.Array) -> Floats:
    """Return each size in microseconds, from midnight for a time of day. Other text gives NaN."""
    amount, unit, hours, minutes, seconds, half = pc.extract_regex(texts, DURATION).flatten()
    units = pc.index_in(unit, pa.array(list(_SECONDS_IN))).fill_null(0).to_numpy()
    is_twelve_hour = _floats(pc.binary_length(half)) > 0
    is_afternoon = _floats(pc.starts_with(half, "p", ignore_case=True))
    hour = np.where(is_twelve_hour, _numbers(hours) % 12 + 12 * is_afternoon, _numbers(hours))
    total = _numbers(amount) * np.array(list(_SECONDS_IN.values()))[units]
    total += 3_600 * hour + 60 * _numbers(minutes) + _numbers(seconds)
    return np.asarray(np.rint(total * SECOND))


def _numbers(digits: pa.Array) -> Floats:
    return _floats(pc.if_else(pc.equal(digits, ""), "0", digits))


def _floats(values: pa.Array) -> Floats:
    return np.asarray(values.cast(pa.float64()).to_numpy(zero_copy_only=False))
