from typing import Annotated, Self

from pydantic import Field, model_validator

from sqerr.errors import problem
from sqerr.linear import validation
from sqerr.linear.lapack import single_threaded
from sqerr.operations.base import Operation
from sqerr.operations.regression import MAX_DEGREE
from sqerr.schema.fields import WHOLE, FeatureVector, Response, Vector
from sqerr.schema.limits import FEWER_ROWS, check_limit
from sqerr.schema.requests import Missing, RowsRequest, missing_field
from sqerr.schema.results import Record, ReportedResult, note
from sqerr.schema.rows import usable_rows

MAX_WORK = 260_000_000


class ValidationCurveRequest(RowsRequest):
    """Asks for the errors of polynomials of rising degree."""

    x: FeatureVector = Field(description="The single feature.")
    y: Response = Field(description="The target.")
    max_degree: Annotated[int, Field(ge=0, le=MAX_DEGREE), WHOLE] = Field(
        10, description="The highest degree to try."
    )
    f_true: Vector | None = Field(None, description="The signal without noise, where it is known.")
    noise_variance: float | None = Field(None, ge=0, description="Goes with `f_true`.")
    missing: Missing = missing_field()

    @model_validator(mode="after")
    def _signal_and_noise_go_together(self) -> Self:
        if (self.f_true is None) != (self.noise_variance is None):
            detail = "f_true and noise_variance go together. Send both, or neither."
            raise problem("conflicting-fields", detail, "/noise_variance")
        work, cure = len(self.y) * (self.max_degree + 1) ** 2, "Lower max_degree, or send a sample."
        check_limit(work, MAX_WORK, "rows × (max_degree + 1)²", cure, "/max_degree")
        return self


class Degree(Record):
    """Holds the errors of the polynomial of one degree."""

    degree: int
    train_mse: float | None
    validation_mse: float | None = Field(description="Exact leave-one-out.")
    standard_error: float | None = Field(description="Of `validation_mse`, as a mean over rows.")
    bias_squared: float | None = Field(description="Null without `f_true`.")
    variance: float | None = Field(description="Null without `f_true`.")


class ValidationCurveResult(ReportedResult):
    """Holds the errors by degree, and names the best."""

    best_degree: int | None = Field(description="The lowest with the least `validation_mse`.")
    simplest_degree: int | None = Field(
        description="The lowest whose `validation_mse` is within one standard error of the best's."
    )
    degrees: list[Degree]


def validation_curve(request: ValidationCurveRequest) -> ValidationCurveResult:
    """Whether a model is too flexible: training and validation error by degree.

    For a polynomial fit with residuals r and hat matrix H, averaged over the given x:

        validation_mse = mean (r / (1 − diag H))²
        bias_squared = mean (f_true − H f_true)²
        variance = noise_variance · (degree + 1) / n

    A degree that the data cannot support is null, with a note.
    """
    rows = usable_rows(request)
    x, y, signal = rows.of(request.x), rows.of(request.y), rows.of(request.f_true)
    with single_threaded():
        found = validation.errors_by_degree(
            x, y, request.max_degree, signal, request.noise_variance
        )
    notes = []
    if unsupported := [str(at) for at, each in enumerate(found) if each.validation_mse is None]:
        message = (
            f"x has too few clearly distinct values for degree {', '.join(unsupported)}. A fit "
            "needs one more than its degree, also with any one row left out."
        )
        notes.append(note("unsupported-degree", "degrees", message))
    best = validation.best_degree(found, y)
    return ValidationCurveResult(
        best_degree=best,
        simplest_degree=None if best is None else validation.simplest_degree(found, best),
        degrees=[Degree(degree=at, **each._asdict()) for at, each in enumerate(found)],
        n=rows.n,
        dropped=rows.dropped,
        notes=notes,
    )


VALIDATION_CURVE = Operation(
    "validation-curve",
    ValidationCurveRequest,
    ValidationCurveResult,
    validation_curve,
    example={"x": [-2, -1, 0, 1, 2, 3], "y": [4.1, 0.8, 0.2, 1.1, 3.9, 9.2], "max_degree": 3},
    command_example="examples/fertility.csv --x earlier --y fertility --max-degree 5",
    max_rows=FEWER_ROWS,
)
