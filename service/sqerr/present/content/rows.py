"""An evaluation's lists of single rows, and of spans of time."""

from collections.abc import Sequence
from functools import partial

from sqerr.evaluation.results import Evaluation, Span, WorstRow
from sqerr.evaluation.segmenting.columns import is_cross
from sqerr.present.content import numbers
from sqerr.present.content.selection import SegmentNames
from sqerr.present.content.sentences import name_of, rmse_name
from sqerr.present.content.timeline import charts_of
from sqerr.present.formats import apart
from sqerr.present.labels import shortened, shortened_apart
from sqerr.present.outline import Room, Row, Section, Subject, TextColumn, TextTable

_MOST_SEGMENT_COLUMNS = 4
_MOST_SPANS = 5


def regressed_rows(result: Evaluation, subject: Subject, room: Room) -> list[Section]:
    """Return the section on the rows that got worse, if there are any."""
    if not result.regressed_rows:
        return []
    lead = f"Where {subject.candidate} lost most against {subject.baseline}. Rows count from 0."
    return [Section("Rows that got worse", lead, _rows_table(result, result.regressed_rows, room))]


def worst_rows(result: Evaluation, subject: Subject, room: Room) -> list[Section]:
    """Return the section on the largest errors, if any are listed."""
    if not result.worst_rows:
        return []
    lead = f"Where {subject.candidate} has its largest errors. Rows count from 0."
    return [Section("Worst rows", lead, _rows_table(result, result.worst_rows, room))]


def _rows_table(result: Evaluation, listed: Sequence[WorstRow], room: Room) -> TextTable:
    shown = listed[: room.rows]
    ids = shortened_apart((row.row_id for row in shown if row.row_id), room.label)
    sources = shortened_apart((row.source for row in shown if row.source), room.label)
    columns = [
        TextColumn(shortened(name_of(result, "row_id") or "ID", 20), "label"),
        TextColumn("Keys", "label"),
        TextColumn("Time", "word"),
        TextColumn("File", "label"),
        TextColumn("Row"),
        TextColumn("Observed"),
        TextColumn("Predicted"),
        TextColumn("Baseline"),
        TextColumn("Share of error", is_extra=True),
        TextColumn("Segments", "label"),
    ]
    names = SegmentNames(result.segments, room.label // 2)
    values = zip(*((row.y_true, row.y_pred, row.baseline) for row in shown), strict=True)
    rows = [
        Row(
            [
                ids.get(row.row_id, ""),
                _keys(row, name_of(result, "row_id"), room),
                "" if row.time is None else _time(row.time),
                sources.get(row.source, ""),
                str(row.row),
                *texts,
                numbers.share(row.share),
                _segments(row, names),
            ]
        )
        for row, *texts in zip(shown, *apart(*values), strict=True)
    ]
    hidden = len(listed) - len(shown)
    left_out = f"Left out: the next {numbers.counted(hidden, 'row')}." if hidden else ""
    return TextTable(columns, rows, left_out=left_out).without_empty_columns()


def _keys(row: WorstRow, id_name: str | None, room: Room) -> str:
    values = [value or "" for name, value in (row.keys or {}).items() if name != id_name]
    return ", ".join(shortened(value, max(room.label // len(values), 10)) for value in values)


def _time(time: float | str) -> str:
    return shortened(time, 40) if isinstance(time, str) else f"{time:.15g}"


def _segments(row: WorstRow, names: SegmentNames) -> str:
    own = [pair for pair in row.segments.items() if not is_cross(pair[0], row.segments)]
    parts = [names.of(*pair) for pair in own[:_MOST_SEGMENT_COLUMNS]]
    if more := len(own) - len(parts):
        parts.append(f"and {more} more")
    return "; ".join(parts)


def timeline(result: Evaluation, subject: Subject) -> list[Section]:
    """Return the section on the errors over time, if the rows have times."""
    if not result.timeline:
        return []
    spans = result.timeline
    is_compared = result.comparison is not None
    ranked = sorted(range(len(spans)), key=lambda at: -_loss(spans[at], is_compared))
    shown = [spans[at] for at in sorted(ranked[:_MOST_SPANS])]
    columns = [
        TextColumn("Span", "word"),
        TextColumn("Rows"),
        TextColumn("RMSE"),
        TextColumn("Baseline RMSE"),
        TextColumn("Mean error"),
    ]
    left_out = ""
    if hidden := len(spans) - len(shown):
        against = f" against {subject.baseline}" if is_compared else ""
        left_out = (
            f"These are the spans in which {subject.candidate} does worst{against}. "
            f"Left out: {hidden} of the {len(spans)} spans."
        )
    table = TextTable(columns, [Row(_span_cells(span)) for span in shown], left_out=left_out)
    charts = partial(charts_of, spans, subject, result.change, result.drift, rmse_name(result))
    return [Section("Timeline", table=table.without_empty_columns(), charts=charts)]


def _loss(span: Span, is_compared: bool) -> float:
    if not is_compared:
        return span.mse
    return 0.0 if span.baseline_mse is None else span.mse - span.baseline_mse


def _span_cells(span: Span) -> list[object]:
    ends = map(_time, (span.start, span.end))
    return [
        " to ".join(dict.fromkeys(ends)),
        f"{span.n:,}",
        span.mse**0.5,
        None if span.baseline_mse is None else span.baseline_mse**0.5,
        span.mean_error,
    ]
