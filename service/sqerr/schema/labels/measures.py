"""The numbers or instants that a column of labels or times stands for."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqerr.errors import InvalidInputError, SqerrError, problem, quoted
from sqerr.numerics.arrays import Bools, Floats, Ints
from sqerr.schema.labels.chunks import factorize
from sqerr.schema.labels.dates import (
    DAY_FIRST,
    MONTH_FIRST,
    OpenDates,
    by_pattern,
    spell_numbers,
    to_iso,
)
from sqerr.schema.labels.instants import (
    MINUTE,
    SECOND,
    find_zone,
    is_instant,
    matches,
    parse_instants,
    with_tidy_offsets,
    zone_offsets,
)
from sqerr.schema.labels.items import MISSING_WORDS
from sqerr.schema.labels.spelling import as_written, holds_text

NUMBER = r"^[+-]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?|[iI]nf)$"
_LEADING_ZERO = r"^\s*0\d"
_COULD_BE_THOUSANDS = r"^[+-]?[1-9]\d{0,2},\d{3}$"
_UNCLEAR_COMMA = "could hold a decimal comma or a thousands mark. Write it as 1234 or 1.234."
_MICROSECONDS = {"s": 10**6, "ms": 10**3, "us": 1}
_YEARS_1_TO_9999 = (-62_135_510_400e6, 253_402_214_400e6)  # less a day, for any offset


class Clock(NamedTuple):
    """A clock holds instants in microseconds since 1970, with NaN for a missing one."""

    utc: Floats
    local: Floats  # as the column's own clock reads
    zone: str | None


def holds_numbers(column: pa.ChunkedArray) -> bool:
    """Return whether the column holds numbers, by its type or else by its first value."""
    if not holds_text(column.type):
        return _is_numeric(column.type)
    for chunk in column.chunks:
        for start in range(0, len(chunk), 256):
            if len(texts := _tidied(as_written(chunk[start : start + 256])).drop_null()):
                return bool(matches(texts[:1], NUMBER)[0])
    return True


def measurements(column: pa.ChunkedArray) -> Floats | None:
    """Return the column's numbers, or None if it holds other text, or codes such as 007."""
    if not holds_numbers(column):
        return None
    if holds_text(column.type):
        texts = (getattr(chunk, "dictionary", chunk) for chunk in column.chunks)
        if any(matches(each, _LEADING_ZERO).any() for each in texts):
            return None
    return _numbers_or_none(column)


def find_day_formats(pieces: Iterable[tuple[str, pa.ChunkedArray]]) -> dict[str, str | None]:
    """Return the format of each column's open dates, or None for a column that has none.

    The columns may come in any number of pieces, each with its column's pointer.
    """
    found: dict[str, OpenDates] = defaultdict(OpenDates)
    for pointer, piece in pieces:
        _add_open_dates(found[pointer], piece)
    return {pointer: dates.format(pointer) for pointer, dates in found.items()}


def find_day_format(column: pa.ChunkedArray, pointer: str) -> str | None:
    """Return the format of a whole column's open dates, or None if it has none."""
    return find_day_formats([(pointer, column)])[pointer]


def has_open_dates(piece: pa.ChunkedArray) -> bool:
    """Return whether some of a column's rows hold dates whose format only all its rows can show."""
    return bool(_add_open_dates(OpenDates(), piece))


def _add_open_dates(dates: OpenDates, column: pa.ChunkedArray) -> OpenDates:
    if (numbers := _numbers_or_none(column)) is not None:
        dates.add_numbers(numbers)
    elif holds_text(column.type):
        dates.add_texts(column if column.type == pa.string() else factorize(column)[1])
    return dates


def iso_texts(column: pa.ChunkedArray, day_format: str | None) -> pa.ChunkedArray:
    """Return the column with each date in ISO. What is no date stays as it is."""
    codes, values = factorize(column)
    return pa.chunked_array([_iso_values(values, day_format).take(codes)])


def are_dates(values: pa.Array, day_format: str | None) -> Bools:
    """Return which values are dates in this format or, without one, in any."""
    formats = [day_format] if day_format else [DAY_FIRST, MONTH_FIRST]
    found: Bools = np.logical_or.reduce([is_instant(_iso_values(values, each)) for each in formats])
    return found


