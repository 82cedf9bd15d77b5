"""sqerr against what teams usually run, by the clock and with all the cores."""

import json
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import statsmodels.api as sm
from sklearn import metrics
from sklearn.linear_model import LinearRegression

from benchmarks.measure import (
    ROUNDS,
    UVICORN,
    cpu_timed,
    duration,
    header,
    in_turns,
    peak_megabytes,
    row,
    run_process,
    timed,
    wrk,
)
from sqerr import Client
from tests.support import SQERR, Server

PYTHON = sys.executable
PEER = [*UVICORN, "benchmarks.usual_service:app"]
ARROW = "application/vnd.apache.arrow.stream"
FIVE_METRICS = {
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "max_error": metrics.max_error,
    "r2": metrics.r2_score,
}
PANDAS = """
import sys, pandas, sklearn.metrics
rows = pandas.read_csv(sys.argv[1])
print(sklearn.metrics.mean_squared_error(rows.y_true, rows.y_pred))
"""


def predictions(n):
    random = np.random.default_rng(0)
    y = random.normal(100, 15, n)
    return {"y_true": y, "y_pred": y + random.normal(0, 5, n)}


def as_arrow(columns):
    table = pa.table(columns)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def agree(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-8)


def compare(work, peer, *trials):
    """The trials are sqerr's, the peer's, and perhaps the floor's."""
    costs, ratios = in_turns(*trials, rounds=ROUNDS)
    floor = [f"{duration(costs[2])} ({1 / ratios[2]:.1f}×)"] if len(trials) > 2 else []
    row(work, peer, *map(duration, costs[:2]), f"{ratios[1]:.2f}×", *floor)


def http():
    header("`score`", "Peer", "sqerr", "Peer's", "Speed-up", "Flask's floor (sqerr takes)")
    bare = [PYTHON, "-m", "benchmarks.floor", "serve"]
    with Server() as ours, Server(PEER) as peer, Server(bare) as floor:
        for n, connections, seconds in ((100, 16, 1), (10**4, 4, 1), (10**6, 1, 3)):
            body = json.dumps({name: v.tolist() for name, v in predictions(n).items()}).encode()
            agree(*(server.post("score", body).json()["mse"] for server in (ours, peer)))
            trials = (
                wrk(f"{server.url}/v1/score", body, "application/json", connections, seconds)
                for server in (ours, peer, floor)
            )
            compare(f"{n:,} rows of JSON", "FastAPI", *trials)
        peaks = peak_megabytes(ours.workers[0].pid), peak_megabytes(peer.process.pid)

        data = predictions(10**6)
        content = as_arrow(data)
        answer = ours.post("score", content, ARROW).json()
        agree([answer[name] for name in FIVE_METRICS], [f(**data) for f in FIVE_METRICS.values()])
        over_http, bare_http = (
            wrk(f"{server.url}/v1/score", content, ARROW, 1, 1) for server in (ours, floor)
        )
        in_process = timed(lambda: [f(**data) for f in FIVE_METRICS.values()])
        compare(
            "1,000,000 rows of Arrow", "scikit-learn in process", over_http, in_process, bare_http
        )
    print(
        "\nPeak memory on 1,000,000 rows of JSON: sqerr {:.0f} MB, FastAPI {:.0f} MB".format(*peaks)
    )


def ols():
    header("`ols`, 1,000,000 × 20", "Peer", "sqerr", "Peer's", "Speed-up")
    random = np.random.default_rng(1)
    x, noise = random.normal(size=(10**6, 20)), random.normal(size=10**6)
    signal = x @ random.normal(size=20) + 3

    def against_peers(name, x, y, with_statsmodels=False):
        ours = timed(lambda: Client().ols(x=x, y=y))
        found = Client().ols(x=x, y=y)
        agree(found.coefficients, LinearRegression().fit(x, y).coef_)
        compare(name, "scikit-learn", ours, timed(lambda: LinearRegression().fit(x, y)))
        if with_statsmodels:
            ones = sm.add_constant(x)
            agree(found.standard_errors, sm.OLS(y, ones).fit().bse[1:])
            compare(name, "statsmodels", ours, timed(lambda: sm.OLS(y, ones).fit().bse))

    against_peers("ordinary data", x, signal + noise, with_statsmodels=True)
    against_peers("almost no noise", x, signal + noise * 1e-6)
    against_peers("collinear columns", x + 100 * x[:, :1], signal + noise)


def csv():
    header("10,000,000 rows of CSV", "Peer", "sqerr", "Peer's", "Speed-up")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        pyarrow.csv.write_csv(pa.table(predictions(10**7)), path)
        ours, peer = [*SQERR, "score", path, "--json"], [PYTHON, "-c", PANDAS, path]
        agree(json.loads(run_process(*ours).output)["mse"], float(run_process(*peer).output))
        trials = (lambda command=command: run_process(*command).seconds for command in (ours, peer))
        compare("`sqerr score`, whole process", "pandas with scikit-learn", *trials)
        scoring, reading = (
            timed(lambda: Client().score(path)),
            timed(lambda: pyarrow.csv.read_csv(path)),
        )
        compare("`score`, in process", "pyarrow, only reading", scoring, reading)


def evaluate():
    header("`evaluate`, 1,000,000 rows, a baseline, 3 segment columns", "sqerr", "`np.argsort`s")
    data, random = predictions(10**6), np.random.default_rng(2)
    data["baseline"] = data["y_true"] + random.normal(0, 5, 10**6)
    sorting = cpu_timed(lambda: np.argsort(data["y_true"]))

    def labels(*sizes, kind=int):
        return {f"s{k}": pd.Series(random.integers(k, size=10**6)).astype(kind) for k in sizes}

    cases = {
        "65 segments": {"segments": labels(5, 20, 40)},
        "65 segments, as text": {"segments": labels(5, 20, 40, kind=str)},
        "6,000 segments": {"segments": labels(1000, 2000, 3000)},
        "with weights": {"segments": labels(5, 20, 40), "sample_weight": random.random(10**6)},
        "with 1,000 clusters": {"segments": labels(5, 20, 40), "cluster": labels(1000)["s1000"]},
        "with 10 lags": {"segments": labels(5, 20, 40), "lags": 10},
    }
    for name, fields in cases.items():
        found = Client().evaluate(**data, **fields)
        weights = fields.get("sample_weight")
        peer = metrics.mean_squared_error(data["y_true"], data["y_pred"], sample_weight=weights)
        assert math.isclose(found.scores.mse, peer)
        evaluating = cpu_timed(lambda f=fields: Client().evaluate(**data, **f))
        costs, ratios = in_turns(sorting, evaluating)
        row(name, duration(costs[1]), f"{ratios[1]:.1f}")
