"""Rows to test on, and the formulas of the manual stated plainly, on rows in memory."""

import numpy as np
import pytest
from scipy import signal, stats

from tests.support import as_json, close_to, leaves

N = 240


def persistent_rows(random, n, lag=1):
    errors = signal.lfilter([1], [1, *[0] * (lag - 1), -0.85], random.normal(size=(2, n)))
    return {"y_true": np.zeros(n), "y_pred": errors[0], "baseline": errors[1]}


def mixed_rows(random, n, offset=0):
    """With every data field, the segment columns a and b, and gaps in the baseline."""
    y = random.normal(0, 3, n) + offset
    return {
        "y_true": y,
        "y_pred": y + random.normal(size=n),
        "baseline": np.where(random.random(n) < 0.03, np.nan, y + random.laplace(size=n)),
        "sample_weight": random.lognormal(size=n) * (random.random(n) < 0.9),
        "cluster": random.geometric(0.1, n),
        "time": random.integers(40, size=n),
        "row_id": np.arange(n),
        "a": random.integers(3, size=n),
        "b": random.geometric(0.4, n),
    }


def differences(data):
    return (data["y_true"] - data["y_pred"]) ** 2 - (data["y_true"] - data["baseline"]) ** 2


def losses(data):
    return (data["y_true"] - data["y_pred"]) ** 2, (data["y_true"] - data["baseline"]) ** 2


def assert_difference(comparison, mean, error, freedom):
    assert (comparison.difference, comparison.standard_error) == close_to((mean, error), 1e-11)
    assert comparison.interval == close_to(stats.t.interval(0.95, freedom, mean, error), 1e-9)


def assert_ratio(comparison, centre, variance, freedom):
    p_value = 2 * stats.t.sf(abs(centre) / variance**0.5, freedom)
    ends = np.expm1(stats.t.interval(0.95, freedom, centre, variance**0.5))
    assert (comparison.p_value, *comparison.relative_interval) == close_to((p_value, *ends), 1e-8)


def comparable(result):
    """What does not depend on how the rows were ordered and split."""
    answer = as_json(result)
    answer["segments"] = {f"{s['column']}={s['value']}": s for s in answer["segments"]}
    answer["gate"] = [check["passed"] for check in answer["gate"]["checks"]]
    for row in answer.get("worst_rows", []) + answer.get("regressed_rows", []):
        del row["row"], row["source"]
    answer.get("decomposition", {}).pop("calibration", None)
    return leaves({k: v for k, v in answer.items() if k not in ("notes", "names", "summary")})


def comparable_to(result):
    """The end of an interval can be near 0, where only an absolute error is small."""
    return {
        path: pytest.approx(value, rel=1e-11, abs=1e-13) if isinstance(value, float) else value
        for path, value in comparable(result).items()
    }


def by_row(d, w):
    z = w * (d - np.average(d, weights=w)) / w.sum()
    return z @ z * len(d) / (len(d) - 1), len(d) - 1


def by_cluster(d, w, cluster):
    """The variance and its degrees of freedom, by really leaving each cluster out."""
    rests = [cluster != each for each in set(cluster)]
    moved = [np.average(d[rest], weights=w[rest]) - np.average(d, weights=w) for rest in rests]
    odds = np.array([w[~rest].sum() / w[rest].sum() for rest in rests])
    freedom = odds.sum() ** 2 / ((odds**2).sum() + (odds**2).sum() ** 2 - (odds**4).sum())
    return np.sum(np.square(moved)) / odds.sum(), freedom


def _stretches(time, lags=None):
    distinct, rank = np.unique(time, return_inverse=True)
    times = len(distinct)
    count = min(32, times, max(3, int(1.5 * times / (lags + 1)) + 1) if lags else 32)
    return rank * count // times


def _widened(found, series):
    """Each series' variance and degrees of freedom, for the AR(1) that they show together."""
    lengths = [len(z) for z in series]
    raw = np.average([z[1:] @ z[:-1] / (z @ z) for z in series], weights=lengths)
    length = np.mean(lengths)
    rho, power = np.clip((raw * length + 1) / (length - 4), 0, 0.95), 1.5
    if len(series) == 1:
        rho, power = np.clip((raw * length + 2) / (length - 4), 0, 0.85) * (length >= 8), 1
    for (variance, freedom), count in zip(found, lengths, strict=True):
        factor = sum(rho ** abs(i - j) for i in range(count) for j in range(count)) / count
        yield variance * factor * (count - 1) / (count - factor), max(freedom / factor**power, 1)


def means_by_time(d, w, time, masks, lags=None):
    parts = [(d[own], w[own], _stretches(time[own], lags)) for own in masks]
    series = [np.bincount(at, w * (d - np.average(d, weights=w))) for d, w, at in parts]
    return list(_widened([by_cluster(*part) for part in parts], series))


def by_time(d, w, time, lags=None):
    return means_by_time(d, w, time, [...], lags)[0]


def by_both(d, w, cluster, time):
    return two_way([by_cluster(d, w, cluster), by_time(d, w, time)], by_row(d, w)[0])


def two_way(found, row):
    variances, freedoms = np.array(found).T
    variances = np.maximum(variances, row)
    total = variances.sum() - row
    return total, max(total**2 / (variances**2 / freedoms).sum(), freedoms.min())


def log_ratio(a, b, w):
    return np.log((w @ a) / (w @ b))


def _loss_shares(a, b, w, labels):
    numbers = np.unique(labels, return_inverse=True)[1]
    return [np.bincount(numbers, w * loss) / (w @ loss) for loss in (a, b)]


def _influence(a, b, w):
    return a / np.average(a, weights=w) - b / np.average(b, weights=w)


def _freedom(shares):
    odds = shares / (1 - shares)
    return odds.sum() ** 2 / ((odds**2).sum() + (odds**2).sum() ** 2 - (odds**4).sum())


def ratio_by_row(a, b, w):
    return by_row(_influence(a, b, w), w)


def ratio_by_cluster(a, b, w, cluster):
    first, second = _loss_shares(a, b, w, cluster)
    mean = (first + second) / 2
    moved = (first - second) / (1 - mean)
    return moved @ moved / (mean / (1 - mean)).sum(), _freedom(mean)


def ratios_by_time(a, b, w, time, masks, lags=None):
    parts = [(a[own], b[own], w[own], _stretches(time[own], lags)) for own in masks]
    series = [np.subtract(*_loss_shares(*part)) for part in parts]
    return list(_widened([ratio_by_cluster(*part) for part in parts], series))


def ratio_by_time(a, b, w, time, lags=None):
    return ratios_by_time(a, b, w, time, [...], lags)[0]


def ratio_by_both(a, b, w, cluster, time):
    found = ratio_by_cluster(a, b, w, cluster), ratio_by_time(a, b, w, time)
    return two_way(found, ratio_by_row(a, b, w)[0])
