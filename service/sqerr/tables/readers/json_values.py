"""The values of JSON records as numbers and labels. What is neither raises `ValueError`."""

import json
import math
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.errors import clipped
from sqerr.schema.missing_words import WORD_CURE, Words
from sqerr.tables.arrow_types import to_arrow, to_floats
from sqerr.tables.columns import Column
from sqerr.tables.readers.csv import numbers

_SCALAR_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string()}


def expected_type(example: Any, column: Column) -> Any:
    """Return the Arrow type that is likely to hold a column which starts with this value."""
    if column.is_label:
        return _SCALAR_TYPES.get(type(example), pa.string())
    if isinstance(example, list):
        is_nested = any(isinstance(item, list) for item in example)
        return pa.list_(pa.list_(pa.float64()) if is_nested else pa.float64())
    return _SCALAR_TYPES[type(example)] if isinstance(example, bool | str) else pa.float64()


def from_arrow(values: Any, column: Column) -> Any:
    """Return what `label` or `number` would give, for a column that has its expected type."""
    if not column.is_label:
        if values.type == pa.string():
            return values.cast(pa.float64())
        return to_arrow(np.concatenate(to_floats(values, column)))
    if values.type == pa.string():
        return values
    if values.type != pa.float64():
        return values.cast(pa.string())
    items = values.to_pylist()
    if any(item and abs(item) >= 2**53 for item in items):
        raise ValueError("an integer may have lost digits")
    return pa.array(map(label, items), pa.string())


def number(value: Any, words: Words) -> float | None:
    """Return the value as a number, or None if it is null or one of the words for missing."""
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    if value is None or isinstance(value, float):
        return value
    if isinstance(value, int):
        return float(value) if value.bit_length() < 1024 else math.inf
    if not isinstance(value, str):
        raise unexpected("a number", value)
    if value.strip() in words:
        return None
    # A comma could be a decimal mark or a thousands mark.
    if "," not in value and (parsed := numbers.parse(numbers.tidy(value), ".")) is not None:
        return parsed
    raise ValueError(f"{unexpected('a number', value)} {WORD_CURE}")


def label(value: Any) -> str | None:
    """Return the value as text, or None if it is missing."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # half of a surrogate pair is no text
    if isinstance(value, list | dict):
        raise unexpected("a label", value)
    if value is None or value != value:
        return None
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(value)
    return json.dumps(value)


def unexpected(expected: str, value: Any) -> ValueError:
    """Return the error for a value of the wrong type."""
    return ValueError(f"expected {expected}, not {clipped(json.dumps(value))}.")
