from typing import Annotated, Self

from pydantic import Field, model_validator

from sqerr.core.arrays import Floats
from sqerr.core.linear.design import Design
from sqerr.core.linear.fit import Fit
from sqerr.core.linear.threads import single_threaded
from sqerr.errors import problem
from sqerr.evaluation.scores import constant_target
from sqerr.operations.base import Operation
from sqerr.schema.fields import WHOLE, Matrix, OtherMatrix, OutputArray, Vector
from sqerr.schema.limits import MAX_COLUMNS, check_limit
from sqerr.schema.requests import (
    Missing,
    RowsRequest,
    as_matrix,
    missing_field,
    weights_field,
)
from sqerr.schema.results import Note, Result, note
from sqerr.schema.rows import usable_rows

MAX_DEGREE = 20
MAX_ROWS = 5_000_000
MAX_POWERS = 50_000_000
MAX_WORK = 10**10


class RegressionRequest(RowsRequest):
    x: Matrix = Field(description="The features: a vector, or a matrix with a column for each.")
    y: Vector = Field(description="The target.")
    missing: Missing = missing_field()

    @property
    def columns(self) -> int:
        return int(as_matrix(self.x).shape[1])

    def check_service_limits(self) -> None:
        check_limit(self.columns, MAX_COLUMNS, "columns", "Send fewer, or fit in process.", "/x")
        cure = "Send fewer rows or columns, or fit in process."
        check_limit(len(self.y) * self.columns**2, MAX_WORK, "rows × columns²", cure, "/x")


class OlsRequest(RegressionRequest):
    sample_weight: Vector | None = weights_field("Weights are precisions: 1 / variance.")
    fit_intercept: bool = Field(True, description="Whether the model has a constant term.")
    degree: Annotated[int, Field(ge=1, le=MAX_DEGREE), WHOLE] = Field(
        1, description="Fits a polynomial in a single column."
    )
    x_new: OtherMatrix | None = Field(None, description="Rows to predict. In JSON only.")

    @model_validator(mode="after")
    def _columns_agree(self) -> Self:
        if self.degree > 1 and self.columns > 1:
            detail = f"a polynomial needs one column, and x has {self.columns}. Send powers in x."
            raise problem("conflicting-fields", detail, "/degree")
        new = self.x_new
        if new is not None and len(new) and as_matrix(new).shape[1] != self.columns:
            detail = f"has shape {new.shape}, but x has {self.x.shape}. Send a list of rows like x."
            raise problem("shape-mismatch", detail, "/x_new")
        return self

    def check_service_limits(self) -> None:
        super().check_service_limits()
        if self.degree > 1:
            cure = "Send fewer rows, or fit in process."
            check_limit(len(self.y) * self.degree, MAX_POWERS, "rows × degree", cure, "/x")
        if self.x_new is not None:
            check_limit(len(self.x_new), MAX_ROWS, "rows to predict", "Send fewer.", "/x_new")


class OlsResult(Result):
    coefficients: list[float] = Field(description="By column, or by rising power.")
    intercept: float = Field(description="0 if none is fitted.")
    standard_errors: list[float] | None
    intercept_standard_error: float | None
    p_values: list[float] | None = Field(description="Two-sided, from Student's t.")
    intercept_p_value: float | None
    residual_sd: float | None = Field(description="√(Σ w e² / (n − rank)).")
    mse: float
    rmse: float
    r2: float | None = Field(description="About the mean, with or without an intercept.")
    rank: int = Field(description="The independent columns, the intercept among them.")
    condition_number: float | None = Field(
        description="Of the columns at unit length, centred where there is an intercept."
    )
    predictions: OutputArray | None = Field(description="For `x_new`.")


def ols(request: OlsRequest) -> OlsResult:
    """Least squares, with standard errors, to 13 digits or more.

    Finds the b that minimises Σ w (y − X b)², which solves

        XᵀW X b = XᵀW y
        standard_errors = residual_sd · √diag((XᵀW X)⁻¹)

    With dependent columns, the answer has the coefficients of least norm, no standard errors, and
    a note that names the columns.
    """
    rows, first = usable_rows(request), int(request.fit_intercept)
    data = as_matrix(rows.of(request.x)), rows.of(request.y), rows.of(request.sample_weight)
    with single_threaded():
        fit = Fit(Design(*data, intercept=request.fit_intercept, degree=request.degree))
        errors, p_values, r2, mse = fit.standard_errors, fit.p_values, fit.r2, fit.mse
        predictions = None if request.x_new is None else fit.predict(as_matrix(request.x_new))
        parameters = fit.parameters

    def slopes(values: Floats | None) -> list[float] | None:
        return None if values is None else list(values[first:].tolist())

    def constant(values: Floats | None) -> float | None:
        return float(values[0]) if first and values is not None else None

    return OlsResult(
        coefficients=parameters[first:].tolist(),
        intercept=constant(parameters) or 0.0,
        standard_errors=slopes(errors),
        intercept_standard_error=constant(errors),
        p_values=slopes(p_values),
        intercept_p_value=constant(p_values),
        residual_sd=fit.residual_sd,
        mse=mse,
        rmse=mse**0.5,
        r2=r2,
        rank=fit.rank,
        condition_number=fit.condition_number,
        predictions=predictions,
        n=rows.n,
        dropped=rows.dropped,
        notes=_notes(fit) + ([constant_target("r2")] if r2 is None else []),
    )


def dependency_notes(fit: Fit, field: str, undefined: str = "") -> list[Note]:
    if not fit.dependent_columns:
        return []
    is_polynomial = fit.design.degree > 1
    numbers = [str(column + is_polynomial) for column in fit.dependent_columns]
    named = ", ".join(numbers[:30]) + (", …" if len(numbers) > 30 else "")
    subject = f"The powers {named} of x" if is_polynomial else f"The columns {named} of x (from 0)"
    message = (
        f"{subject} are constant or depend on each other, so many coefficients fit equally well. "
        f"These have the least norm. {undefined}"
    )
    return [note("dependent-columns", field, message.strip())]


def _notes(fit: Fit) -> list[Note]:
    undefined = "Standard errors, p-values and the condition number are undefined."
    notes = dependency_notes(fit, "standard_errors", undefined)
    if not fit.degrees_of_freedom:
        message = "With no more rows than parameters, nothing is left to estimate the noise from."
        notes.append(note("no-degrees-of-freedom", "residual_sd", message))
    elif fit.is_exact:
        notes.append(note("perfect-fit", "p_values", "The fit is exact, so t is undefined."))
    return notes


OLS = Operation(
    "ols",
    OlsRequest,
    OlsResult,
    ols,
    example={"x": [1, 2, 3, 4, 5], "y": [1.3, 2, 3.1, 4.5, 7], "x_new": [6]},
    command_example="examples/fertility.csv --x earlier --x trend --y fertility",
    max_values=22_000_000,
    max_rows=MAX_ROWS,
)
