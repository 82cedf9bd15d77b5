from typing import Any, Self

from pydantic import model_validator

from sqerr.evaluation.answers.ranking import ranking_of
from sqerr.evaluation.leaving import request_to_send
from sqerr.evaluation.requests import RankingData, RankingOptions, settled_options
from sqerr.evaluation.results import Ranking
from sqerr.evaluation.rows import Rows
from sqerr.evaluation.segmenting.bands import settle_bins
from sqerr.evaluation.summary import Summary, merge_summaries, summary_of
from sqerr.operations.base import Operation
from sqerr.operations.reducer import ReadAll, Reducer
from sqerr.schema.limits import FEWER_ROWS
from sqerr.schema.origins import Start

MAX_CLUSTER_SUMS = 8_000_000  # clusters × models
_FEWEST_COUNTED = 8  # of the models, as a cluster costs memory by itself too


class CompareRequest(RankingOptions, RankingData):
    declined = dict.fromkeys(["y_pred"], "compare takes `models`. Give one model to evaluate.")

    @model_validator(mode="after")
    def _rules_fit_the_data(self) -> Self:
        self.check_rules(self.given_fields, self.tested_loss)
        return self

    def check_service_limits(self) -> None:
        self.check_segment_labels(len(self.y_true))
        # Segments are not tested, so they have no sums by cluster.
        most = MAX_CLUSTER_SUMS // max(len(self.models), _FEWEST_COUNTED)
        self.without_segments().check_cluster_sums(most, ids_can_cluster=True)


def compare(request: CompareRequest) -> Ranking:
    """Which of several models is best, and which cannot be told from it.

    Of K models, one stays in `best_set` unless another beats it in a one-sided test at

        level = (1 − confidence) / (K − 1)

    So the set holds the best model with that confidence. A `baseline` counts among the models.

    Against `baseline`, Holm's adjustment over the models decides each verdict, which allows for
    having picked the winner. The tests are those of evaluate, and all models are scored on the
    same rows.
    """
    rows = Rows.of(request, settle_bins([request.segments], request.bins), is_batch=False)
    return ranking_of(summary_of(rows), request)


class CompareReducer(Reducer[CompareRequest, Summary, Ranking]):
    def settle(self, first: CompareRequest, read_all: ReadAll[CompareRequest]) -> dict[str, Any]:
        return settled_options(first, read_all)

    def add(self, batch: CompareRequest, origin: Start) -> Summary:
        return summary_of(Rows.of(batch, batch.bins, is_batch=True))

    def merge(self, earlier: Summary, later: Summary) -> Summary:
        return merge_summaries([earlier, later])

    def finish(self, state: Summary, options: CompareRequest) -> Ranking:
        return ranking_of(
            state.in_the_order_of(Rows.of(options, options.bins, is_batch=True)), options
        )


COMPARE = Operation(
    "compare",
    CompareRequest,
    Ranking,
    compare,
    example={
        "y_true": [12, 15, 9, 20, 17, 11, 14, 18],
        "models": {
            "ridge": [12.5, 14, 9.5, 19, 17.5, 11, 13, 18.5],
            "lasso": [13, 14.5, 10, 19.5, 16, 11.5, 14, 19],
            "forest": [10.5, 16.5, 11, 18.5, 18.5, 9, 15.5, 16],
        },
        "baseline": [14, 13, 11, 17.5, 15, 13, 16, 15.5],
        "require_better": True,
    },
    command_example="examples/fertility.csv --y-true fertility \\\n"
    "    --models boosted --models linear --cluster country",
    max_values=20_000_000,
    max_rows=FEWER_ROWS,
    reducer=CompareReducer(),
    to_send=request_to_send,
)
