from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import Field

from sqerr.evaluation.assumption import REPEATED_IDS
from sqerr.evaluation.bands import require_edges, settle_bins
from sqerr.evaluation.requests import EvaluationData, WorstRows, settled_options
from sqerr.evaluation.rows import START, UsedRows
from sqerr.evaluation.stored.format_2 import StoredSummary
from sqerr.evaluation.stored.reading import load
from sqerr.evaluation.stored.writing import store
from sqerr.evaluation.summary import Shard, Summary, merge_summaries
from sqerr.operations.base import Operation
from sqerr.operations.reducer import Call, ReadAll, Reducer
from sqerr.schema.limits import FEWER_ROWS
from sqerr.schema.origins import Origin
from sqerr.schema.results import Result, note

MAX_CLUSTER_SUMS = 500_000


class SummarizeRequest(EvaluationData):
    worst_rows: WorstRows = 10
    source: str | None = Field(None, max_length=1000, description="The name of this shard.")

    def check_service_limits(self) -> None:
        self.check_segment_labels(len(self.y_true))
        self.check_cluster_sums(MAX_CLUSTER_SUMS, ids_can_cluster=False)


class SummarizeResult(Result):
    summary: StoredSummary

    def locate_rows(self, origin_of: Callable[[int], Origin]) -> None:
        for listed in (*self.summary["worst_rows"], *self.summary["regressed_rows"]):
            listed["source"], listed["row"] = origin_of(listed["row"])


class SummarizeReducer(Reducer[SummarizeRequest, Summary, SummarizeResult]):
    keeps_files_apart = True

    def settle(
        self, batch: SummarizeRequest, read_all: ReadAll[SummarizeRequest]
    ) -> dict[str, Any] | None:
        if settled := settled_options(batch, read_all):
            require_edges(batch.bins, settled["bins"])
        return settled

    def add(self, batch: SummarizeRequest, origin: Origin) -> Summary:
        used = UsedRows(batch, batch.bins, is_batch=True)
        origin = origin._replace(source=origin.source or batch.source)
        summary = used.summary(batch.worst_rows, origin)
        name = origin.source or summary.names.get("data")
        return replace(summary, shards=[Shard(name, used.fingerprint())] if summary.n else [])

    def add_through(self, call: Call, batch: SummarizeRequest, origin: Origin) -> Summary:
        return summarize_through(call, batch, origin)

    def merge(self, earlier: Summary, later: Summary) -> Summary:
        """The batches of one file stay one shard."""
        shards = [*earlier.shards, *later.shards]
        if earlier.shards and later.shards and earlier.shards[-1].name == later.shards[0].name:
            name, fingerprint = earlier.shards[-1]
            joined = Shard(name, fingerprint.plus(later.shards[0].fingerprint))
            shards = [*earlier.shards[:-1], joined, *later.shards[1:]]
        return replace(merge_summaries([earlier, later]), shards=shards)

    def finish(self, state: Summary, options: SummarizeRequest) -> SummarizeResult:
        has_repeats = state.ids is not None and state.ids.has_repeats
        # `store` has checked its numbers, and there can be a million.
        return SummarizeResult.model_construct(
            summary=store(state),
            n=state.n,
            dropped=state.dropped,
            names=state.names,
            notes=[note("repeated-ids", "summary", REPEATED_IDS)] if has_repeats else [],
        )


def summarize_through(call: Call, batch: EvaluationData, origin: Origin) -> Summary:
    """A batch's summary, worked out by a service."""
    shared = batch.model_fields_set & SummarizeRequest.model_fields.keys()
    fields = {name: getattr(batch, name) for name in shared}
    if origin.source:
        fields["source"] = origin.source
    result = call(SUMMARIZE, SummarizeRequest.parse(fields))
    source = fields.get("source")
    result.locate_rows(lambda row: Origin(source, origin.row + row))
    return load(result.summary)


def summarize(request: SummarizeRequest) -> SummarizeResult:
    """Reduce a shard of rows to a small summary, to store or to merge.

    The summary holds centred moments, for the whole and for each segment:

        W = Σ w,  mean = Σ w x / W,  second = Σ w (x − mean)² / W

    It also holds sums by cluster and by time. Its size depends on the segments and clusters, not on
    the rows. A shard with no usable row has a summary too.
    """
    require_edges(request.bins, settle_bins([request.segments], request.bins))
    reducer = SummarizeReducer()
    return reducer.finish(reducer.add(request, START), request)


SUMMARIZE = Operation(
    "summarize",
    SummarizeRequest,
    SummarizeResult,
    summarize,
    example={"y_true": [3, 5, 8, 4], "y_pred": [2, 5, 10, 5], "worst_rows": 1, "source": "monday"},
    command_example="examples/fertility.csv --y-true fertility --y-pred boosted --json > part.json",
    max_values=20_000_000,
    max_rows=FEWER_ROWS,
    reducer=SummarizeReducer(),
)
