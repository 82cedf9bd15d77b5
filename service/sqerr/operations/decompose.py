from pydantic import Field

from sqerr.core import scores
from sqerr.core.arrays import Floats
from sqerr.core.calibration import calibrate
from sqerr.core.moments import Moments
from sqerr.operations.base import Operation
from sqerr.schema.limits import FEWER_ROWS
from sqerr.schema.models import Note, Part, PredictionsRequest, Result, note
from sqerr.schema.rows import usable_rows

SMALL_SAMPLE = 10_000


class Calibration(Part):
    miscalibration: float = Field(description="The MSE that an isotonic recalibration removes.")
    discrimination: float = Field(description="What the recalibrated model gains on the mean.")
    uncertainty: float = Field(description="The variance of `y_true`.")
    slope: float | None = Field(description="Of `y_true` on `y_pred`. Ideally 1.")
    intercept: float | None = Field(description="Ideally 0.")


class Decomposition(Part):
    mse: float
    mean_error: float
    mean_error_squared: float
    error_variance: float
    calibration: Calibration | None = Field(description="Null only from merged summaries.")

    @classmethod
    def of(cls, mse: float, error: Moments, calibration: Calibration | None) -> "Decomposition":
        return cls(
            mse=mse,
            mean_error=error.mean[0],
            mean_error_squared=error.mean[0] ** 2,
            error_variance=error.variance[0],
            calibration=calibration,
        )


class DecomposeRequest(PredictionsRequest):
    pass


class DecomposeResult(Result, Decomposition):
    calibration: Calibration


def calibration_of(
    y_true: Floats, y_pred: Floats, weights: Floats | None, field: str
) -> tuple[Calibration, list[Note]]:
    found, notes = Calibration(**calibrate(y_true, y_pred, weights)._asdict()), []
    if found.slope is None:
        message = "The prediction is constant, so no line can be fitted through it."
        notes.append(note("constant-prediction", f"{field}.slope", message))
    if len(y_true) < SMALL_SAMPLE:
        message = (
            "Chance alone gives some miscalibration: about 21% of the MSE at 100 rows, and 5% at "
            "1,000. That figure alone does not show that a model is miscalibrated."
        )
        notes.append(note("small-sample", f"{field}.miscalibration", message))
    return found, notes


def decompose(request: DecomposeRequest) -> DecomposeResult:
    """Split the MSE into offset and spread, and into calibration terms.

    Both lines add up exactly:

        mse = mean_error_squared + error_variance
        mse = miscalibration − discrimination + uncertainty

    The second line rests on the isotonic estimate of E[y_true | y_pred].
    """
    rows = usable_rows(request)
    data = rows.of(request.y_true), rows.of(request.y_pred), rows.of(request.sample_weight)
    mse = scores.score(*data).mse
    calibration, notes = calibration_of(*data, "calibration")
    parts = Decomposition.of(mse, scores.error_moments(*data), calibration)
    return DecomposeResult(**vars(parts), n=rows.n, dropped=rows.dropped, notes=notes)


DECOMPOSE = Operation(
    "decompose",
    DecomposeRequest,
    DecomposeResult,
    decompose,
    example={"y_true": [1, 3, 2, 6], "y_pred": [0, 2, 4, 5]},
    command_example="examples/fertility.csv --y-true fertility --y-pred boosted",
    max_rows=FEWER_ROWS,
)
