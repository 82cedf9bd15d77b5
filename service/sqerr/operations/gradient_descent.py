from typing import Annotated, Self

from pydantic import Field, model_validator

from sqerr.linear.descent import Optimizer, QuadraticLoss, Status, descend, standardized
from sqerr.linear.lapack import single_threaded
from sqerr.numerics.arrays import Floats
from sqerr.operations.base import Operation
from sqerr.operations.regression import RegressionRequest
from sqerr.schema.fields import WHOLE, Seed
from sqerr.schema.limits import FEWER_ROWS, check_limit
from sqerr.schema.requests import as_matrix
from sqerr.schema.results import Note, Record, ReportedResult, note
from sqerr.schema.rows import usable_rows

MAX_STEPS = 1_000_000
MAX_WORK = 2 * 10**9


class GradientDescentRequest(RegressionRequest):
    """Asks for gradient descent on the MSE of a linear model."""

    learning_rate: float | None = Field(None, gt=0, description="By default, a safe one.")
    steps: Annotated[int, Field(ge=1), WHOLE] = Field(1000, description="At most 1,000,000.")
    standardize: bool = Field(False, description="Descend on columns of mean 0 and variance 1.")
    optimizer: Optimizer = Field("gd", description="`gd` uses all rows in every step.")
    batch_size: Annotated[int, Field(ge=1), WHOLE] | None = Field(
        None, description="Rows in a step. By default, 32 for `sgd` and all for `adam`."
    )
    seed: Seed = 0

    def rows_in_a_step(self, n: int) -> int:
        """Return the size of a batch, out of n rows."""
        usual = 32 if self.optimizer == "sgd" else n
        return n if self.optimizer == "gd" else min(self.batch_size or usual, n)

    @model_validator(mode="after")
    def _work_is_bounded(self) -> Self:
        check_limit(self.steps, MAX_STEPS, "steps", "Take fewer, or standardize.", "/steps")
        n, width = len(self.y), self.columns + 1
        rows = width if self.rows_in_a_step(n) == n else self.rows_in_a_step(n)
        what, cure = "steps × rows in a step × parameters", "Take fewer steps, or smaller batches."
        check_limit(self.steps * rows * width, MAX_WORK, what, cure, "/steps")
        return self


class TracePoint(Record):
    """Holds the MSE after one step."""

    step: int
    mse: float


class GradientDescentResult(ReportedResult):
    """Sets the descent beside the exact optimum."""

    status: Status = Field(
        description="`converged`: `mse` exceeds the optimum by at most 1e-10 of the mean of y²."
    )
    optimizer: Optimizer
    batch_size: int = Field(description="The rows in a step.")
    learning_rate: float = Field(description="The one that was used.")
    critical_learning_rate: float = Field(
        description="Above it, plain descent on all rows diverges. Batches can diverge below it."
    )
    eigenvalue_min: float
    eigenvalue_max: float
    condition_number: float | None = Field(description="The steps needed grow with it.")
    coefficients: list[float] | None = Field(description="In the units of `x`.")
    intercept: float | None
    mse: float | None
    optimal_mse: float = Field(description="That of least squares.")
    trace: list[TracePoint] = Field(description="At most 200 points, closest near step 0.")

    @property
    def ends_above_its_start(self) -> bool:
        """Return whether a descent that did not diverge still made the MSE worse."""
        return self.status == "unfinished" and self.trace[-1].mse > self.trace[0].mse


def gradient_descent(request: GradientDescentRequest) -> GradientDescentResult:
    """Why training crawls or blows up: descent beside the exact optimum.

    The MSE of a linear model is a bowl with the Hessian H = (2/n) XᵀX, ones included. From θ = 0:

        θ ← θ − learning_rate · (2/n) Xᵀ(X θ − y)
        critical_learning_rate = 2 / eigenvalue_max

    Divergence is an answer, not an error. With `standardize`, the Hessian's figures are those of
    the standardized columns.
    """
    rows = usable_rows(request)
    x, y = as_matrix(rows.of(request.x)), rows.of(request.y)
    batch_size = request.rows_in_a_step(rows.n)
    means: Floats | float = 0.0
    spreads: Floats | float = 1.0
    if request.standardize:
        x, means, spreads = standardized(x)
    with single_threaded():
        loss = QuadraticLoss(x, y)
        safe_rate = loss.safe_rate(request.optimizer, batch_size)
        rate = request.learning_rate or safe_rate
        status, theta, trace = descend(
            loss, request.optimizer, rate, request.steps, batch_size, request.seed
        )
    condition = loss.eigenvalue_max / loss.eigenvalue_min if loss.eigenvalue_min else None
    coefficients, has_result = theta[1:] / spreads, status != "diverged"
    result = GradientDescentResult(
        status=status,
        optimizer=request.optimizer,
        batch_size=batch_size,
        learning_rate=rate,
        critical_learning_rate=2 / loss.eigenvalue_max,
        eigenvalue_min=loss.eigenvalue_min,
        eigenvalue_max=loss.eigenvalue_max,
        condition_number=condition,
        coefficients=coefficients.tolist() if has_result else None,
        intercept=theta[0] - (coefficients * means).sum() if has_result else None,
        mse=trace[-1][1] if has_result else None,
        optimal_mse=loss.fit.mse,
        trace=[TracePoint(step=step, mse=mse) for step, mse in trace],
        n=rows.n,
        dropped=rows.dropped,
        notes=[],
    )
    result.notes += _on_the_rate(result, safe_rate) + _notes(request, loss, condition)
    return result


def _on_the_rate(result: GradientDescentResult, safe_rate: float) -> list[Note]:
    rate = result.learning_rate
    cure = f"Lower learning_rate to {safe_rate if safe_rate < rate / 2 else rate / 10:.3g}."
    if result.status == "diverged":
        return [
            note("diverged", "coefficients", f"The descent diverges, so it has no result. {cure}")
        ]
    if result.ends_above_its_start:
        return [note("overshoots", "mse", f"The steps are too long to settle. {cure}")]
    return []


def _notes(
    request: GradientDescentRequest, loss: QuadraticLoss, condition: float | None
) -> list[Note]:
    notes = []
    # Standardized, the Hessian is twice the correlation matrix, with a 1 for the intercept.
    root = loss.fit.condition_number
    if condition is None or root is None:
        message = "Some columns are constant or depend on each other, so the bowl has a flat floor."
        notes.append(note("dependent-columns", "condition_number", message))
    elif not request.standardize and condition > max(10, 2 * root**2):
        message = (
            f"standardize would lower the condition number from {condition:.3g} to {root**2:.3g}."
        )
        notes.append(note("standardize", "condition_number", message))
    if request.optimizer == "gd" and request.batch_size:
        message = 'batch_size has no effect unless optimizer is "sgd" or "adam".'
        notes.append(note("unused-option", None, message))
    return notes


GRADIENT_DESCENT = Operation(
    "gradient-descent",
    GradientDescentRequest,
    GradientDescentResult,
    gradient_descent,
    example={"x": [1, 2, 3, 4, 5], "y": [1.3, 2, 3.1, 4.5, 7], "learning_rate": 0.05, "steps": 3},
    command_example="examples/fertility.csv --x earlier --x trend --y fertility",
    max_values=12_000_000,
    max_rows=FEWER_ROWS,
)
