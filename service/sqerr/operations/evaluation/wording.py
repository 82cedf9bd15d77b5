"""An evaluation in words, for the gate, the terminal and the report."""

from sqerr.operations.evaluation.results import Comparison, Evaluation, Segment
from sqerr.schema.models import Note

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


def percent(fraction: float) -> str:
    value = 100 * fraction
    return f"{value:+,.1f}%" if 1 <= abs(value) < 1e6 else f"{value:+.2g}%"


def level(confidence: float) -> str:
    return f"{100 * confidence:.10g}%"


def apart(first: float, second: float, least: int = 4) -> tuple[str, str]:
    """Both numbers, with as many digits as it takes to tell them apart."""
    differing = (d for d in range(least, 18) if f"{first:.{d}g}" != f"{second:.{d}g}")
    digits = next(differing, least)
    # A large number keeps its whole part, which reads better than an exponent.
    digits = max(digits, min(len(f"{max(abs(first), abs(second)):.0f}"), 12))
    return f"{first:.{digits}g}", f"{second:.{digits}g}"


def p_text(p_value: float) -> str:
    return "p < 0.0001" if p_value < 1e-4 else f"p = {p_value:.3g}"


def change(comparison: Comparison) -> str:
    if comparison.relative_change is None:
        return f"{comparison.difference:+.4g}"
    return percent(comparison.relative_change)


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
