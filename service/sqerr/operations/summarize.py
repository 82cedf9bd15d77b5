from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import Field

from sqerr.evaluation import formats
from sqerr.evaluation.accumulators.groupings import most_bucket_sums
from sqerr.evaluation.accumulators.shards import Shards
from sqerr.evaluation.leaving import request_to_send
from sqerr.evaluation.requests import EvaluationData, WorstRows, settled_options
from sqerr.evaluation.rows import START, Rows
from sqerr.evaluation.segmenting.bands import require_edges, segment_columns, settle_bins
from sqerr.evaluation.summary import Summary, merge_summaries, summary_of
from sqerr.operations.base import Operation
from sqerr.operations.reducer import ReadAll, Reducer
from sqerr.schema.limits import FEWER_ROWS, check_limit
from sqerr.schema.origins import Origin, Start
from sqerr.schema.results import Result

MAX_CLUSTER_SUMS = 500_000
MAX_BUCKET_SUMS = 300_000


class SummarizeRequest(EvaluationData):
    worst_rows: WorstRows = 10
    source: str | None = Field(None, max_length=1000, description="The name of this shard.")

    def check_service_limits(self) -> None:
        self.check_segment_labels(len(self.y_true))
        self.check_cluster_sums(MAX_CLUSTER_SUMS, ids_can_cluster=False)
        if self.cluster is None and not self.independent:
            self._check_bucket_sums()

    def _check_bucket_sums(self) -> None:
        """Each segment column has sums by every column that the screen may take as clusters."""
        bins = settle_bins([self.segments], self.bins)
        columns = segment_columns(self.segments, bins, self.cross).values()
        cells = sum(most_bucket_sums(each.labels.distinct, len(self.y_true)) for each in columns)
        screened = sum(len(each or ()) for each in (self.segments, self.buckets, self.date_buckets))
        cure = "Give `cluster` or `independent`, name fewer segments, or run in process."
        check_limit(cells * screened, MAX_BUCKET_SUMS, "sums for the screen", cure, "/segments")


class SummarizeResult(Result):
    summary: formats.StoredSummary

    def locate_rows(self, origin_of: Callable[[int], Origin]) -> None:
        formats.locate_rows(self.summary, origin_of)


class SummarizeReducer(Reducer[SummarizeRequest, Summary, SummarizeResult]):
    keeps_files_apart = True

    def settle(
        self, first: SummarizeRequest, read_all: ReadAll[SummarizeRequest]
    ) -> dict[str, Any]:
        if settled := settled_options(first, read_all):
            require_edges(first.bins, settled["bins"])
        return settled

    def add(self, batch: SummarizeRequest, origin: Start) -> Summary:
        rows = Rows.of(batch, batch.bins, is_batch=True)
        origin = origin._replace(source=origin.source or batch.source)
        return summary_of(replace(rows, origin=origin, worst_limit=batch.worst_rows, is_shard=True))

    def merge(self, earlier: Summary, later: Summary) -> Summary:
        merged = merge_summaries([earlier, later])
        shards = merged.whole.get(Shards)
        return replace(merged, whole=merged.whole.with_(shards.by_file())) if shards else merged

    def finish(self, state: Summary, options: SummarizeRequest) -> SummarizeResult:
        state = state.in_the_order_of(Rows.of(options, options.bins, is_batch=True))
        # `store` has checked its numbers, and there can be a million.
        return SummarizeResult.model_construct(
            summary=formats.store(state),
            n=state.n,
            dropped=state.dropped,
            names=state.names,
            notes=[],
        )


def _to_send(request: SummarizeRequest) -> SummarizeRequest | None:
    """A summary needs the hashed buckets of any column that it keeps, and a request has none."""
    sent = request_to_send(request)
    return None if sent.buckets or sent.date_buckets else sent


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
    to_send=_to_send,
)
