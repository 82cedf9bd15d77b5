"""Single Python values as labels."""

import datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np

from sqerr.errors import problem

# In text that stands for a number or a time. Among labels, these words are labels.
MISSING_WORDS = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "null", "NULL", "None")
NOT_A_LABEL = "a label is a string, an integer, a boolean, a date, a time, a duration or a UUID."
INEXACT = (
    "a label cannot be a fraction, or a float so large that it has lost digits. "
    "Send ids as integers or strings, and put measurements into bins first."
)


def label_text(item: Any, pointer: str) -> str | None:
    """Return a text for the item, though not yet its canonical one. NaN is a blank."""
    if isinstance(item, str):
        return item.encode(errors="replace").decode()
    if item is None or item is np.ma.masked or type(item).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(item, bool | np.bool_):
        return "true" if item else "false"
    if isinstance(item, np.datetime64 | np.timedelta64):
        return _numpy_time_text(item, pointer)
    if isinstance(item, int | np.integer):
        return str(Decimal(int(item)))  # str refuses an integer of very many digits
    if isinstance(item, float | np.floating):
        return None if np.isnan(item) else str(item)
    if isinstance(item, Decimal):
        return None if item.is_nan() else str(item)
    if isinstance(item, datetime.date | datetime.time):
        return item.isoformat()
    if isinstance(item, datetime.timedelta):
        return str(item) if "day" in str(item) else f"0 days {item}"
    if isinstance(item, UUID) or type(item).__name__ in ("Interval", "Period"):  # from pandas
        return str(item)
    if isinstance(item, bytes):
        try:
            return item.decode()
        except UnicodeDecodeError:
            raise problem(
                "invalid-value", "bytes that are not UTF-8. Send text.", pointer
            ) from None
    if getattr(item, "ndim", None) == 0 and not isinstance(item, np.generic):
        return label_text(item.item(), pointer)  # a tensor's element
    raise problem("invalid-value", f"{NOT_A_LABEL[:-1]}, not {type(item).__name__}.", pointer)


def is_inexact(floats: Any) -> Any:
    """Return which floats cannot be ids, as they have a fraction or may have lost digits."""
    floats = np.asarray(floats)
    return may_have_lost_digits(floats) | (np.floor(floats) < floats)


def may_have_lost_digits(floats: Any) -> Any:
    """Return which floats are so large that their neighbours are 2 or more apart."""
    return np.abs(floats) >= 2.0 ** (np.finfo(floats.dtype).nmant + 1)


def _numpy_time_text(item: np.datetime64 | np.timedelta64, pointer: str) -> str | None:
    if np.isnat(item):
        return None
    if isinstance(item, np.datetime64):
        return str(item.astype(np.promote_types(item.dtype, "M8[s]")))
    if np.datetime_data(item.dtype)[0] in ("Y", "M"):
        return str(item)
    return label_text(item.astype("m8[us]").item(), pointer)
