"""The columns in which a segment or a model is set against the baseline."""

from collections.abc import Sequence

from sqerr.evaluation import wording
from sqerr.evaluation.results import AdjustedComparison
from sqerr.present.content import numbers
from sqerr.present.outline import Row, TextColumn

MAY_BE_LUCK = "may be luck"


def interval_column(confidence: float) -> TextColumn:
    """Return the column for the intervals of the column before it."""
    return TextColumn(f"{wording.level(confidence)} interval", "aside")


def change_columns(confidence: float, title: str) -> list[TextColumn]:
    """Return the columns of a change in the loss, its verdict and what supports them."""
    return [
        TextColumn(title),
        interval_column(confidence),
        TextColumn("Verdict", "word"),
        TextColumn("Adjusted p", "aside", is_extra=True),
    ]


def change_cells(
    comparison: AdjustedComparison | None, confidence: float, verdict: str | None = None
) -> list[str]:
    """Return the cells under `change_columns`. `verdict` replaces the comparison's own."""
    if comparison is None:
        return ["", "", verdict or "", ""]
    if verdict:  # a test that decided nothing would only seem to contradict it
        return [wording.change(comparison), "", verdict, ""]
    return [
        wording.change(comparison),
        numbers.change_interval(comparison),
        _verdict(comparison, confidence),
        numbers.p_text(comparison.adjusted_p_value),
    ]


def _verdict(comparison: AdjustedComparison, confidence: float) -> str:
    """Where an inconclusive interval leaves out 0, the word says why that is no verdict."""
    if comparison.verdict != "inconclusive":
        return comparison.verdict
    if comparison.p_value is None:
        return "not tested"
    if wording.is_rounding(comparison):
        return "only rounding"
    return MAY_BE_LUCK if comparison.p_value < 1 - confidence else comparison.verdict


def on_luck(rows: Sequence[Row], tests: int, noun: str) -> str:
    """Return a sentence that explains that word, if any of the rows has it."""
    if not any(MAY_BE_LUCK in row.cells[1:] for row in rows):
        return ""
    return f"May be luck: among {tests:,} {noun}, chance alone can put an interval off 0."
