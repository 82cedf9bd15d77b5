"""Notes on what is undefined in an answer, or doubtful. A clean evaluation has none."""

from collections.abc import Iterator, Sequence

from sqerr.errors import quoted
from sqerr.evaluation.assumption import Assumption
from sqerr.evaluation.decomposition import calibration_notes
from sqerr.evaluation.figures import Figure
from sqerr.evaluation.inference import is_negligible
from sqerr.evaluation.judge import Judge
from sqerr.evaluation.requests import EvaluationOptions
from sqerr.evaluation.results import Comparison, Evaluation, Ranking
from sqerr.evaluation.scores import constant_target
from sqerr.evaluation.summary import Summary
from sqerr.evaluation.twin_labels import twin_label_notes
from sqerr.numerics.arrays import Floats
from sqerr.schema.results import Note, note

FEW_CLUSTERS = 20
DOMINANT_SHARE = 0.5
FEW_DEGREES_OF_FREEDOM = 3  # below these, intervals are at least 60% wider than with many
_NO_INTERVAL = "Fewer than two rows, clusters or times give no interval, and cannot be tested."


def of_evaluation(result: Evaluation, options: EvaluationOptions, judge: Judge) -> Iterator[Note]:
    yield from _on_the_rows(judge, "comparison")
    by_segment = [segment.comparison for segment in result.segments if segment.comparison]
    overall = [result.comparison] if result.comparison else []
    yield from _on_comparisons(overall, by_segment, "comparison")
    if result.scores.r2 is None:
        yield constant_target("scores.r2")
    if result.mse_interval is None:
        yield note("too-few-rows", "mse_interval", _NO_INTERVAL)
    if not result.scores.mse and (result.segments or result.worst_rows):
        yield note("perfect-fit", "worst_rows.share", "Every error is 0, so shares are undefined.")
    tested = sum(comparison.p_value is not None for comparison in by_segment)
    if result.comparison and (untested := len(result.segments) - tested):
        message = f"Segments with too few compared rows, clusters or times to test: {untested:,}."
        yield note("untested-segments", "segments", message)
    yield from calibration_notes(result.decomposition.calibration, "decomposition.calibration")
    yield from _on_what_summaries_lack(judge.summary, options.worst_rows)


def of_ranking(result: Ranking, judge: Judge) -> Iterator[Note]:
    yield from _on_the_rows(judge, "models.comparison")
    comparisons = [model.comparison for model in result.models if model.comparison]
    yield from _on_comparisons(comparisons, [], "models.comparison")
    if result.models[0].scores.r2 is None:
        yield constant_target("models.scores.r2")
    if result.models[0].mse_interval is None:
        yield note("too-few-rows", "models.mse_interval", _NO_INTERVAL)


def _on_the_rows(judge: Judge, comparison_field: str) -> Iterator[Note]:
    summary = judge.summary
    yield from _on_undeclared_dependence(judge.assumption)
    if summary.layout.is_serial:
        yield from _on_few_times(judge)
    if summary.overlap:
        message = (
            f"The baseline has no prediction for {summary.n - summary.overlap.n:,} of the "
            f"{summary.n:,} rows. Those are scored, but not compared."
        )
        yield note("partial-baseline", comparison_field, message)
    if clusters := summary.scored.whole.by_cluster:
        yield from _on_clusters(clusters.cells.share)
    yield from _on_twin_labels(summary)


def _on_undeclared_dependence(assumption: Assumption) -> Iterator[Note]:
    sign = assumption.sign
    if sign:
        effect = "may be too narrow" if assumption.is_contradicted else "were widened"
        message = (
            f"{sign.capitalize()}, so the intervals {effect}. Give cluster or time, if the rows "
            "have them, for a test that fits better. Set independent if they are merely sorted."
        )
        yield note("correlated-rows", "method", message)
    if (copies := assumption.copies) > 1:
        message = (
            f"Rows are present {copies:,} times over, as after a join on a key that repeats, so "
            "the intervals were widened. Set independent if each is an observation of its own."
        )
        yield note("copied-rows", "method", message)


def _on_clusters(shares: Floats) -> Iterator[Note]:
    count = len(shares)
    if 2 <= count < FEW_CLUSTERS:
        message = f"With only {count} clusters, the intervals and tests are rough."
        yield note("few-clusters", "method", message)
    elif count > 1 and shares.max() > DOMINANT_SHARE:
        message = f"One cluster has {shares.max():.0%} of the weight, so the tests are rough."
        yield note("few-clusters", "method", message)


def _on_few_times(judge: Judge) -> Iterator[Note]:
    """Say why a large difference can be inconclusive."""
    layout = judge.summary.layout
    if not judge.can_compare:
        return
    tally = judge.summary.compared
    figure = Figure("difference", layout.models[0])
    [spread] = judge.assumption.spreads(tally, tally.whole, figure)
    if spread.units[0] < 2 or spread.freedom[0] >= FEW_DEGREES_OF_FREEDOM:
        return
    cure = "Evaluate a longer span."
    if layout.has_cluster:
        cure += " If clusters share no shocks over time, cluster alone is enough."
    message = (
        f"The {tally.distinct_times:,.0f} times are few for how long the errors persist, so the "
        f"intervals are wide (degrees of freedom: {spread.freedom[0]:.2g}). {cure}"
    )
    yield note("few-times", "method", message)


def _on_twin_labels(summary: Summary) -> Iterator[Note]:
    scored = summary.scored
    for name, column in scored.segments.items():
        yield from twin_label_notes("segments", quoted(name), column.labels)
    if scored.clusters and not summary.clusters_are_ids:
        yield from twin_label_notes("method", "cluster", scored.clusters)


def _on_comparisons(
    overall: Sequence[Comparison], by_segment: Sequence[Comparison], field: str
) -> Iterator[Note]:
    if any(is_negligible(each.difference, each.baseline_mse) for each in overall):
        message = "The MSEs differ by no more than rounding, so the p-value is no evidence."
        yield note("negligible-difference", f"{field}.verdict", message)
    if any(each.relative_change is None for each in (*overall, *by_segment)):
        message = "Where the baseline's MSE is 0, a relative change is undefined."
        yield note("perfect-baseline", f"{field}.relative_change", message)


def _on_what_summaries_lack(summary: Summary, worst_rows: int) -> Iterator[Note]:
    if len(summary.worst) < min(worst_rows, summary.n):
        message = f"A summary kept only {len(summary.worst):,} worst rows, so no more are known."
        yield note("fewer-worst-rows", "worst_rows", message)
    if summary.has_format_1_shard and (summary.scored.segments or summary.layout.has_baseline):
        message = (
            "A summary of format 1 has no regressed rows, and no MAE or interval for a segment. "
            "Summarize its rows again to get them."
        )
        yield note("older-summary", None, message)
