"""An evaluation in words, for the terminal and the reports."""

from sqerr.evaluation.results import Comparison, Evaluation, Segment
from sqerr.evaluation.wording import change, level, p_text, percent
from sqerr.schema.results import Note

_VERDICTS = {
    "better": "The candidate is better than the baseline.",
    "worse": "The candidate is worse than the baseline.",
    "inconclusive": "The comparison with the baseline is inconclusive.",
    "identical": "The candidate is identical to the baseline.",
}
ASSUMPTIONS = {
    "paired_t": "paired t-test, for independent rows",
    "cluster_jackknife": "jackknife, for independent clusters",
    "diebold_mariano": "Diebold–Mariano test, for a time series",
}


def change_interval(comparison: Comparison) -> str:
    if comparison.interval is None:
        return "not tested"
    if comparison.relative_change is None:
        return " to ".join(f"{end:+.4g}" for end in comparison.interval)
    ends = (percent(end / comparison.baseline_mse) for end in comparison.interval)
    return " to ".join(ends)


def verdict_sentence(result: Evaluation) -> str:
    if result.comparison is None:
        return f"The model has an RMSE of {result.scores.rmse:.4g} on {result.n:,} rows."
    return _VERDICTS[result.comparison.verdict]


def evidence_sentence(result: Evaluation) -> str | None:
    comparison = result.comparison
    if comparison is None:
        return None
    if comparison.verdict == "identical":
        return "Every row has the same squared error."
    evidence = "too few rows or clusters to test"
    if comparison.p_value is not None:
        interval = f"{level(result.confidence)} interval {change_interval(comparison)}"
        evidence = f"{interval}, {p_text(comparison.p_value)}"
    return f"The MSE changes by {change(comparison)} ({evidence})."


def gate_sentence(result: Evaluation) -> str | None:
    if result.gate is None:
        return None
    failed = [check.rule for check in result.gate.checks if not check.passed]
    return f"The gate failed on {', '.join(failed)}." if failed else "The gate passed."


def notes_to_show(result: Evaluation) -> list[Note]:
    """The terminal and the report show no calibration figures, so they skip the notes on them."""
    return [note for note in result.notes if not (note.field or "").startswith("decomposition.")]


def most_telling(segments: list[Segment], count: int) -> list[Segment]:
    """At most `count`, in their own order: the worse ones, then those with the most error."""

    def urgency(at: int) -> tuple[bool, float]:
        comparison = segments[at].comparison
        return not (comparison and comparison.verdict == "worse"), -(segments[at].share or 0)

    return [segments[at] for at in sorted(sorted(range(len(segments)), key=urgency)[:count])]
