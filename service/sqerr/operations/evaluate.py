from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from sqerr.errors import problem
from sqerr.evaluation.answers.evaluation import evaluation_of
from sqerr.evaluation.answers.findings import searchable
from sqerr.evaluation.decomposition import Calibration, calibration_of
from sqerr.evaluation.gate import RowRules
from sqerr.evaluation.leaving import request_to_send
from sqerr.evaluation.losses import CANDIDATE, TARGET
from sqerr.evaluation.requests import EvaluationData, EvaluationOptions, settled_options
from sqerr.evaluation.results import Evaluation, Finding
from sqerr.evaluation.rows import START, Rows
from sqerr.evaluation.sample import Draw, Sample
from sqerr.evaluation.searched_rows import SearchedRows, of_rows
from sqerr.evaluation.segmenting.bands import settle_bins
from sqerr.evaluation.summary import Summary, merge_summaries, summary_of
from sqerr.numerics.arrays import Ints
from sqerr.operations.base import Operation
from sqerr.operations.reducer import ReadAll, Reducer
from sqerr.schema.fields import SliceColumns
from sqerr.schema.limits import FEWER_ROWS, check_limit
from sqerr.schema.origins import Start

MAX_CLUSTER_SUMS = 2_500_000
MAX_SEARCHED = 20_000_000
_SEARCH_COLUMNS = 15  # the search's own arrays take as much memory as so many features


class EvaluateRequest(RowRules, EvaluationOptions, EvaluationData):
    features: SliceColumns | None = Field(
        None, description="Numbers, dates or labels, to search for slices in which the model fails."
    )
    explain: bool = Field(
        False,
        description="Search a table's segments and its columns that have no role, but for row ids "
        "and free text.",
    )

    @classmethod
    def field_for_other_columns(cls, options: Mapping[str, Any]) -> str | None:
        is_implied = options.get("no_worse_slices") and options.get("features") is None
        return "features" if options.get("explain") or is_implied else None

    @model_validator(mode="after")
    def _rules_fit_the_data(self) -> Self:
        self.check_rules(self.given_fields | self.given_options, self.tested_loss)
        if self.features is None and (self.explain or self.no_worse_slices):
            detail = "without a table, there are no other columns to search. Give `features`."
            pointer = "/explain" if self.explain else "/no_worse_slices"
            raise problem("conflicting-fields", detail, pointer)
        return self

    def check_service_limits(self) -> None:
        self.check_segment_labels(len(self.y_true))
        self.check_cluster_sums(MAX_CLUSTER_SUMS, ids_can_cluster=True)
        if self.features:
            size = self.y_true.size * (len(self.features) + _SEARCH_COLUMNS)
            what = f"values to search, or rows × (features + {_SEARCH_COLUMNS}),"
            cure = "Send fewer rows or features, or run in process."
            check_limit(size, MAX_SEARCHED, what, cure, "/features")


def evaluate(request: EvaluateRequest) -> Evaluation:
    """Whether a model may ship: scores, comparison, segments and a gate.

    The verdict rests on the ratio of the two MSEs, or of the means of another `loss`:

        relative_change = mean_loss / baseline_mean_loss − 1

    Its test and its interval allow for the dependence between rows:

        cluster, or a row_id that repeats   the jackknife of the log ratio, over clusters
        time or lags                        the same, over stretches of time
        both                                the two together, for a panel
        neither                             the paired t-test with Fieller's interval, unless the
                                            rows' other columns or their order show dependence

    The intervals and the segments rest on the same assumption. The gate fails closed: a rule on an
    undefined figure fails, and so does any gate where a row with a target was dropped.

    `features` or `explain` find where the model fails, `time` finds since when, and `reference`
    compares its MSE with that of an earlier period. `sigma`, or `lower` and `upper`, are judged
    against the errors.
    """
    return _evaluated(request, with_calibration=True)


def _evaluated(request: EvaluateRequest, *, with_calibration: bool) -> Evaluation:
    rows = Rows.of(request, settle_bins([request.segments], request.bins), is_batch=False)
    calibration = _calibration(_all_of(rows)) if with_calibration else None
    rows = replace(rows, worst_limit=request.worst_rows)
    summary = summary_of(rows)
    result = evaluation_of(summary, request, calibration, _searched(request, rows))
    result._sample = _draw(rows).sample
    return result


