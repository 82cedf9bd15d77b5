from collections.abc import Callable
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from sqerr.errors import problem
from sqerr.linear.design import Design, Observations
from sqerr.linear.fit import Fit
from sqerr.linear.lapack import single_threaded
from sqerr.linear.robust import Method
from sqerr.linear.robust.errors import standard_errors
from sqerr.linear.robust.huber import huber
from sqerr.linear.robust.mm import mm
from sqerr.linear.robust.outliers import RobustFit
from sqerr.linear.robust.ransac import ransac
from sqerr.linear.robust.reweighting import MAX_ITERATIONS
from sqerr.linear.robust.theil_sen import theil_sen
from sqerr.numerics.checkpoints import expect_memory
from sqerr.operations.base import Operation
from sqerr.operations.fitted import FitResult, terms_of
from sqerr.operations.regression import RegressionRequest, dependency_notes, x_names_of
from sqerr.schema.fields import Seed
from sqerr.schema.limits import FEWER_ROWS, check_limit
from sqerr.schema.origins import Origin, column_names
from sqerr.schema.requests import as_matrix
from sqerr.schema.results import Record, note
from sqerr.schema.rows import usable_rows

CONFIDENCE = 0.95
MAX_PAIRS = 500_000_000
MAX_WORK = 500_000_000
MAX_COLUMNS = {"mm": 200, "huber": 200, "ransac": 50, "theil_sen": 1}


class RobustFitRequest(RegressionRequest):
    """Asks for a fit that a few wild points cannot drag away."""

    method: Method = Field(
        "mm", description="`huber` resists only wild y. The others also resist far x."
    )
    seed: Seed = 0

    @model_validator(mode="after")
    def _work_is_bounded(self) -> Self:
        n = len(self.y)
        if self.method == "theil_sen":
            if self.columns > 1:
                detail = f"theil_sen takes one column, and x has {self.columns}. Use mm."
                raise problem("conflicting-fields", detail, "/method")
            check_limit(n * (n - 1) // 2, MAX_PAIRS, "pairs of rows", "Use mm.", "/x")
        check_limit(self.columns, MAX_COLUMNS[self.method], "columns", "Send fewer.", "/x")
        work = n * (self.columns + 1) ** 2
        check_limit(work, MAX_WORK, "rows × parameters²", "Send a sample of the rows.", "/x")
        return self

    def check_service_limits(self) -> None:
        """Refuse a design that is too large, and announce the method's memory."""
        super().check_service_limits()
        n = len(self.y)
        if self.method == "theil_sen":  # a sample of the slopes, then those near the median
            expect_memory(40 * min(n * n, 10**6) + n * n // 3)
        else:
            expect_memory(40 * n * (self.columns + 1))


class Line(Record):
    """Holds the parameters of a linear model."""

    coefficients: list[float]
    intercept: float


class RobustFitResult(FitResult, Line):
    """Sets a robust fit beside least squares."""

    method: Method
    scale: float = Field(description="The median of |residual|, divided by 0.6745.")
    outliers: list[int] = Field(
        description="The rows whose |residual| is above 3 × `scale`, numbered in their table."
    )
    outlier_sources: list[str | None] | None = Field(
        default=None, description="The file of each of `outliers`, where there are several."
    )
    ols: Line = Field(description="Least squares, to compare.")

    def locate_rows(self, origin_of: Callable[[int], Origin]) -> None:
        """Give the outliers their own numbers and files."""
        super().locate_rows(origin_of)
        origins = list(map(origin_of, self.outliers))
        self.outliers = [each.row for each in origins]
        sources = [each.source for each in origins]
        self.outlier_sources = sources if any(sources) else None


def robust_fit(request: RobustFitRequest) -> RobustFitResult:
    """Whether a few points drag the line: a robust fit beside least squares.

    With r the residuals, and scale = median |r| / 0.6745:

        mm         minimises Σ ρ(r / s), where ρ is Tukey's bisquare and turns flat at 4.685, from
                   the fit with the least robust scale s
        huber      minimises Σ ρ(r / scale), where ρ turns linear at 1.345
        theil_sen  the median slope of all pairs, then the median of y − slope · x
        ransac     least squares on the rows within 3 × scale, from the best of many random fits

    An outlier has |r| > 3 × scale. Where most rows fit exactly, `scale` is 0, and every other row
    is an outlier. For mm and huber, `terms` has large-sample standard errors and 95% intervals.
    """
    rows = usable_rows(request)
    x, y = as_matrix(rows.of(request.x)), rows.of(request.y)
    with single_threaded():
        plain = Fit(Design(x, y))
        line = Line(coefficients=plain.parameters[1:].tolist(), intercept=plain.parameters[0])
        fit = _fit_by(request.method, plain, request.seed)
        errors = standard_errors(request.method, plain, fit)
    names = x_names_of(column_names(request.names or {}, "x"), request.columns)
    notes = dependency_notes(plain, "coefficients", names)
    if not fit.has_converged:
        message = f"The fit still moved after {MAX_ITERATIONS} rounds. Compare with ransac."
        notes.append(note("unsettled", "coefficients", message))
    result = RobustFitResult(
        terms=terms_of(
            ["intercept", *names], fit.parameters, errors, plain.degrees_of_freedom, CONFIDENCE
        ),
        method=request.method,
        coefficients=fit.parameters[1:].tolist(),
        intercept=fit.parameters[0],
        scale=fit.scale,
        outliers=rows.in_input(np.flatnonzero(fit.is_outlier)).tolist(),
        ols=line,
        n=rows.n,
        dropped=rows.dropped,
        notes=notes,
    )
    _draw_sample(request, result)
    return result


def _draw_sample(request: RobustFitRequest, result: RobustFitResult) -> None:
    rows = usable_rows(request)
    data = Observations(as_matrix(rows.of(request.x)), rows.of(request.y))
    result.draw_sample(rows, data, outliers=result.outliers)


def _fit_by(method: Method, plain: Fit, seed: int) -> RobustFit:
    x, y = plain.design.observations.x, plain.design.y
    match method:
        case "mm":
            return mm(plain, seed)
        case "huber":
            return huber(x, y)
        case "theil_sen":
            return theil_sen(x, y)
        case "ransac":
            return ransac(plain, seed)


ROBUST_FIT = Operation(
    "robust-fit",
    RobustFitRequest,
    RobustFitResult,
    robust_fit,
    example={"x": [1, 2, 3, 4, 5, 6, 7], "y": [3.1, 4.8, 7.2, 40, 10.9, 13.1, 14.8]},
    command_example="examples/fertility.csv --x earlier --y fertility",
    max_values=6_300_000,
    max_rows=FEWER_ROWS,
    restore=_draw_sample,
)
