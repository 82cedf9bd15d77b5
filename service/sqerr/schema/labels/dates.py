"""Dates as people write them, rewritten as ISO text. A period stands for its first day.

Most dates can be read only one way. Two kinds are open, and only their whole column tells how to
read them: 01/02/2026, and numbers such as 1.2016 or 1022016.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqerr.errors import problem, quoted
from sqerr.numerics.arrays import Bools, Floats, Ints, with_checkpoints
from sqerr.schema.labels.instants import matches, replaced
from sqerr.schema.labels.spelling import as_written

DAY_FIRST = "%d/%m/%Y"
MONTH_FIRST = "%m/%d/%Y"
_DAY_FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d-%b-%Y", "%d%b%Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %Y", "%B %Y"),
    *("%Y-%m", "%Y/%m", "%YM%m", "%m.%Y", "%m/%Y", "%m-%Y", "%b-%Y", "%G-W%V-%u"),
)
_CLOCK_FORMATS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
# What strptime has no directive for.
_REWRITES = {
    r"^(\d{4})-?W(\d\d?)$": r"\1-W\2-1",
    r"^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$": r"\1",
    r"^(\d\d?)-(\d\d?)-(\d{4})": r"\1/\2/\3",
    r"^(Q[1-4])[ -](\d{4})$": r"\2\1",
    **{rf"^(\d{{4}})[ -]?Q{quarter + 1}$": rf"\1-{3 * quarter + 1}" for quarter in range(4)},
}
_ANY_TIME = datetime(2026, 6, 15, tzinfo=UTC)
_DAY_AND_CLOCK = r"(?s)^(?P<day>.*?)(?:[T ](?P<clock>\d\d?:.*))?$"
_DAY_AND_CLOCK_PATTERN = re.compile(
    r"(?P<day>(?:%[aAbBdjmyY]|[^%])+)(?P<gap>[T :_-])(?P<clock>%[HI]:(?:%[MSfpz]|[^%])+)"
)
_OPEN_DAY = r"^\s*(?P<first>\d\d?)[/-](?P<second>\d\d?)[/-](?P<year>\d{4})(?:[T\s]|$)"
# As 01.16, 012016 (a week), 280116 or 280120261430: a short year, or one that is not first.
_DIGITS_OF_A_DATE = (
    r"^\s*(0[1-9]|[1-5]\d)(\.\d\d|\.?(19|20)\d\d|(0[1-9]|[12]\d|3[01])(\d\d|(19|20)\d{6,8}))\s*$"
)
_YEAR_AND_PERIOD = r"^\s*(19|20)\d\d[.,]?([1-9]|[1-4]\d|5[0-3])\s*$"
_YEAR_FIRST = "Write the year first, as in 2026-01-31."
_NAME_THE_FORMAT = f"Set `time_format` to {DAY_FIRST} or {MONTH_FIRST}."


def check_pattern(pattern: str) -> str:
    """Return a caller's `time_format`, if strptime reads a year and all its other parts."""
    with suppress(ValueError, re.error):
        text = _ANY_TIME.strftime(pattern)
        read = datetime.strptime(text, pattern).replace(tzinfo=UTC)
        # strptime passes over a week that has no day, so a year's weeks would be one time.
        if read.year == _ANY_TIME.year and read.strftime(pattern) == text:
            return pattern
    detail = (
        f"{quoted(pattern)} is no strptime pattern with a year, such as {DAY_FIRST}. "
        "A week needs its day, or else the spelling 2025-W51."
    )
    raise problem("invalid-value", detail, "/time_format")


def refuse_dates_in_digits(texts: pa.ChunkedArray, pointer: str) -> None:
    """Refuse times that all look like dates, which as numbers would be in the wrong order."""
    if texts.type != pa.string() or not matches(texts[:100], _DIGITS_OF_A_DATE).any():
        return
    fits = matches(texts, _DIGITS_OF_A_DATE)
    # A number has no leading zero.
    is_padded = fits & matches(texts, r"^\s*0")
    if is_padded.any() and (fits | ~matches(texts, r"\d")).all():
        row = int(is_padded.argmax())
        detail = (
            f"{quoted(texts[row].as_py())} could be a date in several ways. Set `time_format`, "
            "such as %d%m%y or %m.%y, or write it as in 2026-01-31 or 2025-W51."
        )
        raise problem("invalid-value", detail, f"{pointer}/{row}")


def refuse_unpadded_periods(column: pa.ChunkedArray, pointer: str) -> None:
    """Refuse months or weeks such as 2015.9, 2015.10, which as numbers are in the wrong order."""
    if not matches(as_written(column[:100].combine_chunks()), _YEAR_AND_PERIOD).any():
        return
    texts = as_written(column.unique())
    texts = texts.filter(matches(texts, r"\d"))
    # With its zero, as in 2015.09, no period is written as 2015.9 or 20159.
    is_short = matches(texts, r"[.,][6-9]\s*$|^\s*\d{5}\s*$")
    is_long = matches(texts, r"^\s*\d{4}[.,]?1[0-2]\s*$")
    if matches(texts, _YEAR_AND_PERIOD).all() and is_short.any() and is_long.any():
        short, long = (texts[int(each.argmax())].as_py() for each in (is_short, is_long))
        # Stored as a number, 2015.10 has become January.
        is_intact = short.strip().isdigit() or matches(texts, r"[.,]10").any()
        pattern = f"%Y{short.strip()[4:-1]}%m"
        cure = f", or for months set `time_format` to {pattern}" if is_intact else ""
        detail = (
            f"{quoted(short)} and {quoted(long)} look like months or weeks, which as numbers are "
            f"out of order. Write them as in 2015-09 or 2015-W09{cure}."
        )
        raise problem("invalid-value", detail, pointer)


