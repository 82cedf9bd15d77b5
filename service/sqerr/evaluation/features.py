"""Features as numbers to search, and the search's splits as conditions of `where`."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from sqerr.errors import InvalidInputError
from sqerr.numerics.arrays import Floats
from sqerr.numerics.splits import Feature, Split
from sqerr.schema.buckets import names_an_id
from sqerr.schema.labels import Labels
from sqerr.schema.labels.conditions import Condition, meets
from sqerr.schema.labels.instants import DAY
from sqerr.schema.labels.measures import find_day_format, measurements, read_clock
from sqerr.schema.times import TimeScale

_LONGEST_LABEL = 200  # longer ones are free text
_ROWS_RANKED = 1_000
_FEWEST_RANKS = 20  # fewer distinct values may follow the errors because they cause them
_SAME_ORDER = 0.9995  # a rank correlation
_ROW_NUMBERS = re.compile(r"(?i)index|unnamed: \d+|__index_level_\d+__")  # as pandas names them


class FeatureColumn(NamedTuple):
    """A column whose numbers, days or numbered labels compare as `where` compares its values."""

    name: str
    labels: Labels
    feature: Feature
    is_dates: bool = False

    @classmethod
    def of(cls, name: str, labels: Labels) -> "FeatureColumn | None":
        """Return None for free text, and for dates that can be read in two ways."""
        column = labels.column
        try:
            day_format = find_day_format(column, "")
        except InvalidInputError:
            return None
        # A shop's id is a label, even if it is a number.
        if not (names_an_id(name) or _ROW_NUMBERS.fullmatch(name.strip())):
            if not day_format and (numbers := measurements(column)) is not None:
                return cls(name, labels, Feature(numbers))
            with suppress(InvalidInputError):
                days = read_clock(column, day_format, "", "").local / DAY
                return cls(name, labels, Feature(days), is_dates=True)
        if (pc.max(pc.binary_length(labels.names)).as_py() or 0) > _LONGEST_LABEL:
            return None
        codes = np.where(labels.is_blank(), np.nan, labels.codes)
        return cls(name, labels, Feature(codes, is_ordered=False))

    @property
    def is_id(self) -> bool:
        """Return whether its values name or number the rows."""
        values = self.feature.values
        if not self.feature.is_ordered:
            return self.labels.distinct > len(values) / 2
        if self.is_dates or (values[:100] % 1).any():
            return False
        # So many measurements in so narrow a range would repeat.
        is_dense = np.ptp(values) < 2 * len(values) and len(np.unique(values)) == len(values)
        return bool(is_dense or (np.diff(values) > 0).all())

    def condition(self, split: Split) -> str:
        """Return the split as `where` takes it."""
        if math.isnan(split.value):
            value = ""
        elif self.is_dates:
            # In a condition, a date stands for its whole day, and not for its midnight.
            has_times = split.value % 1 or np.nanmax(self.feature.values % 1) > 0
            scale = TimeScale("timestamp" if has_times else "date")
            value = str(scale.spell(round(split.value * DAY)))
        elif split.sign == "=":
            value = self.labels.texts(np.flatnonzero(split.holds(self.feature.values))[:1])[0] or ""
        else:
            value = repr(split.value).removesuffix(".0")
        return str(Condition(self.name, split.sign, value))

    def is_one_of(self, outcomes: Sequence[Floats]) -> bool:
        """Return whether it is a copy of one of these, but for rounding to single precision."""
        values = self.feature.values
        return self.feature.is_ordered and any(
            all(np.allclose(values[rows], each[rows], 1e-6, 0, True) for rows in (slice(99), ...))
            for each in outcomes
        )

    def follows_one_of(self, outcomes: Sequence[Floats], y_pred: Floats) -> bool:
        """Return whether it ranks the rows as an outcome does, as a logarithm or a rounding would.

        The main input of a very good model does so too, but it is as close to the predictions.
        """
        rows = slice(None, None, 1 + len(self.feature.values) // _ROWS_RANKED)
        values = self.feature.values[rows]
        is_known = np.isfinite(values)
        if not self.feature.is_ordered or len(np.unique(values[is_known])) < _FEWEST_RANKS:
            return False
        table = np.array([each[rows] for each in (self.feature.values, y_pred, *outcomes)])
        ranks = [np.sort(x).searchsorted(x) for x in table[:, is_known]]
        gaps = 1 - np.abs(np.nan_to_num(np.corrcoef(ranks)[0]))
        return bool(gaps[2:].min() < min(1 - _SAME_ORDER, gaps[1] / 10 - 1e-12))


def count_rows(conditions: Sequence[str], features: Mapping[str, Labels]) -> int:
    """Return how many rows `where` selects by these conditions."""
    by_name = {name.strip(): labels for name, labels in features.items()}
    is_met = []
    for each in map(Condition.parse, conditions):
        labels = by_name[each.column.strip()]
        is_met.append(meets(labels, [each], find_day_format(labels.column, "/features")))
    return int(np.count_nonzero(np.all(is_met, axis=0)))
