"""Summarize files a batch at a time, so that memory does not grow with the rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqerr.core.tree import reduce_as_tree
from sqerr.data.query import TableQuery
from sqerr.data.table import read_tables
from sqerr.engine.files import Part
from sqerr.errors import LimitError, naming_source
from sqerr.evaluation.rows import UsedRows
from sqerr.evaluation.summary import Summary
from sqerr.operations.base import refusing_overflow
from sqerr.operations.merge import combine
from sqerr.operations.summarize import SummarizeRequest
from sqerr.schema.limits import Budget

BATCH_ROWS = 400_000
Advance = Callable[[int], None]  # is told of each stretch of bytes that is done


def summarize_here(request: SummarizeRequest) -> Summary:
    rows = UsedRows(request, allow_none=True)
    return refusing_overflow(rows.summary, request.worst_rows, request.source)


def merge_two(first: Summary, second: Summary) -> Summary:
    return refusing_overflow(combine, [first, second])


@dataclass(frozen=True)
class Job:
    query: TableQuery  # of summarize
    summarize: Callable[[SummarizeRequest], Summary] = summarize_here

    def run(self, parts: Sequence[Part], advance: Advance) -> Summary:
        return reduce_as_tree((self.run_part(part, advance) for part in parts), merge_two)

    def run_part(self, part: Part, advance: Advance = lambda _: None) -> Summary:
        with naming_source(part.name):
            return reduce_as_tree(self._summaries(part, advance), merge_two)

    def _summaries(self, part: Part, advance: Advance) -> Iterator[Summary]:
        streams: list[Any] = []
        source, done = replace(part.source, on_open=streams.append), 0
        for table in read_tables(source, self.query, Budget(), BATCH_ROWS, part.first_row):
            with table.places.naming_faults():
                request = SummarizeRequest.parse({"source": part.name[-1000:]} | table.fields)
                summary = self._within_limits(request)
            yield _moved(summary, table.places.first_row)
            if source.row_groups is None and not streams[-1].closed:
                position = streams[-1].tell()
                advance(position - done)
                done = position
        advance(part.size - done)

    def _within_limits(self, request: SummarizeRequest) -> Summary:
        """A batch that a service finds too large goes again in halves."""
        rows = len(request.y_true)
        try:
            return self.summarize(request)
        except LimitError:
            if rows < 2 or self.summarize is summarize_here:
                raise
        # A fault in a half would have the wrong row number, so the whole is checked first.
        UsedRows(request, allow_none=True)
        first = self._within_limits(request.sliced(slice(rows // 2)))
        second = self._within_limits(request.sliced(slice(rows // 2, None)))
        return merge_two(first, _moved(second, rows // 2))


def _moved(summary: Summary, rows: int) -> Summary:
    return replace(summary, worst=[row._replace(row=row.row + rows) for row in summary.worst])
