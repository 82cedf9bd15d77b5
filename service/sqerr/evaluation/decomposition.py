"""The MSE as offset and spread, and as calibration terms."""

from pydantic import Field

from sqerr.numerics.arrays import Floats
from sqerr.numerics.calibration import calibrate
from sqerr.numerics.moments import Moments
from sqerr.schema.results import Note, Record, note


class Calibration(Record):
    miscalibration: float = Field(description="The MSE that an isotonic recalibration removes.")
    discrimination: float = Field(description="What the recalibrated model gains on the mean.")
    uncertainty: float = Field(description="The variance of `y_true`.")
    chance_miscalibration: float = Field(
        description="The `miscalibration` that a calibrated model would show on these rows."
    )
    slope: float | None = Field(description="Of `y_true` on `y_pred`. Ideally 1.")
    intercept: float | None = Field(description="Ideally 0.")


class Decomposition(Record):
    mse: float
    mean_error: float
    mean_error_squared: float
    error_variance: float
    calibration: Calibration | None = Field(description="Null where the rows came in parts.")

    @classmethod
    def of(cls, mse: float, error: Moments, calibration: Calibration | None) -> "Decomposition":
        mean_error = error.mean[0] + error.mean_low[0]
        return cls(
            mse=mse,
            mean_error=mean_error,
            mean_error_squared=mean_error**2,
            error_variance=error.variance[0],
            calibration=calibration,
        )


def calibration_of(y_true: Floats, y_pred: Floats, weights: Floats | None) -> Calibration:
    return Calibration(**calibrate(y_true, y_pred, weights)._asdict())


def calibration_notes(calibration: Calibration | None, field: str) -> list[Note]:
    if calibration is None:
        message = "Calibration needs all rows at once, so an evaluation from parts has none."
        return [note("needs-all-rows", field, message)]
    if calibration.slope is None:
        message = "The prediction is constant, so no line can be fitted through it."
        return [note("constant-prediction", f"{field}.slope", message)]
    return []
