"""Dates and instants in ISO text, as pandas, polars, pyarrow, databases and Java write them."""

import datetime
from contextlib import suppress
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqerr.numerics.arrays import Bools, Ints

SECOND = 1_000_000  # microseconds
MINUTE = 60 * SECOND
DAY = 24 * 60 * MINUTE
TICKS_IN_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_SECONDS_OF_DATETIME = (-62_135_000_000, 253_402_000_000)  # some days within the years 1 to 9999

# Only days that exist match, because Arrow refuses a whole array for one that does not.
_LEAP_YEAR = r"(?:\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)"
_MONTH_AND_DAY = (
    r"(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])"
    r"|(?:0[13-9]|1[0-2])-(?:29|30)"
    r"|(?:0[13578]|1[02])-31)"
)
_DATE = rf"(?:\d{{4}}-{_MONTH_AND_DAY}|{_LEAP_YEAR}-02-29)"
_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
_OFFSET = r" ?(?:Z|UTC|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)"
_ZONE_NAME = r"\[[\w/+-]+\]"  # RFC 9557
_INSTANT = rf"^{_DATE}(?:[T ]{_TIME}(?:{_OFFSET}(?:{_ZONE_NAME})?)?)?$"
WITH_ZONE = rf"^\s*{_DATE}[T ]{_TIME}{_OFFSET}(?:{_ZONE_NAME})?\s*$"
WITHOUT_ZONE = rf"^\s*{_DATE}(?:[T ]{_TIME})?\s*$"


class Instants(NamedTuple):
    """Instants are held in UTC, with the offsets that their texts had."""

    utc: Ints  # microseconds since 1970. Text without an offset is taken as UTC.
    offsets: Ints  # microseconds by which the local clock is ahead
    has_offset: Bools


def matches(texts: pa.Array, pattern: str) -> Bools:
    """Return which texts match the pattern. A null does not."""
    found = pc.match_substring_regex(texts, pattern)
    return np.asarray(found.fill_null(False).to_numpy(zero_copy_only=False))


def replaced(texts: pa.Array, pattern: str, replacement: str) -> pa.Array:
    """Replace each text's first match. Looking first is several times faster where none has one."""
    if not matches(texts, pattern).any():
        return texts
    return pc.replace_substring_regex(texts, pattern, replacement, max_replacements=1)


def is_instant(texts: pa.Array) -> Bools:
    """Return which texts are a date or an instant in ISO."""
    return matches(texts, _INSTANT)


def parse_instants(texts: pa.Array) -> Instants:
    """Parse texts that `is_instant` accepts. Digits beyond a microsecond are cut."""
    if tidy := with_tidy_offsets(texts):
        return tidy
    if not matches(texts, r":.*[ZU+-]|\.\d{7}").any():
        none = np.zeros(len(texts), np.int64)
        return Instants(_microseconds(texts, None), none, none.astype(bool))
    texts = replaced(texts, r"\[.*", "")
    texts = replaced(texts, r" ?UTC$", "Z")
    texts = replaced(texts, r" ([Z+-])", r"\1")
    texts = replaced(texts, r"(\.\d{6})\d+", r"\1")
    has_offset = matches(texts, r":.*[Z+-]")
    utc = np.empty(len(texts), np.int64)
    utc[~has_offset] = _microseconds(texts.filter(~has_offset), None)
    offsets = np.zeros(len(texts), np.int64)
    utc[has_offset], offsets[has_offset], _ = _with_offsets(texts.filter(has_offset))
    return Instants(utc, offsets, has_offset)


def with_tidy_offsets(texts: pa.Array | pa.ChunkedArray) -> Instants | None:
    """Return the instants if all have an offset and Arrow reads them as they are, or else None."""
    with suppress(pa.ArrowInvalid):
        if len(texts) and not texts.null_count:
            _with_offsets(texts[:16])  # a cast that fails for every row is slow
            return _with_offsets(texts)
    return None


def _with_offsets(texts: pa.Array | pa.ChunkedArray) -> Instants:
    utc = _microseconds(texts, "UTC")
    local_minute = _microseconds(pc.utf8_slice_codeunits(texts, 0, len("2026-01-01T00:00")), None)
    return Instants(utc, local_minute - utc // MINUTE * MINUTE, np.ones(len(utc), bool))


def find_zone(name: str) -> datetime.tzinfo | None:
    """Return the time zone of this name or offset, or None if there is none."""
    try:
        if name.startswith(("+", "-")):
            return datetime.datetime.strptime(name, "%z").tzinfo
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def zone_offsets(timestamps: pa.Array | pa.ChunkedArray) -> Ints:
    """Return the seconds by which the clock of the timestamps' zone is ahead of UTC at each.

    Arrow's own functions know only the system's zone files, which may lack names such as CET.
    """
    zone = find_zone(timestamps.type.tz)
    ticks = timestamps.cast(pa.int64()).fill_null(0).to_numpy()
    seconds = (ticks // TICKS_IN_A_SECOND[timestamps.type.unit]).clip(*_SECONDS_OF_DATETIME)

    def offsets_at(instants: Ints) -> Ints:
        times = (_EPOCH + datetime.timedelta(seconds=each) for each in instants.tolist())
        found = (time.astimezone(zone).utcoffset() or datetime.timedelta() for time in times)
        return np.array([each.total_seconds() for each in found], np.int64)

    def by_stretch(instants: Ints, length: int) -> Ints:
        """Return the offsets, looking closer only at stretches in which the clocks change."""
        encoded = pa.array(instants // length * length).dictionary_encode()
        codes, starts = encoded.indices.to_numpy(), encoded.dictionary.to_numpy()
        first = offsets_at(starts)
        offsets = first[codes]
        if length > 1 and (changes := first != offsets_at(starts + length - 1)).any():
            offsets[changes[codes]] = by_stretch(instants[changes[codes]], length // 2**4)
        return np.asarray(offsets)

    return by_stretch(seconds, 2**16)  # under a day, in which no zone changes and changes back


def _microseconds(texts: pa.Array, zone: str | None) -> Ints:
    return np.asarray(texts.cast(pa.timestamp("us", zone)).cast(pa.int64()).to_numpy())
