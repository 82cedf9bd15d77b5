"""An evaluation's lists of single rows, and of spans of time."""

from collections.abc import Sequence

from sqerr.evaluation import wording
from sqerr.evaluation.results import Evaluation, Span, WorstRow
from sqerr.evaluation.segmenting.columns import is_cross
from sqerr.present.content import numbers
from sqerr.present.content.selection import SegmentNames
from sqerr.present.content.sentences import name_of
from sqerr.present.labels import shortened, shortened_apart
from sqerr.present.outline import Column, Room, Row, Section, Subject, Table

_MOST_SEGMENT_COLUMNS = 4
_MOST_SPANS = 5


def regressed_rows(result: Evaluation, subject: Subject, room: Room) -> list[Section]:
    if not result.regressed_rows:
        return []
    lead = f"Where {subject.candidate} lost most against {subject.baseline}. Rows count from 0."
    return [Section("Rows that got worse", lead, _rows_table(result, result.regressed_rows, room))]


def worst_rows(result: Evaluation, subject: Subject, room: Room) -> list[Section]:
    if not result.worst_rows:
        return []
    lead = f"Where {subject.candidate} has its largest errors. Rows count from 0."
    return [Section("Worst rows", lead, _rows_table(result, result.worst_rows, room))]


def _rows_table(result: Evaluation, listed: Sequence[WorstRow], room: Room) -> Table:
    shown = listed[: room.rows]
    ids = shortened_apart((row.row_id for row in shown if row.row_id), room.label)
    sources = shortened_apart((row.source for row in shown if row.source), room.label)
    columns = [
        Column(shortened(name_of(result, "row_id") or "ID", 20), "label"),
        Column("File", "label"),
        Column("Row"),
        Column("Observed"),
        Column("Predicted"),
        Column("Baseline"),
        Column("Share of error", is_extra=True),
        Column("Segments", "label"),
    ]
    names = SegmentNames(result.segments, room.label // 2)
    rows = [
        Row(
            [
                ids.get(row.row_id, ""),
                sources.get(row.source, ""),
                *_figures(row),
                _segments(row, names),
            ]
        )
        for row in shown
    ]
    hidden = len(listed) - len(shown)
    left_out = f"Left out: the next {numbers.counted(hidden, 'row')}." if hidden else ""
    return Table(columns, rows, left_out=left_out).without_empty_columns()


def _figures(row: WorstRow) -> list[str]:
    observed, predicted = wording.apart(row.y_true, row.y_pred, 6)
    baseline = "" if row.baseline is None else wording.apart(row.y_true, row.baseline, 6)[1]
    return [str(row.row), observed, predicted, baseline, numbers.share(row.share)]


def _segments(row: WorstRow, names: SegmentNames) -> str:
    own = [pair for pair in row.segments.items() if not is_cross(pair[0], row.segments)]
    parts = [names.of(*pair) for pair in own[:_MOST_SEGMENT_COLUMNS]]
    if more := len(own) - len(parts):
        parts.append(f"and {more} more")
    return "; ".join(parts)


def timeline(result: Evaluation, subject: Subject) -> list[Section]:
    if not result.timeline:
        return []
    spans = result.timeline
    is_compared = result.comparison is not None
    ranked = sorted(range(len(spans)), key=lambda at: -_loss(spans[at], is_compared))
    shown = [spans[at] for at in sorted(ranked[:_MOST_SPANS])]
    columns = [
        Column("Span", "word"),
        Column("Rows"),
        Column("RMSE"),
        Column("Baseline RMSE"),
        Column("Mean error"),
    ]
    left_out = ""
    if hidden := len(spans) - len(shown):
        against = f" against {subject.baseline}" if is_compared else ""
        left_out = (
            f"These are the spans in which {subject.candidate} does worst{against}. "
            f"Left out: {hidden} of the {len(spans)} spans."
        )
    table = Table(columns, [Row(_span_cells(span)) for span in shown], left_out=left_out)
    return [Section("Timeline", table=table.without_empty_columns(), timeline=spans)]


def _loss(span: Span, is_compared: bool) -> float:
    if not is_compared:
        return span.mse
    return 0.0 if span.baseline_mse is None else span.mse - span.baseline_mse


def _span_cells(span: Span) -> list[str]:
    ends = (time if isinstance(time, str) else f"{time:.15g}" for time in (span.start, span.end))
    return [
        " to ".join(dict.fromkeys(ends)),
        f"{span.n:,}",
        numbers.in_column(span.mse**0.5),
        "" if span.baseline_mse is None else numbers.in_column(span.baseline_mse**0.5),
        numbers.in_column(span.mean_error),
    ]
