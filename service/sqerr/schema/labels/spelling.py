"""One spelling for each label, whichever program or format it came through.

A typed column and a CSV file of it give the same labels. Stored summaries hold the labels, which
are spelled anew as they are read, and hashes of `hashed_text`, which therefore never changes.
"""

import unicodedata
from collections.abc import Callable
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqerr.numerics.arrays import Bools, Ints
from sqerr.numerics.fingerprints import Hashes, hash_rows
from sqerr.schema.labels.instants import (
    SECOND,
    TICKS_IN_A_SECOND,
    is_instant,
    matches,
    parse_instants,
    replaced,
    zone_offsets,
)

_MIDNIGHT = " 00:00:00"
_WHOLE = r"^-?(?:0|[1-9]\d*)(?:\.0+|,00?)$|^-0$"  # 1,000 may be a thousand
# With neither a point nor a sign, such as 2310009E13, it is more likely a code than a number.
_SCIENTIFIC = r"^-?\d(?:\.\d+[eE]\+?|[eE]\+)\d\d?$|^0E-\d\d?$"
_BOOLEAN = r"^(?:True|TRUE|False|FALSE)$"
_CLOCK = r"^(?:-?\d+ days?,? \+?)?\d\d?:\d\d:\d\d(?:\.\d+)?$"
# Whatever one of the rules could change. Most labels are looked at by this alone.
_SUSPECT = rf"^[-\d][-\d]*(?:[.,:]|[eE][+-]|[T ]\d\d:| day)|^-0$|{_BOOLEAN}"
# The numbers that programs write in unlike ways: with an exponent, or very small or large without.
# 2E-1 is more likely a code.
_FLOAT = (
    r"^-?(?:[1-9](?:\.\d+[eE][+-]?\d|e[+-]\d|E\+\d|E-0?[4-9]|E-[1-9]\d)\d{0,2}"
    r"|0\.0{6,}[1-9]\d{0,16}|[1-9]\d{10,15}\.\d{0,5}[1-9])$"
)
_PLAIN_INSTANT = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$"
_SIGN_OR_DIGIT = b"-0123456789"
_LOW_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)


def as_written(values: pa.Array) -> pa.Array:
    """Return the values as text that loses nothing: an instant keeps its offset."""
    if pa.types.is_duration(values.type):
        return _duration_texts(values)
    if getattr(values.type, "tz", None):
        return _texts_with_offsets(values)
    return values.cast(pa.string())


def canonical(values: pa.Array) -> pa.Array:
    """Return the one text of each value, or null for a blank."""
    texts = hashed_text(values)
    return plain_floats(texts) if holds_text(values.type) else texts


def plain_floats(texts: pa.Array) -> pa.Array:
    """Return the texts with each float spelled as in a typed column: 1e-05 as 0.00001."""
    return _where(match_starts(texts, _FLOAT), texts, _as_floats)


def hashed_text(values: pa.Array) -> pa.Array:
    """Return the canonical texts, but with fractions as they were written."""
    kind = values.type
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_date(kind):
        return values.cast(pa.string())
    if pa.types.is_timestamp(kind):
        return _timestamp_texts(values)
    texts = pc.utf8_trim_whitespace(as_written(values))
    if pc.min(pc.binary_length(texts)).as_py() == 0:
        texts = pc.if_else(pc.equal(texts, ""), None, texts)
    if _bytes_of(texts).max(initial=0) > 127:
        texts = _where(matches(texts, r"[^\x00-\x{2ff}]"), texts, _composed)
    is_suspect = match_starts(texts, _SUSPECT, _SIGN_OR_DIGIT + b"TF")
    if is_suspect.any():
        is_suspect &= ~matches(texts, _PLAIN_INSTANT) | matches(texts, f"{_MIDNIGHT}$")
    return _where(is_suspect, texts, _respelled)


def hash_texts(texts: pa.Array) -> Hashes:
    """Hash each text from its length and its bytes, eight at a time. A blank has length 0."""
    texts = texts.fill_null("")
    lengths = pc.binary_length(texts).to_numpy().astype(np.int64)
    padded = np.concatenate([_bytes_of(texts), np.zeros(8, np.uint8)])
    word_at_byte = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))

    counts = np.maximum((lengths + 7) // 8, 1)
    first_words = np.cumsum(counts) - counts
    ends = np.cumsum(lengths)
    places = np.arange(counts.sum()) - np.repeat(first_words, counts)
    starts = np.repeat(ends - lengths, counts) + 8 * places
    words = word_at_byte[starts]
    words[first_words + counts - 1] &= _LOW_BYTES[lengths - 8 * (counts - 1)]

    sums = np.add.reduceat(hash_rows([places.view(np.uint64), words]), first_words)
    return hash_rows([lengths.view(np.uint64), sums])


def match_starts(texts: pa.Array, pattern: str, first_bytes: bytes = _SIGN_OR_DIGIT) -> Bools:
    """Return which texts match a pattern whose matches all start with one of these bytes.

    Most labels start otherwise, which shows in a tenth of the time.
    """
    data = _bytes_of(texts)
    if len(data):
        offsets = _offsets_of(texts)
        seen = np.bincount(data.take(offsets[:-1] - offsets[0], mode="clip"), minlength=256)
        if seen[list(first_bytes)].any():
            return matches(texts, pattern)
    return np.zeros(len(texts), bool)


def holds_text(kind: pa.DataType) -> bool:
    """Return whether the type is that of text or of categories."""
    return bool(kind == pa.string() or pa.types.is_dictionary(kind))


def _bytes_of(texts: pa.Array) -> np.ndarray[tuple[int], np.dtype[np.uint8]]:
    data = texts.buffers()[2]
    if not len(texts) or data is None:
        return np.empty(0, np.uint8)
    bounds = _offsets_of(texts)
    return np.frombuffer(data, np.uint8)[bounds[0] : bounds[-1]]


def _offsets_of(texts: pa.Array) -> Ints:
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)


