"""How a model's error compares with that of an earlier period."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sqerr.errors import listed, problem, rewording
from sqerr.evaluation.accumulators.hash_sample import DistinctTimes
from sqerr.evaluation.accumulators.records import Json
from sqerr.evaluation.accumulators.timeline import Timeline
from sqerr.evaluation.answers.judge import Judge
from sqerr.evaluation.formats import load
from sqerr.evaluation.inference.dependence import distinct_times
from sqerr.evaluation.inference.independent import by_row
from sqerr.evaluation.inference.standard_error import StandardError
from sqerr.evaluation.inference.t_test import mse_intervals, quantiles
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.losses import SQUARED
from sqerr.evaluation.results import Drift, RecentDrift, Verdict
from sqerr.evaluation.summary import Summary
from sqerr.numerics.arrays import Floats
from sqerr.numerics.change import FEWEST_SPANS, ratio_interval, usual_reach
from sqerr.numerics.persistence import FEWEST_TIMES
from sqerr.numerics.recent import Run, Spans, recent_runs
from sqerr.schema.labels.instants import DAY
from sqerr.schema.origins import column_names
from sqerr.schema.times import TimeScale

_DOUBLED = 2.0


def drift(judge: Judge, stored: Json, looks: int, limit: float) -> Drift:
    """Compare the MSE with that of the reference.

    `looks` is the number of such checks that share the risk of a false alarm. `limit` is the ratio
    that the gate allows, or 1.
    """
    now, then = judge.summary, load(stored, "/reference")
    check_same_target(now.names, stored)
    _check_same_units(now.layout, then.layout)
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
    ratio = mse / reference_mse if reference_mse else math.inf if mse else 1.0
    runs, is_high = _recent_runs(now, then, limit, 1 - confidence) if reference_mse else ([], False)
    # Where the reference shows how times differ, one of them may be as bad as its worst.
    doubled = _DOUBLED * (_span_mses(then).max() / reference_mse if runs else 1)
    plain_bar = max(doubled, limit * _plain_reach(now, then, confidence))
    bars = [plain_bar, limit * ratio / low if low > 0 else math.inf]
    detectable = min(bars + [run.detectable for run in runs[:1]])
    verdict: Verdict = "inconclusive"
    if low > 1 or reference_mse == 0 < later[0]:
        verdict = "worse"
    elif high < 1:
        verdict = "better"
    return Drift(
        reference_mse=reference_mse,
        relative_change=ratio - 1 if reference_mse else None,
        relative_interval=[low - 1, _as_change(high)] if low >= 0 else None,
        verdict=verdict,
        recent=_recent(now, runs) if runs else None,
        plainly_worse=ratio >= plain_bar or is_high,
        detectable_change=_as_change(detectable),
    )


def check_same_target(names: Mapping[str, str], reference: Json) -> None:
    """Refuse a reference whose target has another name. A table's name before it may differ."""
    stored = reference.get("names")
    own, other = (
        [name for name in column_names(each, "y_true") if name != "y_true"]
        for each in (names, stored if isinstance(stored, dict) else {})
    )
    spelled = [{str(n).rpartition(".")[2].strip().casefold() for n in x} for x in (own, other)]
    if own and other and spelled[0] != spelled[1]:
        detail = (
            f"its target is {listed(list(map(str, other)), 5)}, and this one is {listed(own, 5)}. "
            "Give the reference of this target or, if the column was renamed, its old name as "
            "y_true in `names`."
        )
        raise problem("conflicting-fields", detail, "/reference")


def _check_same_units(now: Layout, then: Layout) -> None:
    def units(layout: Layout) -> str:
        words = [f"transformed by {layout.transform}"] if layout.transform else []
        if "scale" in layout.fields:
            words.append(f"scaled over a season of {layout.season}" if layout.season else "scaled")
        if layout.season and not layout.loss.is_squared:
            words.append("by its absolute differences")
        return " and ".join(words) or "plain"

    if units(now) != units(then):
        detail = (
            f"its errors are {units(then)}, and these are {units(now)}. "
            "Summarize both periods with the same `scale`, `history`, `loss` and `transform`."
        )
        raise problem("conflicting-fields", detail, "/reference")


def _as_change(ratio: float) -> float | None:
    return ratio - 1 if ratio < math.inf else None


def _recent(now: Summary, runs: list[Run]) -> RecentDrift:
    timeline, scale = _timeline(now)
    surest = max(runs, key=lambda run: run.evidence)
    return RecentDrift(
        since=scale.spell(timeline.first[surest.start]),
        relative_change=surest.ratio - 1,
        relative_interval=[surest.low - 1, _as_change(surest.high)],
        detectable_change=_as_change(runs[-1].detectable),
    )