def by_pattern(texts: pa.Array, pattern: str) -> pa.Array:
    """Return the texts with those in ISO that fit a strptime pattern."""
    if re.fullmatch(r"%[dmy](%[dmyYHM])+", pattern):
        # Stored as a number, 010220 has lost its zero, and strptime would read the 10th.
        width = len(pattern) + 2 * pattern.count("Y")
        texts = pc.if_else(pc.ascii_is_decimal(texts), pc.ascii_lpad(texts, width, "0"), texts)
    found = _by_day_and_clock(texts, pattern)
    rest = _parsed(pc.if_else(found.is_null(), texts, None), [pattern], datetime.isoformat)
    found = pc.coalesce(found, rest)
    is_midnight = pc.ends_with(found, "T00:00:00")
    return pc.coalesce(pc.if_else(is_midnight, pc.utf8_slice_codeunits(found, 0, 10), found), texts)


def _by_day_and_clock(texts: pa.Array, pattern: str) -> pa.Array:
    """Return the texts in ISO, or null. Timestamps seldom repeat, but their days and clocks do."""
    if not (parts := _DAY_AND_CLOCK_PATTERN.fullmatch(pattern)):
        return pa.nulls(len(texts), pa.string())
    cut = rf"^(?P<day>.*?){parts['gap']}(?P<clock>\d\d?:.*)$"
    day, clock = pc.extract_regex(texts, cut).flatten()
    day = _parsed(day, [parts["day"]], lambda parsed: parsed.date().isoformat())
    clock = _parsed(clock, [parts["clock"]], lambda parsed: parsed.timetz().isoformat())
    return pc.binary_join_element_wise(day, clock, "T")


def to_iso(texts: pa.Array, day_format: str | None) -> pa.Array:
    """Return the texts with each date in ISO. `day_format` is that of the open ones."""
    if matches(texts, "|".join(_REWRITES)).any():
        for pattern, replacement in _REWRITES.items():
            texts = replaced(texts, pattern, replacement)
    day, clock = pc.extract_regex(texts, _DAY_AND_CLOCK).flatten()
    is_open = day_format in (DAY_FIRST, MONTH_FIRST)
    formats = [day_format, *_DAY_FORMATS] if day_format and is_open else _DAY_FORMATS
    day = _reformatted(day, formats, lambda parsed: parsed.date().isoformat())
    if matches(clock, r"^\d:|[AP]M$").any():
        clock = _reformatted(clock, _CLOCK_FORMATS, lambda parsed: parsed.time().isoformat())
    return pc.utf8_rtrim(pc.binary_join_element_wise(day, clock, " "), " ")


def spell_numbers(numbers: Floats) -> pa.Array:
    """Return 1.2016 and 12016 as 1/2016, 28012016 as 28/1/2016, and other numbers as they are."""
    fits, *parts = _split_digits(numbers)
    first, second, year = (pa.array(part).cast(pa.string()) for part in parts)
    dates = pc.binary_join_element_wise(first, second, year, "/")
    others = pa.array(numbers, from_pandas=True).cast(pa.string())
    return pc.if_else(fits, replaced(dates, "^0/", ""), others)


