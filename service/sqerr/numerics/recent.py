"""Whether the latest times are worse than the typical time of a reference period.

A few stormy days make the reference's MSE so uncertain that nothing can exceed it. So the means of
the times' cube roots are compared. This was tuned by trial, and is no published method.
"""

import math
from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import SMALLEST, Floats
from sqerr.numerics.persistence import inflation, persistence

# In spans of the reference, which cannot show how shorter ones differ, as a day's last hour does.
_SHORTEST_RUN = 0.9


class Spans(NamedTuple):
    """Spans of time in order, each with its weight, its MSE and that MSE's standard error."""

    weights: Floats
    mse: Floats
    errors: Floats

    def joined(self, count: int, start: int = 0) -> "Spans":
        """Return the spans from `start` on, joined into so many of nearly equal length."""
        weights, mse, errors = (each[start:] for each in self)
        cuts = np.arange(count) * len(mse) // count
        total = np.add.reduceat(weights, cuts)
        shares = weights / total.repeat(np.diff(cuts, append=len(mse)))
        means = np.add.reduceat(shares * mse, cuts)
        return Spans(total, means, np.hypot.reduceat(shares * errors, cuts))


class Run(NamedTuple):
    """A run is the spans from `start` on. Its MSE is relative to the reference's typical one."""

    start: int
    ratio: float
    low: float
    high: float
    evidence: float  # the standard errors by which it lies above the limit
    detectable: float  # from which on its low end would lie above the limit


def recent_runs(
    reference: Floats, now: Spans, length: float, limit: float, risk: float
) -> list[Run]:
    """Return each run that ends with the last span, the longest first.

    `reference` has the MSEs of the earlier spans, not all 0. One of `now` is `length` times as long
    as one of those. Each end of an interval errs with the given risk.
    """
    from scipy.special import stdtrit

    past, count = np.cbrt(reference), len(reference)
    typical = past.mean()
    centred = past / typical - 1
    rho = persistence(centred[1:] @ centred[:-1] / (centred @ centred + SMALLEST), count)
    factor = float(inflation(rho, count))
    variance = centred @ centred / (count - factor)  # of one span
    of_typical = variance * factor / count
    quantile = float(-stdtrit(max((count - 1) / math.sqrt(factor), 1), risk))
    bar = math.cbrt(limit)
    runs: list[Run] = []
    for start in range(len(now.mse)):
        left = len(now.mse) - start
        spans = left * length
        if runs and spans < _SHORTEST_RUN:
            break
        # An MSE of fewer rows has a lower cube root, so the run is cut as the reference was.
        _, mse, errors = now.joined(min(max(round(spans), 1), left), start)
        roots = np.cbrt(mse) / typical
        mean = float(roots.mean())
        # A time's own error keeps one wild row, or a thin day, from raising an alarm.
        own = float(np.linalg.norm(roots * errors / (3 * mse + SMALLEST))) / len(roots)
        usual = variance * float(inflation(rho, max(spans, 1))) / spans
        error = math.sqrt(max(usual, own**2) + of_typical)
        ends = max(mean - quantile * error, 0), mean + quantile * error
        least = max(
            bar + quantile * math.sqrt(usual + of_typical),
            _clearing(bar, quantile * own / (mean or 1), quantile**2 * of_typical),
        )
        ratio, low, high, detectable = np.power([mean, *ends, least], 3).tolist()
        runs.append(Run(start, ratio, low, high, (mean - bar) / (error + SMALLEST), detectable))
    return runs


def _clearing(bar: float, slope: float, variance: float) -> float:
    """Return the m at which m − √((slope · m)² + variance) reaches the bar."""
    rest = 1 - slope**2
    return (bar + math.sqrt((slope * bar) ** 2 + variance * rest)) / rest if rest > 0 else math.inf