def _recent_runs(now: Summary, then: Summary, limit: float, risk: float) -> tuple[list[Run], bool]:
    """Return the runs of the latest times, and whether those have stayed plainly high.

    There are none unless both have times, and the reference enough to show how they differ.
    """
    earlier, later = _spans(then), _spans(now)
    if earlier is None or later is None or len(earlier.mse) < FEWEST_TIMES:
        return [], False
    length = _span_length(now, then)
    # Hours differ by the time of day, and far more wildly than days do, so they are joined.
    count = max(round(min(len(earlier.mse) / max(length, 1), _days(then))), FEWEST_TIMES)
    earlier, length = earlier.joined(count), length * count / len(earlier.mse)
    runs = recent_runs(earlier.mse, later, length, limit, risk)
    return runs, _has_stayed_high(earlier, later, length, limit)


def _has_stayed_high(earlier: Spans, later: Spans, length: float, limit: float) -> bool:
    """Return whether each of the latest spans has twice the MSE of most of the reference's.

    A holiday in the reference can blunt every test, but it hardly moves the upper quartile.
    """
    start = len(later.mse) - math.ceil(FEWEST_TIMES / min(length, 1))
    bar = _DOUBLED * limit * np.quantile(earlier.mse, 0.75)
    return start >= 0 and bool(later.joined(FEWEST_TIMES, start).mse.min() > bar)


def _timeline(summary: Summary) -> tuple[Timeline, TimeScale]:
    """Return those of a summary that is known to have times."""
    timeline, times = summary.whole.get(Timeline), summary.whole.get(DistinctTimes)
    assert timeline
    assert times
    return timeline, times.scale


def _days(summary: Summary) -> float:
    """Return over how many days its timestamps run, or infinity if those are few or none."""
    timeline, scale = _timeline(summary)
    days = (timeline.last[-1] - timeline.first[0]) // DAY + 1
    return days if scale.kind == "timestamp" and days >= FEWEST_TIMES else math.inf


def _spans(summary: Summary) -> Spans | None:
    timeline = summary.whole.get(Timeline)
    if timeline is None or summary.whole.get(DistinctTimes) is None:
        return None
    own = timeline.moments[SQUARED]
    if error := by_row(timeline.moments, SQUARED):
        errors = np.where(own.count > 1, error.value, math.sqrt(2) * own.mean)  # as if normal
    else:  # each span is then taken to vary as all the rows do
        errors = own.mean * _relative_error(summary).value * np.sqrt(summary.n / own.count)
    return Spans(own.weight_over(summary.whole.moments[SQUARED]), own.mean, errors)


def _span_length(now: Summary, then: Summary) -> float:
    """Return how long a span is now, in spans of the reference.

    Each count can overstate it: times may be finer now, and gaps may be longer.
    """
    times, steps, kinds = [], [], set()
    for summary in (now, then):
        timeline, scale = _timeline(summary)
        starts = timeline.first
        times.append(max(distinct_times(summary) / len(starts), 1))
        steps.append(float(np.median(np.diff(starts))) if len(starts) > 1 else math.inf)
        kinds.add(scale.kind == "number")
    return min(times[0] / times[1], steps[0] / steps[1] if len(kinds) == 1 else math.inf)


def _relative_error(summary: Summary) -> StandardError:
    """Return the standard error of the log MSE for independent rows."""
    mse, n = summary.whole.moments[SQUARED].mean, summary.whole.counts
    if (error := by_row(summary.whole.moments, SQUARED)) is None:
        return StandardError(np.sqrt(2 / n), n - 1.0, n, 0.0 * n)  # as for normal errors
    return error._replace(value=error.value / np.where(mse > 0, mse, 1))


def _plain_reach(now: Summary, then: Summary, confidence: float) -> float:
    """Return by what factor chance can raise the ratio of the two MSEs, for independent rows."""
    later, earlier = (
        (quantiles(error, confidence) * error.value).item()
        for error in map(_relative_error, (now, then))
    )
    # A few rows cannot show how they vary. If nothing changed, they vary as the reference's do.
    reach = np.hypot(np.fmin(later, earlier * math.sqrt(then.n / now.n)), earlier)
    return math.inf if np.isnan(reach) else float(np.exp(reach))


def _span_mses(summary: Summary) -> Floats:
    timeline = summary.whole.get(Timeline)
    return timeline.moments[SQUARED].mean if timeline else np.empty(0)


def _with_interval(judge: Judge, usual: Summary) -> Floats:
    """Return the MSE between the ends of its interval. `usual` shows how much times differ."""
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
