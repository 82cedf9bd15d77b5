"""Scores, intervals and comparisons of any model in a summary. Evaluate and compare share these."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sqerr.errors import problem
from sqerr.evaluation import inference
from sqerr.evaluation.assumption import Assumption
from sqerr.evaluation.figures import BASELINE_SQUARED, Figure
from sqerr.evaluation.results import Verdict
from sqerr.evaluation.scores import Scores
from sqerr.evaluation.summary import Summary
from sqerr.evaluation.tally import Breakdown
from sqerr.numerics.arrays import Floats, representable

# The fields of a record in an answer. pydantic builds thousands far faster from these, all at once.
Fields = dict[str, Any]


class Contest(NamedTuple):
    """One model against the baseline, in each group of one column."""

    model: str
    column: Breakdown


class Judge:
    def __init__(self, summary: Summary, confidence: float) -> None:
        if not summary.n:
            raise problem("no-rows", "no part has a usable row. Add one that has.")
        self.summary = summary
        self.confidence = confidence
        self.assumption = Assumption.of(summary)

    @property
    def can_compare(self) -> bool:
        return self.summary.layout.has_baseline and self.summary.compared.n > 0

    def common_fields(self) -> Fields:
        """Those of every `GatedResult`. The gate and the notes follow from the finished answer."""
        return {
            "n": self.summary.n,
            "dropped": self.summary.dropped,
            "names": self.summary.names,
            "confidence": self.confidence,
            "method": self.assumption.method,
            "method_reason": self.assumption.reason,
            "ordered_columns": list(self.summary.sort_keys),
            "gate": None,
            "notes": [],
        }

    def scores(self, model: str) -> Scores:
        return Scores(**self.summary.scored.error_moments(model).scores()[0]._asdict())

    def mse_intervals(self, model: str, column: Breakdown) -> list[list[float] | None]:
        figure = Figure("squared", model)
        spreads = self.assumption.spreads(self.summary.scored, column, figure)
        ends = inference.mse_intervals(column.figures[figure].mean, spreads, self.confidence)
        return [None if math.isnan(pair[0]) else pair for pair in ends.tolist()]

    def comparisons(self, contests: Sequence[Contest]) -> list[list[Fields]]:
        """For each contest and group. Holm's adjustment over them all decides the verdicts."""
        baseline = self.summary.compared.whole.figures[BASELINE_SQUARED]
        representable(baseline.mean[0], nonzero=bool(baseline.largest[0]))
        tests = [self._tests(contest) for contest in contests]
        adjusted = inference.holm(np.concatenate([each.p_value for each in tests]))
        found = []
        start = 0
        for contest, each in zip(contests, tests, strict=True):
            own = adjusted[start : start + len(each.p_value)]
            found.append(list(self._comparisons(contest, each, own)))
            start += len(own)
        return found

    def _tests(self, contest: Contest) -> inference.Tests:
        tally = self.summary.compared
        figure = Figure("difference", contest.model)
        return inference.t_tests(
            contest.column.figures[figure].mean,
            self.assumption.spreads(tally, contest.column, figure),
            self.confidence,
            mind_skew=contest.column is tally.whole,
        )

    def _comparisons(
        self, contest: Contest, tests: inference.Tests, adjusted: Floats
    ) -> Iterator[Fields]:
        figures = contest.column.figures
        differences = figures[Figure("difference", contest.model)]
        means = figures[Figure("squared", contest.model)].mean, figures[BASELINE_SQUARED].mean
        table = np.array([*means, differences.mean, differences.largest, *tests, adjusted]).T
        for n, row in zip(differences.count.tolist(), table.tolist(), strict=True):
            mse, baseline_mse, difference, largest, error, low, high, p_value, adjusted_p = row
            is_tested = not math.isnan(p_value)
            verdict: Verdict = "inconclusive"
            if is_tested and not largest:
                verdict = "identical"
            elif is_tested:
                verdict = inference.verdict(difference, baseline_mse, adjusted_p, self.confidence)
            yield {
                "n": n,
                "mse": mse,
                "baseline_mse": baseline_mse,
                "difference": difference,
                "relative_change": difference / baseline_mse if baseline_mse else None,
                "standard_error": error if is_tested else None,
                "interval": [low, high] if is_tested else None,
                "p_value": p_value if is_tested else None,
                "adjusted_p_value": adjusted_p if is_tested else None,
                "method": self.assumption.method,
                "verdict": verdict,
            }
