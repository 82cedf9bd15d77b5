"""Any array-like to float64, refusing what is not a number. A missing value becomes NaN."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from sqerr.core.arrays import Bools, Floats
from sqerr.errors import MAX_FAULTS, Fault, SqerrError, problem, problems, quoted

_PLAIN = {float, int, type(None), np.float64}


def to_floats(value: Any, pointer: str) -> Floats:
    """A contiguous, aligned float64 array, so that sums are taken in one order."""
    if type(value) is np.ndarray and value.dtype.char == "d" and value.dtype.isnative:
        array = value
    elif isinstance(value, list | tuple | range):
        array = _from_sequence(value, pointer)
    elif isinstance(value, np.ma.MaskedArray):
        array = to_floats(value.filled(0), pointer).copy()
        array[np.ma.getmaskarray(value)] = np.nan
    else:
        array = _from_array(value, pointer)
    flags = array.flags
    return array if flags.c_contiguous and flags.aligned else array.copy(order="C")


def refuse_where(is_bad: Bools, code: str, detail: str, pointer: str) -> None:
    """Raise with the first positions at which `is_bad` holds, if there are any."""
    if is_bad.any():
        raise problems(code, faults_at(is_bad, detail, pointer))


def refuse_infinite(array: Floats, pointer: str) -> None:
    refuse_where(np.isinf(array), "invalid-value", "infinite. Send finite numbers.", pointer)


def faults_at(is_bad: Bools, detail: str, pointer: str) -> list[Fault]:
    flat, start = is_bad.reshape(-1), 0
    faults: list[Fault] = []
    while len(faults) < MAX_FAULTS and flat[start:].any():
        start += int(flat[start:].argmax())
        steps = np.unravel_index(start, is_bad.shape) if is_bad.ndim else ()
        faults.append(Fault(pointer + "".join(f"/{step}" for step in steps), detail))
        start += 1
    return faults


def ragged(row: int, pointer: str) -> SqerrError:
    detail = "this row is not shaped like the first. Give every row the same number of values."
    return problem("shape-mismatch", detail, f"{pointer}/{row}")


def _from_array(value: Any, pointer: str) -> Floats:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise problem("invalid-value", f"NumPy cannot read this: {error}", pointer) from error
    if array.dtype.kind in "fiu":
        return array.astype(np.float64, copy=False)
    if array.dtype.kind != "O" or not array.ndim:
        kind = array.dtype.name if array.ndim else type(value).__name__
        raise problem("invalid-value", f"expected a list of numbers, not {kind}.", pointer)
    return _from_sequence(array.tolist(), pointer)


def _from_sequence(items: Sequence[Any], pointer: str) -> Floats:
    kinds = set(map(type, items))
    if kinds == {list} and len(set(map(len, items))) == 1:
        kinds = set(map(type, chain.from_iterable(items)))
    if kinds <= _PLAIN:
        try:
            return np.array(items, dtype=np.float64)
        except OverflowError:
            pass  # the walk below finds the place
    rows = [_from_item(item, f"{pointer}/{index}") for index, item in enumerate(items)]
    for index, row in enumerate(rows):
        if np.shape(row) != np.shape(rows[0]):
            raise ragged(index, pointer)
    return np.array(rows, dtype=np.float64)


def _from_item(item: Any, pointer: str) -> Floats | float:
    if item is None or type(item).__name__ == "NAType":  # pandas.NA
        return np.nan
    if isinstance(item, Real | Decimal) and not isinstance(item, bool):
        try:
            return float(item)
        except OverflowError:
            return np.inf
    if isinstance(item, list | tuple) or (hasattr(item, "__array__") and not np.isscalar(item)):
        return to_floats(item, pointer)
    shown = quoted(item) if isinstance(item, str) else type(item).__name__
    raise problem("invalid-value", f"expected a number, not {shown}.", pointer)
