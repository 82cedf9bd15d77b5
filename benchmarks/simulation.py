"""How often intervals cover, and verdicts err, where the truth is known.

    python -m benchmarks.simulation [TRIALS [TABLE...]]

The tables are undeclared, declared, hard, coverage, segments and calibration. Every figure for
sqerr comes from `sqerr.Client`. benchmarks/many_models.py does the same for `compare`.
"""

import sys
from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy import stats

from benchmarks import shapes
from benchmarks.measure import header, row
from benchmarks.shapes import LAWS
from sqerr import Client

TRIALS = 2_000
RESAMPLES = 999
client = Client()


def evaluate(errors, fields, **options):
    y_true = fields.get("y_true", np.zeros(errors.shape[1]))
    data = {"y_true": y_true, "y_pred": y_true - errors[0], "baseline": y_true - errors[1]}
    return client.evaluate(**(fields | data), **options, worst_rows=0)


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


def verdicts(shape, random):
    """For sqerr and each peer: a false verdict, and a true `better`. Then sqerr's details."""
    errors, fields = shape.draw(random)
    better = errors * [[np.sqrt(shape.better_mse)], [1]]
    equal, unequal = (evaluate(each, fields).comparison for each in (errors, better))
    found = [equal.verdict != "inconclusive", unequal.verdict == "better"]
    same, lower = (each[0] ** 2 - each[1] ** 2 for each in (errors, better))
    for p_value in (paired_p_value, partial(robust_p_value, fields=fields)):
        found += [p_value(same) < 0.05, p_value(lower) < 0.05 and lower.mean() < 0]
    return [*found, equal.verdict == "better", equal.method == "paired_t"]


def covers(draw, random):
    errors, fields = draw(random)
    squares, n = errors[0] ** 2, errors.shape[1]
    ours = client.evaluate(y_true=np.zeros(n), y_pred=errors[0], worst_rows=0, **fields)
    student = squares.mean() + stats.t.ppf([0.025, 0.975], n - 1) * squares.std(ddof=1) / np.sqrt(n)
    resampled = squares[random.integers(n, size=(RESAMPLES, n))].mean(axis=1)
    intervals = ours.mse_interval, student, np.quantile(resampled, [0.025, 0.975])
    return [low <= 1 <= high for low, high in intervals]


def segments_err(draw, segment, random):
    errors, fields = draw(random)
    found = evaluate(errors, fields, segments={"s": segment}, no_worse_segments=True)
    comparisons = [each.comparison for each in found.segments]
    return [
        any(each.verdict != "inconclusive" for each in comparisons),
        any(each.plainly_worse for each in comparisons),
        not found.gate.passed,
    ]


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
    f"AR(0.9), 2,000 rows, 5 {kind}": partial(
        segments_err, partial(shapes.series, 2000, 0.9), segment
    )
    for kind, segment in [("in turns", np.arange(2000) % 5), ("in a row", np.arange(2000) // 400)]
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


def with_power(shares):
    *pairs, false_better, plain = shares
    cells = [f"{false:.1%} / {power:.0%}" for false, power in np.reshape(pairs, (-1, 2))]
    return [*cells, f"{false_better:.1%}", f"{plain:.0%}"]


def table_of_verdicts(named_shapes):
    methods = ["sqerr", "Paired t", "statsmodels"]
    lines = {
        f"{name} ({shape.better_mse - 1:+.0%})": partial(verdicts, shape)
        for name, shape in named_shapes.items()
    }
    return ["False verdicts / power", *methods, "False `better`", "Plain test"], lines, with_power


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
        ["Segments", "Any false verdict", "Any plainly worse", "The rule fails"],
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
