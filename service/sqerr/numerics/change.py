"""A step in a series of MSEs, and the ratio of two periods' MSEs.

See docs/reference/findings.md. The test is Shao and Zhang's (2010) self-normalised CUSUM, with
weights. Its allowance for persistence was chosen by simulation.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import SMALLEST, Floats, unit_scaled

FEWEST_SPANS = 12
# The upper quantiles of `cusum` for 128 independent normal values, and their tails. From 12 values
# on, they hardly move. The last continues the line through the two before it.
_QUANTILES = (0.0, 2.75, 4.35, 5.40, 6.35, 7.55, 8.45, 11.2, 13.9, 35.5)
_TAILS = (1.0, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 1e-3, 1e-4, 1e-12)
_MARGIN = 1.07  # without it, levels that follow AR(0.5) show a step in 6% of series
_T_TEST_NEEDS = 2.8  # standard errors, for a power of 80%
_RATIOS_TRIED = np.exp(np.geomspace(0.001, 7, 255))


class MseSeries(NamedTuple):
    """Spans of time in order, each with its rows, their total weight, and their MSEs."""

    counts: Floats
    weights: Floats
    mse: Floats
    baseline_mse: Floats | None = None

    def likeliest_step(self, first: int = 2, last: int = -2) -> int:
        """Return the span, from `first` to `last`, from which on the level differs most."""
        values = self._levels()
        share = np.cumsum(self.counts)[:-1] / self.counts.sum()
        total = np.cumsum(self.counts * (values - np.average(values, weights=self.counts)))[:-1]
        return first + int(
            (total**2 / (share * (1 - share)))[first - 1 : last % len(values)].argmax()
        )

    def ratio(self, at: int) -> float:
        """Return the MSE from span `at` on, divided by the MSE before it.

        With a baseline, each MSE is first divided by the baseline's. A single wild span is trimmed
        where it would turn a rise into a fall, or the reverse.
        """

        def of(own: Floats, other: Floats) -> float:
            own, other = (np.add.reduceat(self.weights * x, [0, at]) for x in (own, other))
            return float(own[1] * other[0] / (own[0] * other[1]))

        both = unit_scaled(self.mse), unit_scaled(self._base)
        ratio, trimmed = of(*both), of(*map(_trimmed, both))
        return trimmed if (ratio - 1) * (trimmed - 1) < 0 else ratio

    def p_value(self) -> float:
        """Return the p-value for one level throughout."""
        if len(self.mse) < FEWEST_SPANS or np.ptp(values := self._levels()) < 1e-12:
            return 1.0
        is_after = (np.arange(len(values)) >= self.likeliest_step()).astype(np.intp)
        means = np.bincount(is_after, self.counts * values) / np.bincount(is_after, self.counts)
        left = np.sqrt(self.counts) * (values - means[is_after])
        # What the step leaves may persist, and a level that wanders looks like a step.
        lag_one = _persistence(left)
        allowance = _MARGIN * (1 + 12 * lag_one / (1 - lag_one) / len(left))
        statistic = cusum(values, self.counts) / allowance
        return math.exp(np.interp(statistic, _QUANTILES, np.log(_TAILS)))

    def detectable_ratio(self, risk: float) -> float | None:
        """Return the least rise from the middle span on that would show, if any would."""
        if len(self.mse) < FEWEST_SPANS:
            return None
        is_after = np.arange(len(self.mse)) >= len(self.mse) // 2
        # The halves are first made level, by their medians, which wild spans cannot sway.
        levels = self.mse / (self._base + SMALLEST)
        if not 0 < (seen := np.median(levels[is_after]) / np.median(levels[~is_after])) < math.inf:
            return None

        def shows(ratio: float) -> bool:
            mse = unit_scaled(self.mse) * np.where(is_after, ratio / seen, 1)
            return self._replace(mse=mse).p_value() < risk

        at = bisect_left(_RATIOS_TRIED, True, key=shows)
        if at == len(_RATIOS_TRIED):
            return None
        # These very spans can flatter the test. It sees no more than a t-test of the halves would.
        logs = np.log(np.maximum(levels / np.where(is_after, seen, 1), np.median(levels) / 10))
        least = math.exp(_T_TEST_NEEDS * 2 * float(logs.std()) / math.sqrt(len(logs)))
        return max(float(_RATIOS_TRIED[at]), least)

    def worst_run(self) -> tuple[int, int, float] | None:
        """Return the ends of the run of spans that stands out most, and its ratio to the rest.

        It is the highest of many, so it is no test.
        """
        if len(self.mse) < 3:
            return None
        own, other = unit_scaled(self.mse), unit_scaled(self._base)
        values = np.cbrt(own) if self.baseline_mse is None else own / (own + other + SMALLEST)
        if np.ptp(values) < 1e-12:
            return None
        shares = self.counts / self.counts.sum()
        sums = np.cumsum(np.insert([shares, shares * (values - shares @ values)], 0, 0, 1), axis=1)
        start, stop = np.triu_indices(len(own) + 1, 1)
        share, excess = sums[:, stop] - sums[:, start]
        at = (excess / np.sqrt(np.maximum(share * (1 - share), 1e-9))).argmax()
        is_inside = np.zeros(len(own), np.intp)
        is_inside[start[at] : stop[at]] = 1
        top, base = (np.bincount(is_inside, self.weights * each, 2) for each in (own, other))
        return int(start[at]), int(stop[at]) - 1, float(top[1] * base[0] / (top[0] * base[1]))

    @property
    def _base(self) -> Floats:
        return np.ones(len(self.mse)) if self.baseline_mse is None else self.baseline_mse

    def _levels(self) -> Floats:
        """Return the value of each span in which a step is looked for.

        That is the cube root of the MSE, which is nearly normal. With a baseline it is a contrast
        of the two MSEs, which does not depend on how hard a span was.
        """
        if self.baseline_mse is None:
            return _trimmed(np.cbrt(unit_scaled(self.mse)))
        both = unit_scaled(self.mse), unit_scaled(self.baseline_mse)
        own, other = (each / (self.counts @ _trimmed(each) + SMALLEST) for each in both)
        # Against a model that is always perfect, there is no ratio to watch.
        return _trimmed((own - other) / (own + other + SMALLEST) * (own.any() and other.any()))


def _trimmed(values: Floats) -> Floats:
    """Clip the extremes to the next values, as one wild span would hide a step."""
    return np.asarray(np.clip(values, *np.sort(values)[[1, -2]]))


def cusum(values: Floats, weights: Floats) -> float:
    """Return the self-normalised CUSUM statistic.

    It is the largest step in the mean, relative to how much the values wander on either side of it.
    Steps near the ends of the series do not count.
    """

    def from_the_start(x: Floats, w: Floats) -> Floats:
        share, total = np.cumsum(w), np.cumsum(w * x)
        wandering = np.tril(total - np.outer(total / share, share)) ** 2 @ w
        return np.array([share, total / share, wandering])[:, :-1]

    weights = weights / weights.sum()
    share, before, earlier = from_the_start(values, weights)
    _, after, later = from_the_start(values[::-1], weights[::-1])[:, ::-1]
    steps = np.abs(after - before) * share * (1 - share) / np.sqrt(earlier + later + SMALLEST)
    margin = max(2, len(values) // 20)
    return float(steps[margin - 1 : len(values) - margin].max())


def ratio_interval(now: Floats, then: Floats) -> tuple[float, float]:
    """Return the interval for the ratio of two independent MSEs, by MOVER on their logarithms.

    Each is given as its low end, its positive estimate and its high end.
    """
    (down, up), (then_down, then_up) = np.diff(np.log([now, then]))
    reach = np.exp([-math.hypot(down, then_up), math.hypot(up, then_down)])
    low, high = now[1] / then[1] * reach
    return float(low), float(high)


def usual_reach(mses: Floats, length: float, confidence: float) -> float:
    """Return how far chance can move the log MSE of `length` spans that vary as these do."""
    from scipy.special import stdtrit

    if len(mses) < 2 or not mses.any():
        return 0.0
    deviations = (mses := unit_scaled(mses)) / mses.mean() - 1
    lag_one, distances = _persistence(deviations), np.arange(1, length)
    inflation = 1 + 2 * (1 - distances / length) @ lag_one**distances
    variance = math.log1p(deviations.var(ddof=1) * inflation / length)
    freedom = max(1, (len(mses) - 1) * (1 - lag_one**2) / (1 + lag_one**2))
    return float(-stdtrit(freedom, (1 - confidence) / 2) * math.sqrt(variance))


def _persistence(deviations: Floats) -> float:
    """The correlation of neighbours, raised for the bias that a short series gives it."""
    lag_one = deviations[1:] @ deviations[:-1] / (deviations @ deviations + SMALLEST)
    return float(np.clip(lag_one + (2 + 6 * lag_one) / len(deviations), 0, 0.9))
