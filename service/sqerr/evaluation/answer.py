"""Finish a summary into the answer of an evaluation."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sqerr.core.arrays import Floats, representable
from sqerr.core.scores import ErrorMoments, Scores
from sqerr.evaluation import cautions, gate, inference, uncertainty
from sqerr.evaluation import scores as score
from sqerr.evaluation.decomposition import Calibration, Decomposition
from sqerr.evaluation.requests import EvaluationOptions
from sqerr.evaluation.results import (
    Comparison,
    Evaluation,
    Method,
    Segment,
    SegmentComparison,
    WorstRow,
)
from sqerr.evaluation.summary import Figures, Summary
from sqerr.evaluation.uncertainty import Estimate
from sqerr.schema.results import Note


@dataclass(frozen=True)
class FromRows:
    """What only the rows themselves can give."""

    scores: Scores | None = None
    calibration: Calibration | None = None
    # With lags: the factor on the standard errors of a figure, for a segment column or the whole.
    inflation: Callable[[str, str | None], Floats] | None = None
    notes: list[Note] = field(default_factory=list)


def finish(summary: Summary, options: EvaluationOptions, from_rows: FromRows) -> Evaluation:
    return _Finisher(summary, options, from_rows).evaluation()


class _Finisher:
    def __init__(self, summary: Summary, options: EvaluationOptions, from_rows: FromRows) -> None:
        self.summary, self.options, self.from_rows = summary, options, from_rows
        self.total = summary.whole["squared"]
        self.method: Method = "paired_t"
        if summary.clusters or from_rows.inflation:
            self.method = "cluster_jackknife" if summary.clusters else "diebold_mariano"

    def evaluation(self) -> Evaluation:
        summary, whole, confidence = self.summary, self.summary.whole, self.options.confidence
        errors = ErrorMoments(whole["target"], whole["error"], whole["absolute"], whole["squared"])
        scores = self.from_rows.scores or errors.scores()[0]
        interval = inference.skewed_interval(self._estimate("squared", None), confidence)
        comparison, skew = None, 0.0
        if summary.fields.baseline:
            representable(whole["baseline"].mean[0], nonzero=bool(whole["baseline"].largest[0]))
            estimate = self._estimate("difference", None)
            tests = inference.t_tests(estimate, confidence)
            comparison = Comparison(**next(self._comparisons(whole, tests, tests.p_value)))
            skew = float(estimate.skew[0]) if comparison.standard_error else 0.0
        result = Evaluation(
            gate=None,
            comparison=comparison,
            scores=score.Scores(**scores._asdict()),
            confidence=confidence,
            method=self.method,
            mse_interval=list(interval) if interval else None,
            rmse_interval=[math.sqrt(end) for end in interval] if interval else None,
            decomposition=Decomposition.of(scores.mse, whole["error"], self.from_rows.calibration),
            segments=self._segments(),
            worst_rows=list(self._worst_rows()),
            n=summary.n,
            dropped=summary.dropped,
            notes=[],
        )
        result.gate = gate.decide(result, self.options, summary.unpredicted)
        result.notes += cautions.doubts(result, summary, skew)
        result.notes += [*cautions.undefined_figures(result), *self.from_rows.notes]
        return result

    def _estimate(self, name: str, column: str | None) -> Estimate:
        summary = self.summary
        figures = summary.whole if column is None else summary.segments[column].figures
        if summary.clusters and column is not None:
            cells = summary.cells[column]
            return uncertainty.clustered(figures[name], cells.difference, cells.segment)
        if summary.clusters:
            clusters = summary.clusters.figures[name]
            return uncertainty.clustered(figures[name], clusters, np.zeros(len(clusters), np.intp))
        estimate = uncertainty.independent(figures, name)
        if self.from_rows.inflation:
            widened = estimate.standard_error * self.from_rows.inflation(name, column)
            estimate = estimate._replace(standard_error=widened)
        return estimate

    def _comparisons(
        self, figures: Figures, tests: inference.Tests, deciding: Floats
    ) -> Iterator[dict[str, Any]]:
        d = figures["difference"]
        table = np.column_stack([figures["baseline"].mean, d.mean, d.largest, *tests, deciding])
        for baseline, difference, largest, error, low, high, p_value, decider in table.tolist():
            is_tested = not math.isnan(p_value)
            decider = decider if is_tested else None
            yield {
                "baseline_mse": baseline,
                "difference": difference,
                "relative_change": difference / baseline if baseline else None,
                "standard_error": error if is_tested else None,
                "interval": [low, high] if is_tested else None,
                "p_value": p_value if is_tested else None,
                "adjusted_p_value": decider,
                "method": self.method,
                "verdict": inference.verdict(
                    difference, baseline, largest, decider, self.options.confidence
                ),
            }

    def _segment_comparisons(self) -> Iterator[SegmentComparison]:
        columns, confidence = self.summary.segments, self.options.confidence
        tests = [inference.t_tests(self._estimate("difference", c), confidence) for c in columns]
        adjusted = inference.holm(np.concatenate([test.p_value for test in tests]))
        for breakdown, own in zip(columns.values(), tests, strict=True):
            deciding, adjusted = np.split(adjusted, [len(breakdown.labels)])
            for fields in self._comparisons(breakdown.figures, own, deciding):
                yield SegmentComparison(**fields)

    def _segments(self) -> list[Segment]:
        comparisons = self._segment_comparisons() if self.summary.fields.baseline else iter(())
        segments = []
        for column, (labels, figures) in self.summary.segments.items():
            squared = figures["squared"]
            shares = squared.weight_over(self.total) * (squared.mean / self.total.mean)
            rows = squared.count, squared.mean, figures["error"].mean, shares
            for label, n, mse, mean_error, share in zip(
                labels, *(r.tolist() for r in rows), strict=True
            ):
                segment = Segment(
                    column=column,
                    value=label,
                    n=n,
                    mse=mse,
                    mean_error=mean_error,
                    share=share if self.total.mean[0] else None,
                    comparison=next(comparisons, None),
                )
                segments.append(segment)
        return segments

    def _worst_rows(self) -> Iterator[WorstRow]:
        total = self.total
        for row in self.summary.worst[: self.options.worst_rows]:
            weight = np.ldexp(row.weight, -total.weight_exponent[0]) / total.weight[0]
            share = weight * (row.y_true - row.y_pred) ** 2 / total.mean[0]
            yield WorstRow(**row._asdict(), share=share if total.mean[0] else None)
