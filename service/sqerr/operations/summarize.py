from typing import ClassVar, Self

from pydantic import Field

from sqerr.evaluation.requests import NO_LAGS, EvaluationData, WorstRows
from sqerr.evaluation.rows import UsedRows
from sqerr.evaluation.summary import Summary
from sqerr.evaluation.summary_format import StoredSummary, store
from sqerr.operations.base import Operation
from sqerr.operations.summary_reducer import SummaryReducer
from sqerr.schema.limits import FEWER_ROWS
from sqerr.schema.results import Result

MAX_CLUSTER_SUMS = 100_000


class SummarizeRequest(EvaluationData):
    declined: ClassVar[dict[str, str]] = {"lags": NO_LAGS}

    worst_rows: WorstRows = 10
    source: str | None = Field(None, max_length=1000, description="The name of this shard.")

    def check_service_limits(self) -> None:
        self.check_cluster_sums(MAX_CLUSTER_SUMS)


class SummarizeResult(Result):
    summary: StoredSummary

    @classmethod
    def of(cls, summary: Summary) -> Self:
        return cls(summary=store(summary), n=summary.n, dropped=summary.dropped, notes=[])


def summarize(request: SummarizeRequest) -> SummarizeResult:
    """Reduce a shard of rows to a small summary, to store or to merge.

    The summary holds centred moments, for the whole and for each segment:

        W = Σ w,  mean = Σ w x / W,  second = Σ w (x − mean)² / W

    Its size depends on the segments and clusters, not on the rows. A shard with no usable row has
    a summary too.
    """
    summary = UsedRows(request, allow_none=True).summary(request.worst_rows, request.source)
    return SummarizeResult.of(summary)


SUMMARIZE = Operation(
    "summarize",
    SummarizeRequest,
    SummarizeResult,
    summarize,
    example={"y_true": [3, 5, 8, 4], "y_pred": [2, 5, 10, 5], "worst_rows": 1, "source": "monday"},
    command_example="examples/fertility.csv --y-true fertility --y-pred boosted --json > part.json",
    max_values=20_000_000,
    max_rows=FEWER_ROWS,
    reducer=SummaryReducer(lambda summary, _: SummarizeResult.of(summary)),
)
