from typing import Literal

from pydantic import Field

from sqerr.operations.fitted import FitResult
from sqerr.schema.fields import OutputArray


class OlsResult(FitResult):
    """Holds a least-squares fit, with its standard errors."""

    reference_levels: dict[str, str] = Field(
        description="Each factor's first level, from which its terms are differences."
    )
    covariance: Literal["classical", "hc3", "cluster"] = Field(
        description="The kind of the standard errors."
    )
    clusters: int | None = Field(description="How many there are. Null without `cluster`.")
    confidence: float
    coefficients: list[float] = Field(description="Those of `terms`, without the intercept.")
    intercept: float = Field(description="0 if none is fitted.")
    standard_errors: list[float] | None = Field(description="Null if any of them is undefined.")
    intercept_standard_error: float | None
    p_values: list[float] | None = Field(description="Null if any of them is undefined.")
    intercept_p_value: float | None
    residual_sd: float | None = Field(description="√(Σ w e² / (n − rank)).")
    mse: float
    rmse: float
    r2: float | None = Field(description="About the mean, with or without an intercept.")
    adjusted_r2: float | None = Field(description="About 0 where the model has no constant.")
    log_likelihood: float | None = Field(description="Gaussian, with the variance σ² / weight.")
    aic: float | None = Field(description="2 rank − 2 log_likelihood.")
    bic: float | None = Field(description="rank · ln n − 2 log_likelihood.")
    rank: int = Field(description="The independent columns, the intercept among them.")
    condition_number: float | None = Field(
        description="Of the columns at unit length, centred where there is an intercept."
    )
    predictions: OutputArray | None = Field(description="For `x_new` and `factors_new`.")
    prediction_intervals: OutputArray | None = Field(
        description="For each prediction, the [low, high] of a new observation of weight 1. "
        "Only with classical errors."
    )
