from functools import partial
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from sqerr.core import scores
from sqerr.core.arrays import Floats, Ints
from sqerr.core.runs import Runs, group_rows, take
from sqerr.errors import problem
from sqerr.evaluation.answer import FromRows, finish
from sqerr.evaluation.decomposition import calibration_of
from sqerr.evaluation.requests import EvaluationData, EvaluationOptions
from sqerr.evaluation.results import Evaluation
from sqerr.evaluation.rows import UsedRows
from sqerr.evaluation.sample import Sample
from sqerr.evaluation.summary import Summary
from sqerr.evaluation.uncertainty import serial_inflation
from sqerr.operations.base import Operation
from sqerr.operations.merge import finish_merged
from sqerr.operations.summary_reducer import SummaryReducer
from sqerr.schema.fields import WHOLE
from sqerr.schema.limits import FEWER_ROWS
from sqerr.schema.results import Note, note

MAX_CLUSTER_SUMS = 500_000


class EvaluateRequest(EvaluationOptions, EvaluationData):
    lags: Annotated[int, Field(ge=0), WHOLE] | None = Field(
        None, description="The rows are a time series. Use twice the forecast horizon."
    )

    @model_validator(mode="after")
    def _options_fit_the_data(self) -> Self:
        self.check_rules(has_baseline=self.baseline is not None, has_segments=bool(self.segments))
        if self.lags is not None and self.cluster is not None:
            detail = "send cluster or lags, not both. Clusters allow any dependence within them."
            raise problem("conflicting-fields", detail, "/lags")
        if self.lags and self.lags >= len(self.y_true):
            detail = f"must be below the {len(self.y_true):,} rows. Use twice the forecast horizon."
            raise problem("conflicting-fields", detail, "/lags")
        return self

    def check_service_limits(self) -> None:
        self.check_cluster_sums(MAX_CLUSTER_SUMS)


def evaluate(request: EvaluateRequest) -> Evaluation:
    """Whether a model may ship: scores, comparison, segments and a gate.

    The comparison is Student's t on m, the weighted mean of d, each row's difference in squared
    error from `baseline`. With z = w (d − m) / Σw, the squared standard error is:

        by default  n/(n − 1) · Σz²
        cluster     (G − 1)/G · Σ(m without that cluster − m)²
        lags        as the default, plus z's autocovariances in a Bartlett window

    The intervals and the segments rest on the same assumption. The gate fails closed: a rule on an
    undefined figure fails, and so does any gate where the candidate left rows unpredicted.
    """
    used = UsedRows(request)
    summary, rows = used.summary(request.worst_rows), used.predictions
    data = rows.y_true, rows.y_pred, rows.weights
    figures = scores.score(*data)
    calibration, notes = calibration_of(*data, "decomposition.calibration")
    inflation = None
    if request.lags is not None:
        inflation = partial(_inflation, used, summary, request.lags)
        notes += _long_lags(used, summary, request.lags)
    result = finish(summary, request, FromRows(figures, calibration, inflation, notes))
    result._sample = Sample(rows.y_true, rows.y_pred, rows.baseline, rows.weights)
    return result


def _in_runs(used: UsedRows, column: str | None) -> tuple[Ints, Runs]:
    if column is None or used.data.segments is None:
        return np.arange(used.rows.n), Runs.whole(used.rows.n)
    return group_rows(used.data.segments[column].groups(used.rows.kept).codes)


def _inflation(
    used: UsedRows, summary: Summary, lags: int, name: str, column: str | None
) -> Floats:
    order, runs = _in_runs(used, column)
    figures = summary.whole if column is None else summary.segments[column].figures
    values, weights = used.predictions.values(name)[order], take(used.predictions.weights, order)
    return serial_inflation(values, weights, used.rows.in_input(order), runs, figures[name], lags)


def _long_lags(used: UsedRows, summary: Summary, lags: int) -> list[Note]:
    """A window that covers much of a series sees deviations cancel, and understates the error."""
    for column in [None, *(summary.segments if summary.fields.baseline else ())]:
        order, runs = _in_runs(used, column)
        times = used.rows.in_input(order)
        if ((runs.max(times) - runs.min(times) + 1 < 5 * lags) & (runs.sizes > 1)).any():
            subject = "The series" if column is None else "A segment"
            message = (
                f"{subject} spans fewer than five times lags, so its interval is too narrow and "
                "its p-value too small. Use fewer lags, or a longer span."
            )
            return [note("long-lags", "method" if column is None else "segments", message)]
    return []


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
    reducer=SummaryReducer(finish_merged),
)
