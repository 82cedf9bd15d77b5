import numpy as np

from sqerr.errors import problem
from sqerr.linear.covariance import (
    classical_errors,
    clustered_errors,
    hc3_errors,
    prediction_errors,
)
from sqerr.linear.design import Observations
from sqerr.linear.fit import Fit
from sqerr.linear.goodness import goodness_of_fit
from sqerr.linear.lapack import single_threaded
from sqerr.linear.weights import weights_hide_rows
from sqerr.numerics.arrays import Floats, all_or_none
from sqerr.numerics.runs import Groups
from sqerr.operations.base import Operation
from sqerr.operations.fitted import t_quantile, terms_of
from sqerr.operations.ols.model import OlsModel
from sqerr.operations.ols.notes import notes_on
from sqerr.operations.ols.request import MAX_ROWS, OlsRequest
from sqerr.operations.ols.result import OlsResult
from sqerr.schema.rows import UsedRows, usable_rows

__all__ = ["OLS", "OlsRequest", "OlsResult", "ols"]


def ols(request: OlsRequest) -> OlsResult:
    """Least squares, with standard errors and intervals, to 13 digits or more.

    Finds the b that minimises Σ w (y − X b)². With A = (XᵀW X)⁻¹, residuals e and leverages h, its
    covariance is

        classical  residual_sd² · A
        hc3        A · Σ (w e / (1 − h))² x xᵀ · A
        cluster    A · Σ s sᵀ · A · G / (G − 1) · (n − 1) / (n − rank)

    where s is the sum of w e x over one of G clusters. Intervals and p-values use Student's t on
    n − rank degrees of freedom, or on G − 1.

    Columns that depend on each other get the coefficients of least norm, no standard errors, and a
    note that names them.
    """
    rows = usable_rows(request)
    with single_threaded():
        model = OlsModel(request, rows)
        new_observations = model.new_observations()
        fit = Fit(model.design)
        if weights_hide_rows(fit):
            detail = (
                "the weights are so unlike that light rows, on which the fit depends, are lost in "
                "the rounding of the heavy ones. Bring them within 1e12 of each other."
            )
            raise problem("out-of-domain", detail, "/sample_weight")
        return _answer(request, rows, model, fit, new_observations)


def _answer(
    request: OlsRequest,
    rows: UsedRows,
    model: OlsModel,
    fit: Fit,
    new_observations: Observations | None,
) -> OlsResult:
    clusters = None if request.cluster is None else request.cluster.groups(rows.kept)
    errors, degrees_of_freedom = _standard_errors(request, fit, clusters)
    names = ["intercept"] * request.fit_intercept + model.column_names
    terms = terms_of(names, fit.parameters, errors, degrees_of_freedom, request.confidence)
    intercept = terms[0] if request.fit_intercept else None
    slopes = terms[int(request.fit_intercept) :]

    predictions = intervals = None
    if new_observations is not None:
        predictions = fit.predict(new_observations)
        if clusters is None and request.covariance == "classical" and degrees_of_freedom:
            margins = t_quantile(degrees_of_freedom, request.confidence) * prediction_errors(
                fit, new_observations
            )
            if not np.isnan(margins).any():
                intervals = np.column_stack([predictions - margins, predictions + margins])

    mse = fit.mse
    result = OlsResult(
        terms=terms,
        reference_levels={factor: levels[0] for factor, levels in model.levels.items()},
        covariance=request.covariance if clusters is None else "cluster",
        clusters=None if clusters is None else len(clusters.names),
        confidence=request.confidence,
        coefficients=[term.coefficient for term in slopes],
        intercept=intercept.coefficient if intercept else 0.0,
        standard_errors=all_or_none([term.standard_error for term in slopes]),
        intercept_standard_error=intercept.standard_error if intercept else None,
        p_values=all_or_none([term.p_value for term in slopes]),
        intercept_p_value=intercept.p_value if intercept else None,
        residual_sd=fit.residual_sd,
        mse=mse,
        rmse=mse**0.5,
        **goodness_of_fit(fit, rows.of(request.sample_weight))._asdict(),
        rank=fit.rank,
        condition_number=fit.condition_number,
        predictions=predictions,
        prediction_intervals=intervals,
        n=rows.n,
        dropped=rows.dropped,
        notes=[],
    )
    result.notes += notes_on(result, model, fit, None if clusters is None else clusters.codes)
    _draw_sample(request, result, fit)
    return result


def _draw_sample(request: OlsRequest, result: OlsResult, fit: Fit | None = None) -> None:
    """A polynomial's terms cancel too much to predict from, so one from a service is refitted."""
    rows = usable_rows(request)
    design = fit.design if fit else OlsModel(request, rows).design
    predict = (fit or Fit(design)).predict_roughly if request.degree > 1 else None
    result.draw_sample(rows, design.observations, rows.of(request.sample_weight), predict)


def _standard_errors(request: OlsRequest, fit: Fit, clusters: Groups | None) -> tuple[Floats, int]:
    """With their degrees of freedom."""
    if clusters is not None:
        errors = clustered_errors(fit, clusters.codes, len(clusters.names))
        degrees_of_freedom = len(clusters.names) - 1
    else:
        errors = hc3_errors(fit) if request.covariance == "hc3" else classical_errors(fit)
        degrees_of_freedom = fit.degrees_of_freedom
    # Beside residuals that are not 0, an error of 0 says only that nothing measures it.
    is_measured = (degrees_of_freedom > 0) & (fit.is_exact | (errors != 0))
    return np.where(is_measured, errors, np.nan), degrees_of_freedom


OLS = Operation(
    "ols",
    OlsRequest,
    OlsResult,
    ols,
    example={"x": [1, 2, 3, 4, 5], "y": [1.3, 2, 3.1, 4.5, 7], "x_new": [6]},
    command_example="examples/fertility.csv --x earlier --x trend --y fertility --cluster country",
    max_values=22_000_000,
    max_rows=MAX_ROWS,
    restore=_draw_sample,
)
