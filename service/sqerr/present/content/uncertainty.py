"""A model's own intervals: whether they hold what they state."""

from functools import partial

from sqerr.evaluation import wording
from sqerr.evaluation.results import Evaluation, IntervalCoverage, Uncertainty
from sqerr.present.axes import Axis
from sqerr.present.content import numbers
from sqerr.present.content.changes import interval_column
from sqerr.present.outline import Chart, Row, Section, Series, Subject, TextColumn, TextTable

_WIDTHS = {
    "too_narrow": "are too narrow",
    "too_wide": "are too wide",
    "inconclusive": "are not shown to be too narrow or too wide",
}


def sentence(result: Evaluation, subject: Subject) -> list[str]:
    """Return the sentence for the first screen, if the model stated its uncertainty."""
    if (found := result.uncertainty) is None:
        return []
    widest = found.coverage[-1]
    opening = f"The intervals of {subject.candidate}"
    is_better = result.comparison is not None and result.comparison.verdict == "better"
    if is_better and found.verdict == "too_narrow":
        opening = "It is overconfident, though. Its intervals"
    text = f"{opening} {_WIDTHS[found.verdict]}: those of {wording.level(widest.level)} hold "
    text += f"{100 * widest.observed:.1f}% of the rows"
    if found.sigma_factor is None:
        return [f"{text}{_in_brackets(_percents(widest))}."]
    ends = _in_brackets(numbers.between(found.sigma_factor_interval, 3))
    return [
        f"{text}, and the errors are {numbers.number(found.sigma_factor, 3)} times sigma{ends}."
    ]


def section(result: Evaluation) -> list[Section]:
    """Return the table and the chart of stated against observed coverage."""
    if (found := result.uncertainty) is None:
        return []
    columns = [TextColumn("Stated"), TextColumn("Observed"), interval_column(result.confidence)]
    rows = [
        Row([wording.level(each.level), f"{100 * each.observed:.1f}%", _percents(each)])
        for each in found.coverage
    ]
    lead = "The share of the rows within the model's intervals. "
    if found.mean_width is None:
        lead += f"The mean Gaussian NLL is {numbers.number(found.mean_nll)}."
    else:
        lead += f"Their mean width is {numbers.number(found.mean_width)}."
    table, charts = TextTable(columns, rows), partial(_charts, found)
    return [Section("Uncertainty", lead, table, charts, rule="min_coverage")]


def _in_brackets(interval: str) -> str:
    return f" (interval {interval})" if interval else ""


def _percents(coverage: IntervalCoverage) -> str:
    return " to ".join(f"{100 * end:.1f}%" for end in coverage.interval or ())


def _charts(found: Uncertainty) -> list[Chart]:
    axis = Axis(0.0, 100.0)
    series = [Series("line", axis.ends, axis.ends, "guide")]
    for each in found.coverage:
        if each.interval:
            series.append(Series("line", [100 * each.level] * 2, [100 * x for x in each.interval]))
    stated, observed = zip(
        *((100 * x.level, 100 * x.observed) for x in found.coverage), strict=True
    )
    chart = Chart(
        title="Stated against observed coverage",
        caption="Below the diagonal, the intervals are too narrow. Each bar is an interval.",
        x_title="Stated, in per cent",
        y_title="Observed, in per cent",
        x=axis,
        y=axis,
        series=[*series, Series("dots", stated, observed)],
        shape="long",
    )
    return [chart]
