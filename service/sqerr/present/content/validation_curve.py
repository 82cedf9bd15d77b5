"""The report of validation-curve."""

from functools import partial

import numpy as np

from sqerr.operations.validation_curve import Degree, ValidationCurveResult
from sqerr.present.axes import Axis
from sqerr.present.content import sentences
from sqerr.present.outline import Chart, Report, Room, Row, Section, Series, TextColumn, TextTable

_LOG_FROM = 10  # the ratio of the largest error to the least


def report_of(result: ValidationCurveResult, room: Room) -> Report:
    """Return the report, which names the best degree and the simplest that is about as good."""
    best, simplest = result.best_degree, result.simplest_degree
    verdict, evidence = "There are too few rows to validate any degree.", ""
    if best is not None:
        verdict = f"Degree {best} has the lowest validation error."
        if simplest != best:
            evidence = f"Degree {simplest} is the simplest within one standard error of it."
        elif best:
            evidence = "No lower degree is within one standard error of it."
        if simplest == len(result.degrees) - 1:
            evidence += " It is the highest that was tried, so raise max_degree."
    columns = [
        TextColumn("Degree", "word"),
        TextColumn("Training MSE"),
        TextColumn("Validation MSE"),
        TextColumn("Standard error"),
        TextColumn("Bias²"),
        TextColumn("Variance"),
        TextColumn("Choice", "word"),
    ]
    table = TextTable(
        columns, [_row(each, result) for each in result.degrees]
    ).without_empty_columns()
    lead = "Each row is validated by the fit to all other rows."
    return Report(
        title=sentences.title(result, "Validation curve"),
        verdict=verdict,
        evidence=evidence.strip(),
        notes=sentences.notes(result),
        figures=[
            sentences.rows_figure(result),
            sentences.figure(result, "best_degree", "Best degree"),
            sentences.figure(result, "simplest_degree", "Simplest within one standard error"),
        ],
        sections=[Section("Error by degree", lead, table, partial(_charts, result))],
    )


def _row(each: Degree, result: ValidationCurveResult) -> Row:
    choices = {result.simplest_degree: "simplest", result.best_degree: "best"}
    choice = choices.get(each.degree, "")
    errors = each.train_mse, each.validation_mse, each.standard_error
    cells = [str(each.degree), *errors, each.bias_squared, each.variance, choice]
    return Row(cells, "good" if choice else "neutral")


def _charts(result: ValidationCurveResult) -> list[Chart]:
    best, simplest = result.best_degree, result.simplest_degree
    if best is None or simplest is None:
        return []
    known = [each for each in result.degrees if each.validation_mse is not None]
    figures = [[d.degree, d.train_mse, d.validation_mse, d.standard_error] for d in known]
    degrees, training, validation, errors = np.array(figures, float).T
    low, high = validation - errors, validation + errors
    y = Axis(0.0, 1.08 * high.max() or 1.0)
    if training.min() > 0 and validation.max() > _LOG_FROM * training.min():
        y = Axis.around(training.min(), high.max(), "log")
    x = Axis.around(0, max(degrees[-1], 1), "whole")
    whiskers = np.column_stack([np.maximum(low, y.low), high, np.full(len(low), np.nan)])
    chosen = [simplest, best]
    series = [
        Series("line", x.ends, [high[best]] * 2, "guide"),
        Series("dotted", degrees, training, "other", "Training"),
        Series("line", degrees.repeat(3), whiskers.ravel()),
        Series("dotted", degrees, validation, "main", "Validation"),
        Series("dots", chosen, validation[chosen], "chosen", "Simplest and best"),
    ]
    caption = "Whiskers reach one standard error. The dashed line is that far above the best."
    return [Chart("Training and validation error", caption, "Degree", "MSE", x, y, series, "wide")]
