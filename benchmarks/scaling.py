"""What ten times the rows cost in time and in memory, for every operation."""

import tracemalloc

import numpy as np

from benchmarks.measure import cpu_timed, duration, header, in_turns, row
from benchmarks.tuned import map_columns
from sqerr import Client

client = Client()


def calls(n):
    random = np.random.default_rng(0)
    x = random.normal(size=(n, 3))
    y, group = x @ [1, 2, 3] + 5 + random.standard_t(5, n), random.integers(20, size=n)
    pair, fit = {"y_true": y, "y_pred": x @ [1, 2, 3] + 5}, {"x": x, "y": y}
    compared = pair | {"baseline": x[:, 2] * 3, "segments": {"g": group}}
    halves = [
        client.summarize(**map_columns(lambda column, rows=rows: column[rows], compared)).summary
        for rows in (slice(n // 2), slice(n // 2, n))
    ]
    models = {f"model {k}": pair["y_pred"] + x[:, k] for k in range(3)}
    column, few = x[:, 0].copy(), n // 50
    return {
        "`score`": lambda: client.score(**pair),
        "`gradient`": lambda: client.gradient(**pair),
        "`best-constant`": lambda: client.best_constant(y_true=y, group=group),
        "`ols`": lambda: client.ols(**fit),
        "`decompose`": lambda: client.decompose(**pair),
        "`bias-variance`": lambda: client.bias_variance(y_true=y, y_pred=x),
        "`gaussian-nll`": lambda: client.gaussian_nll(**pair),
        "`evaluate`": lambda: client.evaluate(**compared),
        "`summarize`": lambda: client.summarize(**compared),
        "`merge`": lambda: client.merge(summaries=halves),
        "`compare`": lambda: client.compare(y_true=y, models=models),
        "`gradient-descent`": lambda: client.gradient_descent(**fit),
        "`robust-fit`, MM": lambda: client.robust_fit(**fit),
        "`robust-fit`, Huber": lambda: client.robust_fit(**fit, method="huber"),
        "`robust-fit`, RANSAC": lambda: client.robust_fit(**fit, method="ransac"),
        "`robust-fit`, Theil–Sen (1/50 of the rows)": lambda: client.robust_fit(
            x=column[:few], y=y[:few], method="theil_sen"
        ),
        "`validation-curve`": lambda: client.validation_curve(x=column, y=y, max_degree=5),
    }


def working_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    header(
        "Operation", "Time at 1e6 rows", "× that at 1e5", "Memory beyond the input", "× that at 1e5"
    )
    small, large = calls(10**5), calls(10**6)
    for name in small:
        costs, ratios = in_turns(cpu_timed(small[name]), cpu_timed(large[name]), rounds=3)
        less, more = working_megabytes(small[name]), working_megabytes(large[name])
        row(name, duration(costs[1]), f"{ratios[1]:.1f}", f"{more:.1f} MB", f"{more / less:.1f}")
