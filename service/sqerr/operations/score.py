from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from sqerr.errors import problem
from sqerr.evaluation.scores import Scores, constant_target
from sqerr.numerics import scores
from sqerr.numerics.arrays import Floats, Ints, with_checkpoints
from sqerr.numerics.checkpoints import expect_memory
from sqerr.numerics.runs import distinct, take
from sqerr.numerics.scores import ErrorMoments
from sqerr.operations.base import Operation
from sqerr.operations.reducer import Reducer
from sqerr.schema.fields import PredictionMatrix, TargetMatrix, WeightColumn
from sqerr.schema.limits import check_limit
from sqerr.schema.origins import Start
from sqerr.schema.requests import (
    Missing,
    RowsRequest,
    as_matrix,
    check_same_columns,
    weights_field,
)
from sqerr.schema.results import Result, note
from sqerr.schema.rows import UsedRows, usable_rows

MAX_OUTPUTS = 160_000
_BYTES_FOR_AN_OUTPUT = 3_000


class ScoreRequest(RowsRequest):
    """Asks for the scores of predictions."""

    y_true: TargetMatrix = Field(
        description="The observed values: a vector, or a column an output."
    )
    y_pred: PredictionMatrix = Field(description="The predictions, in the same shape.")
    sample_weight: WeightColumn | None = weights_field()
    data_range: float | None = Field(
        None, gt=0, description="The span of possible values, such as 255. Asks for `psnr`."
    )
    missing: Missing = Field(
        "refuse",
        description="What a missing value does: `refuse` the request, or `drop` its row and count "
        "it. In a matrix, only its cell is dropped.",
    )

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        check_same_columns(self.y_true, self.y_pred)
        return self

    def check_service_limits(self) -> None:
        """Refuse too many outputs."""
        if self.y_true.ndim == 2:
            cure = "To score all values as one output, send them as a vector."
            check_limit(self.y_true.shape[1], MAX_OUTPUTS, "columns", cure, "/y_true")
            expect_memory(_BYTES_FOR_AN_OUTPUT * self.y_true.shape[1])


class ScoreResult(Result, Scores):
    """Holds the scores, overall and for each output."""

    outputs: list[Scores | None] | None = Field(
        description="The scores of each column of a matrix. Null for one that has no value left."
    )


class Scored(NamedTuple):
    """The state of `score` holds each output's moments, and the counts of rows."""

    moments: ErrorMoments
    outputs: Ints  # the column of each entry; a column with no value left has none
    width: int
    used: int
    dropped: int

    @classmethod
    def of(cls, request: ScoreRequest, rows: UsedRows) -> "Scored":
        """Return the state of these rows of a request."""
        y_true, y_pred, weights = _used(request, rows)
        width = as_matrix(y_true).shape[1]
        if width > 1 and rows.n and request.survey.gaps:
            is_present = ~(np.isnan(y_true) | np.isnan(y_pred))
            row, output = is_present.nonzero()
            cells = y_true[is_present], y_pred[is_present], take(weights, row)
            moments = ErrorMoments.of_cells(*cells, output)
            outputs = np.flatnonzero(is_present.any(axis=0))
        else:
            moments = ErrorMoments.of(y_true, y_pred, weights)
            outputs = np.arange(len(moments.squared))
        return cls(moments, outputs, width, rows.n, rows.dropped)


class ScoreReducer(Reducer[ScoreRequest, Scored, ScoreResult]):
    """Score rows that come a batch at a time."""

    def add(self, batch: ScoreRequest, origin: Start) -> Scored:
        """Return the state of one batch."""
        return Scored.of(batch, usable_rows(batch, allow_none=True, by_cell=True))

    def merge(self, earlier: Scored, later: Scored) -> Scored:
        """Merge two states, which must have the same outputs."""
        if earlier.used and later.used and earlier.width != later.width:
            detail = (
                f"some rows have {earlier.width:,} values and others {later.width:,}. "
                "Give every row the same outputs."
            )
            raise problem("shape-mismatch", detail, "/y_true")
        outputs = np.concatenate([earlier.outputs, later.outputs])
        return Scored(
            moments=earlier.moments.merged(later.moments, outputs),
            outputs=distinct(outputs),
            width=earlier.width if earlier.used else later.width,
            used=earlier.used + later.used,
            dropped=earlier.dropped + later.dropped,
        )

    def finish(self, state: Scored, options: ScoreRequest) -> ScoreResult:
        """Return the scores of all the batches."""
        if not state.used:
            usable_rows(options, by_cell=True)  # refuses that batch, and says why no row counts
        overall, found = state.moments.overall_and_outputs()
        by_column = dict(zip(state.outputs.tolist(), found, strict=True))
        outputs = [by_column.get(at) for at in range(state.width)] if state.width > 1 else None
        result = _result(overall, outputs, options, state.used, state.dropped)
        cells = state.used * state.width
        if gaps := cells - int(state.moments.squared.count.sum()):
            message = f"In the rows that were scored, {gaps:,} of {cells:,} cells were dropped."
            result.notes.append(note("dropped-cells", "outputs", message))
        return result


def score(request: ScoreRequest) -> ScoreResult:
    """MSE, RMSE, MAE, R² and PSNR.

    With e = y_true − y_pred and weights w:

        mse = Σ w e² / Σ w
        r2 = 1 − mse / variance(y_true)
        psnr = 10 log₁₀(data_range² / mse)

    For a matrix, `outputs` has the figures of each column. At the top, `rmse` is the root of the
    pooled `mse`, and `r2` is the mean over the columns. A missing value drops only its own cell.
    """
    rows = usable_rows(request, by_cell=True)
    if request.y_true.size > len(request.y_true):
        return ScoreReducer().finish(Scored.of(request, rows), request)
    return _result(scores.score(*_used(request, rows)), None, request, rows.n, rows.dropped)


def _used(request: ScoreRequest, rows: UsedRows) -> tuple[Floats, Floats, Floats | None]:
    y_true, y_pred = rows.of(request.y_true), rows.of(request.y_pred)
    weights = rows.of(request.sample_weight)
    if y_true.size == len(y_true):
        return y_true.ravel(), y_pred.ravel(), weights
    return y_true, y_pred, weights


def _result(
    overall: scores.ErrorScores,
    outputs: list[scores.ErrorScores | None] | None,
    options: ScoreRequest,
    n: int,
    dropped: int,
) -> ScoreResult:
    data_range = options.data_range
    notes = [constant_target("r2")] if overall.r2 is None else []
    if data_range and not all(output.mse for output in outputs or [overall] if output):
        notes.append(note("perfect-fit", "psnr", "PSNR is undefined where the MSE is 0."))
    columns = None
    if outputs:
        columns = [
            Scores(**c._asdict(), psnr=scores.psnr(c.mse, data_range)) if c else None
            for c in with_checkpoints(outputs)
        ]
    return ScoreResult(
        **overall._asdict(),
        psnr=scores.psnr(overall.mse, data_range),
        outputs=columns,
        n=n,
        dropped=dropped,
        notes=notes,
    )


SCORE = Operation(
    "score",
    ScoreRequest,
    ScoreResult,
    score,
    example={"y_true": [3, 5, 8], "y_pred": [2.5, 5, 10]},
    command_example="examples/fertility.csv --y-true fertility --y-pred boosted",
    reducer=ScoreReducer(),
    is_instant=True,
)
