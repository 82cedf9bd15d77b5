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
FIRST_DAY = np.datetime64("2026-01-01")


class Rows(NamedTuple):
    errors: np.ndarray  # a row for each model
    fields: dict  # what the user declares
    columns: dict | None = None  # the table's other columns, which nobody names


Draw = Callable[[np.random.Generator], Rows]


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
    return clusters(random.integers(2, 41, 60), random)


def stores(scales, random, rows=50):
    """Clusters of one size, whose errors have these scales."""
    cluster = np.repeat(np.arange(len(scales)), rows)
    return scaled(np.asarray(scales)[cluster], partial(clusters, [rows] * len(scales)), random)


def lognormal_stores(count, spread, random):
    return stores(random.lognormal(0, spread, count), random)


def scaled(scale, draw, random):
    errors, fields, _ = draw(random)
    return Rows(errors * scale, fields)


def unlike_series(random):
    errors, fields, _ = backtest(30, 60, 1, random)
    return Rows(errors * random.lognormal(0, 1, 30)[fields["cluster"]], fields)


def crossed(random):
    user, item = random.integers([60, 40], size=(2400, 2)).T
    errors = random.normal(size=(2, 60))[:, user] + random.normal(size=(2, 40))[:, item]
    errors = (errors + random.normal(size=errors.shape)) / np.sqrt(3)
    return Rows(errors, {}, {"user": user, "item": item})


def with_attributes(random):
    """Many patients in order, each with an age that is the same in all of their rows."""
    errors, fields, _ = clusters(random.integers(2, 9, 1500), random)
    age = random.integers(20, 80, 1500)[fields["cluster"]]
    return Rows(errors, fields, {"age": age})


def with_irrelevant_columns(random):
    levels = [2, 5, 12, 30, 50, 100, 300, 1000, 5000]
    columns = {f"c{count}": random.integers(count, size=1000) for count in levels}
    day = FIRST_DAY + random.integers(365, size=1000)
    return Rows(random.normal(size=(2, 1000)), {}, columns | {"day": day})


def copied(random):
    rows = random.permutation(np.repeat(np.arange(150), random.integers(1, 8, 150)))
    return Rows(random.normal(size=(2, 150))[:, rows], {"cluster": rows})


def unnamed(draw, random):
    """The clusters and times are columns of the table, but nobody names them."""
    errors, fields, columns = draw(random)
    columns = dict(columns or {})
    if "cluster" in fields:
        columns["id"] = fields["cluster"]
    if "time" in fields:
        columns["day"] = FIRST_DAY + fields["time"]
    return Rows(errors, _without_dependence(fields), columns)


def untold(draw, random):
    """The table has no column that tells of its dependence."""
    errors, fields, _ = draw(random)
    return Rows(errors, _without_dependence(fields))


def _without_dependence(fields):
    return {name: each for name, each in fields.items() if name not in ("cluster", "time")}


def reordered(draw, random, by=None):
    """Shuffled, or else sorted by one of the fields."""
    errors, fields, columns = draw(random)
    order = random.permutation(errors.shape[1]) if by is None else fields[by].argsort(kind="stable")
    fields, columns = ({k: v[order] for k, v in (each or {}).items()} for each in (fields, columns))
    return Rows(errors[:, order], fields, columns)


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


def stacked_repeats(random):
    """Ten repeats of a cross-validation of 200 rows. Each refit moves the predictions a little."""
    row = random.permutation(np.tile(np.arange(200), 10))
    errors = 0.95 * random.normal(size=(2, 200))[:, row] + 0.3 * random.normal(size=(2, 2000))
    return Rows(errors, {"y_true": random.normal(0, 3, 200)[row]})


def unlike_sizes(name, random):
    """Each model's errors have a size of their own at each of 30 sites, but no bias."""
    site = random.integers(30, size=1500)
    errors = random.lognormal(0, 0.3, (2, 30))[:, site] * random.normal(size=(2, 1500))
    return Rows(errors, {}, {name: site})


def few_sites(random):
    errors, fields, _ = reordered(partial(clusters, [80] * 6), random)
    return Rows(errors, {}, {"site": fields["cluster"]})


def sorted_by_target(random):
    """One model shrinks towards the mean, and the other overshoots."""
    target = np.sort(random.normal(size=300))
    errors = np.outer([0.6, -0.6], target) + random.normal(0, 0.8, (2, 300))
    return Rows(errors, {"y_true": target})


def timed(draw, random):
    errors, fields, _ = draw(random)
    return Rows(errors, fields | {"time": np.arange(errors.shape[1])})


def weighted(draw, random, spread=1):
    errors, fields, _ = draw(random)
    return Rows(errors, fields | {"sample_weight": random.lognormal(0, spread, errors.shape[1])})


def with_lags(lags, draw, random):
    errors, fields, _ = draw(random)
    return Rows(errors, fields | {"lags": lags})


def normal(n):
    return partial(independent, n, "normal", "normal")


def hidden(draw):
    return partial(unnamed, partial(reordered, draw))


PERSISTENT = partial(series, 500, 0.9)
UNEVEN = partial(clusters, np.round(np.geomspace(3, 60, 40)).astype(int))
YEAR = partial(timed, partial(series, 365, 0.5))
PANEL = partial(backtest, 50, 40, 4)
ZIPF = np.ceil(300 / np.arange(1, 301)).astype(int)

