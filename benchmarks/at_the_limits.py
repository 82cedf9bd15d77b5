"""The costliest requests that the service takes, and some that it must refuse."""

import gzip
import io

import numpy as np
import orjson
import pyarrow as pa
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from sqerr import Client
from sqerr.engine.encoding import encode
from sqerr.operations import OPERATIONS
from tests.tables.test_formats import PARQUET, STREAM, arrow, parquet

MIB = 2**20
JSON = "application/json"
ROWS = {"y_true": [3, 5], "y_pred": [2, 5]}
random = np.random.default_rng(0)


def normal(*shape):
    return random.normal(size=shape)


def pair(*shape):
    return {"y_true": normal(*shape), "y_pred": normal(*shape)}


def as_the_client_sends(name, **fields):
    operation = next(op for op in OPERATIONS if op.name == name)
    content, media_type, query = encode(operation.request.parse(fields))
    return f"{name}?{query}", content, media_type


def as_json(name, **fields):
    return name, orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY), JSON


def gapped(n):
    return np.append(np.nan, normal(n - 1))


def evaluation(n, clusters):
    labels = {f"s{k}": random.integers(k, size=n) for k in (3, 30, 3000)}
    fields = pair(n) | {"baseline": gapped(n), "sample_weight": random.random(n), "missing": "drop"}
    return fields | {"segments": labels, "cluster": np.arange(n) % clusters, "row_id": np.arange(n)}


def zeros(n):
    return b'{"y_true":[' + b"0," * n + b'0],"y_pred":[' + b"0," * n + b"0]}"


def joined(n):
    ids = np.arange(n)
    tables = {
        "labels": pa.table({"id": ids, "y_true": normal(n)}),
        "new": pa.table({"id": random.permutation(ids), "y_pred": normal(n)}),
    }
    files = {
        name: FileStorage(io.BytesIO(parquet(t)), f"{name}.parquet") for name, t in tables.items()
    }
    boundary, body = encode_multipart(files)
    return "score?on=id", body, f"multipart/form-data; boundary={boundary}"


def summaries(count, clusters):
    shards = [pair(clusters) | {"cluster": np.arange(clusters)} for _ in range(count)]
    return [Client().summarize(**shard).summary for shard in shards]


def models(count, n):
    return {"y_true": normal(n), "models": {f"m{k}": normal(n) for k in range(count)}}


