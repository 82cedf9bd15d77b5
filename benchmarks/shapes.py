"""Errors of two equally good models, in the shapes that evaluation data comes in."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import signal

# Each has a mean square of 1.
LAWS = {
    "normal": lambda random, n: random.normal(size=n),
    "Laplace": lambda random, n: random.laplace(size=n) / np.sqrt(2),
    "t(5)": lambda random, n: random.standard_t(5, n) / np.sqrt(5 / 3),
    "t(3)": lambda random, n: random.standard_t(3, n) / np.sqrt(3),
}
BURN_IN = 400


class Rows(NamedTuple):
    errors: np.ndarray  # a row for each model
    fields: dict  # what the user declares


class Shape(NamedTuple):
    draw: Callable[[np.random.Generator], Rows]
    better_mse: float  # for power: the candidate's, with the baseline's as 1


def independent(n, candidate, baseline, random):
    return Rows(np.array([LAWS[candidate](random, n), LAWS[baseline](random, n)]), {})


def autoregressive(random, shape, persistence, lag=1):
    """Series along the last axis, with a variance of 1."""
    *others, n = shape
    shocks = random.normal(0, np.sqrt(1 - persistence**2), (*others, n + BURN_IN))
    return signal.lfilter([1], [1, *[0] * (lag - 1), -persistence], shocks)[..., BURN_IN:]


def series(n, persistence, random, lag=1, models=2):
    return Rows(autoregressive(random, (models, n), persistence, lag), {})


def forecasts(n, steps, random):
    shocks = random.normal(size=(2, n + steps))
    return Rows(signal.lfilter(np.ones(steps), 1, shocks)[:, steps:] / np.sqrt(steps), {})


def volatile(n, random):
    return Rows(random.normal(size=(2, n)) * np.exp(autoregressive(random, (2, n), 0.98) / 2), {})


def clusters(sizes, random, models=2):
    """Half of each error's variance is shared within its cluster."""
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    shared = random.normal(size=(models, len(sizes)))[:, cluster]
    return Rows((shared + random.normal(size=shared.shape)) / np.sqrt(2), {"cluster": cluster})


def subjects(random):
    return Rows(clusters(random.integers(2, 41, 60), random).errors, {})


def backtest(count, cutoffs, horizons, random):
    """Each series has a bias, each date a shock that all share, and forecasts overlap."""
    one, cutoff, horizon = np.indices((count, cutoffs, horizons)).reshape(3, -1)
    bias = random.normal(size=(2, count))[:, one]
    shock = autoregressive(random, (2, cutoffs + horizons), 0.5)[:, cutoff + horizon]
    noise = random.normal(size=(2, count, cutoffs + horizons))[:, one, cutoff + horizon]
    return Rows((bias + shock) / 2 + noise / np.sqrt(2), {"cluster": one, "time": cutoff})


def days(sizes, random):
    """Persistent days, with these numbers of rows, in no order."""
    day = random.permutation(np.repeat(np.arange(len(sizes)), np.ceil(sizes).astype(int)))
    shared = autoregressive(random, (2, len(sizes)), 0.7)[:, day]
    return Rows((shared + random.normal(size=shared.shape)) / np.sqrt(2), {"time": day})


def uneven_days(random):
    return days(random.lognormal(1, 1, 120), random)


def repeated(random):
    ids = random.permutation(np.repeat(np.arange(150), 4))
    return Rows(random.normal(size=(2, 150))[:, ids], {"row_id": ids})


def sorted_by_target(random):
    """One model shrinks towards the mean, and the other overshoots."""
    target = np.sort(random.normal(size=300))
    errors = np.outer([0.6, -0.6], target) + random.normal(0, 0.8, (2, 300))
    return Rows(errors, {"y_true": target})


def timed(draw, random):
    errors, fields = draw(random)
    return Rows(errors, fields | {"time": np.arange(errors.shape[1])})


def weighted(draw, random, spread=1):
    errors, fields = draw(random)
    return Rows(errors, fields | {"sample_weight": random.lognormal(0, spread, errors.shape[1])})


