"""The sentences that reports share."""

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
from sqerr.present.labels import shortened, shortened_list
from sqerr.present.outline import KeyFigure, Subject, Tone
from sqerr.schema.results import Result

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


def name_of(result: Result, field: str) -> str | None:
    """Return the name of a field's column, or None if it only repeats that of the field."""
    name = result.names.get(field, "").strip()
    return shortened(name, NAME_LIMIT) if name and name != field else None


def subject_of(result: GatedResult, candidate: str | None) -> Subject:
    """Return the names of the data, with plain words for those that have none."""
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


def title(result: Result, opening: str, *, is_weighted: bool = False) -> str:
    """Return the opening, then the target, the files and the weights, if they have names."""
    text = opening
    if target := name_of(result, "y_true") or name_of(result, "y"):
        text += f", predicting {target}"
    if files := result.names.get("data"):
        text += f"{'' if target else ','} in {shortened_list(files, 2 * NAME_LIMIT)}"
    if result.where:
        text += f", where {shortened(', '.join(result.where), 4 * NAME_LIMIT)}"
    if weights := result.names.get("sample_weight"):
        text += f", weighted by {shortened(weights, NAME_LIMIT)}"
    elif is_weighted:
        text += ", with weights"
    if isinstance(result, GatedResult) and result.transform:
        text += f", on {result.transform} of the values"
    if isinstance(result, GatedResult) and result.scaled:
        by = "each series' history" if result.season else name_of(result, "scale") or "row"
        text += f", with errors scaled by {by}"
    return text


def rmse_name(result: GatedResult) -> str:
    """Return what forecasters call the RMSE of the result's errors."""
    if result.scaled:
        return "RMSSE" if result.is_by_history and result.loss == "squared" else "RMSE"
    return "RMSLE" if result.transform else "RMSE"


def mae_name(result: GatedResult) -> str:
    """Return what forecasters call the MAE of the result's errors."""
    return "MASE" if result.is_by_history and result.loss != "squared" else "MAE"


def loss_heading(result: GatedResult) -> str:
    """Return the name of the mean loss as the title of a column or a figure."""
    return result.loss_title[:1].upper() + result.loss_title[1:]


def has_own_figure(result: GatedResult) -> bool:
    """Return whether the mean loss is none of the scores, so that tables must add it."""
    return result.loss not in ("squared", "absolute")


def verdict(comparison: Comparison, subject: Subject, only_on: str | None) -> str:
    """Return a comparison's verdict as a sentence."""
    sentence = _VERDICTS[comparison.verdict].format(subject.candidate, subject.baseline)
    if only_on:
        sentence = f"{sentence[:-1]} {only_on}."
    # A name keeps its own case.
    return "T" + sentence[1:] if sentence.startswith(CANDIDATE) else sentence


def holds_for(result: GatedResult) -> list[str]:
    """Return the sentence on what the answer holds for, unless that is just new rows."""
    return [] if result.method == "paired_t" else [result.holds_for]


def evidence(result: GatedResult, comparison: Comparison) -> str:
    """Return the reason for the verdict, and then what would settle one that is open."""
    reason = _reason(comparison, result.loss_title, result.confidence)
    return f"{reason} {result.advice or ''}".rstrip()


def _reason(comparison: Comparison, loss: str, confidence: float) -> str:
    if comparison.verdict == "identical":
        return f"Every row has the same {'squared error' if loss == 'MSE' else 'loss'}."
    change = f"The {loss} changes by {wording.change(comparison)}"
    if comparison.p_value is None or wording.is_rounding(comparison):
        return f"{change}."
    p_text = wording.p_text(comparison.p_value)
    if isinstance(comparison, AdjustedComparison):
        p_text = f"{numbers.p_text(comparison.adjusted_p_value)} allowing for the choice"
        if comparison.verdict == "inconclusive" and comparison.p_value < 1 - confidence:
            return f"{change}, but the best of several can be that far off by luck ({p_text})."
    if not comparison.baseline_mean_loss:
        return f"{change}, from the baseline's 0 ({p_text})."
    interval = f"{wording.level(confidence)} interval {numbers.change_interval(comparison)}"
    return f"{change} ({interval}, {p_text})."


def gate(result: GatedResult) -> str:
    """Return a sentence on whether the gate passed, or nothing without one."""
    if result.gate is None:
        return ""
    failed = [check.rule for check in result.gate.checks if not check.passed]
    return f"The gate failed on {', '.join(failed)}." if failed else "The gate passed."


def checks(result: GatedResult) -> list[Check]:
    """Return the gate's checks, the failed ones first."""
    return [] if result.gate is None else sorted(result.gate.checks, key=lambda each: each.passed)


def tone(result: GatedResult, comparison: Comparison | None) -> Tone:
    """Return the tone of the gate or, without one, of the comparison's verdict."""
    if result.gate is not None:
        return "good" if result.gate.passed else "bad"
    return "neutral" if comparison is None else TONES[comparison.verdict]


def method(result: GatedResult, *, has_test: bool = True) -> str:
    """Return what the test and the intervals assume about the rows, and why."""
    given = [
        f"{field}: {shortened(result.names[field], NAME_LIMIT)}"
        for field in ("cluster", "time")
        if field in result.names
    ]
    columns = f" ({', '.join(given)})" if given else ""
    opening = f"Method: {_TESTS[result.method]}, for" if has_test else "The intervals are for"
    return f"{opening} {_ASSUMED[result.method]}{columns}. {result.method_reason}".rstrip()


def rows_figure(result: Result) -> KeyFigure:
    """Return the count of rows as a main figure."""
    dropped = f"{result.dropped:,} dropped" if result.dropped else ""
    return KeyFigure("n", "Rows", f"{result.n:,}", dropped)


def figure(result: Result, field: str, title: str) -> KeyFigure:
    """Return one of the result's own numbers as a main figure."""
    return KeyFigure(field, title, numbers.number(getattr(result, field)) or "undefined")


def on_sample(drawn: int, n: int) -> str:
    """Return a sentence that says so, if charts draw only some of the rows."""
    if drawn == n:
        return ""
    return (
        f"Drawn from a repeatable sample of {drawn:,} of the {n:,} rows. "
        "All figures and tables cover every row."
    )


def notes(result: Result) -> list[str]:
    """Return the messages of the notes, but for those on calibration, which no report shows."""
    shown = [note for note in result.notes if not (note.field or "").startswith("decomposition.")]
    messages = [shortened(note.message, 800) for note in shown[:_MOST_NOTES]]
    if len(shown) > _MOST_NOTES:
        messages.append(f"Left out: {numbers.counted(len(shown) - _MOST_NOTES, 'more note')}.")
    return messages