def requests_at_the_limits():
    """Each is a path, a body, its media type, and perhaps headers."""
    send, n = as_the_client_sends, 2_100_000
    zipped, tiny = {"Content-Encoding": "gzip"}, np.zeros(11_900_000, np.int8)
    fit = {"x": normal(n, 2), "y": gapped(n), "missing": "drop"}
    steps = {"y_true": np.arange(n), "y_pred": np.arange(n) + 1, "sample_weight": random.random(n)}
    return {
        "`score`, 24M values in 256 MiB of JSON": lambda: (
            "score",
            zeros(11_999_000).ljust(256 * MIB),
            JSON,
        ),
        "the same under gzip": lambda: (
            "score",
            gzip.compress(zeros(11_999_000).ljust(256 * MIB), 1),
            JSON,
            zipped,
        ),
        "`score`, 24M values of CSV": lambda: (
            "score",
            b"y_true,y_pred\n" + b"1.23456789,2.3456789\n" * 11_900_000,
            "text/csv",
        ),
        "`score`, 24M values, weights and a gap": lambda: send(
            "score",
            y_true=gapped(7_900_000),
            y_pred=normal(7_900_000),
            sample_weight=random.random(7_900_000),
            missing="drop",
        ),
        "`score`, 256 MiB of JSON records": lambda: (
            "score",
            b"[" + b'{"y_true":1,"y_pred":2},' * 11_000_000 + b'{"y_true":1,"y_pred":2}]',
            JSON,
        ),
        "`score`, two uploads of 5.9M rows, joined": lambda: joined(5_900_000),
        "`score`, 160,000 columns": lambda: as_json(
            "score", **{k: v.round(1) for k, v in pair(74, 160_000).items()}
        ),
        "`gradient` with Hessian": lambda: send("gradient", **pair(3_100_000), hessian=True),
        "`best-constant`, 100,000 groups": lambda: send(
            "best-constant",
            y_true=normal(2_600_000),
            group=np.arange(2_600_000) % 10**5,
            sample_weight=random.random(2_600_000),
        ),
        "`ols`, 1M × 20 with a gap": lambda: send(
            "ols", x=normal(10**6, 20), y=gapped(10**6), missing="drop"
        ),
        "`ols`, 10,000 × 1,000": lambda: as_json(
            "ols", x=normal(10_000, 1000).round(3), y=normal(10_000)
        ),
        "`ols`, a factor of 1,000 levels, HC3": lambda: send(
            "ols", y=normal(10_000), factors={"f": np.arange(10_000) % 1000}, covariance="hc3"
        ),
        "`decompose`, every row a step": lambda: send("decompose", **steps),
        "`bias-variance`": lambda: send(
            "bias-variance", y_true=normal(5_900_000), y_pred=normal(5_900_000)
        ),
        "`gaussian-nll`": lambda: send("gaussian-nll", **pair(5_900_000)),
        "`evaluate`, every field, as a report": lambda: (
            *send("evaluate", **evaluation(n, 120)),
            {"Accept": "text/html"},
        ),
        "`evaluate`, every row a cluster and a step": lambda: send(
            "evaluate", **steps, baseline=normal(n), cluster=np.arange(n)
        ),
        "`evaluate`, a panel": lambda: send(
            "evaluate", **evaluation(n, 120) | {"time": np.arange(n) // 120, "row_id": None}
        ),
        "`evaluate` with lags": lambda: send(
            "evaluate", **evaluation(n, 1) | {"cluster": None, "lags": 9}
        ),
        "`merge`, 100,000 clusters": lambda: as_json("merge", summaries=summaries(2, 100_000)),
        "`summarize`, 500,000 clusters": lambda: send(
            "summarize", **pair(n), baseline=normal(n), cluster=np.arange(n) % 500_000
        ),
        "`compare`, 8 models, 500,000 clusters": lambda: send(
            "compare", **models(8, 1_900_000), cluster=np.arange(1_900_000) % 500_000
        ),
        "`compare`, 200 models": lambda: send("compare", **models(200, 99_000)),
        "`gradient-descent`": lambda: send(
            "gradient-descent", x=normal(n, 4), y=normal(n), standardize=True
        ),
        "`robust-fit`, MM": lambda: send("robust-fit", **fit),
        "`robust-fit`, Huber": lambda: send("robust-fit", **fit, method="huber"),
        "`robust-fit`, Theil–Sen": lambda: send(
            "robust-fit", x=normal(31_000), y=normal(31_000), method="theil_sen"
        ),
        "`validation-curve`": lambda: send("validation-curve", x=normal(n), y=normal(n)),
        "past a limit: 256 MiB of JSON zeros": lambda: ("score", zeros(67_000_000), JSON),
        "past a limit: 256 MiB of labels": lambda: (
            "evaluate",
            b'{"row_id":[' + b'"a",' * 67_000_000 + b"1]}",
            JSON,
        ),
        "past a limit: 2.1M long cluster labels": lambda: send(
            "evaluate", **pair(n), cluster=[f"{k:055}" for k in range(n)]
        ),
        "past a limit: 256 MiB of empty objects": lambda: (
            "merge",
            b'{"summaries":[' + b"{}," * 89_000_000 + b"1]}",
            JSON,
        ),
        "past a limit: 256 MiB of rows": lambda: (
            "score",
            b'{"y_true":[' + b"[0]," * 67_000_000 + b"[1]]}",
            JSON,
        ),
        "past a limit: 256 MiB of empty lines": lambda: (
            "score",
            b"y_true,y_pred".ljust(256 * MIB, b"\n"),
            "text/csv",
        ),
        "past a limit: 1 GiB under gzip": lambda: (
            "score",
            gzip.compress(bytes(2**30), 1),
            JSON,
            zipped,
        ),
        "past a limit: Parquet of 48M zeros": lambda: (
            "score",
            parquet(pa.table(dict.fromkeys(ROWS, np.tile(tiny, 2)))),
            PARQUET,
        ),
        "past a limit: Arrow that inflates to 380 MB": lambda: (
            "score",
            arrow(pa.table(dict.fromkeys(ROWS, np.zeros(23_750_000))), compression="zstd"),
            STREAM,
        ),
    }
