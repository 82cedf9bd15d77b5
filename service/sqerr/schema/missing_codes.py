"""Numbers such as -999 that stand for a missing value."""

from collections.abc import Sequence

import numpy as np

from sqerr.numerics.arrays import Bools, Floats

# netCDF's fill value and the largest float32, which rasters use. Text holds them to few digits,
# so anything within a thousandth of either, of any sign, is the same code.
_HUGE_CODES = (9.969209968386869e36, 3.4028234663852886e38)
_HUGE = 1e36
# Not -99, 999 or 9999, which are too often real.
_WHOLE_CODES = (-999, -9999, -32767, -32768, -99999, -999999, -9999999)
_FRACTIONAL_CODES = (-99.9, -99.99, -999.25, -999.9, -999.99, -9999.9, -9999.99, -99999.9)
_EXACT_CODES = frozenset(
    float(kind(code)) for code in _WHOLE_CODES + _FRACTIONAL_CODES for kind in (np.float32, float)
)
_GREATEST_CODE = max(_EXACT_CODES)
_FEWEST_OTHERS = 3
_FAR_IN_DEVIATIONS = 3
_MOST_OUTPUTS = 100


def may_hold_a_code(values: Floats, least: float, greatest: float) -> bool:
    """Return whether a well-known code is at one end of the values, or of those of one output."""
    if least > _GREATEST_CODE and greatest < _HUGE:
        return False
    ends = [least, greatest]
    if _has_few_outputs(values):
        ends += np.fmin.reduce(values, axis=0).tolist()
    return any(map(_is_well_known, ends))


def _is_well_known(value: float) -> bool:
    return value in _EXACT_CODES or (abs(value) > _HUGE and _huge_code_near(value) is not None)


def holds_codes(array: Floats, codes: Sequence[float]) -> Bools:
    """Return where `array` holds one of the codes, also as it was rounded to be stored."""
    found = np.zeros(array.shape, dtype=bool)
    for code in codes:
        if (huge := _huge_code_near(code)) is not None:
            found |= np.abs(array / np.copysign(huge, code) - 1) < 1e-3
            continue
        found |= array == code
        if 1e-30 < abs(code) < 1e38 and (single := float(np.float32(code))) != code:
            is_single = array == single
            if is_single.any() and _was_float32(array):
                found |= is_single
    return found


def stray_code(values: Floats, beside: Sequence[Floats]) -> float | None:
    """Return a well-known code that is the least or the greatest value, and far from the others.

    Far is half the code's own size and three standard deviations from the nearest of them. Where
    `values` has too few others to tell, those of the arrays `beside` it count too.
    """
    outputs = values.T if _has_few_outputs(values) else [values]
    return next(filter(None, (_stray_code(each, beside) for each in outputs)), None)


def _has_few_outputs(values: Floats) -> bool:
    """A few outputs can each have a scale of their own. The many of an image share one."""
    return values.ndim == 2 and 1 < values.shape[1] <= _MOST_OUTPUTS


def _stray_code(values: Floats, beside: Sequence[Floats]) -> float | None:
    codes = list(filter(_is_well_known, extremes_of_present(values)))
    if not codes:
        return None
    others = _ordinary(values)
    if len(others) < _FEWEST_OTHERS:
        others = np.concatenate([others, *map(_ordinary, beside)])
    if len(others) < _FEWEST_OTHERS:
        return None
    with np.errstate(all="ignore"):
        spread = _FAR_IN_DEVIATIONS * float(others.std())
    for code in codes:
        distance = max(others.min() - code, code - others.max())
        if distance > max(abs(code) / 2, spread):
            return code
    return None


def extremes_of_present(array: Floats) -> tuple[float, float]:
    """Return the least and the greatest value that is not NaN."""
    return float(np.fmin.reduce(array, axis=None)), float(np.fmax.reduce(array, axis=None))


def _ordinary(values: Floats) -> Floats:
    huge = [sign * code for code in _HUGE_CODES for sign in (1, -1)]
    is_code = np.isin(values, list(_EXACT_CODES)) | holds_codes(values, huge)
    return values[~is_code & ~np.isnan(values)]


def _huge_code_near(value: float) -> float | None:
    return next((code for code in _HUGE_CODES if abs(abs(value) / code - 1) < 1e-3), None)


def _was_float32(array: Floats) -> bool:
    with np.errstate(over="ignore"):
        return np.array_equal(array.astype(np.float32), array, equal_nan=True)
