"""Where a model fails, since when, and how far it has drifted: one sentence each."""

from collections.abc import Iterator

from sqerr.evaluation import wording
from sqerr.evaluation.results import Drift, Evaluation, Finding, SliceSearch
from sqerr.present.content import numbers
from sqerr.present.labels import printable
from sqerr.present.outline import Row, Section, Subject, TextColumn, TextTable

_DRIFTS = {"worse": "The MSE has risen", "better": "The MSE has fallen"}


def sentences_of(result: Evaluation, subject: Subject) -> Iterator[str]:
    """Yield a sentence on the slices, the timeline and the reference, where each was given."""
    baseline = subject.baseline if result.comparison else None
    if result.slice_search:
        yield _on_slices(result.findings or [], result.slice_search, baseline)
    watched = f"the MSE against that of {baseline}" if baseline else "the MSE"
    if change := result.change:
        time = change.time if isinstance(change.time, str) else f"time {change.time:.15g}"
        level = "far above" if change.ratio is None else f"{numbers.number(change.ratio, 3)} times"
        p_text = wording.p_text(change.p_value)
        yield f"From {time} on, {watched} is {level} what it was ({p_text})."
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


def _where(finding: Finding) -> str:
    return printable(wording.conditions(finding.conditions))


def _on_slices(findings: list[Finding], search: SliceSearch, baseline: str | None) -> str:
    other = f"that of {baseline}" if baseline else "that of other rows with like predictions"
    if findings:
        first = findings[0]
        level = "far above" if first.ratio is None else f"{numbers.number(first.ratio, 3)} times"
        text = (
            f"Where {_where(first)} ({numbers.counted(first.n, 'row')}), the MSE is {level} {other}"
        )
        more = len(findings) - 1
        return (
            f"{text}, and the search found {numbers.counted(more, 'more slice')}."
            if more
            else f"{text}."
        )
    if search.detectable_ratio is None:
        return wording.why_unsearched(search)
    return (
        f"No worse slice was found in {numbers.counted(len(search.features), 'feature')}, but a "
        f"tenth of the rows with an MSE under {numbers.number(search.detectable_ratio, 2)} times "
        f"{other} would likely be missed."
    )


def _on_drift(drift: Drift) -> str:
    since = f"from the reference's {numbers.number(drift.reference_mse)}"
    opening = _DRIFTS.get(drift.verdict)
    if drift.relative_change is None or drift.relative_interval is None:
        return f"{opening} {since}." if opening else f"The rows cannot show a drift {since}."
    change = f"{wording.percent(drift.relative_change)}, interval {numbers.change_interval(drift)}"
    if opening:
        return f"{opening} {since} ({change})."
    return f"No drift {since} was found, but one within its interval would not show ({change})."
