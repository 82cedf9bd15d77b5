from pydantic import Field

from sqerr.numerics import ensembles
from sqerr.operations.base import Operation
from sqerr.schema.fields import PredictionMatrix, Target, Vector, WeightColumn
from sqerr.schema.requests import (
    Missing,
    RowsRequest,
    as_matrix,
    missing_field,
    weights_field,
)
from sqerr.schema.results import ReportedResult, note
from sqerr.schema.rows import usable_rows


class BiasVarianceRequest(RowsRequest):
    """Asks for the bias and the variance of retrained models."""

    y_true: Target = Field(description="The observed values.")
    y_pred: PredictionMatrix = Field(description="A column for each retrained model.")
    f_true: Vector | None = Field(None, description="The signal without noise, where it is known.")
    sample_weight: WeightColumn | None = weights_field()
    missing: Missing = missing_field()


class BiasVarianceResult(ReportedResult):
    """Splits the MSE into bias, variance and noise."""

    mse: float = Field(description="The mean over rows and models.")
    bias_squared: float
    variance: float = Field(description="Of the models about their mean, divided by their number.")
    noise: float | None
    cross_term: float | None = Field(description="Tends to 0 as the rows grow.")
    ensemble_mse: float = Field(description="The MSE of the models' mean prediction.")


def bias_variance(request: BiasVarianceRequest) -> BiasVarianceResult:
    """Bias, variance and noise from the predictions of retrained models.

    With p̄ each row's mean prediction and f the signal, each term is a mean over the rows:

        mse = bias_squared + variance + noise + cross_term
            = (f − p̄)² + (p − p̄)² + (y − f)² + 2 (y − f)(f − p̄)

    Without `f_true`, y stands in for f, and `bias_squared` includes the noise.
    """
    rows = usable_rows(request)
    models = as_matrix(rows.of(request.y_pred))
    found = ensembles.bias_variance(
        rows.of(request.y_true), models, rows.of(request.f_true), rows.of(request.sample_weight)
    )
    notes = []
    if request.f_true is None:
        message = "Without f_true the noise cannot be told apart, so bias_squared includes it."
        notes.append(note("noise-unknown", "noise", message))
    if models.shape[1] == 1:
        message = "One model has no variance. Send a column for each retrained model."
        notes.append(note("single-model", "variance", message))
    return BiasVarianceResult(**found._asdict(), n=rows.n, dropped=rows.dropped, notes=notes)


BIAS_VARIANCE = Operation(
    "bias-variance",
    BiasVarianceRequest,
    BiasVarianceResult,
    bias_variance,
    example={"y_true": [2, 6], "y_pred": [[2.5, 3.5, 1.5], [4, 7, 5.5]], "f_true": [3, 6]},
    command_example="examples/fertility.csv --y-true fertility --y-pred boosted --y-pred linear",
    max_values=12_000_000,
)
