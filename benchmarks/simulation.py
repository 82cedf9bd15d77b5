"""How often intervals cover, and verdicts err, where the truth is known.

    python -m benchmarks.simulation [TRIALS [TABLE...]]

The tables are undeclared, declared, hard, coverage, segments and calibration. Every figure for
sqerr comes from `sqerr.Client`. benchmarks/many_models.py does the same for `compare`.
"""

import sys
from functools import partial

import numpy as np
import pyarrow as pa
import statsmodels.api as sm
from scipy import stats

from benchmarks import shapes
from benchmarks.measure import header, row
from benchmarks.shapes import LAWS
from sqerr import Client

TRIALS = 400
RATIOS = (1, 0.9, 0.5)  # of the candidate's MSE to the baseline's
RESAMPLES = 999
client = Client()


def evaluate(errors, fields, columns=None, **options):
    y_true = fields.get("y_true", np.zeros(errors.shape[1]))
    given = fields | {
        "y_true": y_true,
        "y_pred": y_true - errors[0],
        "baseline": y_true - errors[1],
    }
    if not columns:
        return client.evaluate(**given, **options, worst_rows=0)
    names = {name: name for name in given}
    return client.evaluate(pa.table(given | columns), **names, **options, worst_rows=0)


def robust_p_value(d, fields):
    """statsmodels' errors for what was declared. With nothing declared, Newey and West's."""
    weights, time = fields.get("sample_weight", 1.0), fields.get("time")
    cluster = fields.get("cluster", fields.get("row_id"))
    model = sm.WLS(d, np.ones(len(d)), weights)
    if cluster is not None:
        groups = cluster if time is None else np.column_stack([cluster, time])
        return model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True).pvalues[0]
    times = len(d) if time is None else time.max() + 1
    options = {"maxlags": fields.get("lags", int(4 * (times / 100) ** (2 / 9)))}
    if times == len(d):
        return model.fit(cov_type="HAC", cov_kwds=options, use_t=True).pvalues[0]
    options["time"] = time
    return model.fit(cov_type="hac-groupsum", cov_kwds=options, use_t=True).pvalues[0]


def paired_p_value(d):
    return 2 * stats.t.sf(abs(d.mean()) / d.std(ddof=1) * np.sqrt(len(d)), len(d) - 1)


def verdicts(draw, random):
    """For sqerr and each peer: any verdict between equal models, then `better` at each ratio."""
    errors, fields, columns = draw(random)
    outcomes = []
    for ratio in RATIOS:
        scaled = errors * [[np.sqrt(ratio)], [1]]
        d = scaled[0] ** 2 - scaled[1] ** 2
        verdict = evaluate(scaled, fields, columns).comparison.verdict
        weighted = np.average(d, weights=fields.get("sample_weight"))
        tests = [
            (verdict != "inconclusive", verdict == "better"),
            (paired_p_value(d) < 0.05, d.mean() < 0),
            (robust_p_value(d, fields) < 0.05, weighted < 0),
        ]
        outcomes.append([decides and (ratio == 1 or is_lower) for decides, is_lower in tests])
    return np.transpose(outcomes)


def covers(draw, random):
    errors, fields, _ = draw(random)
    squares, n = errors[0] ** 2, errors.shape[1]
    ours = client.evaluate(y_true=np.zeros(n), y_pred=errors[0], worst_rows=0, **fields)
    student = squares.mean() + stats.t.ppf([0.025, 0.975], n - 1) * squares.std(ddof=1) / np.sqrt(n)
    resampled = squares[random.integers(n, size=(RESAMPLES, n))].mean(axis=1)
    intervals = ours.mse_interval, student, np.quantile(resampled, [0.025, 0.975])
    return [low <= 1 <= high for low, high in intervals]


def segments_err(draw, segment, random):
    """Between equal models, and then where the first segment has 3.5 times the MSE."""
    errors, fields, _ = draw(random)
    rules = {"segments": {"s": segment}, "no_worse_segments": True}
    found = evaluate(errors, fields, **rules)
    comparisons = [each.comparison for each in found.segments]
    errors[0, segment == 0] *= np.sqrt(3.5)
    return [
        any(each.verdict != "inconclusive" for each in comparisons),
        any(each.plainly_worse for each in comparisons),
        not found.gate.passed,
        not evaluate(errors, fields, **rules).gate.passed,
    ]


