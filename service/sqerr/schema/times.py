"""A column of times: numbers, dates or timestamps, all held as float64."""

import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from sqerr.errors import problem
from sqerr.numerics.arrays import Bools, Floats, blocks
from sqerr.schema.labels import Labels
from sqerr.schema.missing_words import WORD_CURE
from sqerr.schema.numbers import refuse_infinite

if TYPE_CHECKING:
    import pyarrow as pa

TimeKind = Literal["number", "date", "timestamp"]
_EPOCH = datetime.datetime(1970, 1, 1)
_ONE_KIND = f"Give every row a number, or every row a date or timestamp. {WORD_CURE}"


class TimeScale(NamedTuple):
    """A scale says what a column's values mean. Instants are microseconds since 1970 in UTC."""

    kind: TimeKind
    zone: str | None = None  # a name such as Europe/Berlin, or an offset such as +01:00

    def spell(self, value: float) -> float | str:
        """Return a time for an answer: the number, or ISO text on the column's own clock."""
        if self.kind == "number":
            return float(value)
        instant = _EPOCH + datetime.timedelta(microseconds=int(value))
        if self.kind == "date":
            return instant.date().isoformat()
        if self.zone is None:
            return instant.isoformat()
        from sqerr.schema.labels.instants import find_zone

        zone = find_zone(self.zone) or datetime.UTC
        return instant.replace(tzinfo=datetime.UTC).astimezone(zone).isoformat()

    def is_like(self, other: "TimeScale") -> bool:
        """Return whether both are numbers or both instants, and both have a zone or neither."""
        return len({(each.kind == "number", each.zone is None) for each in (self, other)}) == 1

    def merged(self, other: "TimeScale") -> "TimeScale":
        """Return the scale of two columns together. Numbers beside dates are refused."""
        if self == other:
            return self
        if "number" in (self.kind, other.kind):
            detail = f"some times are numbers, and others are dates. {_ONE_KIND}"
            raise problem("invalid-value", detail, "/time")
        return TimeScale("timestamp", self.zone if self.zone == other.zone else "UTC")


class Times:
    """Times are float64 values on a scale."""

    def __init__(self, values: Floats, scale: TimeScale) -> None:
        self.values = values  # NaN where the time is missing
        self.scale = scale

    @classmethod
    def of(cls, value: Any, pointer: str) -> "Times":
        """Return any array-like as times."""
        from sqerr.schema.labels.measures import find_day_format

        if isinstance(value, Times):
            return value
        if str(getattr(value, "dtype", "")).startswith("period["):  # from pandas
            value = value.array.to_timestamp() if hasattr(value, "array") else value.to_timestamp()
        column = Labels.of(value, pointer).column
        return cls.read(column, find_day_format(column, pointer), pointer)

    @classmethod
    def read(cls, column: "pa.ChunkedArray", day_format: str | None, pointer: str) -> "Times":
        """Return the times of a column. Without a format, numbers are never dates."""
        import pyarrow as pa

        from sqerr.schema.labels.dates import refuse_dates_in_digits, refuse_unpadded_periods
        from sqerr.schema.labels.instants import DAY
        from sqerr.schema.labels.measures import holds_numbers, read_clock, read_numbers

        if pa.types.is_duration(column.type):
            return cls(column.to_numpy() / np.timedelta64(1, "s"), TimeScale("number"))
        if day_format is None and holds_numbers(column):
            refuse_dates_in_digits(column, pointer)
            refuse_unpadded_periods(column, pointer)
            values = read_numbers(column, pointer, _ONE_KIND)
            refuse_infinite(values, pointer)
            return cls(values, TimeScale("number"))
        cure = ", or give every row a number. If it means missing, list it in `na_values`"
        clock = read_clock(column, day_format, pointer, cure)
        # pandas holds a date as its midnight, and writes it to CSV as a date.
        parts = (clock.utc[rows] for rows in blocks(len(clock.utc)))
        is_date = not (clock.zone or any((np.floor(p / DAY) * DAY < p).any() for p in parts))
        return cls(clock.utc, TimeScale("date" if is_date else "timestamp", clock.zone))

    @property
    def kind(self) -> TimeKind:
        """Return whether the times are numbers, dates or timestamps."""
        return self.scale.kind

    @property
    def zone(self) -> str | None:
        """Return the time zone, if the times have one."""
        return self.scale.zone

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice) -> "Times":
        return Times(self.values[rows], self.scale)

    def is_blank(self) -> Bools:
        """Return which rows have no time."""
        return np.isnan(self.values)

    @property
    def column(self) -> "pa.ChunkedArray":
        """Return an Arrow column, from which the same times follow."""
        import pyarrow as pa

        is_missing = self.is_blank()
        if self.kind == "number":
            return pa.chunked_array([pa.array(self.values, mask=is_missing)])
        ticks = np.where(is_missing, 0, self.values).astype(np.int64)
        return pa.chunked_array([pa.array(ticks, pa.timestamp("us", self.zone), mask=is_missing)])

    def to_list(self) -> list[Any]:
        """Return values for JSON, from which the same times follow."""
        if self.kind == "number":
            return list(self.column.to_pylist())
        is_named = self.zone is not None and self.zone != "UTC" and self.zone[0] not in "+-"
        suffix = f"[{self.zone}]" if is_named else ""
        return [text and text + suffix for text in Labels(self.column).to_list()]
