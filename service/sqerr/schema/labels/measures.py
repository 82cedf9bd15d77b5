"""The numbers or instants that a column of labels or times stands for."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqerr.core.arrays import Bools, Floats, Ints
from sqerr.errors import InvalidInputError, SqerrError, problem, quoted
from sqerr.schema.labels.chunks import factorize
from sqerr.schema.labels.column import Labels
from sqerr.schema.labels.instants import (
    MINUTE,
    find_zone,
    is_instant,
    matches,
    parse_instants,
    replaced,
)
from sqerr.schema.labels.items import MISSING_WORDS
from sqerr.schema.labels.spelling import as_written

_NUMBER = r"^[+-]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?|[iI]nf)$"
_FRACTION_MARK = r"^[+-]?\d*(?:[.,]|[eE]-)"
_LEADING_ZERO = r"^0\d"
_VERSION = r"^\d+\.[1-9]\d*$"
_MOST_VERSIONS = 100  # more are measurements, from files that write them in two ways
_COULD_BE_THOUSANDS = r"^[+-]?[1-9]\d{0,2},\d{3}$"
_UNCLEAR_COMMA = "could hold a decimal comma or a thousands mark. Write it as 1234 or 1.234."
_MICROSECONDS = {"s": 10**6, "ms": 10**3, "us": 1}
_YEARS_1_TO_9999 = (-62_135_510_400e6, 253_402_214_400e6)  # less a day, for any offset
# Other forms with only one reading. A period stands for its start.
_TO_ISO = {
    r"^(\d{4})[/.](\d\d)[/.](\d\d)": r"\1-\2-\3",
    r"^(\d{4}-\d\d)$": r"\1-01",
    r"^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$": r"\1",
    **{rf"^(\d{{4}})-?Q{quarter + 1}$": rf"\1-{3 * quarter + 1:02}-01" for quarter in range(4)},
}


class Clock(NamedTuple):
    """Instants in microseconds since 1970, with NaN for a missing one."""

    utc: Floats
    local: Floats  # as the column's own clock reads
    zone: str | None


def holds_numbers(column: pa.ChunkedArray) -> bool:
    """By its type, or else by its first value."""
    if not _is_text(column):
        return _is_numeric(column.type)
    for chunk in column.chunks:
        for start in range(0, len(chunk), 256):
            if len(texts := _tidied(as_written(chunk[start : start + 256])).drop_null()):
                return bool(matches(texts[:1], _NUMBER)[0])
    return True


def holds_fractions(labels: Labels) -> bool:
    """Whether these are measurements: all are numbers, and some are not whole."""
    column = labels.column
    if _is_text(column):
        if not matches(labels.names, _FRACTION_MARK).any() or _are_codes(labels.names):
            return False
        column = pa.chunked_array([labels.names])
    elif column.type != pa.float64():
        return False
    try:
        numbers = read_numbers(column, "", "")
    except InvalidInputError:
        return False
    return bool((np.floor(numbers) < numbers).any())


def _are_codes(names: pa.Array) -> bool:
    """Whether they have zeros that no format of numbers writes: 001.1, or 3.10 beside 3.9."""
    if matches(names, _LEADING_ZERO).any():
        return True
    if len(names) > _MOST_VERSIONS:
        return False
    versions = [text.split(".") for text in names.filter(matches(names, _VERSION)).to_pylist()]
    short = {major for major, minor in versions if len(minor) == 1}
    return any(major in short for major, minor in versions if len(minor) > 1 and minor[-1] == "0")


def read_numbers(column: pa.ChunkedArray, pointer: str, cure: str) -> Floats:
    """A missing one is NaN. In text, the decimal mark is a point or a comma."""
    if _is_numeric(column.type):
        return _floats(column)
    if (plain := _plainly_cast(column, pa.float64())) is not None:
        return _floats(plain)
    codes, values = factorize(column)
    texts = _tidied(as_written(values))
    is_bad = _is_present(texts) & ~matches(texts, _NUMBER)
    if is_bad.any():
        raise _refusal(is_bad, texts, codes, f"is not a number. {cure}", pointer)
    has_comma = matches(texts, ",")
    if has_comma.any():
        if matches(texts, _COULD_BE_THOUSANDS)[has_comma].all():
            raise _refusal(has_comma, texts, codes, _UNCLEAR_COMMA, pointer)
        texts = pc.replace_substring(texts, ",", ".")
    return _floats(texts)[codes]


def read_clock(column: pa.ChunkedArray, pointer: str, cure: str) -> Clock:
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("ms"))
    elif column.type == pa.string():
        zone = "UTC" if pc.all(pc.ends_with(column, "Z")).as_py() else None
        column = _plainly_cast(column, pa.timestamp("us", zone)) or column
    if pa.types.is_timestamp(column.type):
        clock = _clock_of_timestamps(column)
    else:
        clock = _clock_of_texts(column, pointer, cure)
    is_outside = (clock.utc < _YEARS_1_TO_9999[0]) | (clock.utc > _YEARS_1_TO_9999[1])
    if is_outside.any():
        detail = "the time is not between the years 1 and 9999. Check its unit, or leave it blank."
        raise problem("invalid-value", detail, f"{pointer}/{is_outside.argmax()}")
    return clock


def _plainly_cast(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    """Ten times as fast as looking at each text, where all are tidy."""
    if column.type != pa.string():
        return None
    try:
        column[:16].cast(kind)  # a cast that fails for every row is slow
        return column.cast(kind)
    except pa.ArrowInvalid:
        return None


def _clock_of_timestamps(column: pa.ChunkedArray) -> Clock:
    utc = _microseconds(column)
    if column.type.tz is None:
        return Clock(utc, utc, None)
    zone = "UTC" if column.type.tz in ("+00:00", "Etc/UTC") else column.type.tz
    return Clock(utc, utc if zone == "UTC" else _microseconds(pc.local_timestamp(column)), zone)


def _microseconds(column: pa.ChunkedArray) -> Floats:
    ticks = column.cast(pa.int64()).fill_null(0).to_numpy()
    unit = column.type.unit
    values: Floats = (ticks // 1000) * 1.0 if unit == "ns" else ticks * float(_MICROSECONDS[unit])
    if column.null_count:
        values[~_is_present(column)] = np.nan
    return values


def _clock_of_texts(column: pa.ChunkedArray, pointer: str, cure: str) -> Clock:
    codes, values = factorize(column)
    written = texts = _tidied(as_written(values))
    is_present = _is_present(texts)
    if (is_present & ~is_instant(texts)).any():
        for pattern, replacement in _TO_ISO.items():
            texts = replaced(texts, pattern, replacement)
        if (is_bad := is_present & ~is_instant(texts)).any():
            detail = (
                "is not an ISO date or timestamp. Write the year first, "
                f"as in 2026-01-31 or 2026-01-31T14:30:00+01:00{cure}."
            )
            raise _refusal(is_bad, written, codes, detail, pointer)
    texts = texts.drop_null()
    instants = parse_instants(texts)
    utc = np.full(len(values), np.nan)
    utc[is_present] = instants.utc
    if not instants.has_offset.any():
        by_row = utc[codes]
        return Clock(by_row, by_row, None)
    local = utc.copy()
    local[is_present] += instants.offsets
    return Clock(utc[codes], local[codes], _named_zone(texts) or _fixed_zone(instants.offsets))


def _named_zone(texts: pa.Array) -> str | None:
    """The zone that every text names, as in 2026-01-31T14:30+01:00[Europe/Berlin]."""
    name: str = texts[0].as_py().partition("[")[2].removesuffix("]")
    if not name or not pc.all(pc.ends_with(texts, f"[{name}]")).as_py():
        return None
    return name if find_zone(name) else None


def _fixed_zone(offsets: Ints) -> str:
    minutes = int(offsets[0]) // MINUTE
    if not minutes or (offsets != offsets[0]).any():
        return "UTC"
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def _is_text(column: pa.ChunkedArray) -> bool:
    return bool(column.type == pa.string() or pa.types.is_dictionary(column.type))


def _is_numeric(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _floats(values: pa.Array | pa.ChunkedArray) -> Floats:
    return np.asarray(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _tidied(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.is_in(texts, pa.array(["", "NaT", *MISSING_WORDS])), None, texts)


def _is_present(values: pa.Array | pa.ChunkedArray) -> Bools:
    return np.asarray(values.is_valid().to_numpy(zero_copy_only=False))


def _refusal(is_bad: Bools, texts: pa.Array, codes: Ints, detail: str, pointer: str) -> SqerrError:
    row = int(is_bad[codes].argmax())
    shown = quoted(texts[int(codes[row])].as_py())
    return problem("invalid-value", f"{shown} {detail}", f"{pointer}/{row}")
