"""The report of compare."""

from sqerr.evaluation import wording
from sqerr.evaluation.results import RankedModel, RankedSegment, Ranking
from sqerr.present.content import numbers, selection, sentences
from sqerr.present.content.changes import change_cells, change_columns, interval_column, on_luck
from sqerr.present.labels import shortened_apart
from sqerr.present.outline import (
    KeyFigure,
    Plot,
    Range,
    Report,
    Room,
    Row,
    Section,
    Subject,
    TextColumn,
    TextTable,
    Tone,
)

_MOST_NAMED = 4

Names = dict[str | None, str]  # the short name of each model


def report_of(result: Ranking, room: Room) -> Report:
    """Return the report, which says whether one model is clearly the best."""
    names = shortened_apart(_contestants(result), sentences.NAME_LIMIT)
    subject = sentences.subject_of(result, names[result.best])
    best = result.models[0]
    opening = f"Comparison of {len(result.models)} models"
    if best.comparison is not None:
        opening += f" against {subject.baseline}"
    return Report(
        title=sentences.title(result, opening),
        verdict=_verdict(result, names),
        evidence=f"{_lead_over_others(result, names)} {_against_baseline(result, subject)}".strip(),
        findings=sentences.holds_for(result),
        gate=sentences.gate(result),
        tone=sentences.tone(result, best.comparison),
        checks=sentences.checks(result),
        method=sentences.method(result),
        notes=sentences.notes(result),
        figures=_figures(result, room.digits),
        sections=[_ranking(result, names, subject, room), *_segments(result, names, room)],
    )


def _contestants(result: Ranking) -> list[str]:
    """Return the models' names, and the baseline's if it could be the best or rules one out."""
    others = [*result.best_set, *(model.beaten_by for model in result.models if model.beaten_by)]
    return list(dict.fromkeys([*(model.name for model in result.models), *others]))


def _verdict(result: Ranking, names: Names) -> str:
    count, ending = len(result.models), f" {result.only_on}." if result.only_on else "."
    if result.best_set == [result.best]:
        return f"{names[result.best]} is the best of {count} models{ending}"
    if not any(model.in_best_set for model in result.models):
        return f"The baseline is better than all {count} models{ending}"
    return f"None of the {count} models is clearly the best{ending}"


def _lead_over_others(result: Ranking, names: Names) -> str:
    confidence = f"at {wording.level(result.confidence)} confidence"
    best, second = result.models[:2]
    rivals = [names[name] for name in result.best_set if name != best.name]
    if not best.in_best_set:
        return f"{names[best.name]} has the lowest {result.loss_title} of the models."
    if not rivals:
        gap = _gap(second.mean_loss, best.mean_loss)
        return (
            f"Every other is ruled out {confidence}, by one-sided tests. "
            f"Next is {names[second.name]}, with {gap} in {result.loss_title}."
        )
    if len(rivals) > _MOST_NAMED:
        rivals[_MOST_NAMED - 1 :] = [f"{len(rivals) - _MOST_NAMED + 1} others"]
    listed = " or ".join(filter(None, [", ".join(rivals[:-1]), rivals[-1]]))
    lead = f"{names[best.name]} has the lowest {result.loss_title}, but cannot be told from "
    lead += f"{listed} {confidence}."
    return f"{lead} {_out_of_turn(result, names)}".rstrip()


def _out_of_turn(result: Ranking, names: Names) -> str:
    """Return why a model is ruled out while one with a higher MSE is not."""
    last = max(rank for rank, model in enumerate(result.models) if model.in_best_set)
    for model in result.models[:last]:
        if model.beaten_by is not None:
            return (
                f"{names[model.name]} is ruled out before {names[result.models[last].name]}, which "
                f"has a higher {result.loss_title}, because it trails {names[model.beaten_by]} "
                "more steadily."
            )
    return ""


def _against_baseline(result: Ranking, subject: Subject) -> str:
    comparison = result.models[0].comparison
    if comparison is None:
        return ""
    return (
        f"{sentences.verdict(comparison, subject, None)} {sentences.evidence(result, comparison)}"
    )


def _gap(mse: float, least: float) -> str:
    return wording.percent((mse - least) / least) if least else f"{mse:+.4g}"


def _figures(result: Ranking, digits: int) -> list[KeyFigure]:
    best = result.models[0]
    count = f"{sum(model.in_best_set for model in result.models)} of {len(result.models)}"
    field = "mse" if result.loss == "squared" else "mean_loss"
    figures = [
        sentences.rows_figure(result),
        KeyFigure("best_set", "Could be the best", count),
        KeyFigure(field, f"Lowest {result.loss_title}", numbers.number(best.mean_loss, digits)),
    ]
    if best.comparison is not None:
        baseline = numbers.number(best.comparison.baseline_mean_loss, digits)
        figures.append(KeyFigure(f"baseline_{field}", f"Baseline {result.loss_title}", baseline))
    return figures


