"""How often evaluate's intervals cover, and its verdicts err, where the truth is known.

    python -m benchmarks.simulation [TRIALS]

Every figure for sqerr comes from `Client().evaluate`. The peers take rows as independent.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy import signal, stats

from benchmarks.measure import header, row
from sqerr import Client

RESAMPLES = 999
client = Client()

# Each has a mean square of 1.
LAWS = {
    "normal": lambda random, n: random.normal(size=n),
    "Laplace": lambda random, n: random.laplace(size=n) / np.sqrt(2),
    "t(5)": lambda random, n: random.standard_t(5, n) / np.sqrt(5 / 3),
    "t(3)": lambda random, n: random.standard_t(3, n) / np.sqrt(3),
}


def peer_intervals(random, values, weights=None):
    """Student's t, which is weighted least squares on a constant, and the percentile bootstrap."""
    n = len(values)
    w = np.ones(n) if weights is None else weights
    mean = np.average(values, weights=w)
    error = np.sqrt(np.average((values - mean) ** 2, weights=w) / (n - 1))
    draws = random.integers(n, size=(RESAMPLES, n))
    resampled = values[draws].mean(1) if weights is None else np.average(values[draws], 1, w[draws])
    return mean + stats.t.ppf([0.025, 0.975], n - 1) * error, np.quantile(resampled, [0.025, 0.975])


def covers(law, n, random):
    errors = LAWS[law](random, n)
    ours = client.evaluate(y_true=errors, y_pred=np.zeros(n), worst_rows=0).mse_interval
    return [low <= 1 <= high for low, high in (ours, *peer_intervals(random, errors**2))]


def independent(candidate, baseline, n, random):
    return LAWS[candidate](random, n), LAWS[baseline](random, n), {}


def uneven_weights(random):
    return *random.normal(size=(2, 200)), {"sample_weight": random.lognormal(0, 1, 200)}


def clusters(sizes, random):
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    errors = random.normal(size=(2, len(sizes)))[:, cluster] + random.normal(size=(2, len(cluster)))
    return *errors, {"cluster": cluster}


def series(random):
    return *signal.lfilter(np.ones(5), 1, random.normal(size=(2, 504)))[:, 4:], {"lags": 10}


def errs(scenario, random):
    """Whether each method gives a verdict, then sqerr's `better`, and its note on skewness."""
    candidate, baseline, fields = scenario(random)
    zeros = np.zeros(len(candidate))
    found = client.evaluate(
        y_true=zeros, y_pred=candidate, baseline=baseline, worst_rows=0, **fields
    )
    peers = peer_intervals(random, candidate**2 - baseline**2, fields.get("sample_weight"))
    verdict = found.comparison.verdict
    verdicts = [verdict != "inconclusive", *(not low <= 0 <= high for low, high in peers)]
    return [
        *verdicts,
        verdict == "better",
        any(n.code == "skewed-differences" for n in found.notes),
    ]


def any_segment_errs(random):
    segment = np.repeat(np.arange(40), 25)
    candidate, baseline = random.normal(size=(2, 1000))
    fields = {"y_pred": candidate, "baseline": baseline, "segments": {"s": segment}}
    verdicts = {
        s.comparison.verdict for s in client.evaluate(y_true=np.zeros(1000), **fields).segments
    }
    d = (candidate**2 - baseline**2).reshape(40, 25)
    low, high = np.quantile(d @ random.multinomial(25, [0.04] * 25, RESAMPLES).T, [0.025, 0.975], 1)
    peers = (stats.ttest_1samp(d, 0, axis=1).pvalue < 0.05).any(), ((low > 0) | (high < 0)).any()
    return [verdicts != {"inconclusive"}, *peers, "better" in verdicts, np.nan]


COVERAGE = {
    f"{n:,} {law} errors": partial(covers, law, n)
    for law, n in [
        ("normal", 100),
        ("Laplace", 100),
        ("Laplace", 1000),
        ("normal", 20),
        ("t(5)", 100),
        ("t(3)", 100),
        ("t(3)", 1000),
    ]
}
UNEVEN = np.round(np.geomspace(3, 60, 40)).astype(int)
SCENARIOS = {
    "100 independent rows, normal": partial(independent, "normal", "normal", 100),
    "100 independent rows, Laplace": partial(independent, "Laplace", "Laplace", 100),
    "100 independent rows, t(3)": partial(independent, "t(3)", "t(3)", 100),
    "200 rows, lognormal weights": uneven_weights,
    "40 clusters of 3 to 60 rows": partial(clusters, UNEVEN),
    "40 clusters, one with half the rows": partial(clusters, [390] + [10] * 39),
    "5 clusters of 10 to 160 rows": partial(clusters, [10, 20, 40, 80, 160]),
    "500 five-step forecasts, `lags` 10": series,
    "100 rows, Laplace against normal": partial(independent, "Laplace", "normal", 100),
    "100 rows, t(3) against normal": partial(independent, "t(3)", "normal", 100),
    "1,000 rows, Laplace against normal": partial(independent, "Laplace", "normal", 1000),
}
VERDICTS = {name: partial(errs, scenario) for name, scenario in SCENARIOS.items()}
VERDICTS["any of 40 segments of 25 rows"] = any_segment_errs


def rates(trials, trial):
    random = np.random.default_rng(0)
    shares = np.mean([trial(random) for _ in range(trials)], axis=0)
    return ["–" if np.isnan(share) else f"{share:.1%}" for share in shares]


if __name__ == "__main__":
    run = partial(rates, int(sys.argv[1]) if sys.argv[1:] else 10_000)
    methods = "sqerr", "Student's t", "Bootstrap"
    with ProcessPoolExecutor() as pool:
        for titles, table in [
            (("Coverage of the 95% interval", *methods), COVERAGE),
            (("False verdicts", *methods, "sqerr's `better`", "Skewness note"), VERDICTS),
        ]:
            header(*titles)
            for name, cells in zip(table, pool.map(run, table.values()), strict=True):
                row(name, *cells)
