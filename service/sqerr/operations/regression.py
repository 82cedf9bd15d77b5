"""What the operations that fit a linear model share."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from sqerr.errors import listed
from sqerr.linear.fit import Fit
from sqerr.numerics.checkpoints import expect_memory
from sqerr.schema.fields import FeatureMatrix, Response
from sqerr.schema.limits import MAX_COLUMNS, check_limit
from sqerr.schema.requests import Missing, RowsRequest, as_matrix, missing_field
from sqerr.schema.results import Note, note

MAX_DEGREE = 20
MAX_WORK = 10**10
_MOST_LISTED = 30
_BYTES_FOR_A_ROW, _BYTES_FOR_TWO_COLUMNS = 60, 450


class RegressionRequest(RowsRequest):
    """Asks for a linear model of y on x."""

    x: FeatureMatrix = Field(
        description="The features: a vector, or a matrix with a column for each."
    )
    y: Response = Field(description="The target.")
    missing: Missing = missing_field()

    @property
    def columns(self) -> int:
        """Return the number of columns of x."""
        return int(as_matrix(self.x).shape[1])

    def check_service_limits(self) -> None:
        """Refuse a design that is too large."""
        check_size(len(self.y), self.columns, "/x")


def check_size(rows: int, columns: int, pointer: str) -> None:
    """Refuse a design that is too large for a service, and announce the memory of any other."""
    check_limit(columns, MAX_COLUMNS, "columns", "Send fewer, or fit in process.", pointer)
    cure = "Send fewer rows or columns, or fit in process."
    check_limit(rows * columns**2, MAX_WORK, "rows × columns²", cure, pointer)
    expect_memory(_BYTES_FOR_A_ROW * rows + _BYTES_FOR_TWO_COLUMNS * columns**2)


def x_names_of(given: Sequence[str], columns: int) -> list[str]:
    """Return the given names if each column has one, or else x, or x0, x1 and so on."""
    if len(given) == columns:
        return list(given)
    return ["x"] if columns == 1 else [f"x{column}" for column in range(columns)]


def dependency_notes(
    fit: Fit, field: str, names: Sequence[str], consequence: str = ""
) -> list[Note]:
    """Return a note on any dependent columns. `names` omits the intercept."""
    is_open = ~fit.is_determined[int(fit.design.intercept) :]
    open_names = [names[column] for column in np.flatnonzero(is_open).tolist()]
    if not open_names:
        return []
    fault = "is constant" if len(open_names) == 1 else "are constant or depend on each other"
    message = (
        f"Many coefficients fit equally well, as {listed(open_names, _MOST_LISTED)} {fault}. "
        f"These have the least norm. {consequence}"
    )
    return [note("dependent-columns", field, message.strip())]
