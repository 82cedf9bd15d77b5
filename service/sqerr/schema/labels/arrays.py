"""Any array-like as an Arrow column of labels or times, in a type that every format can carry."""

import math
from collections.abc import Mapping, Set
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sqerr.errors import clipped, problem, quoted
from sqerr.schema.labels.chunks import CATEGORIES, Converted, identity
from sqerr.schema.labels.instants import find_zone
from sqerr.schema.labels.items import NOT_A_LABEL, is_inexact, label_text
from sqerr.schema.numbers import as_numpy

# Arrow reads a list of these types without changing a value.
_PLAIN_TYPES = ({int, np.int64, float, np.float64}, {bool})


def convert(value: Any, pointer: str) -> Converted:
    """Return any array-like as a column of labels."""
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return _from_arrow(value, pointer)
    if isinstance(value, list | tuple | range):
        return convert_items(value, pointer)
    is_iterable = hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0
    if isinstance(value, str | bytes | Mapping | Set) or not is_iterable:
        raise problem("invalid-value", "expected a list, with one value for each row.", pointer)
    try:
        return _from_library(value, pointer)
    except (pa.ArrowException, TypeError, RuntimeError) as error:
        detail = (
            f"cannot read this {type(value).__name__}: {clipped(str(error), 200)}. Send a list."
        )
        raise problem("invalid-value", detail, pointer) from error


def convert_items(items: Any, pointer: str, first_row: int = 0) -> Converted:
    """Return Python values, which may be of several types, as a column of labels."""
    # These fail for a number among strings, a very long integer, or half of a surrogate pair.
    with suppress(pa.ArrowException, OverflowError, UnicodeError):
        if isinstance(next((item for item in items if not _is_gap(item)), ""), str):
            return Converted(_chunked(pa.array(items, pa.string(), from_pandas=True)))
        types = set(map(type, items)) - {type(None)}
        if any(types <= plain for plain in _PLAIN_TYPES):
            return _from_arrow(pa.array(items, from_pandas=True), pointer)
    rows = enumerate(items, first_row)
    texts = [label_text(item, f"{pointer}/{row}") for row, item in rows]
    floats = (row for row, item in enumerate(items) if isinstance(item, float | np.floating))
    inexact_row = next((row for row in floats if is_inexact(items[row])), None)
    return Converted(pa.chunked_array([pa.array(texts, pa.string())]), inexact_row)


def _is_gap(item: Any) -> bool:
    return item is None or (isinstance(item, float) and math.isnan(item))


def _chunked(values: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])


def _from_library(value: Any, pointer: str) -> Converted:
    """From NumPy, pandas, polars, xarray, torch, or whatever else NumPy can read."""
    library = type(value).__module__.partition(".")[0]
    dtype = getattr(value, "dtype", None)
    if library == "polars" and dtype is not None:
        is_foreign_to_arrow = str(dtype) in ("Object", "Int128", "UInt128")
        return convert(value.to_list() if is_foreign_to_arrow else pa.chunked_array(value), pointer)
    if library == "pandas" and dtype is not None and not isinstance(dtype, np.dtype):
        try:
            return _from_arrow(pa.array(value, from_pandas=True), pointer)
        except (pa.ArrowException, OverflowError, UnicodeError):
            return convert_items(list(value), pointer)  # such as categories of mixed types
    return _from_numpy(as_numpy(value), pointer)


def _from_numpy(array: NDArray[Any], pointer: str) -> Converted:
    if array.shape[1:] not in ((), (1,)) or not array.ndim:
        detail = f"has shape {array.shape}. Send one value for each row."
        raise problem("shape-mismatch", detail, pointer)
    values = np.asarray(array).reshape(-1)
    kind = values.dtype.kind
    if kind in "mM" and np.datetime_data(values.dtype)[0] in ("h", "m", "D", "W", "M", "Y"):
        values = values.astype(f"{kind}8[s]")
    values = values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))
    if kind not in "biufmM":
        is_plain = kind in "OU" and not np.ma.is_masked(array)
        return convert_items(values if is_plain else array.reshape(-1).tolist(), pointer)
    column = pa.array(values, from_pandas=True)
    if np.ma.is_masked(array):
        column = pc.if_else(np.ma.getmaskarray(array).reshape(-1), None, column)
    return _from_arrow(column, pointer)


