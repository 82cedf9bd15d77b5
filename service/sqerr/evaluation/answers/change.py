"""When a model's error changed."""

import math

import numpy as np

from sqerr.evaluation.accumulators.hash_sample import DistinctTimes
from sqerr.evaluation.accumulators.timeline import Timeline
from sqerr.evaluation.accumulators.times import TimeSums
from sqerr.evaluation.answers.judge import Fields, Judge
from sqerr.evaluation.losses import BASELINE_SQUARED, SQUARED
from sqerr.evaluation.results import Change, WorstRun
from sqerr.evaluation.summary import Breakdown
from sqerr.numerics.arrays import Floats
from sqerr.numerics.change import MseSeries


def change_fields(judge: Judge) -> Fields:
    """Return the step in the timeline or, if there is none, the least that could have been seen."""
    whole = (judge.summary.compared if judge.can_compare else judge.summary).whole
    timeline, times = whole.get(Timeline), whole.get(DistinctTimes)
    fields: Fields = {"change": None, "detectable_change": None, "worst_run": None}
    if timeline is None or times is None:
        return fields
    own, other = timeline.moments[SQUARED], timeline.moments.get(BASELINE_SQUARED)
    weights = np.ldexp(own.weight, own.weight_exponent - own.weight_exponent.max())
    series = MseSeries(own.count * 1.0, weights, own.mean, other.mean if other else None)
    risk = 1 - judge.confidence
    if (p_value := series.p_value()) >= risk:
        worst_run = _worst_run(timeline, times, series)
        return fields | {"detectable_change": series.detectable_ratio(risk), "worst_run": worst_run}
    at, starts = series.likeliest_step(), timeline.first
    if finer := _finer(whole, series):
        series, starts = finer
        first, last = starts.searchsorted([timeline.first[at - 1], timeline.last[at]], "right")
        at = series.likeliest_step(int(first), int(last) - 1)
    ratio = series.ratio(at)
    time = times.scale.spell(starts[at])
    change = Change(time=time, ratio=ratio if math.isfinite(ratio) else None, p_value=p_value)
    return fields | {"change": change}


def _finer(whole: Breakdown, spans: MseSeries) -> tuple[MseSeries, Floats] | None:
    """Return a finer series than the timeline, with its times, to date a step within a span."""
    sums = whole.get(TimeSums)
    statistics = [SQUARED] if spans.baseline_mse is None else [SQUARED, BASELINE_SQUARED]
    if not sums or len(sums.cells.place) <= len(spans.mse) or {*statistics} - {*sums.cells.z}:
        return None
    share, z = sums.cells.share, sums.cells.z
    mses = (np.fmax(whole.moments[each].mean + z[each] / share, 0) for each in statistics)
    return MseSeries(share, share, *mses), sums.cells.place


def _worst_run(timeline: Timeline, times: DistinctTimes, series: MseSeries) -> WorstRun | None:
    if (found := series.worst_run()) is None:
        return None
    first, last, ratio = found
    start, end = map(times.scale.spell, (timeline.first[first], timeline.last[last]))
    return WorstRun(start=start, end=end, ratio=ratio if math.isfinite(ratio) else None)