def _ranking(result: Ranking, names: Names, subject: Subject, room: Room) -> Section:
    best = result.models[0]
    shown, heading = result.models[: room.models], sentences.loss_heading(result)
    columns = [
        TextColumn("Model", "label"),
        TextColumn(sentences.rmse_name(result)),
        TextColumn("Mean of series" if result.loss == "squared" else f"{heading} by series"),
        TextColumn(sentences.mae_name(result), is_extra=result.loss != "absolute"),
        TextColumn(heading),
        TextColumn(f"{heading} vs best"),
        interval_column(result.confidence),
        TextColumn("Could be best", "word"),
        *change_columns(result.confidence, f"{heading} vs baseline"),
    ]
    rows = [_model_row(model, names[model.name], result) for model in shown]
    left_out = ""
    if hidden := result.models[len(shown) :]:
        rivals = sum(model.in_best_set for model in hidden)
        left_out = (
            f"Left out: {numbers.counted(len(hidden), 'model')} with a higher {result.loss_title}, "
            f"of which {rivals or 'none'} could be the best."
        )
    lead = (
        "Models are compared on the same rows, so one can be ruled out though its RMSE's own "
        "interval overlaps that of the best."
    )
    plot = Plot(f"{sentences.rmse_name(result)} (dashed: the lowest)", best.scores.rmse)
    if best.comparison is not None:
        lead += f" Verdicts are against {subject.baseline}, and allow for the number of models."
        title = f"{sentences.rmse_name(result)} (dashed: the baseline's)"
        plot = Plot(title, best.comparison.baseline_mse**0.5)
    left_out = f"{on_luck(rows, len(result.models), 'models')} {left_out}".strip()
    table = TextTable(
        columns, rows, plot if result.loss == "squared" else None, left_out
    ).without_empty_columns()
    return Section("Ranking", lead, table, rule="require_better")


def _model_row(model: RankedModel, name: str, result: Ranking) -> Row:
    best = result.models[0]
    scores = model.scores
    low, high = numbers.roots(model.mse_interval) or [scores.rmse] * 2
    by_series = model.cluster_mean_rmse if result.loss == "squared" else model.cluster_mean_loss
    cells = [
        name,
        scores.rmse,
        by_series if result.season else None,
        scores.mae,
        model.mean_loss if sentences.has_own_figure(result) else None,
        "" if model is best else _gap(model.mean_loss, best.mean_loss),
        numbers.percent_interval(model.gap_interval),
        "yes" if model.in_best_set else "no",
        *change_cells(model.comparison, result.confidence),
    ]
    tone: Tone = "good" if model.in_best_set else "neutral"
    if model.comparison is not None:
        tone = sentences.TONES[model.comparison.verdict]
    return Row(cells, tone, Range(scores.rmse, low, high, must_fit=model.in_best_set))


def _segments(result: Ranking, names: Names, room: Room) -> list[Section]:
    if not result.segments:
        return []

    def loss(segment: RankedSegment) -> float:
        return segment.mean_loss[result.best] - min(segment.mean_loss.values())

    shown = selection.chosen(
        result.segments,
        room.segments,
        result.ordered_columns,
        importance=lambda segment: (segment.n * loss(segment), segment.n),
        badness=lambda segment: (loss(segment),),
    )
    shown_as = sentences.rmse_name(result) if result.loss == "squared" else result.loss_title
    columns = [
        TextColumn("Segment", "label"),
        TextColumn("Rows"),
        TextColumn(f"Winner's {shown_as}"),
        TextColumn("Lowest here", "label"),
        TextColumn(f"Its {shown_as}"),
        TextColumn(f"Winner's {result.loss_title} vs it"),
    ]
    segment_names = selection.SegmentNames(result.segments, room.label)
    rows = [
        Row(
            [
                segment_names.of(segment.column, segment.value),
                *_segment_cells(segment, result, names),
            ],
            group=segment_names.columns[segment.column],
        )
        for segment in shown
    ]
    left_out = selection.left_out(result.segments, shown, "where the winner loses less in all")
    lead = (
        f"The winner, {names[result.best]}, beside the model with the lowest {result.loss_title} "
        "in each segment. These gaps are not tested, and chance alone makes some."
    )
    return [
        Section("Segments", lead, TextTable(columns, rows, None, left_out).without_empty_columns())
    ]


def _segment_cells(segment: RankedSegment, result: Ranking, names: Names) -> list[object]:
    losses, winner = segment.mean_loss, result.best
    power = 0.5 if result.loss == "squared" else 1  # so that it is in the target's units
    lowest = min(losses, key=lambda name: (losses[name], name != winner))
    return [
        f"{segment.n:,}",
        losses[winner] ** power,
        names[lowest],
        losses[lowest] ** power,
        "" if lowest == winner else _gap(losses[winner], losses[lowest]),
    ]
