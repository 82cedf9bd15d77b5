"""Notes on what is undefined in an answer, or doubtful. A clean evaluation has none."""

from collections.abc import Iterator, Sequence

from sqerr.errors import quoted
from sqerr.evaluation import wording
from sqerr.evaluation.accumulators.clusters import ClusterLabels, ClusterSums
from sqerr.evaluation.accumulators.listed_rows import RegressedRows
from sqerr.evaluation.answers import reasons
from sqerr.evaluation.answers.judge import Judge
from sqerr.evaluation.decomposition import calibration_notes
from sqerr.evaluation.inference.dependence import Dependence
from sqerr.evaluation.requests import EvaluationOptions
from sqerr.evaluation.results import Comparison, Evaluation, Ranking
from sqerr.evaluation.rows import Grouping
from sqerr.evaluation.scores import constant_target
from sqerr.evaluation.segmenting.twin_labels import twin_label_notes
from sqerr.evaluation.summary import Summary
from sqerr.numerics.arrays import Floats
from sqerr.schema.results import Note, note

FEW_CLUSTERS = 20
DOMINANT_SHARE = 0.5
_NO_INTERVAL = "Fewer than two rows, clusters or times give no interval, and cannot be tested."
_ONLY_FOR_DRIFT = (
    "One row, cluster or time cannot show how its MSE varies. So the drift takes that from the "
    "reference."
)


def of_evaluation(result: Evaluation, options: EvaluationOptions, judge: Judge) -> Iterator[Note]:
    """Yield the notes of evaluate and merge."""
    yield from _on_the_rows(judge, "comparison")
    by_segment = [segment.comparison for segment in result.segments if segment.comparison]
    overall = [result.comparison] if result.comparison else []
    yield from _on_comparisons(overall, by_segment, "comparison")
    if result.scores.r2 is None:
        yield constant_target("scores.r2")
    if result.mse_interval is None:
        has_drift_interval = result.drift and (
            result.drift.relative_interval or result.drift.recent
        )
        message = _ONLY_FOR_DRIFT if has_drift_interval else _NO_INTERVAL
        yield note("too-few-rows", "mse_interval", message)
    if not result.scores.mse and (result.segments or result.worst_rows):
        yield note("perfect-fit", "worst_rows.share", "Every error is 0, so shares are undefined.")
    tested = sum(comparison.p_value is not None for comparison in by_segment)
    if result.comparison and (untested := len(result.segments) - tested):
        message = f"Segments with too few compared rows, clusters or times to test: {untested:,}."
        yield note("untested-segments", "segments", message)
    if short := _segments_with_few_times(judge) if by_segment else 0:
        message = f"Segments with so few times that their verdicts hold only for those: {short:,}."
        yield note("few-times", "segments", message)
    if (search := result.slice_search) and search.n < result.n:
        message = f"Slices were sought in a repeatable sample of {search.n:,} of the rows."
        yield note("sampled-search", "findings", message)
    yield from calibration_notes(result.decomposition.calibration, "decomposition.calibration")
    yield from _on_what_summaries_lack(result, judge.summary, options.worst_rows)


def of_ranking(result: Ranking, judge: Judge) -> Iterator[Note]:
    """Yield the notes of compare."""
    yield from _on_the_rows(judge, "models.comparison")
    comparisons = [model.comparison for model in result.models if model.comparison]
    yield from _on_comparisons(comparisons, [], "models.comparison")
    if result.models[0].scores.r2 is None:
        yield constant_target("models.scores.r2")
    if result.models[0].mse_interval is None:
        yield note("too-few-rows", "models.mse_interval", _NO_INTERVAL)


def _segments_with_few_times(judge: Judge) -> int:
    time, compared = Grouping("time"), judge.summary.compared
    columns = compared.segments.values() if time in judge.dependence.groupings else ()
    return sum(int((~judge.dependence.counts(compared, each, time)).sum()) for each in columns)


def _on_the_rows(judge: Judge, comparison_field: str) -> Iterator[Note]:
    summary = judge.summary
    yield from _on_undeclared_dependence(judge.dependence)
    if summary.overlap:
        message = (
            f"The baseline has no prediction for {summary.n - summary.overlap.n:,} of the "
            f"{summary.n:,} rows. Those are scored, but not compared."
        )
        yield note("partial-baseline", comparison_field, message)
    if clusters := summary.whole.get(ClusterSums):
        yield from _on_clusters(clusters.cells.share)
    yield from _on_twin_labels(summary)


def _on_undeclared_dependence(dependence: Dependence) -> Iterator[Note]:
    if dependence.unmet:
        message = f"{reasons.finding(dependence)}, so the intervals may be too narrow."
        yield note("correlated-rows", "method", message)
    elif any(each.kind == "copies" for each in dependence.found):
        message = (
            "A join on a key that repeats can copy rows, so the intervals were widened. Give "
            "--independent if each row is an observation of its own."
        )
        yield note("copied-rows", "method", message)
    elif dependence.found:
        message = (
            "The intervals were widened for dependence that nobody declared. To declare it, give "
            f"{reasons.declaration(dependence)}. If the rows are unrelated, give --independent."
        )
        yield note("correlated-rows", "method", message)


def _on_clusters(shares: Floats) -> Iterator[Note]:
    count = len(shares)
    if 2 <= count < FEW_CLUSTERS:
        message = f"With only {count} clusters, the intervals and tests are rough."
        yield note("few-clusters", "method", message)
    elif count > 1 and shares.max() > DOMINANT_SHARE:
        message = f"One cluster has {shares.max():.0%} of the weight, so the tests are rough."
        yield note("few-clusters", "method", message)


def _on_twin_labels(summary: Summary) -> Iterator[Note]:
    for name, column in summary.segments.items():
        yield from twin_label_notes("segments", quoted(name), column.labels)
    if clusters := summary.whole.get(ClusterLabels):
        yield from twin_label_notes("method", "cluster", clusters.labels)


def _on_comparisons(
    overall: Sequence[Comparison], by_segment: Sequence[Comparison], field: str
) -> Iterator[Note]:
    if any(map(wording.is_rounding, overall)):
        message = "The losses differ by no more than rounding, so the p-value is no evidence."
        yield note("negligible-difference", f"{field}.verdict", message)
    if any(each.relative_change is None for each in (*overall, *by_segment)):
        message = "Where the baseline's loss is 0, a relative change is undefined."
        yield note("perfect-baseline", f"{field}.relative_change", message)


def _on_what_summaries_lack(result: Evaluation, summary: Summary, wanted: int) -> Iterator[Note]:
    if len(result.worst_rows) < min(wanted, summary.n):
        message = f"A summary kept only {len(result.worst_rows):,} worst rows. No more are known."
        yield note("fewer-worst-rows", "worst_rows", message)
    if not summary.whole.get(RegressedRows) and (summary.segments or summary.layout.has_baseline):
        message = (
            "An older summary has no regressed rows, and no MAE or interval for a segment. "
            "Summarize its rows again to get them."
        )
        yield note("older-summary", None, message)