def with_lags(lags, draw, random):
    errors, fields = draw(random)
    return Rows(errors, fields | {"lags": lags})


def normal(n):
    return partial(independent, n, "normal", "normal")


PERSISTENT = partial(series, 500, 0.9)
UNEVEN = partial(clusters, np.round(np.geomspace(3, 60, 40)).astype(int))
UNDECLARED = {
    "200 independent rows": Shape(normal(200), 0.7),
    "100 independent rows, Laplace": Shape(partial(independent, 100, "Laplace", "Laplace"), 0.45),
    "100 independent rows, t(3)": Shape(partial(independent, 100, "t(3)", "t(3)"), 0.35),
    "200 rows, lognormal weights": Shape(partial(weighted, normal(200)), 0.55),
    "The same, with a few very heavy rows": Shape(partial(weighted, normal(200), spread=3), 0.1),
    "300 rows, sorted by the target": Shape(sorted_by_target, 0.75),
    "AR(0.9), 500 rows": Shape(PERSISTENT, 0.4),
    "AR(0.5), 200 rows": Shape(partial(series, 200, 0.5), 0.6),
    "12-step forecasts, 600 rows": Shape(partial(forecasts, 600, 12), 0.45),
    "Volatility that persists, 1,000 rows": Shape(partial(volatile, 1000), 0.35),
    "60 subjects of 2 to 40 rows, in order": Shape(subjects, 0.6),
    "Correlated only at lag 7, 728 rows": Shape(partial(series, 728, 0.8, lag=7), 0.6),
    "Correlated only at lag 24, 2,000 rows": Shape(partial(series, 2000, 0.7, lag=24), 0.75),
    "150 ids, each four times, shuffled": Shape(repeated, 0.65),
}
DECLARED = {
    "`time`: AR(0.9), 500 rows": Shape(partial(timed, PERSISTENT), 0.4),
    "`time`: the same, lognormal weights": Shape(
        partial(weighted, partial(timed, PERSISTENT)), 0.4
    ),
    "`time`: AR(0.98), 300 rows": Shape(partial(timed, partial(series, 300, 0.98)), 0.1),
    "`time`: 200 independent rows": Shape(partial(timed, normal(200)), 0.7),
    "`time`: 120 days of very uneven size": Shape(uneven_days, 0.55),
    "`time`: 120 days, growing 100-fold": Shape(partial(days, np.geomspace(0.5, 50, 120)), 0.4),
    "`lags` 120: 250 independent rows": Shape(partial(with_lags, 120, normal(250)), 0.6),
    "`lags` 10: 500 five-step forecasts": Shape(
        partial(with_lags, 10, partial(forecasts, 500, 5)), 0.6
    ),
    "`cluster`: 40 of 3 to 60 rows": Shape(UNEVEN, 0.55),
    "`cluster`: 2 of 200 rows and 20 of 10": Shape(partial(clusters, [200] * 2 + [10] * 20), 0.2),
    "`cluster`: 40, one with half the rows": Shape(partial(clusters, [390] + [10] * 39), 0.2),
    "`cluster`: 5 of 10 to 160 rows": Shape(partial(clusters, [10, 20, 40, 80, 160]), 0.1),
    "Panel: 50 series, 40 cutoffs, 4 horizons": Shape(partial(backtest, 50, 40, 4), 0.7),
}
HARD = {
    "`time`: 5 of 100 days have 84% of the rows": Shape(
        partial(days, [1] * 40 + [100] * 5 + [1] * 55), 0.2
    ),
    "Panel: 50 series, 8 cutoffs, 4 horizons": Shape(partial(backtest, 50, 8, 4), 0.3),
    "`cluster`: 21, one with 90% of the rows": Shape(partial(clusters, [900] + [5] * 20), 0.1),
    "100 rows, Laplace against normal": Shape(partial(independent, 100, "Laplace", "normal"), 0.5),
    "100 rows, t(3) against normal": Shape(partial(independent, 100, "t(3)", "normal"), 0.5),
}