def regions(days, persistence, random, rows=10):
    """Five regions, each with a series of daily shocks of its own."""
    region, day, _ = np.indices((5, days, rows)).reshape(3, -1)
    shocks = shapes.autoregressive(random, (2, 5, days), persistence)[:, region, day]
    return shapes.Rows((shocks + random.normal(size=shocks.shape)) / np.sqrt(2), {"time": day})


def daily(days, rows, random):
    day = np.arange(days).repeat(rows)
    shocks = shapes.autoregressive(random, (2, days), 0.5)[:, day]
    return shapes.Rows((shocks / 2 + random.normal(size=shocks.shape)), {"time": day})


def miscalibration(n, law, noise, random):
    predicted = random.normal(size=n)
    observed = predicted + noise * LAWS[law](random, n)
    found = client.decompose(y_true=observed, y_pred=predicted).calibration
    return [found.miscalibration / noise**2, found.chance_miscalibration / noise**2]


def _alike(n, law):
    return partial(shapes.independent, n, law, law)


COVERAGE = {
    f"{n:,} {law} errors": _alike(n, law)
    for n, law in [(20, "normal"), (100, "normal"), (100, "Laplace"), (100, "t(5)"), (100, "t(3)")]
} | {
    "AR(0.9), 500 rows, undeclared": shapes.PERSISTENT,
    "The same, with `time`": partial(shapes.timed, shapes.PERSISTENT),
    "40 clusters of 3 to 60 rows": shapes.UNEVEN,
}
SEGMENTS = {
    f"40 of 25 rows, {law}": partial(segments_err, _alike(1000, law), np.arange(1000) // 25)
    for law in LAWS
} | {
    "AR(0.9), 2,000 rows, 5 in a row, undeclared": partial(
        segments_err, partial(shapes.series, 2000, 0.9), np.arange(2000) // 400
    ),
    "`time`: 12 months of 20 rows a day": partial(
        segments_err, partial(daily, 360, 20), np.arange(7200) // 600
    ),
    "`time`: 12 weeks of 50 rows a day": partial(
        segments_err, partial(daily, 84, 50), np.arange(4200) // 350
    ),
    "`time`: 5 regions over 14 days": partial(
        segments_err, partial(regions, 14, 0.3), np.arange(700) // 140
    ),
    "`time`: 5 regions over 200 days, AR(0.9)": partial(
        segments_err, partial(regions, 200, 0.9, rows=1), np.arange(1000) // 200
    ),
}
CALIBRATION = {
    f"{n:,} rows, {law} noise of {noise:g}": partial(miscalibration, n, law, noise)
    for n in (100, 1000)
    for law, noise in [("normal", 1), ("normal", 0.1), ("t(5)", 3)]
}


def rates(trial, trials):
    random = np.random.default_rng(0)
    return np.mean([trial(random) for _ in range(trials)], axis=0)


def percentages(shares):
    return [f"{share:.1%}" for share in shares]


def table_of_verdicts(draws):
    titles = ["False verdicts; power at −10%; at −50%", "sqerr", "Paired t", "statsmodels"]
    return titles, {name: partial(verdicts, draw) for name, draw in draws.items()}, with_power


def with_power(shares):
    """A cell for each line of shares: a rate of errors, then the powers that go with it."""
    return ["; ".join([f"{own[0]:.1%}", *(f"{each:.0%}" for each in own[1:])]) for own in shares]


TABLES = {
    "undeclared": table_of_verdicts(shapes.UNDECLARED),
    "declared": table_of_verdicts(shapes.DECLARED),
    "hard": table_of_verdicts(shapes.HARD),
    "coverage": (
        ["Coverage of the 95% interval", "sqerr", "Student's t", "Bootstrap"],
        {name: partial(covers, draw) for name, draw in COVERAGE.items()},
        percentages,
    ),
    "segments": (
        ["Segments", "Any false verdict", "Any plainly worse", "The rule fails", "Power"],
        SEGMENTS,
        percentages,
    ),
    "calibration": (
        ["Calibrated model", "`miscalibration`", "`chance_miscalibration`"],
        CALIBRATION,
        percentages,
    ),
}

if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else TRIALS
    for table in sys.argv[2:] or TABLES:
        titles, lines, as_cells = TABLES[table]
        header(*titles)
        for name, trial in lines.items():
            row(name, *as_cells(rates(trial, trials)))
