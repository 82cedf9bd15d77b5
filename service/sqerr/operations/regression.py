"""What the operations that fit a linear model share."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from sqerr.core.linear.fit import Fit
from sqerr.core.memory import expect_memory
from sqerr.errors import listed
from sqerr.schema.fields import Matrix, Vector
from sqerr.schema.limits import MAX_COLUMNS, check_limit
from sqerr.schema.requests import Missing, RowsRequest, as_matrix, missing_field
from sqerr.schema.results import Note, note

MAX_DEGREE = 20
MAX_WORK = 10**10
_MOST_LISTED = 30
_BYTES_FOR_A_ROW, _BYTES_FOR_TWO_COLUMNS = 60, 450


class RegressionRequest(RowsRequest):
    x: Matrix = Field(description="The features: a vector, or a matrix with a column for each.")
    y: Vector = Field(description="The target.")
    missing: Missing = missing_field()

    @property
    def columns(self) -> int:
        return int(as_matrix(self.x).shape[1])

    def check_service_limits(self) -> None:
        check_size(len(self.y), self.columns, "/x")


def check_size(rows: int, columns: int, pointer: str) -> None:
    check_limit(columns, MAX_COLUMNS, "columns", "Send fewer, or fit in process.", pointer)
    cure = "Send fewer rows or columns, or fit in process."
    check_limit(rows * columns**2, MAX_WORK, "rows × columns²", cure, pointer)
    expect_memory(_BYTES_FOR_A_ROW * rows + _BYTES_FOR_TWO_COLUMNS * columns**2)


def dependency_notes(
    fit: Fit, field: str, names: Sequence[str] = (), consequence: str = ""
) -> list[Note]:
    """`names` has one for each parameter but the intercept, where they have names."""
    columns = np.flatnonzero(~fit.is_determined[int(fit.design.intercept) :]).tolist()
    if not columns:
        return []
    if names:
        subject = f"The terms {listed([names[column] for column in columns], _MOST_LISTED)}"
    else:
        is_polynomial = fit.design.degree > 1
        numbers = ", ".join(str(column + is_polynomial) for column in columns[:_MOST_LISTED])
        numbers += ", …" if len(columns) > _MOST_LISTED else ""
        subject = (
            f"The powers {numbers} of x"
            if is_polynomial
            else f"The columns {numbers} of x (from 0)"
        )
    message = (
        f"{subject} are constant or depend on each other, so many coefficients fit equally well. "
        f"These have the least norm. {consequence}"
    )
    return [note("dependent-columns", field, message.strip())]
