"""Finish a summary into the answer of an evaluation."""

import math
from collections.abc import Iterator, Sequence

from sqerr.evaluation import cautions, gate
from sqerr.evaluation.decomposition import Calibration, Decomposition
from sqerr.evaluation.figures import ABSOLUTE, BASELINE_SQUARED, CANDIDATE, ERROR, SQUARED
from sqerr.evaluation.judge import Contest, Fields, Judge
from sqerr.evaluation.listed_rows import ListedRow
from sqerr.evaluation.requests import EvaluationOptions
from sqerr.evaluation.results import Evaluation
from sqerr.evaluation.summary import Summary


def finish(
    summary: Summary, options: EvaluationOptions, calibration: Calibration | None
) -> Evaluation:
    judge = Judge(summary, options.confidence)
    whole = summary.scored.whole
    scores = judge.scores(CANDIDATE)
    interval = judge.mse_intervals(CANDIDATE, whole)[0]
    comparison = None
    if judge.can_compare:
        [[comparison]] = judge.comparisons([Contest(CANDIDATE, summary.compared.whole)])
    fields = {
        "comparison": comparison,
        "scores": scores,
        "mse_interval": interval,
        "rmse_interval": [math.sqrt(end) for end in interval] if interval else None,
        "decomposition": Decomposition.of(scores.mse, whole.figures[ERROR], calibration),
        "segments": list(_segments(judge)),
        "timeline": _timeline(summary),
        "worst_rows": _rows(summary, summary.worst[: options.worst_rows]),
        "regressed_rows": _rows(summary, summary.regressed[: options.worst_rows]),
    }
    result = Evaluation.model_validate(judge.common_fields() | fields)
    result.gate = gate.of_evaluation(result, options, judge)
    result.notes = list(cautions.of_evaluation(result, options, judge))
    return result


def _segments(judge: Judge) -> Iterator[Fields]:
    summary = judge.summary
    total = summary.scored.whole.figures[SQUARED]
    comparisons = _segment_comparisons(judge)
    for name, column in summary.scored.segments.items():
        squared = column.figures[SQUARED]
        unknown = [None] * len(column.labels)
        is_old = summary.has_format_1_shard
        counts = squared.count.tolist()
        mses = squared.mean.tolist()
        mean_errors = column.figures[ERROR].mean.tolist()
        maes = unknown if is_old else column.figures[ABSOLUTE].mean.tolist()
        intervals = unknown if is_old else judge.mse_intervals(CANDIDATE, column)
        shares = (squared.weight_over(total) * (squared.mean / total.mean)).tolist()
        for at in summary.listed_order(name):
            comparison = comparisons.get((name, column.labels[at]))
            if comparison:
                is_worse = _is_plainly_worse(summary, counts[at], mses[at], comparison)
                comparison["plainly_worse"] = is_worse
            yield {
                "column": name,
                "value": column.labels[at],
                "n": counts[at],
                "mse": mses[at],
                "rmse": math.sqrt(mses[at]),
                "mae": maes[at],
                "mse_interval": intervals[at],
                "mean_error": mean_errors[at],
                "share": shares[at] if total.mean[0] else None,
                "comparison": comparison,
            }


def _segment_comparisons(judge: Judge) -> dict[tuple[str, str | None], Fields]:
    """By column and label, for the segments in which the baseline predicted a row."""
    compared = judge.summary.compared
    if not (judge.can_compare and compared.segments):
        return {}
    by_column = judge.comparisons([Contest(CANDIDATE, c) for c in compared.segments.values()])
    return {
        (name, label): fields
        for (name, column), comparisons in zip(compared.segments.items(), by_column, strict=True)
        for label, fields in zip(column.labels, comparisons, strict=True)
    }


def _is_plainly_worse(summary: Summary, rows: int, mse: float, compared: Fields) -> bool:
    """On the compared rows or on all of them, so that a gap in the baseline hides nothing."""
    overall = summary.compared.whole.figures[BASELINE_SQUARED].mean.item()
    bar = max(compared["baseline_mse"], overall)
    on_compared = gate.is_plainly_worse(compared["n"], compared["mse"], bar)
    return on_compared or gate.is_plainly_worse(rows, mse, bar)


def _timeline(summary: Summary) -> list[Fields] | None:
    timeline = summary.scored.timeline
    compared = summary.compared.timeline
    if timeline is None or compared is None or summary.time_scale is None:
        return None
    return [
        {
            "start": summary.time_scale.spell(timeline.first[at]),
            "end": summary.time_scale.spell(timeline.last[at]),
            "n": int(timeline.figures[SQUARED].count[at]),
            "mse": timeline.figures[SQUARED].mean[at],
            "baseline_mse": baseline_mse,
            "mean_error": timeline.figures[ERROR].mean[at],
        }
        for at, baseline_mse in enumerate(timeline.baseline_mses(compared))
    ]


def _rows(summary: Summary, rows: Sequence[ListedRow]) -> list[Fields]:
    total = summary.scored.whole.figures[SQUARED]
    mse = total.mean.item()
    weight = total.weight.item()
    exponent = total.weight_exponent.item()
    return [
        {
            "row": row.row,
            "row_id": row.row_id,
            "source": row.source,
            "y_true": row.y_true,
            "y_pred": row.y_pred,
            "baseline": row.baseline,
            "segments": row.segments,
            "share": math.ldexp(row.weight, -exponent) / weight * row.squared / mse
            if mse
            else None,
        }
        for row in rows
    ]
