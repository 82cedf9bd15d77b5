"""A real server with its default limits: at those limits, under stalled clients, and in a soak.

python -m benchmarks.resilience [memory [WORD]] [stalls] [faults] [soak]
"""

import gzip
import http.client
import json
import resource
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import orjson
import pyarrow as pa
import requests
from tests.tables.test_formats import PARQUET, STREAM, arrow, parquet

from benchmarks.measure import duration, header, peak_megabytes, row, seconds
from sqerr import Client
from sqerr.engine.encoding import encode
from sqerr.operations import OPERATIONS
from tests.support import Server, head, wait_until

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


def requests_at_the_limits():
    """Each is a path, a body, its media type, and perhaps headers."""
    send, n = as_the_client_sends, 2_100_000
    zipped, tiny = {"Content-Encoding": "gzip"}, np.zeros(11_900_000, np.int8)
    fit = {"x": normal(n, 2), "y": gapped(n), "missing": "drop"}
    steps = {"y_true": np.arange(n), "y_pred": np.arange(n) + 1, "sample_weight": random.random(n)}
    summary = Client().summarize(**pair(100_000), cluster=np.arange(100_000)).summary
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
        "`decompose`, every row a step": lambda: send("decompose", **steps),
        "`bias-variance`": lambda: send(
            "bias-variance", y_true=normal(5_900_000), y_pred=normal(5_900_000)
        ),
        "`gaussian-nll`": lambda: send("gaussian-nll", **pair(5_900_000)),
        "`evaluate`, every field, as a report": lambda: (
            *send("evaluate", **evaluation(n, 120)),
            {"Accept": "text/html"},
        ),
        "`evaluate`, 500,000 clusters, every row a step": lambda: send(
            "evaluate", **steps, baseline=normal(n), cluster=np.arange(n) % 500_000
        ),
        "`evaluate` with lags": lambda: send(
            "evaluate", **evaluation(n, 1) | {"cluster": None, "lags": 9}
        ),
        "`merge`, 100,000 clusters": lambda: as_json("merge", summaries=[summary] * 2),
        "`gradient-descent`": lambda: send(
            "gradient-descent", x=normal(n, 4), y=normal(n), standardize=True
        ),
        "`robust-fit`, Huber": lambda: send("robust-fit", **fit),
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


def capped(server):
    """Past this much address space for data, an allocation fails, and the request with it."""
    wait_until(lambda: server.workers)
    server.workers[0].rlimit(resource.RLIMIT_DATA, (2**30, 2**30))


def memory():
    header("Request", "Status", "Time", "Worker's peak")
    for name, make in requests_at_the_limits().items():
        if not all(word in name for word in sys.argv[2:] if word not in SECTIONS):
            continue
        path, body, media_type, *headers = make()
        with Server() as server:
            capped(server)
            for _ in range(2):  # the second meets whatever the first left behind
                answer = server.post(path, body, media_type, headers=dict(*headers))
            peak = f"{peak_megabytes(server.workers[0].pid):.0f} MB"
            row(name, answer.status_code, duration(answer.elapsed.total_seconds()), peak)
    with Server() as server, ThreadPoolExecutor(16) as pool:
        capped(server)
        client, rows = Client(server.url), pair(2_500_000)
        took = seconds(lambda: list(pool.map(lambda _: client.score(**rows), range(16))))
        refused = server.log.count('"status":503')
        peak = f"{peak_megabytes(server.workers[0].pid):.0f} MB"
        row("16 clients at once, 40 MB each", f"200, after {refused} retries", duration(took), peak)


