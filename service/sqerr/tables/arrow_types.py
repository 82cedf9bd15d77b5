"""Arrow's types: which hold numbers or categories, and how numbers become float64."""

from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.errors import Fault, SqerrError, problem, problems, quoted
from sqerr.numerics.arrays import Floats, Ints
from sqerr.tables.columns import Column

_NUMBER = r"^\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*$"
_ROWS_LOOKED_AT = 1_000
_NUMBER_TESTS = (
    pa.types.is_floating,
    pa.types.is_integer,
    pa.types.is_decimal,
    pa.types.is_boolean,
    pa.types.is_null,
)
_LIST_TYPES = (
    pa.ListType,
    pa.LargeListType,
    pa.FixedSizeListType,
    pa.ListViewType,
    pa.LargeListViewType,
)


def to_floats(values: Any, column: Column) -> list[Floats]:
    """Return an Arrow column's chunks as float64, with NaN for null. Float64 is not copied.

    Booleans are 0 and 1, and a list of one number is that number. Any other type is refused.
    """
    if not is_numeric(values.type):
        raise _unusable(column, _not_numbers(values.type, column))
    return [_converted(chunk, column) for chunk in chunks_of(values) if len(chunk)]


def is_numeric(kind: Any) -> bool:
    """Return whether `to_floats` takes this type."""
    if isinstance(kind, pa.FixedShapeTensorType | pa.Bool8Type):
        return is_numeric(kind.storage_type)
    if isinstance(kind, _LIST_TYPES):
        return is_numeric(kind.value_type)
    # Not of lists, where one long entry could be copied into every row.
    return any(test(value_type(kind)) for test in _NUMBER_TESTS)


def _converted(chunk: Any, column: Column) -> Floats:
    if chunk.type == pa.float64():
        return as_numpy(chunk)
    if isinstance(chunk, pa.ExtensionArray):
        return _converted(chunk.storage, column)
    if pa.types.is_dictionary(chunk.type):
        return _converted(chunk.dictionary_decode(), column)
    if isinstance(chunk.type, _LIST_TYPES):
        return _unwrapped(chunk, column)
    # Through its digits, so that 0.1 is the float64 that the text 0.1 gives. A float32 needs that
    # only to meet the edge of a band.
    is_banded = column.role == "segment" and chunk.type == pa.float32()
    if pa.types.is_decimal(chunk.type) or is_banded:
        chunk = chunk.cast(pa.string())
    return as_numpy(chunk.cast(pa.float64(), safe=False))


def _unwrapped(lists: Any, column: Column) -> Floats:
    import pyarrow.compute as pc

    lengths = _converted(pc.list_value_length(lists), column)
    is_present = ~np.isnan(lengths)
    if len(wrong := lengths[is_present & (lengths != 1)]):
        detail = f"it holds a list of {wrong[0]:,.0f} values. Store one number in each row."
        raise _unusable(column, detail)
    values = np.full(len(lists), np.nan)
    if is_present.any():
        values[is_present] = _converted(lists.flatten(), column)
    return values


def to_arrow(values: Floats | Ints) -> Any:
    """Return the array as Arrow's, without a copy. `pa.array` would import pandas."""
    buffers = [None, pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def as_numpy(chunk: Any) -> Floats:
    """Return float64 as NumPy's, with NaN for null. `to_numpy` would import pandas."""
    validity, data = chunk.buffers()
    values = np.frombuffer(data, np.float64, len(chunk), 8 * chunk.offset)
    if not chunk.null_count:
        return values
    bits = np.frombuffer(validity, np.uint8)[chunk.offset // 8 :]
    is_valid = np.unpackbits(bits, count=chunk.offset % 8 + len(chunk), bitorder="little")
    return np.where(is_valid[chunk.offset % 8 :], values, np.nan)


def _not_numbers(kind: Any, column: Column) -> str:
    kind = value_type(kind)
    is_instant = pa.types.is_date(kind) or pa.types.is_timestamp(kind)
    if is_instant and column.role == "segment":
        return "it holds dates or times. In `bins`, give it a period, such as week."
    if is_text(kind):
        return "it holds text. Store it as numbers, or list its words for missing in `na_values`."
    return f"it holds {quoted(str(kind))}. Store it as numbers."


def _unusable(column: Column, detail: str) -> SqerrError:
    return problems("invalid-value", [Fault(column.pointer, detail, column=column.name)])


def is_text(kind: Any) -> bool:
    """Return whether this is one of Arrow's string types."""
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def value_type(kind: Any) -> Any:
    """Return the type of a dictionary's values, or any other type as it is."""
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def chunks_of(values: Any) -> list[Any]:
    """Return the arrays that make up an Arrow column. There is always one."""
    return getattr(values, "chunks", None) or [values]


def is_factor(values: Any, pointer: str, cure: str, *, is_declared: bool) -> bool:
    """Return whether a column is text or categorical. Text that is mostly numbers is refused.

    CSV would give those as numbers. With `is_declared`, a dictionary is the caller's own choice.
    """
    is_dictionary = pa.types.is_dictionary(values.type)
    if not is_text(value_type(values.type)) or (is_dictionary and is_declared):
        return bool(is_dictionary)
    import pyarrow.compute as pc

    # A dictionary's entries stand for its rows, into which one long entry could be copied.
    texts = [
        each.dictionary if is_dictionary else each for each in getattr(values, "chunks", [values])
    ]
    cells = pa.chunked_array(texts, value_type(values.type)).cast(pa.large_string()).drop_null()
    if (pc.mean(pc.match_substring_regex(cells[:_ROWS_LOOKED_AT], _NUMBER)).as_py() or 0) > 0.5:
        detail = "it is text, but most of its values are numbers. Store it as numbers"
        raise problem("invalid-value", f"{detail}, or list its words in `na_values`{cure}", pointer)
    return True
