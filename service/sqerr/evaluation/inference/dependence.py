"""What an evaluation assumes of its rows, and the standard errors that follow."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from sqerr.evaluation.accumulators.cells import Cells
from sqerr.evaluation.accumulators.clusters import ClusterSums
from sqerr.evaluation.accumulators.groupings import GroupingSums
from sqerr.evaluation.accumulators.hash_sample import DistinctTimes
from sqerr.evaluation.accumulators.positions import PositionSums
from sqerr.evaluation.accumulators.times import TimeSums
from sqerr.evaluation.grid import EXACT
from sqerr.evaluation.inference import independent, serial
from sqerr.evaluation.inference.contrasts import (
    Contrast,
    RowErrors,
)
from sqerr.evaluation.inference.jackknife import beside_a_dominant_unit, jackknife
from sqerr.evaluation.inference.standard_error import StandardError, quotient, two_way
from sqerr.evaluation.losses import Statistic
from sqerr.evaluation.rows import Grouping
from sqerr.evaluation.summary import Breakdown, Summary
from sqerr.numerics.arrays import Bools, Floats
from sqerr.numerics.design_effect import DesignEffects
from sqerr.numerics.persistence import FEWEST_TIMES
from sqerr.numerics.runs import Runs


@dataclass(frozen=True)
class Dependence:
    """The groupings by which rows depend on each other. None means independent rows."""

    groupings: tuple[Grouping, ...] = ()
    lags: int | None = None
    # The design effects of those groupings that the screen found.
    found: Mapping[Grouping, DesignEffects] = field(default_factory=dict)
    # One that the rows show, but for which an older summary lacks the sums.
    unmet: Grouping | None = None

    @property
    def is_declared(self) -> bool:
        """Return whether the groupings were given, so that the plain test plays no part."""
        return bool(self.groupings) and not self.found

    def most_cells(self, summary: Summary) -> int:
        """Return how many sums of each model a test of all rows looks at."""
        cells = filter(
            None, (cells_of(summary, summary.whole, each, self.lags) for each in self.groupings)
        )
        return max([len(summary.layout.models), *(len(each.place) for each in cells)])

    def errors_of_mean(
        self, summary: Summary, breakdown: Breakdown, statistic: Statistic
    ) -> list[StandardError]:
        """Return standard errors for a statistic's mean in each group. The widest holds."""
        by_row = independent.by_row(breakdown.moments, statistic)
        by_row = by_row or StandardError.unknown(len(breakdown.labels))
        by_row = independent.allowing_for_heavy_rows(by_row, breakdown.moments, statistic)
        errors = []
        for grouping in self.groupings:
            cells = cells_of(summary, breakdown, grouping, self.lags)
            if cells is None or statistic not in cells.z:
                errors.append(self._without_cells(breakdown, grouping, by_row, statistic))
                continue
            error = _by_units(breakdown, grouping, cells.runs, cells.share, cells.z[statistic])
            if statistic.quantity == "difference":
                # A large cluster looks like skew, which the degrees of freedom allow for.
                evenness = quotient(error.degrees_of_freedom, error.units - 1.0)
                error = error._replace(skewness=error.skewness * evenness)
            errors.append(error)
        combined = [self._combined(summary, breakdown, errors, by_row)] if errors else []
        return combined if self.is_declared else [*combined, by_row]

    def log_ratio_errors(
        self, summary: Summary, contrast: Contrast, rows: RowErrors | None
    ) -> list[StandardError]:
        """Return the standard error of each log ratio, then any that hold where they are wider."""
        breakdown = contrast.breakdown
        by_row = StandardError.unknown(len(contrast.baseline))
        if rows is not None:
            by_row = rows.difference._replace(value=rows.log_ratio)
        errors = []
        guards = []
        for grouping in self.groupings:
            cells = cells_of(summary, breakdown, grouping, self.lags)
            if cells is None or (units := contrast.influences(cells)) is None:
                errors.append(self._without_cells(breakdown, grouping, by_row, None))
                continue
            runs, loss_share, influence = units
            guard = beside_a_dominant_unit(runs, loss_share, influence)
            guards.append(
                guard._replace(value=guard.value * self.counts(summary, breakdown, grouping))
            )
            error = _by_units(breakdown, grouping, runs, loss_share, influence)
            errors.append(_counting_units_with_loss(error, runs, loss_share))
        return [self._combined(summary, breakdown, errors, by_row), *guards] if errors else []

    def counts(self, summary: Summary, breakdown: Breakdown, grouping: Grouping) -> Bools:
        """Return the groups in which a grouping applies. Beside clusters, too few times do not."""
        if grouping.kind != "time" or len(self.groupings) == 1 or breakdown.column is None:
            return np.array([True])
        return np.asarray(_times(summary, breakdown) >= FEWEST_TIMES)

    def _combined(
        self,
        summary: Summary,
        breakdown: Breakdown,
        errors: list[StandardError],
        by_row: StandardError,
    ) -> StandardError:
        combined = None
        pairs = sorted(zip(self.groupings, errors, strict=True), key=lambda x: x[0].kind == "time")
        for grouping, error in pairs:
            if grouping in self.found:
                # Nobody said that a segment within one cluster is only one observation.
                error = error.where(error.units > 1, by_row)
            if combined is not None:
                counts = self.counts(summary, breakdown, grouping)
                error = two_way(combined, error, by_row).where(counts, combined)
            combined = error
        assert combined is not None
        return combined

    def _without_cells(
        self,
        breakdown: Breakdown,
        grouping: Grouping,
        by_row: StandardError,
        statistic: Statistic | None,
    ) -> StandardError:
        """Estimate the error where a grouping has no sums, from the design effect of all rows."""
        if (effects := self.found.get(grouping)) is None:
            return StandardError.unknown(len(by_row.value))
        if grouping == Grouping("labels", breakdown.column or ""):
            return by_row
        is_of_one_model = statistic is not None and statistic.quantity != "difference"
        series = effects.squared_errors if is_of_one_model else effects.compared
        widest = effects.value[series].argmax()
        effect = max(effects.value[series][widest], 1.0)
        freedom = effects.degrees_of_freedom[series][widest] or np.inf
        freedom = np.minimum((by_row.degrees_of_freedom + 1) / effect - 1, freedom)
        return by_row._replace(
            value=by_row.value * np.sqrt(effect),
            degrees_of_freedom=np.maximum(freedom, 1.0),
            skewness=np.clip(by_row.skewness * np.sqrt(effect), -1, 1),
        )