def stalls():
    header(
        "200 clients stalled in their",
        "Slowest health check",
        "Slowest small request",
        "Dropped after",
    )
    for place, start in (("headers", head(9)[:30]), ("bodies", head(200 * MIB) + b" " * 2**16)):
        with Server() as server, ExitStack() as stack:
            stalled = [stack.enter_context(server.connect(start)) for _ in range(200)]
            began = time.monotonic()
            health = max(
                seconds(lambda: requests.get(f"{server.url}/health/live").raise_for_status())
                for _ in range(100)
            )
            small = max(
                seconds(lambda: server.post("score", ROWS).raise_for_status()) for _ in range(100)
            )
            dropped = "never"
            if place == "bodies":
                stalled[-1].settimeout(60)
                assert all(connection.recv(12) == b"HTTP/1.1 400" for connection in stalled[::-1])
                dropped = duration(time.monotonic() - began)
            row(place, duration(health), duration(small), dropped)


def faults():
    values = np.arange(20_000.0)
    with Server(workers=2) as server, ThreadPoolExecutor(8) as pool:
        client = Client(server.url)

        def call(index):
            if index % 500 == 250:
                server.workers[0].kill()
            return client.score(y_true=values, y_pred=values + index).mse == index**2

        right = sum(pool.map(call, range(5000)))
    print(f"\n10 workers killed under 8 clients: {right:,} of 5,000 answers came, and were right.")


def mixed_request(index):
    """A path, a body, its media type, and the right status and MSE."""
    k = index % 97
    rows = {"y_true": [0, 1, 5, 9], "y_pred": [k, 1 + k, 5 - k, 9 + k]}
    good, table = json.dumps(rows).encode(), pa.table(rows)
    text = "y_true;y_pred\n" + "".join(f"{y};{p},0\n" for y, p in zip(*rows.values(), strict=True))
    makers = [
        lambda: ("score", good, JSON, 200),
        lambda: (
            ("evaluate", "decompose", "gaussian-nll", "bias-variance")[index // 12 % 4],
            good,
            JSON,
            200,
        ),
        lambda: ("score", text.encode(), "text/csv", 200),
        lambda: ("score", arrow(table), STREAM, 200),
        lambda: ("score", parquet(table), PARQUET, 200),
        lambda: ("score", good[: index % len(good)], JSON, 400),
        lambda: ("score", good.replace(b"[0", b"[true"), JSON, 422),
        lambda: ("ols", good.replace(b"y_true", b"field%d" % index), JSON, 422),
        lambda: ("score", text.replace(";", ";;", 3).encode(), "text/csv", 422),
        lambda: ("score", random.bytes(200), PARQUET, 400),
        lambda: ("score", good, f"text/x-{index}", 415),
        lambda: (f"nothing{index}", good, JSON, 404),
    ]
    return *makers[index % len(makers)](), k * k


def soak(count=100_000, clients=4):
    header("Requests", "Status 500", "Wrong answers", "Worker's memory")
    with Server() as server, ThreadPoolExecutor(clients) as pool:

        def send(indexes):
            connection, outcomes = http.client.HTTPConnection("127.0.0.1", server.port), Counter()
            for index in indexes:
                path, body, media_type, status, mse = mixed_request(index)
                connection.request("POST", f"/v1/{path}", body, {"Content-Type": media_type})
                response = connection.getresponse()
                answer = json.loads(response.read())
                is_right = response.status == status and (
                    status != 200 or answer.get("scores", answer)["mse"] == mse
                )
                outcomes.update(failed=response.status == 500, wrong=not is_right)
            return outcomes

        total = Counter()
        for end in range(count // 5, count + 1, count // 5):
            shares = np.array_split(np.arange(end - count // 5, end), clients)
            total = sum(pool.map(send, (share.tolist() for share in shares)), total)
            resident = server.workers[0].memory_info().rss / 1e6
            row(f"{end:,}", int(total["failed"]), int(total["wrong"]), f"{resident:.0f} MB")


SECTIONS = {"memory": memory, "stalls": stalls, "faults": faults, "soak": soak}

if __name__ == "__main__":
    for section in [name for name in sys.argv[1:] if name in SECTIONS] or SECTIONS:
        SECTIONS[section]()
