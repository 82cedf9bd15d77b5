"""Arrow columns of any numeric type to float64."""

from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.core.arrays import Floats


def is_numeric(kind: Any) -> bool:
    if pa.types.is_dictionary(kind):
        return is_numeric(kind.value_type)
    tests = pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal, pa.types.is_null
    return any(test(kind) for test in tests)


def float_pieces(column: Any) -> list[Floats]:
    """The column's chunks as float64, with NaN for null. Plain float64 is not copied."""
    return [_to_floats(chunk) for chunk in getattr(column, "chunks", [column]) if len(chunk)]


def _to_floats(chunk: Any) -> Floats:
    if pa.types.is_dictionary(chunk.type):
        chunk = chunk.dictionary_decode()
    if pa.types.is_decimal(chunk.type):
        # Through its digits, so that 0.1 is the float64 that the text 0.1 gives.
        chunk = chunk.cast(pa.string())
    if chunk.type != pa.float64():
        chunk = chunk.cast(pa.float64(), safe=False)
    # Read from the buffers, because pyarrow's to_numpy imports pandas wherever it is installed.
    validity, data = chunk.buffers()
    values = np.frombuffer(data, np.float64, len(chunk), 8 * chunk.offset)
    if not chunk.null_count:
        return values
    bits = np.frombuffer(validity, np.uint8)[chunk.offset // 8 :]
    is_valid = np.unpackbits(bits, count=chunk.offset % 8 + len(chunk), bitorder="little")
    return np.where(is_valid[chunk.offset % 8 :], values, np.nan)
