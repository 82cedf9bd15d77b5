"""Any array-like to float64, refusing what is not a number. A missing value becomes NaN."""

import sys
from collections import deque
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqerr.errors import MAX_FAULTS, Fault, SqerrError, clipped, problem, problems, quoted
from sqerr.numerics.arrays import Bools, Floats
from sqerr.schema.missing_words import NO_WORDS, WORD_CURE, Words, number_or_word

_PLAIN = {float, int, type(None), np.float64, np.float32, np.int64, np.int32, np.bool_}


def to_floats(
    value: Any, pointer: str, *, booleans: bool = False, words: Words = NO_WORDS
) -> Floats:
    """Return a contiguous, aligned float64 array, so that sums are taken in one order.

    An array of booleans is zeros and ones. In a list, they count only with `booleans`, since
    `true` among a JSON request's numbers is a mistake. Given `words` for missing, text is read
    too, since one such word makes a whole column text.
    """
    if type(value) is np.ndarray and value.dtype == np.float64:
        array = value
    elif isinstance(value, list | tuple | range | deque):
        array = _from_sequence(value, pointer, booleans, words)
    elif isinstance(value, bool):
        raise problem("invalid-value", "expected numbers, not bool.", pointer)
    else:
        array = _from_array(value, pointer, words)
    return array if array.flags.c_contiguous and array.flags.aligned else array.copy(order="C")


def refuse_where(is_bad: Bools, code: str, detail: str, pointer: str) -> None:
    """Raise with the first positions at which `is_bad` holds, if there are any."""
    if is_bad.any():
        raise problems(code, faults_at(is_bad, detail, pointer))


def refuse_infinite(array: Floats, pointer: str) -> None:
    """Raise with the first positions of infinite values, if there are any."""
    refuse_where(np.isinf(array), "invalid-value", "infinite. Send finite numbers.", pointer)


def faults_at(is_bad: Bools, detail: str, pointer: str) -> list[Fault]:
    """Return a fault for each of the first positions at which `is_bad` holds."""
    flat, start = is_bad.reshape(-1), 0
    faults: list[Fault] = []
    while len(faults) < MAX_FAULTS and flat[start:].any():
        start += int(flat[start:].argmax())
        steps = np.unravel_index(start, is_bad.shape) if is_bad.ndim else ()
        faults.append(Fault(pointer + "".join(f"/{step}" for step in steps), detail))
        start += 1
    return faults


def ragged(row: int, pointer: str) -> SqerrError:
    """Return the error for a row that is not shaped like the first."""
    detail = "this row is not shaped like the first. Give every row the same number of values."
    return problem("shape-mismatch", detail, f"{pointer}/{row}")


def _from_array(value: Any, pointer: str, words: Words) -> Floats:
    try:
        array = as_numpy(value)
    except MemoryError:
        raise
    except Exception as error:  # another library's, which can be of any class
        detail = (
            f"this {type(value).__name__} cannot be read as numbers: {clipped(str(error), 200)}"
        )
        raise problem("invalid-value", detail, pointer) from error
    if array.dtype.kind in "mM":
        what = "durations" if array.dtype.kind == "m" else "dates"
        detail = f"expected numbers, not {what}. Convert them to a unit, such as days."
        raise problem("invalid-value", detail, pointer)
    if array.dtype.kind in "OUT" and array.ndim:
        items = array.tolist()  # masked items become None
        return _from_sequence(items, pointer, booleans=True, words=words)
    if not np.can_cast(array.dtype, np.float64, "same_kind"):
        kind = array.dtype.name if array.ndim else type(value).__name__
        shown = "text" if array.dtype.kind in "UST" else kind
        raise problem("invalid-value", f"expected a list of numbers, not {shown}.", pointer)
    floats = np.asarray(array, dtype=np.float64)
    mask = getattr(array, "mask", None)
    return floats if mask is None else np.where(mask, np.nan, floats)


def as_numpy(value: Any) -> NDArray[Any]:
    """Return the values in NumPy, as a masked array where they have a mask."""
    if isinstance(value, np.ndarray):
        return value
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return _from_torch(value, torch)
    if (xarray := sys.modules.get("xarray")) and isinstance(value, xarray.DataArray):
        return as_numpy(value.data)
    if hasattr(type(value), "__dask_graph__") and value.__dask_graph__() is not None:
        return as_numpy(value.compute())  # dask's own conversion drops the masks of its chunks
    if (pyarrow := sys.modules.get("pyarrow")) and isinstance(value, pyarrow.ChunkedArray):
        if pyarrow.types.is_dictionary(value.type):  # its nulls would become other values
            value = value.cast(value.type.value_type)
    elif hasattr(type(value), "todense"):
        value = value.todense()
    array: NDArray[Any] = np.asanyarray(value)
    return array


def _from_torch(tensor: Any, torch: Any) -> NDArray[Any]:
    if isinstance(tensor, torch.masked.MaskedTensor):
        is_present = _from_torch(tensor.get_mask(), torch).astype(bool)
        return np.ma.array(_from_torch(tensor.get_data(), torch), mask=~is_present)
    dense = tensor.detach().cpu().to_dense()
    if dense.is_floating_point() and dense.dtype not in (torch.float16, torch.float64):
        dense = dense.float()  # NumPy has no bfloat16
    array: NDArray[Any] = dense.numpy(force=True)
    return array


def _from_sequence(items: Sequence[Any], pointer: str, booleans: bool, words: Words) -> Floats:
    kinds = set(map(type, items))
    if kinds == {list} and len(set(map(len, items))) == 1:
        kinds = set(map(type, chain.from_iterable(items)))
    if kinds <= (_PLAIN | {bool} if booleans else _PLAIN):
        try:
            return np.array(items, dtype=np.float64)
        except OverflowError:
            pass  # the walk below finds the place
    rows = [
        _from_item(item, f"{pointer}/{index}", booleans, words) for index, item in enumerate(items)
    ]
    for index, row in enumerate(rows):
        if np.shape(row) != np.shape(rows[0]):
            raise ragged(index, pointer)
    return np.array(rows, dtype=np.float64)


def _from_item(item: Any, pointer: str, booleans: bool, words: Words) -> Floats | float:
    if isinstance(item, str):
        return _from_text(item, pointer, words)
    if item is None or type(item).__name__ == "NAType":  # pandas.NA
        return np.nan
    if isinstance(item, Decimal) and item.is_nan():
        return np.nan
    is_number = isinstance(item, Real | Decimal) and not isinstance(item, np.timedelta64)
    if is_number and (booleans or not isinstance(item, bool)):
        try:
            return float(item)
        except OverflowError:
            return np.inf
    if hasattr(item, "__array__") or isinstance(item, list | tuple | range):
        return to_floats(item, pointer, booleans=booleans, words=words)
    raise problem("invalid-value", f"expected a number, not {type(item).__name__}.", pointer)


def _from_text(text: str, pointer: str, words: Words) -> float:
    if text.strip() in words:
        return np.nan
    number = number_or_word(text)
    if words and isinstance(number, float):
        return number
    cure = WORD_CURE
    if isinstance(number, float):
        cure = "Store the values as numbers, or list their words for missing in `na_values`."
    raise problem("invalid-value", f"expected a number, not {quoted(str(text))}. {cure}", pointer)
