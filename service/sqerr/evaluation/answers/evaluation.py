"""Finish a summary of one model into the answer of evaluate and merge."""

import math

from sqerr.evaluation import wording
from sqerr.evaluation.accumulators.hash_sample import DistinctTimes
from sqerr.evaluation.accumulators.listed_rows import RegressedRows, WorstRows
from sqerr.evaluation.accumulators.timeline import Timeline
from sqerr.evaluation.answers import limits, notes, reasons
from sqerr.evaluation.answers.advice import advice
from sqerr.evaluation.answers.change import change_fields
from sqerr.evaluation.answers.drift import drift
from sqerr.evaluation.answers.findings import findings
from sqerr.evaluation.answers.judge import Contest, Fields, Judge
from sqerr.evaluation.answers.segments import far_off, segments
from sqerr.evaluation.answers.uncertainty import uncertainty
from sqerr.evaluation.decomposition import Calibration, Decomposition
from sqerr.evaluation.gate.percentages import fraction_of
from sqerr.evaluation.gate.rule import Evidence
from sqerr.evaluation.losses import CANDIDATE, ERROR, SQUARED, WITHIN_OWN
from sqerr.evaluation.requests import EvaluationOptions
from sqerr.evaluation.results import Evaluation
from sqerr.evaluation.searched_rows import SearchedRows
from sqerr.evaluation.summary import Summary


def evaluation_of(
    summary: Summary,
    options: EvaluationOptions,
    calibration: Calibration | None = None,
    searched: SearchedRows | None = None,
) -> Evaluation:
    """Return the answer. Only rows that are all at hand have a calibration."""
    judge = Judge.of(summary, options.confidence)
    whole = summary.whole
    scores = judge.scores(CANDIDATE)
    interval = judge.mse_intervals(CANDIDATE, whole)[0]
    comparison = None
    if judge.can_compare:
        [[comparison]] = judge.comparisons([Contest(CANDIDATE, summary.compared.whole)])
    found, search = findings(judge, searched) if searched else (None, None)
    drifted = None
    if options.reference is not None:
        allowed = 1 + fraction_of(vars(options)["max_drift"] or 0)
        drifted = drift(judge, options.reference, options.looks, allowed)
    fields = {
        "comparison": comparison,
        "scores": scores,
        "cluster_mean_rmse": judge.cluster_mean_rmse(CANDIDATE),
        **judge.loss_fields(CANDIDATE),
        "uncertainty": uncertainty(judge),
        "mse_interval": interval,
        "rmse_interval": [math.sqrt(end) for end in interval] if interval else None,
        "decomposition": Decomposition.of(scores.mse, whole.moments[ERROR], calibration),
        "segments": list(segments(judge)),
        "timeline": _timeline(summary),
        **change_fields(judge),
        "drift": drifted,
        "findings": found,
        "slice_search": search,
        "worst_rows": _rows(summary, whole.get(WorstRows))[: options.worst_rows],
        "regressed_rows": _rows(summary, whole.get(RegressedRows))[: options.worst_rows],
    }
    result = Evaluation.model_validate(judge.common_fields(CANDIDATE) | fields)
    result.advice = advice(judge, CANDIDATE, result.comparison)
    if any(options.rules()):
        result.gate = options.gate(_evidence(result, judge), reasons.gap(summary))
    result.notes = list(notes.of_evaluation(result, options, judge))
    return result


def _evidence(result: Evaluation, judge: Judge) -> Evidence:
    summary, compared = judge.summary, judge.summary.compared
    evidence = judge.evidence(CANDIDATE, result.scores, result.comparison)._replace(
        segments=result.segments,
        findings=result.findings or (),
        slice_search=result.slice_search,
        drift=result.drift,
    )
    if level := summary.layout.level:
        evidence = evidence._replace(
            coverage=(level, summary.whole.moments[WITHIN_OWN].mean.item())
        )
    if not judge.can_compare:
        return evidence
    [is_worse] = limits.are_plainly_worse(
        compared, [compared.whole], limits.OF_ALL_ROWS, judge.confidence
    )
    places = far_off(summary) if summary.overlap else set()
    since = limits.plainly_worse_from(compared, judge.confidence)
    times = summary.whole.get(DistinctTimes)
    return evidence._replace(
        is_plainly_worse=bool(is_worse[0]),
        worse_from=wording.time(times.scale.spell(since)) if times and since is not None else None,
        far_off=[each for each in result.segments if (each.column, each.value) in places],
    )


def _timeline(summary: Summary) -> list[Fields] | None:
    timeline, times = summary.whole.get(Timeline), summary.whole.get(DistinctTimes)
    if timeline is None or times is None:
        return None
    baseline_mses = timeline.baseline_mses(summary.compared.whole.get(Timeline))
    return [
        {
            "start": times.scale.spell(timeline.first[at]),
            "end": times.scale.spell(timeline.last[at]),
            "n": int(timeline.moments[SQUARED].count[at]),
            "mse": timeline.moments[SQUARED].mean[at],
            "baseline_mse": baseline_mse,
            "mean_error": timeline.moments[ERROR].mean[at],
        }
        for at, baseline_mse in enumerate(baseline_mses)
    ]


def _rows(summary: Summary, listed: WorstRows | RegressedRows | None) -> list[Fields]:
    total = summary.whole.moments[SQUARED]
    mse = total.mean.item()
    found = []
    for row in listed.rows if listed else []:
        fields = row._asdict()
        weight = math.ldexp(fields.pop("weight"), -total.weight_exponent.item())
        share = weight / total.weight.item() * (row.error * row.error) / mse if mse else None
        found.append(fields | {"share": share})
    return found
