"""The entries of `na_values`: numbers such as -999, and words such as a warehouse's NULL.

A number is matched in the request, once all values are numbers. A word is matched by whatever
reads the text, so these functions also take an option that has not been validated yet.
"""

import math
import re
from contextlib import suppress
from typing import Any

from sqerr.errors import problem, quoted

Words = frozenset[str]

NO_WORDS: Words = frozenset()
NO_CODES = "no-codes"  # says what an empty list does, in a list that has other entries
WORD_CURE = "If it means missing, list it in `na_values`."
_NUMBERS_IN_ONE = re.compile(r"[-+]?[\d.]+(\s*[,; ]\s*[-+]?[\d.]+)+")


def number_or_word(entry: Any) -> Any:
    """Return text that spells a number as that number, and any other entry as it is."""
    if isinstance(entry, str) and "_" not in entry:
        with suppress(ValueError):
            return entry if math.isnan(float(entry)) else float(entry)
    return entry


def checked_entry(given: Any) -> float | str:
    """Return an entry as a finite number or a word, or refuse it."""
    entry = number_or_word(given)
    if isinstance(entry, str) and not _NUMBERS_IN_ONE.fullmatch(entry.strip()):
        return entry
    if type(entry) is not bool and isinstance(entry, int | float) and abs(entry) < 2**1023:
        return float(entry)
    detail = (
        f"{quoted(str(given))} is not a word, or one finite number with a point as its decimal "
        "mark. Give each value by itself."
    )
    raise problem("invalid-value", detail, "/na_values")


def words_in(na_values: object) -> Words:
    """Return the words, without the spaces around them."""
    words = {entry.strip() for entry in _entries(na_values) if isinstance(entry, str)}
    return frozenset(words - {"", NO_CODES})


def codes_in(na_values: object) -> list[float]:
    """Return the numbers."""
    return [entry for entry in _entries(na_values) if isinstance(entry, float)]


def _entries(na_values: object) -> list[float | str]:
    return list(map(checked_entry, na_values)) if isinstance(na_values, list) else []
