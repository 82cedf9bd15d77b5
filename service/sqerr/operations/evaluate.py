from typing import Any, NamedTuple, Self

from pydantic import model_validator

from sqerr.evaluation.answer import finish
from sqerr.evaluation.bands import settle_bins
from sqerr.evaluation.decomposition import calibration_of
from sqerr.evaluation.figures import CANDIDATE
from sqerr.evaluation.requests import EvaluationData, EvaluationOptions, settled_options
from sqerr.evaluation.results import Evaluation
from sqerr.evaluation.rows import UsedRows
from sqerr.evaluation.sample import Draw
from sqerr.evaluation.summary import Summary, merge_summaries
from sqerr.operations.base import Operation
from sqerr.operations.reducer import Call, ReadAll, Reducer
from sqerr.operations.summarize import summarize_through
from sqerr.schema.limits import FEWER_ROWS
from sqerr.schema.origins import Origin

MAX_CLUSTER_SUMS = 2_500_000


class EvaluateRequest(EvaluationOptions, EvaluationData):
    @model_validator(mode="after")
    def _rules_fit_the_data(self) -> Self:
        self.check_rules(has_baseline=self.baseline is not None, has_segments=bool(self.segments))
        return self

    def check_service_limits(self) -> None:
        self.check_segment_labels(len(self.y_true))
        self.check_cluster_sums(MAX_CLUSTER_SUMS, ids_can_cluster=True)


def evaluate(request: EvaluateRequest) -> Evaluation:
    """Whether a model may ship: scores, comparison, segments and a gate.

    The comparison is Student's t on the weighted mean of each row's difference in squared error:

        d = (y_true − y_pred)² − (y_true − baseline)²

    Its standard error allows for the dependence between rows:

        cluster, or a row_id that repeats   the jackknife over clusters
        time or lags                        low cosine transforms of the sums by time
        both                                the two together, for a panel
        neither                             the paired t-test, if the order shows none

    The intervals and the segments rest on the same assumption. The gate fails closed: a rule on an
    undefined figure fails, and so does any gate where a row with a target was dropped.
    """
    used = UsedRows(request, settle_bins([request.segments], request.bins), is_batch=False)
    rows = used.predictions
    calibration = calibration_of(rows.y_true, rows.models[CANDIDATE], rows.weights)
    result = finish(used.summary(request.worst_rows), request, calibration)
    result._sample = used.sample()
    return result


def _draw_sample(request: EvaluateRequest, result: Evaluation) -> None:
    result._sample = UsedRows(request, None, is_batch=False).sample()


class State(NamedTuple):
    summary: Summary
    draw: Draw


class EvaluateReducer(Reducer[EvaluateRequest, State, Evaluation]):
    def settle(
        self, batch: EvaluateRequest, read_all: ReadAll[EvaluateRequest]
    ) -> dict[str, Any] | None:
        return settled_options(batch, read_all)

    def add(self, batch: EvaluateRequest, origin: Origin) -> State:
        used = UsedRows(batch, batch.bins, is_batch=True)
        return State(used.summary(batch.worst_rows, origin), used.draw(origin))

    def add_through(self, call: Call, batch: EvaluateRequest, origin: Origin) -> State:
        summary = summarize_through(call, batch, origin)
        return State(summary, UsedRows(batch, batch.bins, is_batch=True).draw(origin))

    def merge(self, earlier: State, later: State) -> State:
        summary = merge_summaries([earlier.summary, later.summary])
        return State(summary, earlier.draw.followed_by(later.draw))

    def finish(self, state: State, options: EvaluateRequest) -> Evaluation:
        result = finish(state.summary, options, calibration=None)
        result._sample = state.draw.sample
        return result


EVALUATE = Operation(
    "evaluate",
    EvaluateRequest,
    Evaluation,
    evaluate,
    example={
        "y_true": [12, 15, 9, 20, 17, 11, 14, 18],
        "y_pred": [12.5, 14, 9.5, 19, 17.5, 11, 13, 18.5],
        "baseline": [14, 13, 11, 17.5, 15, 13, 16, 15.5],
        "segments": {"city": ["Oslo", "Lima", "Oslo", "Lima", "Oslo", "Lima", "Oslo", "Lima"]},
        "worst_rows": 2,
        "require_better": True,
    },
    command_example="examples/fertility.csv --y-true fertility --y-pred boosted \\\n"
    "    --baseline linear --cluster country --segments level --require-better",
    max_values=20_000_000,
    max_rows=FEWER_ROWS,
    has_report=True,
    reducer=EvaluateReducer(),
    restore=_draw_sample,
)
