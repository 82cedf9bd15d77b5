"""The columns in which a segment or a model is set against the baseline."""

from sqerr.evaluation import wording
from sqerr.evaluation.results import AdjustedComparison
from sqerr.present.content import numbers
from sqerr.present.outline import Column


def interval_column(confidence: float) -> Column:
    return Column(f"{wording.level(confidence)} interval", "aside")


def change_columns(confidence: float, title: str = "MSE change") -> list[Column]:
    return [
        Column(title),
        interval_column(confidence),
        Column("Verdict", "word"),
        Column("Adjusted p", "aside", is_extra=True),
    ]


def change_cells(comparison: AdjustedComparison | None, verdict: str | None = None) -> list[str]:
    if comparison is None:
        return ["", "", verdict or "", ""]
    is_untested = comparison.verdict == "inconclusive" and comparison.p_value is None
    return [
        wording.change(comparison),
        numbers.change_interval(comparison),
        verdict or ("not tested" if is_untested else comparison.verdict),
        numbers.p_text(comparison.adjusted_p_value),
    ]