DECLARED: dict[str, Draw] = {
    "`cluster`: 40 of 3 to 60 rows": UNEVEN,
    "`cluster`: 10 of 50 rows": partial(clusters, [50] * 10),
    "`cluster`: 2 of 200 rows and 20 of 10": partial(clusters, [200] * 2 + [10] * 20),
    "`cluster`: 40, one with half the rows": partial(clusters, [390] + [10] * 39),
    "`cluster`: 30 stores, two with errors 10 and 15 times as large": partial(
        stores, [1] * 28 + [10, 15]
    ),
    "`cluster`: 35 series of lognormal scale": partial(lognormal_stores, 35, 1),
    "`time`: 200 independent rows": partial(timed, normal(200)),
    "`time`: AR(0.9), 500 rows": partial(timed, PERSISTENT),
    "`time`: the same, lognormal weights": partial(weighted, partial(timed, PERSISTENT)),
    "`time`: 365 days of AR(0.5), growing 30-fold": partial(scaled, np.geomspace(1, 30, 365), YEAR),
    "`time`: the same year with a busy season": partial(
        scaled, np.exp(1.2 * np.sin(np.arange(365) / 58)), YEAR
    ),
    "`time`: 120 days of very uneven size": uneven_days,
    "`lags` 10: 500 five-step forecasts": partial(with_lags, 10, partial(forecasts, 500, 5)),
    "Panel: 50 series, 40 cutoffs, 4 horizons": PANEL,
    "Panel: 30 series of lognormal scale, 60 dates": unlike_series,
    "`row_id`: 150, each four times": repeated,
}
UNDECLARED: dict[str, Draw] = {
    "200 independent rows": normal(200),
    "100 independent rows, Laplace": partial(independent, 100, "Laplace", "Laplace"),
    "100 independent rows, t(3)": partial(independent, 100, "t(3)", "t(3)"),
    "200 independent rows, lognormal weights": partial(weighted, normal(200)),
    "300 independent rows, sorted by the target": sorted_by_target,
    "1,000 independent rows, with ten irrelevant columns": with_irrelevant_columns,
    "60 subjects, shuffled, with an id column": hidden(subjects),
    "The same with lognormal weights": hidden(partial(weighted, subjects)),
    "10 subjects, shuffled, with an id column": hidden(partial(clusters, [50] * 10)),
    "200 rows in 10 repeats of cross-validation, with no id": stacked_repeats,
    "300 ids by Zipf's law": hidden(partial(clusters, ZIPF)),
    "1,500 patients in order, with an id and an age": partial(unnamed, with_attributes),
    "60 users × 40 items": crossed,
    "A shuffled panel, with series and date": hidden(PANEL),
    "AR(0.9), shuffled, with a date column": hidden(partial(timed, PERSISTENT)),
    "A panel in date order, with no columns": partial(
        untold, partial(reordered, partial(backtest, 50, 60, 1), by="time")
    ),
    "60 subjects in order, with no columns": partial(untold, subjects),
    "150 rows, each copied 1 to 7 times": partial(untold, copied),
    "AR(0.5), 200 rows": partial(series, 200, 0.5),
    "AR(0.9), 500 rows": PERSISTENT,
    "12-step forecasts, 600 rows": partial(forecasts, 600, 12),
    "Volatility that persists, 1,000 rows": partial(volatile, 1000),
    "Correlated only at lag 7, 728 rows": partial(series, 728, 0.8, lag=7),
    "Correlated only at lag 24, 2,000 rows": partial(series, 2000, 0.7, lag=24),
}
HARD: dict[str, Draw] = {
    "`cluster`: 5 of 10 to 160 rows": partial(clusters, [10, 20, 40, 80, 160]),
    "`cluster`: 21, one with 90% of the rows": partial(clusters, [900] + [5] * 20),
    "`cluster`: 30 stores, one with errors 1,000 times as large": partial(stores, [1] * 29 + [1e3]),
    "`cluster`: the same, 30 times as large": partial(stores, [1] * 29 + [30]),
    "`time`: AR(0.9), 40 days": partial(timed, partial(series, 40, 0.9)),
    "`time`: AR(0.98), 300 rows": partial(timed, partial(series, 300, 0.98)),
    "`time`: 5 of 100 days have 84% of the rows": partial(days, [1] * 40 + [100] * 5 + [1] * 55),
    "`time`: one week with errors 100 times as large": partial(
        scaled, np.where(np.arange(365) // 7 == 20, 100, 1), YEAR
    ),
    "Panel: 50 series, 8 cutoffs, 4 horizons": partial(backtest, 50, 8, 4),
    "A panel of 4 horizons in date order, with no columns": partial(
        untold, partial(reordered, PANEL, by="time")
    ),
    "200 rows, a few with nearly all the weight": partial(weighted, normal(200), spread=3),
    "6 subjects, shuffled, in a column `site`": few_sites,
    "30 subjects that differ only in their errors' size, `site`": partial(unlike_sizes, "site"),
    "The same in a column `site_id`": partial(unlike_sizes, "site_id"),
    "100 rows, Laplace against normal": partial(independent, 100, "Laplace", "normal"),
    "100 rows, t(3) against normal": partial(independent, 100, "t(3)", "normal"),
}
