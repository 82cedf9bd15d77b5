"""An evaluation's segments: the worse ones, then the others by column."""

import math
from collections.abc import Sequence

from sqerr.evaluation.results import Evaluation, Segment
from sqerr.present.content import numbers, selection
from sqerr.present.content.changes import change_cells, change_columns, interval_column, on_luck
from sqerr.present.content.sentences import TONES, has_own_figure, loss_heading, mae_name, rmse_name
from sqerr.present.outline import (
    Plot,
    Range,
    Room,
    Row,
    Section,
    Subject,
    TextColumn,
    TextTable,
    Tone,
)

_HOLM = "Verdicts allow for the number of segments, and intervals do not."


def worse_segments(result: Evaluation, subject: Subject, room: Room) -> list[Section]:
    """Return the section on the segments that got worse, if there are any."""
    worse = _worse(result)
    if not worse:
        return []
    shown = worse[: room.segments]
    left_out = ""
    if hidden := len(worse) - len(shown):
        left_out = f"Left out: {hidden:,} more that are worse, by less."
    lead = f"Where {subject.candidate} is worse than {subject.baseline}, the worst first. {_HOLM}"
    if any(segment.comparison and segment.comparison.plainly_worse for segment in shown):
        lead += " A plainly worse segment has too high a loss for dependence to excuse it."
    table = _table(result, shown, room, left_out, is_grouped=False)
    return [Section("Worse segments", lead, table, rule="no_worse_segments")]


def other_segments(result: Evaluation, subject: Subject, room: Room) -> list[Section]:
    """Return the section on the other segments, if there are any.

    Bands and periods stay in it if they are worse, since a gap would hide the trend.
    """
    worse = _worse(result)
    others = [s for s in result.segments if s.column in result.ordered_columns or not _is_worse(s)]
    if not others:
        return []
    shown = selection.chosen(
        others,
        room.segments,
        result.ordered_columns,
        importance=lambda segment: (_is_worse(segment), segment.share or 0.0),
        badness=lambda segment: (_change(segment), segment.mean_loss),
    )
    left_out = selection.left_out(
        result.segments, [*shown, *worse], "for their lesser share of the error"
    )
    lead = f"The errors of {subject.candidate} in each segment."
    if result.comparison is not None:
        lead = f"The errors of {subject.candidate}, and the change from {subject.baseline}. {_HOLM}"
        left_out += " None of them is worse." * bool(left_out)
    title = "Segments" if len(others) == len(result.segments) else "Other segments"
    return [Section(title, lead, _table(result, shown, room, left_out, is_grouped=True))]


def _worse(result: Evaluation) -> list[Segment]:
    return sorted(filter(_is_worse, result.segments), key=_change, reverse=True)


def _is_worse(segment: Segment) -> bool:
    comparison = segment.comparison
    return comparison is not None and (comparison.verdict == "worse" or comparison.plainly_worse)


def _change(segment: Segment) -> float:
    comparison = segment.comparison
    if comparison is None:
        return -math.inf
    if comparison.relative_change is None:
        return math.inf if comparison.difference else 0.0
    return comparison.relative_change


def _table(
    result: Evaluation, segments: Sequence[Segment], room: Room, left_out: str, *, is_grouped: bool
) -> TextTable:
    is_compared = result.comparison is not None
    columns = [
        TextColumn("Segment", "label"),
        TextColumn("Rows"),
        TextColumn(rmse_name(result)),
        interval_column(result.confidence),
        TextColumn(mae_name(result)),
        TextColumn(loss_heading(result)),
        TextColumn("Mean error", is_extra=True),
        TextColumn("Share of error", is_extra=True),
        *change_columns(result.confidence, f"{loss_heading(result)} change"),
    ]
    names = selection.SegmentNames(result.segments, room.label)
    rows = [
        Row(
            cells=[
                names.of(segment.column, segment.value),
                *_own_cells(segment, result),
                *_change_cells(segment, result),
            ],
            tone=_tone(segment),
            range=_change_range(segment) if is_compared else _rmse_range(segment),
            group=names.columns[segment.column] if is_grouped else "",
        )
        for segment in segments
    ]
    plot = Plot(f"{rmse_name(result)} (dashed: all rows)", result.scores.rmse)
    if is_compared:
        plot = Plot(f"{loss_heading(result)} change: left is better", 0.0, is_change=True)
    left_out = f"{on_luck(rows, len(result.segments), 'segments')} {left_out}".strip()
    return TextTable(columns, rows, plot, left_out).without_empty_columns()


def _own_cells(segment: Segment, result: Evaluation) -> list[object]:
    return [
        f"{segment.n:,}",
        segment.rmse,
        numbers.roots(segment.mse_interval),
        segment.mae,
        segment.mean_loss if has_own_figure(result) else None,
        segment.mean_error,
        numbers.share(segment.share),
    ]


def _change_cells(segment: Segment, result: Evaluation) -> list[str]:
    comparison = segment.comparison
    if comparison is None:
        return change_cells(None, result.confidence, "no baseline" if result.comparison else None)
    needs_no_test = comparison.plainly_worse and comparison.verdict != "worse"
    return change_cells(comparison, result.confidence, "plainly worse" if needs_no_test else None)


def _tone(segment: Segment) -> Tone:
    if segment.comparison is None:
        return "neutral"
    return "bad" if _is_worse(segment) else TONES[segment.comparison.verdict]


def _rmse_range(segment: Segment) -> Range:
    low, high = numbers.roots(segment.mse_interval) or [segment.rmse] * 2
    return Range(segment.rmse, low, high, must_fit=True)


def _change_range(segment: Segment) -> Range | None:
    comparison = segment.comparison
    if comparison is None or comparison.relative_change is None:
        return None
    low, high = numbers.relative_ends(comparison)
    is_decided = _tone(segment) != "neutral"
    return Range(100 * comparison.relative_change, 100 * low, 100 * high, must_fit=is_decided)
