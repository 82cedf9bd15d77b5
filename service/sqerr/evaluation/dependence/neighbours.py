"""Whether the order of the rows speaks against their independence."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from sqerr.evaluation.dependence.cells import Cells
from sqerr.evaluation.dependence.independent import row_spread
from sqerr.evaluation.dependence.serial import cosine_squares, most_terms
from sqerr.evaluation.figures import BASELINE, Figure, Figures, Predictions
from sqerr.numerics.arrays import BLOCK, Floats, Ints, blocks, unit_scale

# Errors are looked at this far back, to see the seasons of hours, days and months.
LONGEST_LAG = 24
_ROWS_FOR_SEASONS = 100
# How often each check may fire on independent rows, for each series that it looks at.
_NEIGHBOUR_CHANCE = 0.00135  # three standard errors
_SEASON_CHANCE = 0.00001
_DRIFT_CHANCE = 0.002
_ROUNDING = 2.0**-40


class Trend(NamedTuple):
    """Of a target that never falls, or never rises."""

    first: float
    last: float


class Level(NamedTuple):
    """Of a series, without weights, in the data's units."""

    mean: float
    deviation: float  # the standard deviation


@dataclass(frozen=True)
class Neighbours:
    """Neighbours across two parts are not seen, but it shows where parts differ in level."""

    rows: int
    correlations: Mapping[Figure, Floats]  # at lag 1, and for errors up to `LONGEST_LAG`
    trend: Trend | None
    # With a trend: the squared steps over two rows, relative to those over one. 1 if independent.
    roughness: dict[Figure, float]
    levels: Mapping[Figure, Level] = field(default_factory=dict)  # format 1 has none

    @classmethod
    def of(cls, rows: Predictions) -> "Neighbours":
        trend = _trend(rows.y_true)
        correlations = {}
        roughness = {}
        levels = {}
        for figure in watched(list(rows.models), has_baseline=rows.baseline is not None):
            series = _Series.of(rows.values(figure))
            correlations[figure], levels[figure] = series.correlations_and_level(lags_of(figure))
            if trend and figure.quantity != "error":
                roughness[figure] = series.roughness()
        return cls(len(rows), correlations, trend, roughness, levels)

    @classmethod
    def merge(cls, parts: Sequence["Neighbours"]) -> "Neighbours":
        parts = [part for part in parts if part.rows] or parts[:1]
        counts = np.array([part.rows for part in parts])
        rows = int(counts.sum())
        shares = counts / max(rows, 1)
        correlations = {}
        levels = {}
        for figure in parts[0].correlations:
            if not all(figure in part.correlations for part in parts):
                continue
            own = np.array([part.correlations[figure] for part in parts])
            if all(figure in part.levels for part in parts):
                pooled, levels[figure] = _pooled(own, [p.levels[figure] for p in parts], counts)
            else:
                pooled = shares @ own
            correlations[figure] = np.minimum(np.maximum(pooled, -1.0), 1.0)
        trend = None
        if all(part.trend for part in parts):
            trend = _trend(np.ravel([part.trend for part in parts if part.trend]))
        roughness = {
            figure: float(shares @ [part.roughness[figure] for part in parts])
            for figure in parts[0].roughness
            if trend and all(figure in part.roughness for part in parts)
        }
        return cls(rows, correlations, trend, roughness, levels)

    def sign_of_dependence(self, figures: Figures, buckets: Cells | None) -> str | None:
        """What the order shows, in words. `figures` and `buckets` are those of all the rows."""
        if self.rows < 3 or not self.correlations:
            return None
        # The more models there are, the sooner one of them looks dependent by chance.
        models = len({figure.model for figure in self.correlations} - {BASELINE})
        bar = _normal_bar(_NEIGHBOUR_CHANCE / models)
        noise = 1 / math.sqrt(self.rows)
        if self.trend and self.trend.first != self.trend.last:
            # Rows sorted by the target show a trend that is no dependence. Steps do not see it.
            is_smooth = max(self.roughness.values(), default=0) > 1 + bar * noise
            return "neighbouring rows are alike" if is_smooth else None

        nearest = max(each[0] for each in self.correlations.values())
        if nearest > bar * noise:
            return f"neighbouring rows are correlated ({nearest:.2g})"
        if self.rows >= _ROWS_FOR_SEASONS:
            by_lag = reduce(np.maximum, [c for c in self.correlations.values() if len(c) > 1])
            lag = 2 + int(by_lag[1:].argmax())
            if by_lag[lag - 1] > _normal_bar(_SEASON_CHANCE / models) * noise:
                return f"rows {lag} apart are correlated ({by_lag[lag - 1]:.2g})"
        losses = [figure for figure in self.correlations if figure.quantity != "error"]
        if buckets and any(self._drifts(figures, buckets, each, models) for each in losses):
            return "the errors drift along the rows"
        return None

    def _drifts(self, figures: Figures, buckets: Cells, figure: Figure, models: int) -> bool:
        """Whether slow waves in the figure are larger than independent rows would make them."""
        error = row_spread(figures, figure).standard_error[0]
        if error * math.sqrt(self.rows) <= _ROUNDING * abs(figures[figure].mean[0]):
            return False
        terms = int(most_terms(np.array(self.rows)))
        power = cosine_squares(buckets.z[figure] / error)[:terms].sum()
        return bool(power > _drift_bar(terms, models))