def _from_arrow(values: pa.Array | pa.ChunkedArray, pointer: str) -> Converted:
    column = _chunked(values)
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _from_categories(column, pointer)
    if pa.types.is_floating(kind):
        return _from_floats(column)
    if _is_period_or_interval(kind):
        codes, distinct = column.to_pandas().factorize()
        texts = pa.array(map(str, distinct), pa.string())
        return Converted(pa.chunked_array([texts.take(pa.array(codes, mask=codes < 0))]))
    if kind in (pa.uuid(), pa.binary(16)):
        return Converted(pa.chunked_array(map(_uuid_texts, column.chunks), pa.string()))
    if pa.types.is_run_end_encoded(kind):
        return convert_items(column.to_pylist(), pointer)
    try:
        if _is_text(kind) or pa.types.is_decimal(kind):
            return Converted(column.cast(pa.string()))
    except pa.ArrowException as error:
        detail = f"{clipped(str(error), 100)}. Store the column as text in UTF-8."
        raise problem("invalid-value", detail, pointer) from None
    if (zone := getattr(kind, "tz", None)) and not find_zone(zone):
        detail = f"there is no time zone {quoted(zone)}. Convert the column to UTC."
        raise problem("invalid-value", detail, pointer)
    tests = (pa.types.is_integer, pa.types.is_boolean, pa.types.is_temporal)
    if pa.types.is_interval(kind) or not any(test(kind) for test in tests):
        raise problem("invalid-value", f"{NOT_A_LABEL[:-1]}, not {quoted(str(kind))}.", pointer)
    return Converted(column)


def _is_text(kind: pa.DataType) -> bool:
    strings = (pa.string(), pa.large_string(), pa.string_view())
    return kind in (*strings, pa.binary(), pa.large_binary(), pa.binary_view(), pa.null())


def _is_period_or_interval(kind: pa.DataType) -> bool:
    return str(getattr(kind, "extension_name", "")).startswith("pandas.")


def _from_floats(column: pa.ChunkedArray) -> Converted:
    values = column.to_numpy()
    is_blank = np.isnan(values)
    inexact = is_inexact(values)
    if not inexact.any():
        # pandas turns an integer column with a gap into floats.
        whole = np.where(is_blank, 0, values).astype(np.int64)
        return Converted(pa.chunked_array([pa.array(whole, mask=is_blank)]))
    floats = pa.array(values, mask=is_blank)
    if floats.type == pa.float32():
        floats = floats.cast(pa.string())  # so that its 0.7 is not below an edge of 0.7
    return Converted(pa.chunked_array([floats.cast(pa.float64())]), int(inexact.argmax()))


def _from_categories(column: pa.ChunkedArray, pointer: str) -> Converted:
    if not (_is_text(column.type.value_type) or _is_period_or_interval(column.type.value_type)):
        decoded = [chunk.dictionary.take(chunk.indices) for chunk in column.chunks]
        return _from_arrow(pa.chunked_array(decoded, column.type.value_type), pointer)
    dictionaries: dict[tuple[int, ...], pa.Array] = {}
    chunks = []
    for chunk in column.chunks:
        key = identity(chunk.dictionary)
        if key not in dictionaries:
            texts = _from_arrow(chunk.dictionary, pointer).column
            dictionaries[key] = texts.chunk(0) if texts.num_chunks else pa.array([], pa.string())
        indices = chunk.indices.cast(pa.int32())
        chunks.append(pa.DictionaryArray.from_arrays(indices, dictionaries[key], safe=False))
    return Converted(pa.chunked_array(chunks, CATEGORIES))


def _uuid_texts(chunk: pa.Array) -> pa.Array:
    raw = getattr(chunk, "storage", chunk)
    if not len(raw):
        return pa.array([], pa.string())
    data = memoryview(raw.buffers()[1])[16 * raw.offset : 16 * (raw.offset + len(raw))]
    digits = np.frombuffer(data.hex().encode(), np.uint8).reshape(-1, 32)
    letters = np.ascontiguousarray(np.insert(digits, [8, 12, 16, 20], ord("-"), axis=1))
    is_blank = raw.is_null().to_numpy(zero_copy_only=False)
    return pa.array(letters.view("S36")[:, 0], pa.binary(), mask=is_blank).cast(pa.string())
