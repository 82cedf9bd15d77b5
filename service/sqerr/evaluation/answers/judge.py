"""Scores, intervals and comparisons of any model in a summary. Evaluate and compare share these."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sqerr.errors import problem
from sqerr.evaluation.accumulators.clusters import ClusterSums, WindowSums
from sqerr.evaluation.accumulators.sort_keys import SortKeys
from sqerr.evaluation.answers import reasons, scope
from sqerr.evaluation.answers.limits import is_far_off_uncompared
from sqerr.evaluation.gate.rule import Evidence
from sqerr.evaluation.inference.choice import dependence_of
from sqerr.evaluation.inference.contrasts import AgainstBaseline
from sqerr.evaluation.inference.dependence import Dependence
from sqerr.evaluation.inference.ratio import ratio_tests
from sqerr.evaluation.inference.t_test import Tests, holm_over, mse_intervals, t_tests
from sqerr.evaluation.layout import OUTPUT
from sqerr.evaluation.losses import BASELINE, BASELINE_SQUARED, TARGET, Statistic
from sqerr.evaluation.results import Comparison, Verdict, is_negligible
from sqerr.evaluation.scores import Scores
from sqerr.evaluation.summary import Breakdown, Summary
from sqerr.numerics.arrays import Floats, representable

# The fields of a record in an answer. pydantic builds thousands far faster from these, all at once.
Fields = dict[str, Any]
_ROUNDING = 2.0**-48


class Contest(NamedTuple):
    """One model against the baseline, in each group of one breakdown."""

    model: str
    breakdown: Breakdown


@dataclass(frozen=True)
class Judge:
    """A summary, with what is assumed of its rows and how sure the verdicts must be."""

    summary: Summary
    dependence: Dependence
    confidence: float

    @classmethod
    def of(cls, summary: Summary, confidence: float) -> "Judge":
        """Return the judge under the dependence that was declared, or that the rows show."""
        if not summary.n:
            raise problem("no-rows", "no part has a usable row. Add one that has.")
        return cls(summary, dependence_of(summary), confidence)

    @property
    def can_compare(self) -> bool:
        """Return whether a baseline predicted any of the rows."""
        return self.summary.layout.has_baseline and self.summary.compared.n > 0

    def common_fields(self, model: str) -> Fields:
        """Return the fields of every `GatedResult`. Some are filled in from the finished answer."""
        summary = self.summary
        return {
            "n": summary.n,
            "dropped": summary.dropped,
            "names": summary.names,
            "confidence": self.confidence,
            "method": reasons.method(self.dependence),
            "method_reason": reasons.method_reason(self.dependence, summary),
            "dependent_on": reasons.dependent_on(self.dependence, summary),
            "holds_for": scope.holds_for(self.dependence, summary, model),
            "only_on": scope.only_on(self.dependence, summary),
            "ordered_columns": [n for n, each in summary.segments.items() if each.get(SortKeys)],
            "loss": summary.layout.loss.name,
            "quantile": summary.layout.loss.quantile,
            "transform": summary.layout.transform,
            "scaled": "scale" in summary.layout.fields,
            "season": summary.layout.season,
            "advice": None,
            "gate": None,
            "notes": [],
        }

    def evidence(self, model: str, scores: Scores, comparison: Comparison | None) -> Evidence:
        """Return what the gate is shown of one model, in an evaluation and a ranking alike."""
        summary, doubt = self.summary, reasons.doubt(self.dependence, self.summary)
        if summary.overlap and self.can_compare and is_far_off_uncompared(summary, None, model):
            doubt = doubt or reasons.far_off_uncompared(summary)
        return Evidence(
            scores=scores,
            comparison=comparison,
            n=summary.n,
            rows=summary.rows,
            compared_rows=summary.compared.rows,
            confidence=self.confidence,
            loss=summary.layout.loss_title,
            doubt=doubt,
        )

    def scores(self, model: str) -> Scores:
        """Return the model's scores on all rows."""
        scores = self.summary.error_moments(model).scores()[0]
        if self.summary.layout.has_outputs:
            # As in `score`. Pooled, the gaps between the outputs' levels would count as explained.
            own = self.summary.segments[OUTPUT].moments
            variance, mse = own[TARGET].variance, own[Statistic("squared", model)].mean
            scores = scores._replace(r2=1 - (mse / variance).mean() if variance.all() else None)
        return Scores(**scores._asdict())

    def cluster_mean_rmse(self, model: str) -> float | None:
        """Return the plain mean of the model's RMSE in each declared cluster, at each origin."""
        own = self._by_cluster(Statistic("squared", model))
        return None if own is None else float(np.sqrt(own).mean())

    def loss_fields(self, model: str) -> Fields:
        """Return the model's tested loss over all rows, and the plain mean of each cluster's."""
        statistic = self.summary.layout.loss.of(model)
        own = self._by_cluster(statistic)
        return {
            "mean_loss": self.summary.whole.moments[statistic].mean.item(),
            "cluster_mean_loss": None if own is None else float(own.mean()),
        }

    def _by_cluster(self, statistic: Statistic) -> Floats | None:
        whole = self.summary.whole
        if (clusters := whole.get(WindowSums) or whole.get(ClusterSums)) is None:
            return None
        mean = whole.moments[statistic].mean[0]
        own = mean + clusters.cells.z[statistic] / clusters.cells.share
        # The sums are centred, so a perfect cluster is left with rounding, which a root magnifies.
        return np.where(own > _ROUNDING * mean, own, 0)

    def mse_intervals(self, model: str, breakdown: Breakdown) -> list[list[float] | None]:
        """Return the interval for the model's MSE in each group."""
        statistic = Statistic("squared", model)
        errors = self.dependence.errors_of_mean(self.summary, breakdown, statistic)
        ends = mse_intervals(breakdown.moments[statistic].mean, errors, self.confidence)
        return [None if math.isnan(pair[0]) else pair for pair in ends.tolist()]

    def comparisons(self, contests: Sequence[Contest]) -> list[list[Fields]]:
        """Return a comparison for each contest and group, with Holm's adjustment over them all."""
        compared = self.summary.compared
        baseline = compared.whole.moments[compared.layout.loss.of(BASELINE)]
        representable(baseline.mean[0], nonzero=bool(baseline.largest[0]))
        contrasts = [AgainstBaseline(breakdown, model) for model, breakdown in contests]
        tests = [ratio_tests(compared, c, self.dependence, self.confidence) for c in contrasts]
        adjusted = holm_over([each.p_value for each in tests])
        return [
            list(self._comparisons(*each)) for each in zip(contrasts, tests, adjusted, strict=True)
        ]

    def _comparisons(
        self, contrast: AgainstBaseline, ratio: Tests, adjusted: Floats
    ) -> Iterator[Fields]:
        breakdown = contrast.breakdown
        errors = self.dependence.errors_of_mean(
            self.summary.compared, breakdown, contrast.statistic
        )
        is_whole = breakdown.column is None
        gap = t_tests(contrast.difference, errors, self.confidence, mind_skew=is_whole)
        largest = breakdown.moments[contrast.statistic].largest
        mses = (
            breakdown.moments[each].mean
            for each in (contrast.statistic._replace(quantity="squared"), BASELINE_SQUARED)
        )
        means = contrast.candidate, contrast.baseline, contrast.difference, largest, *mses
        table = np.array([*means, *gap[:3], *ratio[1:], adjusted]).T
        method = reasons.method(self.dependence)
        for n, row in zip(breakdown.counts.tolist(), table.tolist(), strict=True):
            loss, baseline, difference, largest, mse, baseline_mse, *tests = row
            error, *interval, low, high, p, adjusted_p = tests
            is_tested = not math.isnan(p)
            verdict: Verdict = "inconclusive"
            if is_tested and not largest:
                verdict = "identical"
            elif self.dependence.unmet:
                is_tested = False
            elif adjusted_p < 1 - self.confidence and not is_negligible(difference, baseline):
                verdict = "better" if difference < 0 else "worse"
            relative_interval = [low, high if math.isfinite(high) else None]
            yield {
                "n": n,
                "mse": mse,
                "baseline_mse": baseline_mse,
                "mean_loss": loss,
                "baseline_mean_loss": baseline,
                "difference": difference,
                "relative_change": max(difference / baseline, -1.0) if baseline else None,
                "relative_interval": relative_interval if is_tested and baseline else None,
                "standard_error": None if math.isnan(error) else error,
                "interval": None if math.isnan(error) else interval,
                "p_value": p if is_tested else None,
                "adjusted_p_value": adjusted_p if is_tested else None,
                "method": method,
                "verdict": verdict,
            }
