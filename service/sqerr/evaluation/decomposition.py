"""The MSE as offset and spread, and as calibration terms."""

from pydantic import Field

from sqerr.core.arrays import Floats
from sqerr.core.calibration import calibrate
from sqerr.core.moments import Moments
from sqerr.schema.results import Note, Record, note

SMALL_SAMPLE = 10_000


class Calibration(Record):
    miscalibration: float = Field(description="The MSE that an isotonic recalibration removes.")
    discrimination: float = Field(description="What the recalibrated model gains on the mean.")
    uncertainty: float = Field(description="The variance of `y_true`.")
    chance_miscalibration: float = Field(
        0, description="The `miscalibration` that a calibrated model would show on these rows."
    )
    slope: float | None = Field(description="Of `y_true` on `y_pred`. Ideally 1.")
    intercept: float | None = Field(description="Ideally 0.")


class Decomposition(Record):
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
