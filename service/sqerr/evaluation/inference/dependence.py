"""What an evaluation assumes of its rows, and the standard errors that follow."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial, reduce

import numpy as np

from sqerr.errors import problem
from sqerr.evaluation.accumulators.cells import Cells
from sqerr.evaluation.accumulators.clusters import ClusterSums
from sqerr.evaluation.accumulators.groupings import GroupingSums
from sqerr.evaluation.accumulators.hash_sample import DistinctIds, DistinctTimes
from sqerr.evaluation.accumulators.positions import PositionSums
from sqerr.evaluation.accumulators.screen import Screen
from sqerr.evaluation.accumulators.times import TimeSums
from sqerr.evaluation.grid import EXACT
from sqerr.evaluation.inference import independent, serial
from sqerr.evaluation.inference.contrasts import (
    AgainstBaseline,
    Contrast,
    Influences,
    ModelPairs,
    RowErrors,
)
from sqerr.evaluation.inference.jackknife import beside_a_dominant_unit, jackknife
from sqerr.evaluation.inference.standard_error import StandardError, quotient, two_way
from sqerr.evaluation.losses import Statistic
from sqerr.evaluation.rows import Grouping
from sqerr.evaluation.summary import Breakdown, Summary
from sqerr.numerics.arrays import Floats
from sqerr.numerics.design_effect import DesignEffects
from sqerr.numerics.runs import Runs

_MOST_FOUND = 3
# Of groupings that show the same dependence, a column names it best, unless it shows far less.
_PLAINNESS = {"row_id": 4, "labels": 4, "dates": 4, "position": 2, "copies": 2, "period": 1}
_STRETCHES = 16  # whose shares of the loss say how even a series is
_MOST_SUMS_IN_A_SEGMENT = 32  # longer sums show persistence that hides under noise


@dataclass(frozen=True)
class Dependence:
    """The groupings by which rows depend on each other. None means independent rows."""

    groupings: tuple[Grouping, ...] = ()
    lags: int | None = None
    # Where nothing was declared: the design effects of the groupings that the screen found.
    found: Mapping[Grouping, DesignEffects] = field(default_factory=dict)
    # One that the rows show, but for which an older summary lacks the sums.
    unmet: Grouping | None = None

    @classmethod
    def of(cls, summary: Summary) -> "Dependence":
        """Return what was declared, or else what the rows show."""
        layout = summary.layout
        if layout.is_independent:
            return cls()
        declared = [Grouping("cluster")] if layout.has_cluster else []
        unmet = None
        if (ids := summary.whole.get(DistinctIds)) and ids.has_repeats:
            if _cells(summary.whole, Grouping("row_id")):
                declared.append(Grouping("row_id"))
            else:
                unmet = Grouping("row_id")
        if layout.is_serial:
            _check_lags(summary)
            declared.append(Grouping("time" if layout.has_time else "position"))
        if declared or unmet:
            return cls(tuple(declared), layout.lags, unmet=unmet)
        return cls._screened(summary)

    @classmethod
    def _screened(cls, summary: Summary) -> "Dependence":
        """The widest grouping that shows dependence, and the widest that cross it."""
        screen = summary.whole.get(Screen)
        found = screen.findings(summary.n) if screen else {}
        if screen is None or not found:
            return cls()
        if Grouping("position") in found and not summary.whole.get(PositionSums):
            return cls(unmet=Grouping("position"))
        widths = {each: cls((each,), found=found)._width(summary) for each in found}
        first, *others = sorted(found, key=lambda each: -widths[each] * _PLAINNESS[each.kind])
        chosen = [first]
        for other in others:
            if widths[other] > 1 and not any(screen.are_nested(each, other) for each in chosen):
                chosen.append(other)
        del chosen[_MOST_FOUND:]
        return cls(tuple(chosen), found={each: found[each] for each in chosen})

    @property
    def is_declared(self) -> bool:
        """Return whether the groupings were given, so that the plain test plays no part."""
        return bool(self.groupings) and not self.found

    def most_cells(self, summary: Summary) -> int:
        """Return how many sums of each model a test of all rows looks at."""
        cells = filter(None, (_cells(summary.whole, each) for each in self.groupings))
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
            cells = _cells(breakdown, grouping)
            if cells is None or statistic not in cells.z:
                errors.append(self._without_cells(breakdown, grouping, by_row, statistic))
            elif grouping.is_serial:
                times = _times(summary, breakdown, grouping)
                z = cells.z[statistic]
                errors.append(serial.by_cosines(cells.runs, cells.share, z, times, self.lags))
            else:
                error = jackknife(cells.runs, cells.share, cells.z[statistic])
                if statistic.quantity == "difference":
                    # A large cluster looks like skew, which the degrees of freedom allow for.
                    evenness = quotient(error.degrees_of_freedom, error.units - 1.0)
                    error = error._replace(skewness=error.skewness * evenness)
                errors.append(error)
        combined = [self._combined(errors, by_row)] if errors else []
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
            is_pooled = grouping.is_serial and breakdown.column is not None and not self.lags
            cells = _cells(breakdown, grouping)
            if cells and is_pooled:
                cells = cells.at_most(_MOST_SUMS_IN_A_SEGMENT)
            if cells is None or (units := contrast.influences(cells)) is None:
                errors.append(self._without_cells(breakdown, grouping, by_row, None))
                continue
            runs, weight_share, loss_share, influence = units
            guards.append(beside_a_dominant_unit(runs, loss_share, influence))
            if is_pooled:
                error = serial.with_pooled_persistence(runs, loss_share, influence)
            elif grouping.is_serial:
                times = np.broadcast_to(_times(summary, breakdown, grouping), len(runs))
                error = serial.by_cosines(runs, weight_share, influence, times, self.lags)
                stretches, _, shares, influences = _in_stretches(units)
                error = serial.allowing_for_heavy_stretches(error, stretches, shares)
                guards.append(beside_a_dominant_unit(stretches, shares, influences))
            else:
                error = jackknife(runs, loss_share, influence)
            errors.append(_counting_units_with_loss(error, runs, loss_share))
        return [self._combined(errors, by_row), *guards] if errors else []

    def _combined(self, errors: list[StandardError], by_row: StandardError) -> StandardError:
        if self.found:
            # Nobody said that a segment within one cluster is only one observation.
            errors = [error.where(error.units > 1, by_row) for error in errors]
        return reduce(partial(two_way, by_row=by_row), errors)

    def _without_cells(
        self,
        breakdown: Breakdown,
        grouping: Grouping,
        by_row: StandardError,
        statistic: Statistic | None,
    ) -> StandardError:
        """The error of independent rows, times the root of the design effect of all rows."""
        if (effects := self.found.get(grouping)) is None:
            return StandardError.unknown(len(by_row.value))
        if grouping == Grouping("labels", breakdown.column or ""):
            return by_row
        is_mse = statistic is not None and statistic.quantity == "squared"
        series = effects.squared_errors if is_mse else effects.compared
        widest = effects.value[series].argmax()
        effect = max(effects.value[series][widest], 1.0)
        freedom = effects.degrees_of_freedom[series][widest] or np.inf
        freedom = np.minimum((by_row.degrees_of_freedom + 1) / effect - 1, freedom)
        return by_row._replace(
            value=by_row.value * np.sqrt(effect),
            degrees_of_freedom=np.maximum(freedom, 1.0),
            skewness=np.clip(by_row.skewness * np.sqrt(effect), -1, 1),
        )

    def _width(self, summary: Summary) -> float:
        """How many times wider than those of independent rows the main variances are."""
        models = list(summary.layout.models)
        compared = summary.compared
        contrast: Contrast
        if summary.layout.has_baseline and compared.n:
            contrast = AgainstBaseline(compared.whole, models[0])
        elif len(models) > 1:
            numbers = np.arange(min(len(models), 6))
            contrast = ModelPairs(summary.whole, models, numbers[:-1], numbers[1:])
        else:
            wide, plain = self.errors_of_mean(
                summary, summary.whole, Statistic("squared", models[0])
            )
            return float(quotient(wide.value, plain.value).max() ** 2)
        rows = contrast.row_errors()
        wide = self.log_ratio_errors(summary, contrast, rows)[0]
        return float(quotient(wide.value, rows.log_ratio).max() ** 2) if rows else 0.0


def distinct_times(summary: Summary) -> float:
    """Return how many distinct times the rows have. Without times, each row has its own."""
    sums, sample = summary.whole.get(TimeSums), summary.whole.get(DistinctTimes)
    if sums is None or sample is None:
        return summary.n
    bins = len(sums.cells.place)
    return bins if sums.level == EXACT else min(max(sample.distinct, bins), summary.n)


def _all_cells(breakdown: Breakdown, grouping: Grouping) -> Cells | None:
    if grouping.kind == "position":
        positions = breakdown.get(PositionSums)
        return positions.at_most(serial.MOST_SUMS) if positions else None
    if grouping.kind in ("cluster", "time"):
        sums = breakdown.get(TimeSums) if grouping.is_serial else breakdown.get(ClusterSums)
        return sums.cells if sums else None
    columns = breakdown.get(GroupingSums)
    return columns.cells(grouping) if columns else None


def _cells(breakdown: Breakdown, grouping: Grouping) -> Cells | None:
    """Those of a grouping with an order are joined into as many as the cosines take."""
    cells = _all_cells(breakdown, grouping)
    return cells.at_most(serial.MOST_SUMS) if cells and grouping.is_serial else cells


def _times(summary: Summary, breakdown: Breakdown, grouping: Grouping) -> Floats:
    """How many distinct times each group has."""
    times: Floats = breakdown.counts.astype(np.float64)
    if grouping.kind == "time" and (sums := breakdown.get(TimeSums)):
        times = np.minimum(times, sums.cells.runs.sizes * (distinct_times(summary) / sums.bins))
    elif grouping.kind == "dates" and (cells := _all_cells(breakdown, grouping)):
        times = cells.runs.sizes.astype(np.float64)
    return times


def _in_stretches(units: Influences) -> Influences:
    runs = units.runs
    stretch = runs.ranks() * _STRETCHES // runs.spread(runs.sizes)
    owner = np.repeat(np.arange(len(runs)), runs.sizes)
    stretches = Runs.of_sorted(owner * _STRETCHES + stretch)
    joined = (stretches.sum(column) for column in units[1:])
    return Influences(Runs.of_sorted(owner[stretches.starts]), *joined)


def _counting_units_with_loss(error: StandardError, runs: Runs, share: Floats) -> StandardError:
    """Units in which both models are perfect are no evidence for the sign test."""
    with_loss = runs.sum((share > 0).astype(np.int64))
    return error._replace(units=np.minimum(error.units, np.maximum(with_loss, 2)))


def _check_lags(summary: Summary) -> None:
    lags = summary.layout.lags
    times = distinct_times(summary)
    if lags and lags >= times:
        what = "distinct times" if summary.layout.has_time else "rows"
        detail = f"must be below the {times:,.0f} {what}. Use twice the forecast horizon."
        raise problem("conflicting-fields", detail, "/lags")