def _where(is_chosen: Bools, texts: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply `change` to the chosen texts, once for each that is distinct."""
    if not is_chosen.any():
        return texts
    chosen = texts.filter(is_chosen).dictionary_encode()
    return pc.replace_with_mask(texts, is_chosen, change(chosen.dictionary).take(chosen.indices))


def _composed(texts: pa.Array) -> pa.Array:
    # Arrow's utf8_normalize does not compose in all the releases that we support.
    return pa.array([unicodedata.normalize("NFC", text) for text in texts.to_pylist()], pa.string())


def _respelled(texts: pa.Array) -> pa.Array:
    rules = [
        (matches(texts, _WHOLE), _without_point),
        (matches(texts, _SCIENTIFIC), _without_exponent),
        (matches(texts, _BOOLEAN), pc.ascii_lower),
        (matches(texts, _CLOCK), _plain_clock),
        (is_instant(texts), _in_utc),
    ]
    for is_chosen, change in rules:
        if is_chosen.any():
            texts = pc.replace_with_mask(texts, is_chosen, change(texts.filter(is_chosen)))
    return texts


def _without_point(texts: pa.Array) -> pa.Array:
    digits = _without_zeros(texts)
    return pc.if_else(pc.is_in(digits, pa.array(["-", "-0"])), "0", digits)


def _without_exponent(texts: pa.Array) -> pa.Array:
    def spelled(text: str) -> str:
        number = Decimal(text)
        return str(int(number)) if number == int(number) else text

    return pa.array(map(spelled, texts.to_pylist()), pa.string())


def _as_floats(texts: pa.Array) -> pa.Array:
    def spelled(text: str, shortest: str) -> str:
        # Long digits without an exponent may be an id, which must not be rounded.
        is_rounding = "e" in text.lower() and shortest.lstrip("-") not in ("0", "inf")
        return shortest if is_rounding or Decimal(text) == Decimal(shortest) else text

    shortest = texts.cast(pa.float64()).cast(pa.string())
    # Rounding can make a number whole, and those are spelled in full.
    return hashed_text(pa.array(map(spelled, texts.to_pylist(), shortest.to_pylist()), pa.string()))


def _plain_clock(texts: pa.Array) -> pa.Array:
    """A time of day as 02:00:00, and a duration as 1 days 02:00:00 or 1 days."""
    texts = replaced(texts, r" days?,? \+?(\d:)", r" days 0\1")
    texts = replaced(texts, r" day(?:s?, |s \+| )", " days ")
    texts = replaced(texts, r"\.0+$|(\.\d*[1-9])0+$", r"\1")
    return _without_midnight(texts)


def _in_utc(texts: pa.Array) -> pa.Array:
    seconds = pa.array(parse_instants(texts).utc // SECOND, pa.timestamp("s"))
    plain = seconds.cast(pa.string())
    if matches(texts, r"\.0*[1-9]").any():  # from the text, which may have nanoseconds
        fractions = replaced(texts, r"^[^.]*(\.\d*[1-9])?.*", r"\1")
        plain = pc.binary_join_element_wise(plain, fractions, "")
    return _without_midnight(plain)


def _timestamp_texts(timestamps: pa.Array) -> pa.Array:
    """Return the timestamps as text in UTC, such as 2026-01-31 14:30:00.25."""
    unit = timestamps.type.unit
    plain = timestamps.cast(pa.timestamp(unit)).cast(pa.string())
    return _without_midnight(plain if unit == "s" else _without_zeros(plain))


def _texts_with_offsets(timestamps: pa.Array) -> pa.Array:
    """Return the timestamps as text such as 2026-01-31 15:30:00+0100, or with Z in UTC."""
    unit = timestamps.type.unit
    minutes = zone_offsets(timestamps) // 60
    local = pc.add(timestamps.cast(pa.int64()), minutes * 60 * TICKS_IN_A_SECOND[unit])
    encoded = pa.array(minutes).dictionary_encode()
    suffixes = [
        "Z"
        if timestamps.type.tz == "UTC"
        else "{}{:02}{:02}".format("+-"[each < 0], *divmod(abs(each), 60))
        for each in encoded.dictionary.to_pylist()
    ]
    clock = local.cast(pa.timestamp(unit)).cast(pa.string())
    return pc.binary_join_element_wise(
        clock, pa.array(suffixes, pa.string()).take(encoded.indices), ""
    )


def _without_zeros(decimals: pa.Array) -> pa.Array:
    return pc.ascii_rtrim(pc.ascii_rtrim(decimals, "0"), ".,")


def _without_midnight(texts: pa.Array) -> pa.Array:
    return pc.if_else(
        pc.ends_with(texts, _MIDNIGHT), pc.utf8_slice_codeunits(texts, 0, -len(_MIDNIGHT)), texts
    )


def _duration_texts(durations: pa.Array) -> pa.Array:
    """Return the durations as pandas writes them."""
    unit = durations.type.unit
    ticks = durations.cast(pa.int64()).fill_null(0).to_numpy()
    days, rest = np.divmod(ticks, 86_400 * TICKS_IN_A_SECOND[unit])
    nanoseconds = rest * (10**9 // TICKS_IN_A_SECOND[unit])
    is_blank = durations.is_null().to_numpy(zero_copy_only=False)
    clock = pa.array(nanoseconds, pa.time64("ns"), mask=is_blank).cast(pa.string())
    return pc.binary_join_element_wise(pa.array(days).cast(pa.string()), clock, " days ")
