"""Batches to summaries, for evaluate and summarize."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sqerr.evaluation import summary as summaries
from sqerr.evaluation.requests import check_segment_count
from sqerr.evaluation.rows import UsedRows
from sqerr.evaluation.summary import Summary
from sqerr.evaluation.summary_format import load
from sqerr.operations.reducer import Call, Reducer, ResultT
from sqerr.schema.origins import Origin


class SummaryReducer(Reducer[Any, Summary, ResultT]):
    def __init__(self, finish: Callable[[Summary, Any], ResultT]) -> None:
        self._finish = finish

    def add(self, batch: Any, origin: Origin) -> Summary:
        source = getattr(batch, "source", None) or origin.source
        return _moved(UsedRows(batch, allow_none=True).summary(batch.worst_rows, source), origin)

    def add_through(self, call: Call, batch: Any, origin: Origin) -> Summary:
        from sqerr.operations.summarize import SUMMARIZE

        shared = batch.model_fields_set & SUMMARIZE.request.model_fields.keys()
        fields = {"source": origin.source} | {name: getattr(batch, name) for name in shared}
        return _moved(load(call(SUMMARIZE, SUMMARIZE.request.parse(fields)).summary), origin)

    def merge(self, earlier: Summary, later: Summary) -> Summary:
        merged = summaries.merge([earlier, later])
        check_segment_count(sum(len(each.labels) for each in merged.segments.values()))
        return merged

    def finish(self, state: Summary, options: Any) -> ResultT:
        return self._finish(state, options)


def _moved(summary: Summary, origin: Origin) -> Summary:
    return replace(summary, worst=[row._replace(row=row.row + origin.row) for row in summary.worst])
