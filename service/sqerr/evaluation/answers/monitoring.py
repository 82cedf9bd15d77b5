"""When a model's error changed, and how it compares with that of an earlier period."""

import math
from dataclasses import replace

import numpy as np

from sqerr.errors import problem, rewording
from sqerr.evaluation.accumulators.hash_sample import DistinctTimes
from sqerr.evaluation.accumulators.records import Json
from sqerr.evaluation.accumulators.timeline import Timeline
from sqerr.evaluation.accumulators.times import TimeSums
from sqerr.evaluation.answers.judge import Fields, Judge
from sqerr.evaluation.formats import load
from sqerr.evaluation.inference.dependence import distinct_times
from sqerr.evaluation.inference.t_test import mse_intervals, quantiles
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.losses import BASELINE_SQUARED, SQUARED
from sqerr.evaluation.results import Change, Drift, Verdict
from sqerr.evaluation.summary import Breakdown, Summary
from sqerr.numerics.arrays import Floats
from sqerr.numerics.change import FEWEST_SPANS, Series, ratio_interval, usual_reach


def change_fields(judge: Judge) -> Fields:
    """Return the step in the timeline or, where none is shown, the least that would have been."""
    whole = (judge.summary.compared if judge.can_compare else judge.summary).whole
    timeline, times = whole.get(Timeline), whole.get(DistinctTimes)
    if timeline is None or times is None:
        return {"change": None, "detectable_change": None}
    own, other = timeline.moments[SQUARED], timeline.moments.get(BASELINE_SQUARED)
    weights = np.ldexp(own.weight, own.weight_exponent - own.weight_exponent.max())
    series = Series(own.count * 1.0, weights, own.mean, other.mean if other else None)
    risk = 1 - judge.confidence
    if (p_value := series.p_value()) >= risk:
        return {"change": None, "detectable_change": series.detectable_ratio(risk)}
    at, starts = series.likeliest_step(), timeline.first
    if finer := _finer(whole, series):
        series, starts = finer
        first, last = starts.searchsorted([timeline.first[at - 1], timeline.last[at]], "right")
        at = series.likeliest_step(int(first), int(last) - 1)
    ratio = series.ratio(at)
    time = times.scale.spell(starts[at])
    change = Change(time=time, ratio=ratio if math.isfinite(ratio) else None, p_value=p_value)
    return {"change": change, "detectable_change": None}


def _finer(whole: Breakdown, spans: Series) -> tuple[Series, Floats] | None:
    """The sums by time, with their first times, where they can date a step within a span."""
    sums = whole.get(TimeSums)
    statistics = [SQUARED] if spans.baseline_mse is None else [SQUARED, BASELINE_SQUARED]
    if not sums or len(sums.cells.place) <= len(spans.mse) or {*statistics} - {*sums.cells.z}:
        return None
    share, z = sums.cells.share, sums.cells.z
    mses = (np.fmax(whole.moments[each].mean + z[each] / share, 0) for each in statistics)
    return Series(share, share, *mses), sums.cells.place


def drift(judge: Judge, stored: Json, looks: int) -> Drift:
    """Return the MSE against that of the reference. The looks share the risk."""
    now, then = judge.summary, load(stored, "/reference")
    if _units(now.layout) != _units(then.layout):
        detail = (
            f"its errors are {_units(then.layout)}, and these are {_units(now.layout)}. "
            "Summarize both periods with the same `scale`, `history` and `transform`."
        )
        raise problem("conflicting-fields", detail, "/reference")
    confidence = 1 - (1 - judge.confidence) / looks
    # A few days cannot show how days differ, and a step within this period is no chance.
    usual = then if len(_span_mses(then)) >= min(FEWEST_SPANS, len(_span_mses(now))) else now
    with rewording(lambda fault: replace(fault, pointer="/reference")):
        earlier = _with_interval(Judge.of(then, confidence), usual)
    later = _with_interval(replace(judge, confidence=confidence), usual)
    mse, reference_mse = float(later[1]), float(earlier[1])
    low, high = ratio_interval(later, earlier) if mse and reference_mse else (math.nan, math.nan)
    if mse == 0 < earlier[0]:
        low = high = 0.0
    verdict: Verdict = "inconclusive"
    if low > 1 or reference_mse == 0 < later[0]:
        verdict = "worse"
    elif high < 1:
        verdict = "better"
    return Drift(
        reference_mse=reference_mse,
        relative_change=mse / reference_mse - 1 if reference_mse else None,
        relative_interval=[low - 1, high - 1 if high < math.inf else None] if low >= 0 else None,
        verdict=verdict,
    )


def _units(layout: Layout) -> str:
    words = [f"transformed by {layout.transform}"] if layout.transform else []
    if "scale" in layout.fields:
        words.append(f"scaled over a season of {layout.season}" if layout.season else "scaled")
    return " and ".join(words) or "plain"


def _span_mses(summary: Summary) -> Floats:
    timeline = summary.whole.get(Timeline)
    return timeline.moments[SQUARED].mean if timeline else np.empty(0)


def _with_interval(judge: Judge, usual: Summary) -> Floats:
    """The low end, the MSE and the high end, where times differ as those of `usual` do."""
    summary, dependence, spans, reach = judge.summary, judge.dependence, _span_mses(usual), 0.0
    is_own_measure = summary is usual and len(spans) >= FEWEST_SPANS
    if len(spans) and not is_own_measure and not summary.layout.is_independent:
        groupings = tuple(each for each in dependence.groupings if each.kind != "time")
        dependence = replace(dependence, groupings=groupings)
        # Each count can overstate the length: times may be finer, and days may have more rows.
        times = distinct_times(usual)
        share = max(min(distinct_times(summary) / times, summary.n / usual.n), 1 / times)
        reach = usual_reach(spans, share * len(spans), judge.confidence)
    mses = summary.whole.moments[SQUARED].mean
    errors = dependence.errors_of_mean(summary, summary.whole, SQUARED)
    ((low, high),) = mse_intervals(mses, errors, judge.confidence)
    # A few huge errors take the low end to 0, which would hide any rise, but not on the log scale.
    own_reach = np.max([quantiles(each, judge.confidence) * each.value for each in errors])
    mse = mses[0]
    low = np.maximum(low, mse * np.exp(-own_reach / (mse or 1)))
    return np.array([min(low, mse * np.exp(-reach)), mse, max(high, mse * np.exp(reach))])