def distinct_times(summary: Summary) -> float:
    """Return how many distinct times the rows have. Without times, each row has its own."""
    sums, sample = summary.whole.get(TimeSums), summary.whole.get(DistinctTimes)
    if sums is None or sample is None:
        return summary.n
    bins = len(sums.cells.place)
    return bins if sums.level == EXACT else min(max(sample.distinct, bins), summary.n)


def cells_of(
    summary: Summary, breakdown: Breakdown, grouping: Grouping, lags: int | None
) -> Cells | None:
    """Return the sums by cluster or by stretch of time, or None if the summary has none."""
    if grouping.kind == "position":
        if (positions := breakdown.get(PositionSums)) is None:
            return None
        rows = breakdown.counts
        return serial.in_stretches(positions.cells, positions.cells.place, rows, rows * 1.0, lags)
    if grouping.kind in ("cluster", "time"):
        sums = breakdown.get(TimeSums) if grouping.is_serial else breakdown.get(ClusterSums)
        cells = sums.cells if sums else None
    else:
        columns = breakdown.get(GroupingSums)
        cells = columns.cells(grouping) if columns else None
    if cells is None or not grouping.is_serial:
        return cells
    times = _times(summary, breakdown)
    return serial.in_stretches(cells, cells.runs.ranks(), cells.runs.sizes, times, lags)


def _by_units(
    breakdown: Breakdown, grouping: Grouping, runs: Runs, share: Floats, z: Floats
) -> StandardError:
    error = jackknife(runs, share, z)
    if not grouping.is_serial:
        return error
    return serial.allowing_for_persistence(error, runs, z, is_pooled=breakdown.column is not None)


def _times(summary: Summary, breakdown: Breakdown) -> Floats:
    """Return how many distinct times each group has."""
    times: Floats = breakdown.counts.astype(np.float64)
    if sums := breakdown.get(TimeSums):
        times = np.minimum(times, sums.cells.runs.sizes * (distinct_times(summary) / sums.bins))
    return times


def _counting_units_with_loss(error: StandardError, runs: Runs, share: Floats) -> StandardError:
    """Leave out of the sign test the units in which both models are perfect."""
    with_loss = runs.sum((share > 0).astype(np.int64))
    return error._replace(units=np.minimum(error.units, np.maximum(with_loss, 2)))
