"""Why a figure of a least-squares fit is null, and when not to trust its standard errors."""

from sqerr.errors import listed, quoted
from sqerr.evaluation.scores import constant_target
from sqerr.linear.curvature import Bend
from sqerr.linear.diagnostics import diagnose_residuals
from sqerr.linear.fit import Fit
from sqerr.numerics.arrays import Ints
from sqerr.operations.ols.model import OlsModel
from sqerr.operations.ols.result import OlsResult
from sqerr.operations.regression import MAX_DEGREE, dependency_notes
from sqerr.schema.results import Note, note


def notes_on(result: OlsResult, model: OlsModel, fit: Fit, clusters: Ints | None) -> list[Note]:
    """Return the notes on a least-squares fit."""
    undefined = "Their standard errors and p-values, and the condition number, are undefined."
    notes = dependency_notes(fit, "standard_errors", model.column_names, undefined)
    if not fit.degrees_of_freedom:
        message = "With no more rows than parameters, nothing is left to estimate the noise from."
        notes.append(note("no-degrees-of-freedom", "residual_sd", message))
    elif fit.is_exact:
        message = "The fit is exact, so t is undefined and the likelihood has no maximum."
        notes.append(note("perfect-fit", "p_values", message))
    else:
        notes += _on_undefined_errors(result, fit) + _on_residuals(result, model, fit, clusters)
    if result.r2 is None:
        notes.append(constant_target("r2"))
    if model.levels and not fit.design.intercept:
        message = (
            "Without an intercept, nothing is fitted for a factor's first level: its effect is "
            "taken as 0. Leave fit_intercept on to estimate it."
        )
        notes.append(note("fixed-reference-level", "reference_levels", message))
    return notes + _on_prediction_intervals(result, fit)


def _on_undefined_errors(result: OlsResult, fit: Fit) -> list[Note]:
    terms = zip(result.terms, fit.is_determined.tolist(), strict=True)
    names = [
        term.name for term, is_determined in terms if is_determined and not term.standard_error
    ]
    if not names:
        return []
    unit = "row" if result.covariance == "hc3" else "cluster"
    message = (
        f"Too few {unit}s bear on {listed(names, 10)} to give a standard error, as that comes "
        f"from how {unit}s differ. Classical errors do not need this, but assume more."
    )
    return [note("undefined-errors", "standard_errors", message)]


def _on_a_bend(bend: Bend, model: OlsModel) -> Note:
    name = quoted(model.column_names[bend.feature])
    power = "square" if bend.degree == 2 else "square and its cube"
    cure = f"Add a column with its {power}, or with its logarithm."
    if model.design.observations.x.shape[1] == 1:
        cure = f"Set degree to {bend.degree}, or let validation-curve choose one."
    if bend.degree > MAX_DEGREE:
        cure = "Transform it, or fit its ranges apart."
    message = f"The residuals bend with {name}, so the model lacks a curve. {cure}"
    return note("curved-residuals", "coefficients", message)


def _on_residuals(
    result: OlsResult, model: OlsModel, fit: Fit, clusters: Ints | None
) -> list[Note]:
    found = diagnose_residuals(fit, clusters)
    notes = [_on_a_bend(found.bend, model)] if found.bend else []
    if found.is_heteroscedastic and result.covariance == "classical":
        message = (
            "The residuals' spread changes with the features, and classical errors and intervals "
            'assume that it does not. Set covariance to "hc3".'
        )
        notes.append(note("uneven-spread", "standard_errors", message))
    if found.is_autocorrelated and clusters is None:
        message = (
            "Neighbouring rows have like residuals, so the standard errors may be far too small. "
            "Set cluster to what such rows share, such as a subject or a period. If the rows are "
            "sorted by a feature, the model may instead lack a curve."
        )
        notes.append(note("ordered-residuals", "standard_errors", message))
    return notes


def _on_prediction_intervals(result: OlsResult, fit: Fit) -> list[Note]:
    if result.predictions is None or result.prediction_intervals is not None:
        return []
    if result.covariance != "classical":
        message = "Prediction intervals need one spread for all rows, and so classical errors."
    elif fit.degrees_of_freedom:
        message = (
            "Some rows to predict break the dependency among the columns, so fits that are "
            "equally good predict them differently. So no row gets an interval."
        )
    else:
        return []
    return [note("no-prediction-intervals", "prediction_intervals", message)]