def _iso_values(values: pa.Array, day_format: str | None) -> pa.Array:
    texts = _tidied(as_written(values))
    if day_format in (DAY_FIRST, MONTH_FIRST):
        if (numbers := _numbers_or_none(pa.chunked_array([values]))) is not None:
            return to_iso(spell_numbers(numbers), day_format)
    elif day_format and not pa.types.is_temporal(values.type):
        texts = by_pattern(texts, day_format)
    is_other = _is_present(texts) & ~is_instant(texts)
    if not is_other.any():
        return texts
    return pc.replace_with_mask(texts, is_other, to_iso(texts.filter(is_other), day_format))


def _numbers_or_none(column: pa.ChunkedArray) -> Floats | None:
    with suppress(InvalidInputError):
        if holds_numbers(column):
            return read_numbers(column, "", "")
    return None


def read_numbers(column: pa.ChunkedArray, pointer: str, cure: str) -> Floats:
    """Return the numbers, with NaN for a missing one. In text, a comma may be the decimal mark."""
    if _is_numeric(column.type):
        return _floats(column)
    if (plain := _plainly_cast(column, pa.float64())) is not None:
        return _floats(plain)
    codes, values = factorize(column)
    texts = _tidied(as_written(values))
    is_bad = _is_present(texts) & ~matches(texts, NUMBER)
    if is_bad.any():
        raise _refusal(is_bad, texts, codes, f"is not a number. {cure}", pointer)
    has_comma = matches(texts, ",")
    if has_comma.any():
        if matches(texts, _COULD_BE_THOUSANDS)[has_comma].all():
            raise _refusal(has_comma, texts, codes, _UNCLEAR_COMMA, pointer)
        texts = pc.replace_substring(texts, ",", ".")
    return _floats(texts)[codes]


def read_clock(column: pa.ChunkedArray, day_format: str | None, pointer: str, cure: str) -> Clock:
    """Return the instants of a column of dates, timestamps or text."""
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("ms"))
    elif column.type == pa.string() and not day_format:
        zone = "UTC" if pc.all(pc.ends_with(column, "Z")).as_py() else None
        column = _plainly_cast(column, pa.timestamp("us", zone)) or column
    if pa.types.is_timestamp(column.type):
        clock = _clock_of_timestamps(column)
    elif column.type == pa.string() and not day_format and (tidy := with_tidy_offsets(column)):
        clock = Clock(tidy.utc * 1.0, (tidy.utc + tidy.offsets) * 1.0, _fixed_zone(tidy.offsets))
    else:
        clock = _clock_of_texts(column, day_format, pointer, cure)
    is_outside = (clock.utc < _YEARS_1_TO_9999[0]) | (clock.utc > _YEARS_1_TO_9999[1])
    if is_outside.any():
        detail = "the time is not between the years 1 and 9999. Check its unit, or leave it blank."
        raise problem("invalid-value", detail, f"{pointer}/{is_outside.argmax()}")
    return clock


def _plainly_cast(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    """Cast tidy text at once, which is ten times as fast, or return None if that fails."""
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
    return Clock(utc, utc if zone == "UTC" else utc + SECOND * zone_offsets(column), zone)


def _microseconds(column: pa.ChunkedArray) -> Floats:
    ticks = column.cast(pa.int64()).fill_null(0).to_numpy()
    unit = column.type.unit
    values: Floats = (ticks // 1000) * 1.0 if unit == "ns" else ticks * float(_MICROSECONDS[unit])
    if column.null_count:
        values[~_is_present(column)] = np.nan
    return values


def _clock_of_texts(
    column: pa.ChunkedArray, day_format: str | None, pointer: str, cure: str
) -> Clock:
    codes, values = factorize(column)
    texts = _iso_values(values, day_format)
    is_present = _is_present(texts)
    if (is_bad := is_present & ~is_instant(texts)).any():
        detail = (
            "is not a date or timestamp in a known format. Set `time_format` to its strptime "
            f"pattern, or write it in ISO, as in 2026-01-31 or 2026-01-31T14:30:00+01:00{cure}."
        )
        raise _refusal(is_bad, as_written(values), codes, detail, pointer)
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
