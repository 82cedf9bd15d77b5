"""The report of evaluate and merge."""

from collections.abc import Sequence
from functools import partial

from sqerr.evaluation import wording
from sqerr.evaluation.results import Evaluation
from sqerr.present.content import errors, findings, numbers, rows, segments, sentences, uncertainty
from sqerr.present.outline import KeyFigure, Report, Room, Section, Subject


def report_of(result: Evaluation, room: Room) -> Report:
    """Return the report, which opens with the verdict against any baseline."""
    name = sentences.name_of(result, "y_pred")
    comparison = result.comparison
    if comparison is None:
        subject = sentences.subject_of(result, name or "the model")
        opening = f"Evaluation of {subject.candidate}"
        rmse = numbers.number(result.scores.rmse)
        on_rows = numbers.counted(result.n, "row")
        name = name or "The model"
        verdict = f"{name} has an {sentences.rmse_name(result)} of {rmse} on {on_rows}."
        if result.loss != "squared":
            loss = numbers.number(result.mean_loss)
            verdict = f"{name} has a mean loss ({result.loss_title}) of {loss} on {on_rows}."
    else:
        subject = sentences.subject_of(result, name)
        opening = f"Evaluation of {subject.candidate} against {subject.baseline}"
        verdict = sentences.verdict(comparison, subject, result.only_on)
    is_weighted = result.sample is not None and result.sample.weights is not None
    gate, tone = sentences.gate(result), sentences.tone(result, comparison)
    if tone == "good" and (harms := findings.harms(result)):
        tone = "neutral"
        gate = gate and f"The gate passed, as its rules allow {' and '.join(harms)}."
    return Report(
        title=sentences.title(result, opening, is_weighted=is_weighted),
        verdict=verdict,
        evidence=_evidence(result),
        findings=[
            *(sentences.holds_for(result) if comparison else ()),
            *uncertainty.sentence(result, subject),
            *findings.sentences_of(result, subject),
        ],
        gate=gate,
        tone=tone,
        checks=sentences.checks(result),
        method=sentences.method(result, has_test=comparison is not None),
        notes=sentences.notes(result),
        figures=_figures(result, room.digits),
        sections=_sections(result, subject, room),
    )


def _sections(result: Evaluation, subject: Subject, room: Room) -> list[Section]:
    """After bad news, what got worse comes first. The largest errors may be the baseline's too."""
    worse = [*segments.worse_segments(result, subject, room), *findings.slices(result, subject)]
    regressed = rows.regressed_rows(result, subject, room)
    overview = [
        *uncertainty.section(result),
        *_charts(result, subject),
        *rows.timeline(result, subject),
        *segments.other_segments(result, subject, room),
    ]
    worst = rows.worst_rows(result, subject, room)
    if sentences.tone(result, result.comparison) == "bad":
        return [*worse, *regressed, *overview, *worst]
    return [*worse, *overview, *regressed, *worst]


def _evidence(result: Evaluation) -> str:
    comparison = result.comparison
    if comparison is None:
        return ""
    text = sentences.evidence(result, comparison)
    if 0 < comparison.n < result.n:
        text += f" That covers the {comparison.n:,} of {result.n:,} rows that both predicted."
    return text


def _figures(result: Evaluation, digits: int) -> list[KeyFigure]:
    def figure(
        field: str, title: str, value: float | None, interval: Sequence[float] | None = None
    ) -> KeyFigure:
        ends = numbers.between(interval, digits)
        aside = f"{wording.level(result.confidence)}: {ends}" if ends else ""
        return KeyFigure(field, title, numbers.number(value, digits) or "undefined", aside)

    scores = result.scores
    figures = [
        sentences.rows_figure(result),
        figure("mse", "MSE", scores.mse, result.mse_interval),
        figure("rmse", sentences.rmse_name(result), scores.rmse, result.rmse_interval),
        figure("mae", sentences.mae_name(result), scores.mae),
        figure("mean_error", "Mean error", scores.mean_error),
        figure("r2", "R²", scores.r2),
    ]
    heading, is_squared = sentences.loss_heading(result), result.loss == "squared"
    if sentences.has_own_figure(result):
        figures.append(figure("mean_loss", heading, result.mean_loss))
    if result.season and result.cluster_mean_rmse is not None and is_squared:
        title = f"Mean {sentences.rmse_name(result)} of the series"
        figures.append(figure("cluster_mean_rmse", title, result.cluster_mean_rmse))
    elif result.season and result.cluster_mean_loss is not None:
        title = f"Mean {result.loss_title} of the series"
        figures.append(figure("cluster_mean_loss", title, result.cluster_mean_loss))
    if (comparison := result.comparison) is not None:
        field = "baseline_mse" if is_squared else "baseline_mean_loss"
        baseline = figure(field, f"Baseline {result.loss_title}", comparison.baseline_mean_loss)
        if 0 < comparison.n < result.n:
            own = numbers.number(comparison.mean_loss, digits)
            baseline = baseline._replace(aside=f"against {own} on the same rows")
        difference = figure("difference", "Difference", comparison.difference)
        figures += [baseline, difference]
    return figures


def _charts(result: Evaluation, subject: Subject) -> list[Section]:
    sample = result.sample
    if sample is None or not len(sample.y_true):
        return []  # summaries and JSON keep no single rows
    lead = sentences.on_sample(len(sample.y_true), result.n)
    return [Section("Charts", lead, charts=partial(errors.charts_of, sample, subject))]
