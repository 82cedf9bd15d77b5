"""Notes on what is undefined in an evaluation, and on where its assumptions look doubtful."""

import math
from collections.abc import Iterator

from sqerr.evaluation.inference import is_negligible
from sqerr.evaluation.results import Evaluation
from sqerr.evaluation.scores import constant_target
from sqerr.evaluation.summary import Summary
from sqerr.schema.results import Note, note

# From this skewness of the mean on, one tail of a 95% t-test errs about twice too often.
SKEWED = 0.25
FEW_CLUSTERS = 20


def undefined_figures(result: Evaluation) -> Iterator[Note]:
    if result.scores.r2 is None:
        yield constant_target("scores.r2")
    if result.mse_interval is None:
        message = "Fewer than two rows or clusters give no interval, and cannot be tested."
        yield note("too-few-rows", "mse_interval", message)
    if not result.scores.mse and (result.segments or result.worst_rows):
        yield note("perfect-fit", "worst_rows.share", "Every error is 0, so shares are undefined.")
    by_segment = [segment.comparison for segment in result.segments if segment.comparison]
    if any(c and c.relative_change is None for c in (result.comparison, *by_segment)):
        message = "Where the baseline's MSE is 0, a relative change is undefined."
        yield note("perfect-baseline", "comparison.relative_change", message)
    if untested := sum(comparison.p_value is None for comparison in by_segment):
        message = f"Segments with fewer than two rows or clusters were not tested: {untested:,}."
        yield note("untested-segments", "segments", message)


def doubts(result: Evaluation, summary: Summary, skew: float) -> Iterator[Note]:
    correlation, pairs = summary.neighbour_correlation, summary.neighbour_pairs
    if result.method == "paired_t" and correlation > max(0.1, 3.5 / math.sqrt(max(pairs, 1))):
        message = (
            f"Neighbouring rows are correlated ({correlation:.2f}), so the intervals may be too "
            "narrow. Pass cluster if rows share a subject, or lags if they are a time series. "
            "Rows that are merely sorted need neither."
        )
        yield note("correlated-rows", "method", message)
    if summary.clusters and 2 <= (count := len(summary.clusters.labels)) < FEW_CLUSTERS:
        message = f"With only {count} clusters, the intervals and tests are rough."
        yield note("few-clusters", "method", message)
    if result.comparison and is_negligible(
        result.comparison.difference, result.comparison.baseline_mse
    ):
        message = "The MSEs differ by no more than rounding, so the p-value is no evidence."
        yield note("negligible-difference", "comparison.verdict", message)
    if abs(skew) > SKEWED:
        units = "clusters" if summary.clusters else "rows"
        message = (
            f"The differences are too skewed for this many {units} (skewness of their mean: "
            f"{skew:.2f}). A few of them decide the comparison, so its p-value is rough."
        )
        yield note("skewed-differences", "comparison.p_value", message)
