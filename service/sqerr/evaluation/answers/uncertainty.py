"""Whether a model's own intervals are as wide as its errors need."""

import math

import numpy as np

from sqerr.evaluation.answers.judge import Fields, Judge
from sqerr.evaluation.inference.t_test import mse_intervals, quantiles
from sqerr.evaluation.losses import LOG_SIGMA, STANDARDIZED, WIDTH, WITHIN, WITHIN_OWN, Statistic
from sqerr.evaluation.results import IntervalCoverage, Uncertainty, WidthVerdict

_LENDER = 0.8  # a wider interval misses too few rows to show how its misses cluster


def uncertainty(judge: Judge) -> Uncertainty | None:
    """Judge the model's own intervals, or return None if it gave neither `sigma` nor bounds."""
    layout, moments = judge.summary.layout, judge.summary.whole.moments
    if layout.level is None:
        return None
    fields: Fields = dict.fromkeys(
        ["sigma_factor", "sigma_factor_interval", "mean_nll", "mean_width"]
    )
    if "sigma" not in layout.fields:
        own = _coverage(judge, WITHIN_OWN, layout.level)
        shortfall = own.interval and [layout.level - end for end in own.interval[::-1]]
        fields["mean_width"] = moments[WIDTH].mean.item()
        return Uncertainty(verdict=_verdict(shortfall), coverage=[own], **fields)
    mean = moments[STANDARDIZED].mean
    errors = judge.dependence.errors_of_mean(judge.summary, judge.summary.whole, STANDARDIZED)
    ends = np.sqrt(mse_intervals(mean, errors, judge.confidence)[0]).tolist()
    interval = None if math.isnan(ends[0]) else ends
    nll = (math.log(2 * math.pi) + mean.item()) / 2 + moments[LOG_SIGMA].mean.item()
    fields.update(sigma_factor=math.sqrt(mean.item()), sigma_factor_interval=interval, mean_nll=nll)
    return Uncertainty(
        verdict=_verdict(interval and [end - 1 for end in interval]),
        coverage=[_coverage(judge, statistic, level) for level, statistic in WITHIN.items()],
        **fields,
    )


def _verdict(shortfall: list[float] | None) -> WidthVerdict:
    """Return the verdict. `shortfall` is an interval that lies above 0 for too narrow a model."""
    low, high = shortfall or (0, 0)
    return "too_narrow" if low > 0 else "too_wide" if high < 0 else "inconclusive"


def _coverage(judge: Judge, statistic: Statistic, level: float) -> IntervalCoverage:
    """Return the coverage with Wilson's interval, on the effective number of independent rows."""
    share = min(judge.summary.whole.moments[statistic].mean.item(), 1.0)
    measures = [statistic, WITHIN[_LENDER]] if level > _LENDER else [statistic]
    # This is the squared quantile over the number of rows.
    reach = float(np.max([_reach(judge, each) for each in measures]))
    if math.isnan(reach):
        return IntervalCoverage(level=level, observed=share, interval=None)
    centre, half = share + reach / 2, math.sqrt(reach * share * (1 - share) + reach**2 / 4)
    ends = [max((centre - half) / (1 + reach), 0.0), min((centre + half) / (1 + reach), 1.0)]
    return IntervalCoverage(level=level, observed=share, interval=ends)


def _reach(judge: Judge, statistic: Statistic) -> float:
    whole = judge.summary.whole
    share = whole.moments[statistic].mean.item()
    spread = share * (1 - share)
    found = []
    for error in judge.dependence.errors_of_mean(judge.summary, whole, statistic):
        # Where all rows agree, nothing shows that those of one cluster or time are more than one.
        rows = spread / error.value**2 if spread > 0 else error.units
        found.append(quantiles(error, judge.confidence) ** 2 / np.minimum(rows, whole.counts))
    return float(np.max(found))
