import math
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from sqerr.errors import problem
from sqerr.numerics import likelihood
from sqerr.operations.base import Operation
from sqerr.schema.fields import NumberOrVector
from sqerr.schema.numbers import refuse_where
from sqerr.schema.requests import PredictionsRequest
from sqerr.schema.results import Note, Record, Result, note
from sqerr.schema.rows import usable_rows

_FAR_OFF = 1.5  # at this factor, a 95% interval holds 81% or 99.7%


class GaussianNllRequest(PredictionsRequest):
    """Asks for the likelihood of the errors under a Gaussian."""

    sigma: NumberOrVector | None = Field(
        None, description="The standard deviation: one number, or one for each row."
    )
    variance: NumberOrVector | None = Field(None, description="Or its square, likewise.")

    @model_validator(mode="after")
    def _one_positive_spread(self) -> Self:
        if self.sigma is not None and self.variance is not None:
            raise problem("conflicting-fields", "send sigma or variance, not both.", "/variance")
        for name, spread in (("sigma", self.sigma), ("variance", self.variance)):
            if spread is not None:
                detail = f"{name} must be above 0. Leave it out to have it estimated."
                refuse_where(np.asarray(spread <= 0), "out-of-domain", detail, f"/{name}")
        return self


class Coverage(Record):
    """Says how many rows a central interval holds."""

    level: float = Field(description="The probability of the central interval.")
    observed: float | None = Field(description="The weighted share of rows inside it.")


class GaussianNllResult(Result):
    """Holds the negative log-likelihood, and the coverage of its intervals."""

    nll: float | None = Field(description="The weighted sum.")
    mean_nll: float | None
    sigma: float | None = Field(description="Null where it was given by row.")
    mse: float
    coverage: list[Coverage]


def gaussian_nll(request: GaussianNllRequest) -> GaussianNllResult:
    """The Gaussian negative log-likelihood, and the coverage of its intervals.

    With no floor on the variance:

        nll = Σ w (½ ln 2π + ln σ + e² / 2σ²)

    With neither `sigma` nor `variance`, σ² is the maximum-likelihood value, the MSE.
    """
    rows = usable_rows(request)
    y, p = rows.of(request.y_true), rows.of(request.y_pred)
    weights = rows.of(request.sample_weight)
    mse = likelihood.mean_squared_error(y, p, weights)
    sigma = rows.of(request.sigma)
    if sigma is None:
        variance = mse if request.variance is None else rows.of(request.variance)
        sigma = np.asarray(np.sqrt(variance))

    found = None
    notes = []
    if sigma.ndim or sigma > 0:
        found = likelihood.gaussian(y, p, weights, sigma=sigma, mse=mse)
        if _is_far_off(found.sigma_factor, rows.n):
            notes.append(_far_off(found.sigma_factor, is_variance=request.variance is not None))
    else:
        message = "Every error is 0, so the likelihood has no maximum. Send sigma or variance."
        notes.append(note("perfect-fit", "nll", message))
    return GaussianNllResult(
        nll=found.nll if found else None,
        mean_nll=found.mean_nll if found else None,
        sigma=None if sigma.ndim else float(sigma),
        mse=mse,
        coverage=[
            Coverage(level=level, observed=found.coverage[index] if found else None)
            for index, level in enumerate(likelihood.COVERAGE_LEVELS)
        ],
        n=rows.n,
        dropped=rows.dropped,
        notes=notes,
    )


def _is_far_off(factor: float, rows: int) -> bool:
    # The logarithm of the factor of n normal errors has a standard error of about 1 / √(2n).
    return factor > 0 and abs(math.log(factor)) > max(math.log(_FAR_OFF), 4 / math.sqrt(2 * rows))


def _far_off(factor: float, *, is_variance: bool) -> Note:
    given, other = ("variance", "sigma") if is_variance else ("sigma", "variance")
    message = (
        f"The errors are {factor:.3g} times the standard deviation. If {given} holds the "
        f"{'standard deviation' if is_variance else other}, give it as {other}. Otherwise the "
        f"model is {'over' if factor > 1 else 'under'}confident."
    )
    return note("sigma-far-off", "nll", message)


GAUSSIAN_NLL = Operation(
    "gaussian-nll",
    GaussianNllRequest,
    GaussianNllResult,
    gaussian_nll,
    example={"y_true": [3, 5, 8], "y_pred": [2.5, 5, 10], "sigma": 2},
    command_example="examples/fertility.csv --y-true fertility --y-pred boosted --sigma 0.2",
    max_values=12_000_000,
)
