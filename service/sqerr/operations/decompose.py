from sqerr.evaluation.decomposition import (
    Calibration,
    Decomposition,
    calibration_notes,
    calibration_of,
)
from sqerr.numerics.scores import ErrorMoments
from sqerr.operations.base import Operation
from sqerr.schema.limits import FEWER_ROWS
from sqerr.schema.requests import PredictionsRequest
from sqerr.schema.results import Result
from sqerr.schema.rows import usable_rows


class DecomposeRequest(PredictionsRequest):
    """Asks for the parts of a model's MSE."""


class DecomposeResult(Result, Decomposition):
    """Splits the MSE into offset and spread, and into calibration terms."""

    calibration: Calibration


def decompose(request: DecomposeRequest) -> DecomposeResult:
    """Split the MSE into offset and spread, and into calibration terms.

    Both lines add up exactly:

        mse = mean_error_squared + error_variance
        mse = miscalibration − discrimination + uncertainty

    The second line rests on the isotonic estimate of E[y_true | y_pred].
    """
    rows = usable_rows(request)
    data = rows.of(request.y_true), rows.of(request.y_pred), rows.of(request.sample_weight)
    moments = ErrorMoments.of(*data)
    calibration = calibration_of(*data)
    notes = calibration_notes(calibration, "calibration")
    parts = Decomposition.of(moments.scores()[0].mse, moments.error, calibration)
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
