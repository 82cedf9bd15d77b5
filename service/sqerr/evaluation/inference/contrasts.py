"""What is compared: a model with the baseline in each group, or many pairs of models.

With a and b the two losses and A and B their means, a row's influence on log(A / B) is
that of a/A − b/B.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from sqerr.evaluation.accumulators.cells import Cells
from sqerr.evaluation.accumulators.pairs import PairSums
from sqerr.evaluation.inference.independent import allowing_for_heavy_rows, by_row
from sqerr.evaluation.inference.standard_error import StandardError, quotient
from sqerr.evaluation.losses import BASELINE, Statistic, loss_in
from sqerr.evaluation.summary import Breakdown
from sqerr.numerics.arrays import EPSILON, Floats, Ints, norms
from sqerr.numerics.moments import concatenate
from sqerr.numerics.runs import Runs

# Beyond this ratio of the MSEs, the lesser's sums are lost in the rounding of their difference.
FAR = 2.0**30


class Influences(NamedTuple):
    """Cells, as a run for each comparison. In each run, shares add up to 1 and influences to 0."""

    runs: Runs
    loss_share: Floats  # the mean of the two models' shares
    influence: Floats


class RowErrors(NamedTuple):
    """Standard errors for independent rows."""

    difference: StandardError
    candidate: Floats  # as a part of its MSE, like the next
    baseline: Floats
    log_ratio: Floats


class Contrast(ABC):
    """Pairs of mean losses on the same rows."""

    breakdown: Breakdown
    candidate: Floats
    baseline: Floats
    difference: Floats  # which keeps its digits where the two are close

    @abstractmethod
    def _sums(self, cells: Cells) -> tuple[Runs, Floats, Floats, Floats, Floats] | None:
        """The runs, shares, and z of the candidate, the baseline and the difference."""

    @abstractmethod
    def _row_errors(self) -> tuple[StandardError, Floats, Floats, Statistic] | None:
        """Return the standard errors of the difference, the candidate and the baseline.

        The last item is the statistic whose weights they have.
        """

    @property
    def relative_change(self) -> Floats:
        """Return A / B − 1, or 0 where B is 0."""
        return quotient(self.difference, self.baseline)

    @property
    def is_proper(self) -> Floats:
        """Return 1 where neither model is perfect, and 0 elsewhere."""
        return np.asarray((self.candidate > 0) & (self.baseline > 0), np.float64)

    @property
    def log_ratio(self) -> Floats:
        """Return log(A / B), which is infinite where one model is perfect, and 0 where both are."""
        change = self.relative_change
        is_near = (np.abs(change) < 0.5) & (self.baseline > 0)
        far = np.log(self.candidate) - np.log(self.baseline)
        return np.where(self.difference == 0, 0.0, np.where(is_near, np.log1p(change), far))

    def influences(self, cells: Cells) -> Influences | None:
        """Return what each cell adds to each log ratio, or None if the cells lack the sums."""
        if (sums := self._sums(cells)) is None:
            return None
        runs, share, z_candidate, z_baseline, z_difference = sums
        candidate, baseline = runs.spread(self.candidate), runs.spread(self.baseline)
        own, other = quotient(z_candidate, candidate), quotient(z_baseline, baseline)
        change = runs.spread(self.relative_change)
        near = quotient(z_difference - change * z_baseline, candidate)
        is_proper = runs.spread(self.is_proper)
        influence = np.where(np.abs(change) < 0.5, near, own - other) * is_proper
        loss = share + (own + other) / (1 + is_proper)
        has_loss = loss > 1024 * EPSILON * share  # any less is rounding
        return Influences(runs, loss * has_loss, influence * has_loss)

    def row_errors(self) -> RowErrors | None:
        """Return the errors that independent rows would give, if the summary has their sums."""
        if (found := self._row_errors()) is None:
            return None
        difference, candidate, baseline, statistic = found
        own, other = quotient(candidate, self.candidate), quotient(baseline, self.baseline)
        # The variance of a/A − b/B, in a form that does not cancel where the models are close.
        ratio, change = quotient(self.candidate, self.baseline), self.relative_change
        gap = quotient(difference.value, np.sqrt(self.candidate) * np.sqrt(self.baseline)) ** 2
        terms = np.array([gap, change * quotient(other**2, ratio), -change * own**2])
        variance = terms.sum(axis=0)
        variance *= variance > 64 * EPSILON * np.abs(terms).sum(axis=0)
        variance = np.where((ratio < FAR) & (ratio > 1 / FAR), variance, own**2 + other**2)

        unit = difference._replace(value=np.ones(len(own)))
        widened = allowing_for_heavy_rows(unit, self.breakdown.moments, statistic)
        factor = widened.value
        log_ratio = np.sqrt(variance) * self.is_proper * factor
        difference = widened._replace(value=difference.value * factor)
        return RowErrors(difference, own * factor, other * factor, log_ratio)


class AgainstBaseline(Contrast):
    """One model against the baseline, in each group of a breakdown."""

    def __init__(self, breakdown: Breakdown, model: str) -> None:
        self.breakdown = breakdown
        self._losses = loss_in(breakdown.moments, model), loss_in(breakdown.moments, BASELINE)
        self.statistic = Statistic("difference", model)
        self.candidate, self.baseline = (breakdown.moments[each].mean for each in self._losses)
        self.difference = breakdown.moments[self.statistic].mean

    def _sums(self, cells: Cells) -> tuple[Runs, Floats, Floats, Floats, Floats] | None:
        statistics = *self._losses, self.statistic
        if not cells.z.keys() >= {*statistics}:
            return None
        candidate, baseline, difference = (cells.z[each] for each in statistics)
        return cells.runs, cells.share, candidate, baseline, difference

    def _row_errors(self) -> tuple[StandardError, Floats, Floats, Statistic] | None:
        statistics = self.statistic, *self._losses
        difference, own, other = (by_row(self.breakdown.moments, each) for each in statistics)
        if difference is None or own is None or other is None:
            return None
        return difference, own.value, other.value, self.statistic


class ModelPairs(Contrast):
    """The models at `first` against those at `second`, on all rows."""

    def __init__(self, whole: Breakdown, models: list[str], first: Ints, second: Ints) -> None:
        self.breakdown = whole
        used, numbers = np.unique([first, second], return_inverse=True)
        self._first, self._second = numbers.reshape(2, -1)
        self._statistics = [loss_in(whole.moments, models[at]) for at in used]
        moments = concatenate([whole.moments[each] for each in self._statistics])
        self.candidate, self.baseline = moments.mean[self._first], moments.mean[self._second]
        self.difference = moments[self._first].mean_minus(moments[self._second])

    def _columns(self, cells: Cells) -> tuple[Floats, Floats]:
        table = np.array([cells.z[each] for each in self._statistics])
        return table[self._first], table[self._second]

    def _sums(self, cells: Cells) -> tuple[Runs, Floats, Floats, Floats, Floats]:
        first, second = self._columns(cells)
        shares = np.tile(cells.share, len(first))
        runs = Runs.equal(*first.shape)
        return runs, shares, first.ravel(), second.ravel(), (first - second).ravel()

    def _row_errors(self) -> tuple[StandardError, Floats, Floats, Statistic] | None:
        if (pairs := self.breakdown.get(PairSums)) is None:
            return None
        first, second = self._columns(pairs.factor)
        n = np.full(len(first), self.breakdown.counts[0])
        gap, own, other = norms(np.array([first - second, first, second]))
        factor = np.sqrt(n / np.maximum(n - 1, 1))
        difference = StandardError(gap * factor, n - 1.0, n, np.zeros(len(n)))
        return difference, own * factor, other * factor, self._statistics[0]
