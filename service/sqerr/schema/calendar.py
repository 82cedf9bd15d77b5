"""How many steps lie between times, as the calendar of their series counts them.

A month is one step however long it is, and so is a weekend in a series of trading days.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from sqerr.errors import problem
from sqerr.numerics.arrays import Floats
from sqerr.numerics.differences import Steps
from sqerr.schema.labels.chunks import factorize
from sqerr.schema.labels.dates import by_pattern
from sqerr.schema.labels.instants import DAY, is_instant
from sqerr.schema.times import TimeKind, Times

_DATES_IN_DIGITS = {4: "%Y%m%d", 6: "%Y%m%d%H", 8: "%Y%m%d%H%M"}  # by the digits after the year
_SHORT_YEARS = ("%y%m", "%m%y", "%y%m%d", "%d%m%y", "%m%d%y", "%y%m%d%H")
_FIRST_SHORT_YEAR = 1969  # as strptime has it
_ROWS_TRIED = 200  # which rule out most columns of plain numbers
_WEEKS_TO_SHOW_CLOSED_DAYS = 4
_FEWEST_OPEN_DAYS = 3  # in a week; fewer are more likely a few chosen horizons
_MOST_DRIFT = 0.2  # of a day: a daily time moves with summer time, and with an early close


def evenly_counted(times: Floats, kind: TimeKind) -> Floats:
    """Return the times on a scale on which the steps of their calendar are equally long."""
    if not len(times):
        return times
    codes, values = factorize(pa.array(times))
    known = values.to_numpy()
    return (_in_periods(known) if kind == "number" else _in_days_or_months(known))[codes]


def refuse_short_years(columns: Sequence[Floats], pointer: str) -> None:
    """Refuse times such as 2112 and 2201, which follow each other as dates but not as numbers."""
    if not any(_as_short_years(_known([each[:_ROWS_TRIED] for each in columns]))):
        return
    known = _known(columns)
    for pattern, counted in _as_short_years(known):
        if 2 * _skipped(counted) < _skipped(_in_periods(known)):
            detail = (
                f"times such as {known[-1]:.0f} could be dates with a short year, which are "
                f"spaced otherwise than numbers. Set `time_format`, such as {pattern}, write them "
                "as in 2026-01 or 2025-W51, or if they are counts, start them at 0."
            )
            raise problem("invalid-value", detail, pointer)


def _known(columns: Sequence[Floats]) -> Floats:
    distinct = pa.chunked_array(map(pa.array, columns)).unique().to_numpy()
    return np.sort(distinct[np.isfinite(distinct)])


def _as_short_years(numbers: Floats) -> Iterator[tuple[str, Floats]]:
    """Yield each pattern that reads all these rising numbers as dates, with them evenly counted."""
    if not len(numbers) or numbers[0] < 1 or (numbers % 1).any():
        return
    for pattern in _SHORT_YEARS:
        letters = pattern.split("%")[:0:-1]
        if numbers[-1] < 100 ** len(letters):
            parts = {letter: numbers // 100**at % 100 for at, letter in enumerate(letters)}
            dates = _FIRST_SHORT_YEAR + (parts["y"] - _FIRST_SHORT_YEAR) % 100
            for letter in "mdH"[: len(letters) - 1]:
                dates = 100 * dates + parts[letter]
            if (counted := _in_periods(dates)) is not dates:
                yield pattern, counted


def _skipped(counted: Floats) -> float:
    """Return how many steps between the first and the last of these times have no time."""
    return float(step_numbers(np.unique(counted))[-1] + 1 - len(counted))


def step_numbers(rising: Floats) -> Floats:
    """Return the step of each evenly counted time, from 0. A step is the shortest spacing."""
    moves = np.ones(len(rising))
    if len(rising) > 1:
        steps = Steps.of(np.zeros(len(rising), np.int8), rising)
        moves[steps.gaps + 1] = steps.lengths
    return np.asarray(moves.cumsum() - 1)


def _in_periods(numbers: Floats) -> Floats:
    """Count dates in digits, such as 20251231 or 2025.12, evenly. Return other numbers as is."""
    digits = np.round(numbers * (100 if numbers.max() < 10**4 else 1), 6)
    width = len(f"{digits.min():.0f}") - 4  # of what follows the year
    if (
        width < 1
        or (digits % 1).any()
        or digits.min() < 1900 * 10**width
        or digits.max() >= 2100 * 10**width
    ):
        return numbers
    if pattern := _DATES_IN_DIGITS.get(width):
        texts = by_pattern(pa.array(digits.astype(np.int64)).cast(pa.string()), pattern)
        if not is_instant(texts).all():
            return numbers
        return _in_days_or_months(Times.of(texts, "").values)
    years, periods = np.divmod(digits.astype(np.int64), 10**width)
    if width > 2 or periods.min() < 1 or periods.max() > 53:
        return numbers
    years -= years.min()
    usual = 4 if periods.max() <= 4 else 12 if periods.max() <= 12 else 52
    lengths = np.full(years.max() + 1, usual)
    np.maximum.at(lengths, years, periods)  # some years have 53 weeks
    return np.asarray((lengths.cumsum() - lengths)[years] + periods, np.float64)


def _in_days_or_months(instants: Floats) -> Floats:
    """Count months, or days without the weekdays that never occur. Finer times stay as they are."""
    first = instants.min()
    elapsed = (instants - first) / DAY
    days = np.rint(elapsed).astype(np.int64)
    spacings = np.diff(np.sort(days))
    if not len(spacings) or not spacings.all() or np.abs(elapsed - days).max() > _MOST_DRIFT:
        return instants
    dates = np.datetime64(int(first // DAY), "D") + days
    for shifted in (dates, dates + 1):  # the second makes a month's last day a first
        months = shifted.astype("datetime64[M]")
        if not np.ptp((shifted - months).astype(np.int64)):
            return np.asarray(months, np.float64)
    is_open = np.bincount(days % 7, minlength=7).astype(bool)
    if spacings.min() > 1 or is_open.sum() < _FEWEST_OPEN_DAYS:
        return instants
    if days.max() < 7 * _WEEKS_TO_SHOW_CLOSED_DAYS:  # but for the usual weekend
        is_working = np.is_busday(dates).all()
        return np.asarray(np.busday_count(dates.min(), dates), float) if is_working else instants
    open_days = is_open.cumsum()
    return np.asarray(days // 7 * open_days[-1] + open_days[days % 7], np.float64)