@lru_cache(maxsize=256)
def _drift_bar(terms: int, models: int) -> float:
    from scipy.special import chdtri

    return float(chdtri(terms, _DRIFT_CHANCE / models))


@lru_cache(maxsize=256)
def _normal_bar(chance: float) -> float:
    from scipy.special import ndtri

    return -float(ndtri(chance))


def watched(models: Sequence[str], *, has_baseline: bool) -> list[Figure]:
    """The series in which dependence is looked for."""
    figures = [Figure("error", BASELINE)] if has_baseline else []
    for model in models:
        figures.append(Figure("error", model))
        figures.append(Figure("difference" if has_baseline else "squared", model))
    return figures


def lags_of(figure: Figure) -> int:
    # Squared errors have such heavy tails that they would often show a season by chance.
    return LONGEST_LAG if figure.quantity == "error" else 1


def _trend(target: Floats) -> Trend | None:
    if not len(target):
        return None
    is_astray = np.greater if target[0] <= target[-1] else np.less
    for at in blocks(len(target)):
        if np.count_nonzero(is_astray(target[:-1][at], target[1:][at])):
            return None
    return Trend(float(target[0]), float(target[-1]))


class _Series(NamedTuple):
    """Deviations from a mean, times `scale`, which keeps their products in range."""

    padded: Floats  # zeros follow them, so that every row has a partner at every lag
    mean: float
    scale: float

    @classmethod
    def of(cls, values: Floats) -> "_Series":
        """It has no deviations if the values do not vary."""
        if not len(values):
            return cls(np.zeros(LONGEST_LAG), 0.0, 1.0)
        highest = values.item(values.argmax())
        lowest = values.item(values.argmin())
        scale = unit_scale(max(highest, -lowest))
        padded = np.empty(len(values) + LONGEST_LAG)
        padded[len(values) :] = 0
        deviations = np.multiply(values, scale, padded[: len(values)])
        mean = float(np.add.reduce(deviations)) / len(values)
        if max(highest * scale - mean, mean - lowest * scale) <= _ROUNDING:
            return cls(np.zeros(LONGEST_LAG), mean / scale, scale)
        deviations -= mean
        return cls(padded, mean / scale, scale)

    def correlations_and_level(self, lags: int) -> tuple[Floats, Level]:
        rows = len(self.padded) - LONGEST_LAG
        products = np.zeros(lags + 1)
        for at in blocks(rows, 4096 if lags > 1 else BLOCK):
            products += np.correlate(self.padded[at.start : at.stop + lags], self.padded[at])
        squares = products.item(0)
        deviation = math.sqrt(squares / max(rows, 1)) / self.scale
        return products[1:] / (squares or 1.0), Level(self.mean, deviation)

    def roughness(self) -> float:
        deviations = self.padded[:-LONGEST_LAG]
        short = np.square(deviations[1:] - deviations[:-1]).sum()
        long = np.square(deviations[2:] - deviations[:-2]).sum()
        return float(long / short) if short else 1.0


def _pooled(correlations: Floats, levels: Sequence[Level], rows: Ints) -> tuple[Floats, Level]:
    """Each part has a row of `correlations`. Its rows also share its distance from the mean."""
    shares = rows / max(rows.sum(), 1)
    means, deviations = np.array(levels).T
    mean = float(shares @ means)
    gaps = means - mean
    unit = float(max(np.abs(gaps).max(), deviations.max()))
    if unit <= _ROUNDING * abs(mean) and not deviations.any():
        return np.zeros(correlations.shape[1]), Level(mean, 0.0)
    within = shares * (deviations / unit) ** 2
    between = shares * (gaps / unit) ** 2
    lags = np.arange(1, correlations.shape[1] + 1)
    paired = np.maximum(1 - lags / np.maximum(rows, 1)[:, np.newaxis], 0)
    variance = float(within.sum() + between.sum())
    pooled = (within @ correlations + between @ paired) / variance
    return pooled, Level(mean, unit * math.sqrt(variance))
