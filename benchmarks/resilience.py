"""A real server with its default limits: at those limits, under stalled clients, and in a soak.

python -m benchmarks.resilience [memory [WORD]] [crowds] [accidents] [stalls] [faults] [soak]
"""

import http.client
import json
import resource
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import requests

from benchmarks.at_the_limits import (
    JSON,
    MIB,
    ROWS,
    backtest,
    explained,
    pair,
    random,
    requests_at_the_limits,
    uploads,
    with_history,
    zeros,
)
from benchmarks.measure import duration, header, peak_megabytes, row, seconds
from sqerr import Client
from tests.support import Server, head, wait_until
from tests.tables.test_formats import PARQUET, STREAM, arrow, parquet
from tests.web.test_accidents import LONG

COSTLIEST = "`evaluate`, a panel"
JOIN_HISTORY_AND_EXPLAIN = (
    "`evaluate`, a backtest joined from four tables",
    "`evaluate`, 2.1M rows, `history` of 3.8M",
    "`evaluate`, `explain` on 6 columns",
)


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


def crowds():
    header("Callers at once", "Status", "Time", "Worker's peak")
    with Server() as server, ThreadPoolExecutor(16) as pool:
        capped(server)
        client, rows = Client(server.url), pair(2_500_000)
        took = seconds(lambda: list(pool.map(lambda _: client.score(**rows), range(16))))
        refused = server.log.count('"status":503')
        peak = f"{peak_megabytes(server.workers[0].pid):.0f} MB"
        row("16 of 40 MB each", f"200, after {refused} retries", duration(took), peak)

    path, body, media_type = requests_at_the_limits()[COSTLIEST]()
    wide = zeros(60_000).replace(b"[", b"[[").replace(b"]", b"]]")
    others = [wide] * 4 + [zeros(100_000)] * 8 + [zeros(1000).ljust(7 * MIB)] * 2
    with Server() as server, ThreadPoolExecutor(1 + len(others)) as pool:
        began = time.monotonic()
        calls = [pool.submit(server.post, path, body, media_type)]
        wait_until(lambda: server.workers[0].memory_info().rss > 400e6)
        calls += [pool.submit(server.post, "score", other) for other in others]
        statuses = {call.result().status_code for call in calls}
        peak = f"{peak_megabytes(server.workers[0].pid):.0f} MB"
        name = f"{COSTLIEST}, and 14 `score`s, some of 60,000 columns"
        row(name, ", ".join(map(str, statuses)), duration(time.monotonic() - began), peak)

    large = [requests_at_the_limits()[name]() for name in JOIN_HISTORY_AND_EXPLAIN]
    small = [backtest(30_000, 3), with_history(10_000, 30_000), explained(20_000, 4)] * 4
    with Server() as server, ThreadPoolExecutor(15) as pool:
        capped(server)

        def send(request):
            while (status := server.post(*request).status_code) == 503:
                time.sleep(1)
            return status

        began = time.monotonic()
        statuses = set(pool.map(send, large + small))
        peak = f"{peak_megabytes(server.workers[0].pid):.0f} MB"
        name = "A join, `history` and `explain` at their limits, and four small ones of each"
        row(name, ", ".join(map(str, statuses)), duration(time.monotonic() - began), peak)


def accidents():
    header("Long requests", "Slowest of 20 small `evaluate`s", "Stopped after their callers left")
    for count in (2, 8):
        with Server() as server:
            callers = [
                server.connect(head(len(LONG), "gradient-descent") + LONG) for _ in range(count)
            ]
            small = max(
                seconds(lambda: server.post("evaluate", ROWS).raise_for_status()) for _ in range(20)
            )
            for caller in callers:
                caller.close()
            began = time.monotonic()
            wait_until(lambda count=count: server.log.count("caller-left") == count)
            row(count, duration(small), duration(time.monotonic() - began))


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
            for connection in stalled:
                connection.settimeout(60)
                while connection.recv(MIB):
                    pass
            row(place, duration(health), duration(small), duration(time.monotonic() - began))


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
    ids, days = {"id": [1, 2, 3, 4]}, {"day": [3, 4, 5, 6]}
    truth, new = (ids | {name: rows[name]} for name in rows)
    past = {"day": [0, 1, 2], "y_true": [4, 5, 4]}  # whose scale is 1
    makers = [
        lambda: (*uploads("evaluate?on=id", truth=truth, new=new), 200),
        lambda: (*uploads("evaluate?time=day", data=rows | days, history=past), 200),
        lambda: (*uploads("evaluate?explain=true", data=rows | {"age": [7, 3, 7, 5]}), 200),
        lambda: (*uploads("evaluate?on=id", truth=truth, new=new | {"id": [1, 2, 3, 3]}), 422),
        lambda: ("score", good, JSON, 200),
        lambda: (
            ("evaluate", "decompose", "gaussian-nll", "bias-variance")[index // 16 % 4],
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


SECTIONS = {each.__name__: each for each in (memory, crowds, accidents, stalls, faults, soak)}

if __name__ == "__main__":
    for section in [name for name in sys.argv[1:] if name in SECTIONS] or SECTIONS:
        SECTIONS[section]()
