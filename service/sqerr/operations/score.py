from typing import Self

from pydantic import Field, model_validator

from sqerr.core import scores
from sqerr.evaluation.scores import Scores, constant_target
from sqerr.operations.base import Operation
from sqerr.schema.fields import Matrix, Vector
from sqerr.schema.limits import check_limit
from sqerr.schema.requests import (
    Missing,
    RowsRequest,
    check_same_columns,
    missing_field,
    weights_field,
)
from sqerr.schema.results import Result, note
from sqerr.schema.rows import usable_rows

MAX_OUTPUTS = 160_000


class ScoreRequest(RowsRequest):
    y_true: Matrix = Field(description="The observed values: a vector, or a column an output.")
    y_pred: Matrix = Field(description="The predictions, in the same shape.")
    sample_weight: Vector | None = weights_field()
    data_range: float | None = Field(
        None, gt=0, description="The span of possible values, such as 255. Asks for `psnr`."
    )
    missing: Missing = missing_field()

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        check_same_columns(self.y_true, self.y_pred)
        return self

    def check_service_limits(self) -> None:
        if self.y_true.ndim == 2:
            cure = "To score all values as one output, send them as a vector."
            check_limit(self.y_true.shape[1], MAX_OUTPUTS, "columns", cure, "/y_true")


class ScoreResult(Result, Scores):
    outputs: list[Scores] | None = Field(description="The scores of each column of a matrix.")


def score(request: ScoreRequest) -> ScoreResult:
    """MSE, RMSE, MAE, R² and PSNR.

    With e = y_true − y_pred and weights w:

        mse = Σ w e² / Σ w
        r2 = 1 − mse / variance(y_true)
        psnr = 10 log₁₀(data_range² / mse)

    For a matrix, `outputs` has the figures of each column. At the top, `rmse` is the root of the
    pooled `mse`, and `r2` is the mean over the columns.
    """
    rows, data_range = usable_rows(request), request.data_range
    y_true, y_pred, weights = request.y_true, request.y_pred, request.sample_weight
    if rows.kept is not None:
        y_true, y_pred, weights = rows.of(y_true), rows.of(y_pred), rows.of(weights)

    outputs = None
    if y_true.size == rows.n:
        whole = scores.score(y_true.ravel(), y_pred.ravel(), weights)
    else:
        whole, columns = scores.score_columns(y_true, y_pred, weights)
        outputs = [Scores(**c._asdict(), psnr=scores.psnr(c.mse, data_range)) for c in columns]
    notes = [constant_target("r2")] if whole.r2 is None else []
    if data_range and not (whole.mse and all(output.mse for output in outputs or ())):
        notes.append(note("perfect-fit", "psnr", "PSNR is undefined where the MSE is 0."))
    return ScoreResult(
        **whole._asdict(),
        psnr=scores.psnr(whole.mse, data_range),
        outputs=outputs,
        n=rows.n,
        dropped=rows.dropped,
        notes=notes,
    )


SCORE = Operation(
    "score",
    ScoreRequest,
    ScoreResult,
    score,
    example={"y_true": [3, 5, 8], "y_pred": [2.5, 5, 10]},
    command_example="examples/fertility.csv --y-true fertility --y-pred boosted",
    is_instant=True,
)