def _calibration(sample: Sample) -> Calibration:
    return calibration_of(sample.y_true, sample.y_pred, sample.weights)


def _searched(request: EvaluateRequest, rows: Rows) -> SearchedRows | None:
    if request.features is None:
        return None
    return SearchedRows.of(rows, request.features, skips_ids=request.explain)


def _all_of(rows: Rows) -> Sample:
    losses = rows.losses
    baseline = None if losses.baseline is None else losses.rescaled(losses.baseline)
    y_pred = losses.rescaled(losses.models[CANDIDATE])
    return Sample(losses.values(TARGET), y_pred, baseline, losses.weights)


def _draw(rows: Rows) -> Draw:
    return Draw.of(
        _all_of(rows), rows.origin.row * rows.outputs + rows.in_request(np.arange(len(rows)))
    )


def _batch(batch: EvaluateRequest, origin: Start) -> Rows:
    rows = Rows.of(batch, batch.bins, is_batch=True)
    return replace(rows, origin=origin, worst_limit=batch.worst_rows)


def _to_send(request: EvaluateRequest) -> EvaluateRequest:
    """Of the columns that `explain` chose, only those that will be searched leave this process."""
    if request.explain and (searched := _searched(request, _unsegmented(request))):
        given = request.features or {}
        features = {each.name: given[each.name] for each in searchable(searched)}
        request = request.model_copy(update={"features": features})
    return request_to_send(request)


def _draw_sample(request: EvaluateRequest, result: Evaluation) -> None:
    result._sample = _draw(_unsegmented(request)).sample


def _unsegmented(request: EvaluateRequest) -> Rows:
    return Rows.of(request.without_segments(), None, is_batch=True)


class State(NamedTuple):
    summary: Summary
    draw: Draw
    searched: SearchedRows | None

    @classmethod
    def of(cls, summary: Summary, batch: EvaluateRequest, rows: Rows) -> "State":
        searched = _searched(batch, rows) if len(rows) else None
        return cls(summary, _draw(rows), searched and searched.sampled())


@dataclass(frozen=True)
class SliceCounter(Reducer[EvaluateRequest, Ints, Evaluation]):
    """This counts, among all the rows, those of each slice that was found in a sample."""

    result: Evaluation

    def add(self, batch: EvaluateRequest, origin: Start) -> Ints:
        from sqerr.evaluation.features import count_rows

        features = of_rows(batch.features or {}, _unsegmented(batch))
        return np.array([count_rows(each.conditions, features) for each in self._findings])

    def merge(self, earlier: Ints, later: Ints) -> Ints:
        return earlier + later

    def finish(self, state: Ints, options: EvaluateRequest) -> Evaluation:
        for finding, count in zip(self._findings, state.tolist(), strict=True):
            finding.n = count
        return self.result

    @property
    def _findings(self) -> list[Finding]:
        return self.result.findings or []


class EvaluateReducer(Reducer[EvaluateRequest, State, Evaluation]):
    def settle(self, first: EvaluateRequest, read_all: ReadAll[EvaluateRequest]) -> dict[str, Any]:
        return settled_options(first, read_all)

    def add(self, batch: EvaluateRequest, origin: Start) -> State:
        rows = _batch(batch, origin)
        return State.of(summary_of(rows), batch, rows)

    def merge(self, earlier: State, later: State) -> State:
        summary = merge_summaries([earlier.summary, later.summary])
        first, second = earlier.searched, later.searched
        searched = first.followed_by(second) if first and second else first or second
        return State(summary, earlier.draw.followed_by(later.draw), searched)

    def finish(self, state: State, options: EvaluateRequest) -> Evaluation:
        result = evaluation_of(
            state.summary.in_the_order_of(_batch(options, START)), options, None, state.searched
        )
        result._sample = state.draw.sample
        return result

    def second_pass(self, result: Evaluation) -> SliceCounter | None:
        is_sampled = result.slice_search and result.slice_search.n < result.n
        return SliceCounter(result) if is_sampled and result.findings else None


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
    reducer=EvaluateReducer(),
    restore=_draw_sample,
    to_send=_to_send,
    compute_shown=partial(_evaluated, with_calibration=False),
)
