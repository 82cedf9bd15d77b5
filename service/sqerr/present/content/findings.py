"""Where a model fails, since when, and how far it has drifted: one sentence each."""

from collections.abc import Iterator

from sqerr.evaluation import wording
from sqerr.evaluation.results import Drift, Evaluation, Finding, RecentDrift, SliceSearch, WorstRun
from sqerr.present.content import numbers
from sqerr.present.content.sentences import loss_heading
from sqerr.present.labels import printable
from sqerr.present.outline import Row, Section, Subject, TextColumn, TextTable

_DRIFTS = {"worse": "the MSE has risen", "better": "the MSE has fallen"}
_BLIND = 100  # a search that would miss this ratio has no figure worth giving
_WORTH_NAMING = 2  # times the other times' MSE; chance alone nearly always gives a lesser run


def sentences_of(result: Evaluation, subject: Subject) -> Iterator[str]:
    """Yield a sentence on the slices, the timeline and the reference, where each was given."""
    baseline = subject.baseline if result.comparison else None
    if result.slice_search:
        yield _on_slices(result, result.slice_search, baseline)
    watched = f"the MSE against that of {baseline}" if baseline else "the MSE"
    if change := result.change:
        time, p_text = wording.time(change.time), wording.p_text(change.p_value)
        yield f"From {time} on, {watched} is {_times(change.ratio)} what it was ({p_text})."
    elif (run := result.worst_run) and _stands_out(run):
        times = " to ".join(dict.fromkeys(map(wording.time, (run.start, run.end))))
        yield (
            f"The worst run of times is {times}, where {watched} is {_times(run.ratio)} that of "
            "the others. That is a plain figure, and no lasting step was found."
        )
    elif ratio := result.detectable_change:
        rise = wording.percent(ratio - 1).removeprefix("+")
        yield f"No step in {watched} was found, but a rise of under {rise} would not have shown."
    elif len(result.timeline or ()) > 1 and not result.drift:
        yield f"The times are too few or too unsteady to show a step in {watched}."
    if result.drift:
        yield from _on_drift(result.drift)


def harms(result: Evaluation) -> list[str]:
    """Return a few words on each kind of harm that the answer shows."""
    drift, change = result.drift, result.change
    segments = [each.comparison for each in result.segments if each.comparison]
    shown = {
        "a worse verdict": result.comparison and result.comparison.verdict == "worse",
        "a worse segment": any(each.verdict == "worse" or each.plainly_worse for each in segments),
        "a worse slice": result.findings,
        "intervals that are too narrow": result.uncertainty
        and result.uncertainty.verdict == "too_narrow",
        "a step up": change and (change.ratio is None or change.ratio > 1),
        "a rise": drift
        and (drift.verdict == "worse" or drift.plainly_worse or _rose(drift.recent)),
    }
    return [words for words, is_shown in shown.items() if is_shown]


def _stands_out(run: WorstRun) -> bool:
    return run.ratio is None or run.ratio >= _WORTH_NAMING


def _rose(recent: RecentDrift | None) -> bool:
    return recent is not None and (recent.relative_interval[0] or 0) > 0


def slices(result: Evaluation, subject: Subject) -> list[Section]:
    """Return the section that lists the findings, if there are any."""
    if not result.findings:
        return []
    columns = [
        TextColumn("Where", "label"),
        TextColumn("Rows"),
        TextColumn(f"{loss_heading(result)} ratio"),
        TextColumn("Interval", "aside"),
        TextColumn("Adjusted p"),
    ]
    rows = []
    for each in result.findings:
        figures = numbers.number(each.ratio, 3), numbers.between(each.ratio_interval, 3)
        cells = [_where(each), f"{each.n:,}", *figures, numbers.p_figure(each.adjusted_p_value)]
        rows.append(Row(cells, "bad"))
    other = _measured_against(subject.baseline if result.comparison else None)
    lead = (
        f"The ratio is a slice's {result.loss_title} over {other}. One half of the rows proposed "
        "these slices, and the other half confirmed them."
    )
    return [Section("Slices", lead, TextTable(columns, rows), rule="no_worse_slices")]


def _times(ratio: float | None) -> str:
    return "far above" if ratio is None else f"{numbers.number(ratio, 3)} times"


def _where(finding: Finding) -> str:
    return printable(wording.conditions(finding.conditions))


def _measured_against(baseline: str | None) -> str:
    return f"that of {baseline}" if baseline else "that of other rows with like predictions"


def _on_slices(result: Evaluation, search: SliceSearch, baseline: str | None) -> str:
    other = _measured_against(baseline)
    if findings := result.findings:
        first, more = findings[0], numbers.counted(len(findings) - 1, "more slice")
        where = f"Where {_where(first)} ({numbers.counted(first.n, 'row')})"
        ending = f", and the search found {more}" if findings[1:] else ""
        return f"{where}, the {result.loss_title} is {_times(first.ratio)} {other}{ending}."
    if search.detectable_ratio is None:
        return wording.why_unsearched(search)
    features = numbers.counted(len(search.features), "feature")
    if result.comparison and result.comparison.verdict == "worse":
        return f"No slice was found in {features} to be worse than the other rows."
    loss = result.loss_title
    if search.detectable_ratio > _BLIND:
        return (
            f"The rows, clusters or times are too few or too uneven to find a slice in {features}."
        )
    return (
        f"No worse slice was found in {features}, but a tenth of the rows whose {loss} is under "
        f"{numbers.number(search.detectable_ratio, 2)} times {other} would likely be missed."
    )


def _on_drift(drift: Drift) -> Iterator[str]:
    def figures(each: Drift | RecentDrift) -> str:
        change = wording.percent(each.relative_change or 0)
        return f"({change}, interval {numbers.change_interval(each)})"

    against = f"Against the reference, whose RMSE is {numbers.number(drift.reference_mse**0.5)}"
    shown = _DRIFTS.get(drift.verdict)
    if drift.relative_change is None:
        yield f"{against}, the MSE {'has risen' if drift.plainly_worse else 'is the same'}."
    elif not shown and (drift.plainly_worse or _rose(drift.recent) or not drift.relative_interval):
        change = wording.percent(drift.relative_change)
        yield f"{against}, the MSE of all these rows changes by {change}."
    else:
        yield f"{against}, {shown or 'a drift in the MSE is not shown'} {figures(drift)}."
    if (recent := drift.recent) and _rose(recent):
        since = wording.time(recent.since)
        yield f"Since {since}, a typical time's MSE has risen {figures(recent)}."
