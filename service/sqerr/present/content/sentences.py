"""The sentences that the reports of evaluate, merge and compare share."""

from sqerr.evaluation import wording
from sqerr.evaluation.results import (
    AdjustedComparison,
    Check,
    Comparison,
    GatedResult,
    Method,
    Verdict,
)
from sqerr.present.content import numbers
from sqerr.present.labels import shortened
from sqerr.present.outline import Figure, Subject, Tone

TONES: dict[Verdict, Tone] = {
    "better": "good",
    "worse": "bad",
    "inconclusive": "neutral",
    "identical": "neutral",
}
_VERDICTS: dict[Verdict, str] = {
    "better": "{} is better than {}.",
    "worse": "{} is worse than {}.",
    "inconclusive": "The comparison of {} with {} is inconclusive.",
    "identical": "{} is identical to {}.",
}
_TESTS: dict[Method, str] = {
    "paired_t": "paired t-test",
    "cluster_jackknife": "jackknife",
    "diebold_mariano": "Diebold-Mariano test",
    "panel": "panel test",
}
_ASSUMED: dict[Method, str] = {
    "paired_t": "independent rows",
    "cluster_jackknife": "independent clusters",
    "diebold_mariano": "a time series",
    "panel": "rows that are grouped in two ways",
}
CANDIDATE = "the candidate"
BASELINE = "the baseline"
NAME_LIMIT = 60
_MOST_NOTES = 20


def name_of(result: GatedResult, field: str) -> str | None:
    """None for a column that is called as its field is, which would tell a reader nothing."""
    name = result.names.get(field, "").strip()
    return shortened(name, NAME_LIMIT) if name and name != field else None


def subject_of(result: GatedResult, candidate: str | None) -> Subject:
    baseline = name_of(result, "baseline")
    if baseline and baseline == candidate:
        candidate = f"{CANDIDATE} {candidate}"
        baseline = f"{BASELINE} {baseline}"
    return Subject(
        candidate=candidate or CANDIDATE,
        baseline=baseline or BASELINE,
        target=name_of(result, "y_true"),
        time=name_of(result, "time"),
    )


def title(result: GatedResult, opening: str, *, is_weighted: bool = False) -> str:
    """The opening, then the target, the files and the weights, as far as they have names."""
    text = opening
    if target := name_of(result, "y_true"):
        text += f", predicting {target}"
    if files := result.names.get("data"):
        text += f"{'' if target else ','} in {shortened(files, 2 * NAME_LIMIT)}"
    if result.where:
        text += f", where {shortened(', '.join(result.where), 4 * NAME_LIMIT)}"
    if weights := result.names.get("sample_weight"):
        text += f", weighted by {shortened(weights, NAME_LIMIT)}"
    elif is_weighted:
        text += ", with weights"
    return text


def verdict(comparison: Comparison, subject: Subject) -> str:
    sentence = _VERDICTS[comparison.verdict].format(subject.candidate, subject.baseline)
    # A name keeps its own case.
    return "T" + sentence[1:] if sentence.startswith(CANDIDATE) else sentence


def evidence(result: GatedResult, comparison: Comparison) -> str:
    """Return the reason for the verdict, and then what would settle one that is open."""
    return f"{_reason(comparison, result.confidence)} {result.advice or ''}".rstrip()


def _reason(comparison: Comparison, confidence: float) -> str:
    if comparison.verdict == "identical":
        return "Every row has the same squared error."
    change = f"The MSE changes by {wording.change(comparison)}"
    if comparison.p_value is None or wording.is_rounding(comparison):
        return f"{change}."
    p_text = wording.p_text(comparison.p_value)
    if isinstance(comparison, AdjustedComparison):
        p_text = f"{numbers.p_text(comparison.adjusted_p_value)} allowing for the choice"
        if comparison.verdict == "inconclusive" and comparison.p_value < 1 - confidence:
            return f"{change}, but the best of several can be that far off by luck ({p_text})."
    if not comparison.baseline_mse:
        return f"{change}, from the baseline's 0 ({p_text})."
    interval = f"{wording.level(confidence)} interval {numbers.change_interval(comparison)}"
    return f"{change} ({interval}, {p_text})."


def gate(result: GatedResult) -> str:
    if result.gate is None:
        return ""
    failed = [check.rule for check in result.gate.checks if not check.passed]
    return f"The gate failed on {', '.join(failed)}." if failed else "The gate passed."


def checks(result: GatedResult) -> list[Check]:
    """The failed ones first."""
    return [] if result.gate is None else sorted(result.gate.checks, key=lambda each: each.passed)


def tone(result: GatedResult, comparison: Comparison | None) -> Tone:
    if result.gate is not None:
        return "good" if result.gate.passed else "bad"
    return "neutral" if comparison is None else TONES[comparison.verdict]


def method(result: GatedResult, *, has_test: bool = True) -> str:
    given = [
        f"{field}: {shortened(result.names[field], NAME_LIMIT)}"
        for field in ("cluster", "time")
        if field in result.names
    ]
    columns = f" ({', '.join(given)})" if given else ""
    opening = f"Method: {_TESTS[result.method]}, for" if has_test else "The intervals are for"
    return f"{opening} {_ASSUMED[result.method]}{columns}. {result.method_reason}".rstrip()


def rows_figure(result: GatedResult) -> Figure:
    dropped = f"{result.dropped:,} dropped" if result.dropped else ""
    return Figure("n", "Rows", f"{result.n:,}", dropped)


def notes(result: GatedResult) -> list[str]:
    """Reports show no calibration figures, so they skip the notes on them."""
    shown = [note for note in result.notes if not (note.field or "").startswith("decomposition.")]
    messages = [shortened(note.message, 800) for note in shown[:_MOST_NOTES]]
    if len(shown) > _MOST_NOTES:
        messages.append(f"Left out: {numbers.counted(len(shown) - _MOST_NOTES, 'more note')}.")
    return messages