class OpenDates:
    """Gather the open dates of a column, a piece at a time, to find their one format."""

    def __init__(self) -> None:
        # Each date's three numbers as they were written. A month alone has 0 for the first.
        self._dates: set[tuple[int, int, int]] = set()
        self._lead = 0  # the rows whose numbers could be dates, less those whose could not
        self._has_text = False
        self._has_fractions = False

    def __bool__(self) -> bool:
        return self._has_text or self._lead > 0

    def add_texts(self, texts: pa.Array | pa.ChunkedArray) -> None:
        """Add the texts that are open dates."""
        if (is_open := matches(texts, _OPEN_DAY)).any():
            # Timestamps seldom repeat, but their days do.
            days = pc.utf8_slice_codeunits(pc.ascii_ltrim_whitespace(texts.filter(is_open)), 0, 11)
            parts = pc.extract_regex(days.unique(), _OPEN_DAY).flatten()
            self._add(*(part.cast(pa.int64()).to_numpy() for part in parts))
            self._has_text = True

    def add_numbers(self, numbers: Floats) -> None:
        """Add the numbers that could be dates, and count those that could not."""
        numbers = numbers[~np.isnan(numbers)]
        self._lead -= len(numbers)
        if _split_digits(numbers[:: len(numbers) // 100 + 1])[0].any():
            fits, *parts = _split_digits(numbers)
            self._add(*(part[fits] for part in parts))
            self._lead += 2 * int(fits.sum())
            self._has_fractions |= bool((numbers % 1).any())

    def format(self, pointer: str) -> str | None:
        """Return the format of the open dates, or None if the column has none."""
        if not self or (not self._has_text and self._are_counts()):
            return None
        if not (self._has_text or self._has_fractions) and self._could_be_counts():
            first, second, year = min(self._dates)
            detail = (
                f"numbers such as {first * 10**6 + second * 10**4 + year} could be counts, or "
                "dates that end in their year. For dates, set `time_format`, such as %m%Y. "
                "Else start the counts at 0."
            )
            raise problem("invalid-value", detail, pointer)
        dates = sorted(date for date in self._dates if date[0] and date[0] != date[1])
        day_first = next((date for date in dates if date[0] > 12), None)
        month_first = next((date for date in dates if date[1] > 12), None)
        if day_first and month_first:
            detail = (
                f"{_shown(day_first)} has the day first, and {_shown(month_first)} the month. "
                f"{_YEAR_FIRST}"
            )
            raise problem("invalid-value", detail, pointer)
        if dates and not (day_first or month_first):
            detail = (
                f"dates such as {_shown(dates[0])} may have the day first or the month, and no "
                f"value of the column tells which. {_NAME_THE_FORMAT}"
            )
            raise problem("invalid-value", detail, pointer)
        return MONTH_FIRST if month_first else DAY_FIRST

    def _add(self, first: Ints, second: Ints, year: Ints) -> None:
        for key in np.unique(first * 10**6 + second * 10**4 + year).tolist():
            self._dates.add((key // 10**6, key // 10**4 % 100, key % 10**4))

    def _are_counts(self) -> bool:
        """Return whether the values are counts that only look like dates, as 42001, 42002 do."""
        heads = {date[:2] for date in self._dates}
        years = {date[2] for date in self._dates}
        are_round = years in ({1900}, {2000}) and not any(first for first, _ in heads)
        return are_round or (len(heads) == 1 and len(years) > 1)

    def _could_be_counts(self) -> bool:
        """Return whether they may be runs of counts, as from 12000 and from 22000.

        Real dates would have months that are spread evenly over the year.
        """
        heads = {date[:2] for date in self._dates}
        months = (sorted({head[at] for head in heads}) for at in (0, 1))
        is_even = any(len(m) > 1 and not np.ptp(np.diff([*m, m[0] + 12])) for m in months)
        return not is_even and len(heads) < len({date[2] for date in self._dates})


def _split_digits(numbers: Floats) -> tuple[Bools, Ints, Ints, Ints]:
    """Return which numbers could be dates that end in their year, and the three parts of those."""
    numbers = np.where((numbers > 1) & (numbers < 1e8), numbers, 0)
    scale = np.where(numbers < 13, 10**4, 1)
    digits = np.round(numbers * scale).astype(np.int64)
    head, year = np.divmod(digits, 10**4)
    first, second = np.divmod(head, 100)
    is_day = (np.minimum(first, second) <= 12) & (np.maximum(first, second) <= 31)
    fits = (digits / scale == numbers) & (year >= 1900) & (year < 2100) & (second > 0)
    return fits & np.where(first > 0, is_day, second <= 12), first, second, year


def _reformatted(
    texts: pa.Array, formats: Sequence[str], spell: Callable[[datetime], str]
) -> pa.Array:
    """A text that fits no format stays as it is."""
    return pc.coalesce(_parsed(texts, formats, spell), texts)


def _parsed(texts: pa.Array, formats: Sequence[str], spell: Callable[[datetime], str]) -> pa.Array:
    """Parse each distinct text once. One that fits no format becomes null."""
    # strptime keeps only five patterns compiled, so a text tries just those with its own marks.
    alike: dict[str | int, list[str]] = {}
    for pattern in formats:
        alike.setdefault(_marks(pattern.replace("%", "")), []).append(pattern)

    def reformatted(text: str) -> str | None:
        for pattern in formats if len(formats) == 1 else alike.get(_marks(text), ()):
            with suppress(ValueError):
                parsed = datetime.strptime(text, pattern)
                # Python 3.11 reads a week 53 that the year lacks as the next year's first.
                if "%G" not in pattern or str(parsed.isocalendar().year) in text:
                    return spell(parsed)
        return None

    encoded = texts.dictionary_encode()
    spelled: list[str | None] = [None] * len(encoded.dictionary)
    misfits = 0
    for at, text in enumerate(with_checkpoints(encoded.dictionary.to_pylist())):
        spelled[at] = reformatted(text)
        misfits += spelled[at] is None
        if misfits > 1_000:  # a column of other text is refused without a look at all of it
            break
    return pa.array(spelled, pa.string()).take(encoded.indices)


def _marks(text: str) -> str | int:
    """Return a text's punctuation or, if it has none, its number of words."""
    return re.sub(r"[\w\s]+", "", text) or len(text.split())


def _shown(date: tuple[int, int, int]) -> str:
    return quoted("{:02}/{:02}/{}".format(*date))
