"""The report of gradient-descent."""

from functools import partial

import numpy as np

from sqerr.numerics.arrays import EPSILON
from sqerr.operations.gradient_descent import GradientDescentResult
from sqerr.present.axes import Axis
from sqerr.present.content import fields, numbers, sentences
from sqerr.present.outline import Chart, Report, Room, Section, Series, Tone

_TONES: dict[str, Tone] = {"converged": "good", "unfinished": "neutral", "diverged": "bad"}
_FIRST_STEPS = 20


def report_of(result: GradientDescentResult, room: Room) -> Report:
    """Return the report, which says whether the descent reached the optimum."""
    figures = [
        sentences.rows_figure(result),
        sentences.figure(result, "mse", "MSE"),
        sentences.figure(result, "optimal_mse", "Optimal MSE"),
        sentences.figure(result, "condition_number", "Condition number"),
    ]
    shown = ["status", "trace", *(figure.field for figure in figures)]
    return Report(
        title=sentences.title(result, f"Gradient descent ({result.optimizer})"),
        verdict=_verdict(result),
        evidence=_evidence(result),
        tone="bad" if result.ends_above_its_start else _TONES[result.status],
        notes=sentences.notes(result),
        figures=figures,
        sections=[
            Section("Excess over the optimum", charts=partial(_charts, result)),
            fields.other_figures(result, shown, room),
        ],
    )


def _verdict(result: GradientDescentResult) -> str:
    if result.mse is None:
        return "The descent diverges."
    steps = numbers.counted(result.trace[-1].step, "step")
    if result.status == "converged":
        return f"The descent reaches the optimum within {steps}."
    if result.ends_above_its_start:
        start, end = numbers.number(result.trace[0].mse), numbers.number(result.mse)
        return f"After {steps}, the MSE has risen from {start} to {end}."
    excess = numbers.number(result.mse - result.optimal_mse)
    return f"After {steps}, the MSE is still {excess} above the optimum."


def _evidence(result: GradientDescentResult) -> str:
    rate, critical = map(numbers.number, (result.learning_rate, result.critical_learning_rate))
    if result.optimizer == "gd":
        return f"The learning rate is {rate}, and plain descent diverges above {critical}."
    rows = numbers.counted(result.batch_size, "row")
    run = (
        f"The optimizer is {result.optimizer}, with {rows} in a step and a learning rate of {rate}."
    )
    if result.optimizer == "adam":
        return f"{run} It moves each coefficient by about that rate, whatever the slope."
    if result.batch_size == result.n:
        return f"{run} On all rows it is plain descent, which diverges above {critical}."
    return (
        f"{run} A batch can be steeper than all rows together, so it can diverge below their "
        f"limit of {critical}."
    )


def _charts(result: GradientDescentResult) -> list[Chart]:
    steps, mse = np.array([(point.step, point.mse) for point in result.trace]).T
    rounding = 64 * EPSILON * max(result.optimal_mse, EPSILON * mse[0])
    excess = np.where(mse - result.optimal_mse > rounding, mse - result.optimal_mse, np.nan)
    if np.isnan(excess[0]):
        return []

    def chart(title: str, caption: str, last_step: float) -> Chart:
        shown = excess[steps <= last_step]
        x = Axis.around(0, max(last_step, 1), "whole")
        y = Axis.around(np.nanmin(shown), np.nanmax(shown), "log")
        line = Series("dotted" if last_step <= _FIRST_STEPS else "line", steps[: len(shown)], shown)
        return Chart(title, caption, "Step", "Excess MSE", x, y, [line], "wide")

    last = steps[~np.isnan(excess)][-1]
    caption = "The MSE, less that of least squares."
    if last < steps[-1]:
        caption += " The line ends where only rounding is left."
    charts = [chart("The whole descent", caption, last)]
    if last > 5 * _FIRST_STEPS:
        charts.append(chart("The first steps", "The same line, from close up.", _FIRST_STEPS))
    return charts
