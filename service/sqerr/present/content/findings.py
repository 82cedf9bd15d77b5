"""Where a model fails, since when, and how far it has drifted: one sentence each."""

from collections.abc import Iterator

from sqerr.evaluation import wording
from sqerr.evaluation.results import Drift, Evaluation, Finding, SliceSearch
from sqerr.present.content import numbers
from sqerr.present.labels import printable
from sqerr.present.outline import Row, Section, Subject, TextColumn, TextTable

_DRIFTS = {"worse": "the MSE has risen", "better": "the MSE has fallen"}


def sentences_of(result: Evaluation, subject: Subject) -> Iterator[str]:
    """Yield a sentence on the slices, the timeline and the reference, where each was given."""
    baseline = subject.baseline if result.comparison else None
    if result.slice_search:
        yield _on_slices(result, result.slice_search, baseline)
    watched = f"the MSE against that of {baseline}" if baseline else "the MSE"
    if change := result.change:
        time = change.time if isinstance(change.time, str) else f"time {change.time:.15g}"
        p_text = wording.p_text(change.p_value)
        yield f"From {time} on, {watched} is {_times(change.ratio)} what it was ({p_text})."
    elif ratio := result.detectable_change:
        rise = wording.percent(ratio - 1).removeprefix("+")
        yield f"No step in {watched} was found, but a rise of under {rise} would not have shown."
    elif len(result.timeline or ()) > 1 and not result.drift:
        yield f"The times are too few or too unsteady to show a step in {watched}."
    if result.drift:
        yield _on_drift(result.drift)


def slices(result: Evaluation) -> list[Section]:
    """Return the section that lists the findings, if there are any."""
    if not result.findings:
        return []
    columns = [
        TextColumn("Where", "label"),
        TextColumn("Rows"),
        TextColumn("MSE ratio"),
        TextColumn("Interval", "aside"),
        TextColumn("Adjusted p", "word"),
    ]
    rows = []
    for each in result.findings:
        figures = numbers.number(each.ratio, 3), numbers.between(each.ratio_interval, 3)
        cells = [_where(each), f"{each.n:,}", *figures, numbers.p_text(each.adjusted_p_value)]
        rows.append(Row(cells, "bad"))
    lead = "One half of the rows proposed these slices, and the other half confirmed them."
    return [Section("Slices", lead, TextTable(columns, rows), rule="no_worse_slices")]


def _times(ratio: float | None) -> str:
    return "far above" if ratio is None else f"{numbers.number(ratio, 3)} times"


def _where(finding: Finding) -> str:
    return printable(wording.conditions(finding.conditions))


def _on_slices(result: Evaluation, search: SliceSearch, baseline: str | None) -> str:
    other = f"that of {baseline}" if baseline else "that of other rows with like predictions"
    if findings := result.findings:
        first, more = findings[0], numbers.counted(len(findings) - 1, "more slice")
        where = f"Where {_where(first)} ({numbers.counted(first.n, 'row')})"
        ending = f", and the search found {more}" if findings[1:] else ""
        return f"{where}, the MSE is {_times(first.ratio)} {other}{ending}."
    if search.detectable_ratio is None:
        return wording.why_unsearched(search)
    features = numbers.counted(len(search.features), "feature")
    if result.comparison and result.comparison.verdict == "worse":
        return f"No slice was found in {features} to be worse than the other rows."
    return (
        f"No worse slice was found in {features}, but a tenth of the rows with an MSE under "
        f"{numbers.number(search.detectable_ratio, 2)} times {other} would likely be missed."
    )


def _on_drift(drift: Drift) -> str:
    against = f"Against the reference, whose RMSE is {numbers.number(drift.reference_mse**0.5)}"
    shown = _DRIFTS.get(drift.verdict)
    if drift.relative_change is None or drift.relative_interval is None:
        return f"{against}, {shown or 'the rows cannot show a drift'}."
    change = f"{wording.percent(drift.relative_change)}, interval {numbers.change_interval(drift)}"
    return f"{against}, {shown or 'a drift in the MSE is not shown'} ({change})."
