"""A real server on loopback. benchmarks/resilience.py measures the same at full size."""

import gzip
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse

import numpy as np
import psutil
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from sqerr import Client
from sqerr.operations import OPERATIONS
from tests.support import Server, head, wait_until

ROWS = {"y_true": [3, 5], "y_pred": [2, 5]}
BODY = json.dumps(ROWS).encode()
MIB = 2**20


def answer(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.status, json.loads(response.read())


def padded(size):
    return BODY.ljust(size)


@pytest.fixture(scope="module")
def small():
    with Server(max_body="4MiB", max_in_flight="2MiB") as running:
        yield running


def test_a_body_cut_short_is_never_scored(small):
    for start in (
        head(len(BODY) + 9, more="X-Request-ID: cut\r\n") + BODY,
        head(None, more="X-Request-ID: cut\r\n") + b"%x\r\n%s\r\n" % (len(BODY), BODY),
    ):
        before = small.log.count('"cut"')
        with small.connect(start) as connection:
            connection.shutdown(socket.SHUT_WR)
            wait_until(lambda before=before: small.log.count('"cut"') > before)
    assert [json.loads(line)["status"] for line in small.log.splitlines() if '"cut"' in line] == [
        400,
        400,
    ]


def test_a_body_over_the_limit_gets_413_however_it_is_sent(small):
    assert small.post("score", padded(4 * MIB)).status_code == 200
    assert small.post("score", iter([padded(4 * MIB), b" "])).status_code == 413
    assert (
        small.post(
            "score", gzip.compress(padded(5 * MIB)), headers={"Content-Encoding": "gzip"}
        ).status_code
        == 413
    )
    with small.connect(head(10**12)) as connection:
        assert answer(connection)[0] == 413
    # http.client reads nothing until its whole upload has been taken.
    with small.connect(head(40 * MIB) + padded(40 * MIB)) as connection:
        assert answer(connection)[1]["type"] == "/problems/too-large"


def test_bytes_in_flight_are_bounded_and_the_client_retries(small, monkeypatch):
    rows = np.arange(100_000.0)
    with small.connect(head(4 * MIB) + padded(3 * MIB)) as holder:
        for _ in range(48):  # meanwhile the worker reads 64 KiB or more of the upload each time
            assert requests.get(f"{small.url}/health/live").ok
        assert small.post("score", padded(MIB)).status_code == 503
        assert small.post("score", padded(MIB)).headers["Retry-After"] == "1"
        assert small.post("score", padded(40_000)).status_code == 200
        pauses = []

        def finish_the_upload(seconds):
            pauses.append(seconds)
            holder.sendall(b" " * MIB)
            assert answer(holder)[0] == 200

        monkeypatch.setattr("sqerr.engine.service.time.sleep", finish_the_upload)
        assert Client(small.url).score(y_true=rows, y_pred=rows + 2).mse == 4
        assert pauses[0] >= 1


def test_stalled_clients_block_nobody_and_are_dropped():
    with Server(body_timeout=2) as server, ExitStack() as stack:
        silent = [stack.enter_context(server.connect(head(9)[:size])) for size in [0, 30] * 100]
        bodies = [stack.enter_context(server.connect(head(200 * MIB) + BODY)) for _ in range(200)]
        assert requests.get(f"{server.url}/health/live").ok
        assert server.post("score", padded(MIB)).json()["mse"] == 0.5
        assert {answer(connection)[0] for connection in bodies} == {400}
        assert {connection.recv(1) for connection in bodies + silent} == {b""}


def test_the_token_is_checked_before_the_body_is_read():
    with Server(token="s3cret") as server:
        with server.connect(head(MIB, more="Expect: 100-continue\r\n")) as connection:
            assert connection.recv(12) == b"HTTP/1.1 401"
        assert requests.get(f"{server.url}/health/live", data=padded(MIB)).status_code == 401
        assert Client(server.url, token="s3cret").score(**ROWS).mse == 0.5
        assert "s3cret" not in server.log


def test_metrics_add_up_across_workers_and_a_killed_worker_loses_nothing():
    with Server(workers=2) as server:
        wait_until(lambda: server.log.count("Booting worker") == 2)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda i: server.post("score" if i % 2 else f"x{i}", ROWS), range(100)))
        text = requests.get(f"{server.url}/metrics").text
        samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
        for name in ("sqerr_requests_total", "sqerr_request_duration_seconds_count"):
            counts = {
                (s.labels["operation"], s.labels["status"]): s.value
                for s in samples
                if s.name == name
            }
            assert counts.keys() == {("score", "200"), ("other", "404"), ("health", "200")}
            assert (counts["score", "200"], counts["other", "404"]) == (50, 50)

        client, rows = Client(server.url), np.arange(20_000.0)

        def call(index):
            if index in (40, 120):
                server.workers[0].kill()
            return client.score(y_true=rows, y_pred=rows + index).mse

        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(call, range(200))) == [index**2 for index in range(200)]
        wait_until(lambda: server.log.count("Booting worker") >= 3)

        workers = server.workers
        server.process.kill()  # the workers end with their arbiter
        wait_until(lambda: all(map(has_ended, workers)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("count", "size"), [(3000, 0), (30, 100_000)])
def test_pipelined_requests_are_answered_in_order(small, count, size):
    bodies = [b'{"y_true": [%d], "y_pred": [0]}'.ljust(size) % k for k in range(count)]
    sent = b"".join(head(len(body)) + body for body in bodies)
    with small.connect() as connection, ThreadPoolExecutor() as pool:
        pool.submit(connection.sendall, sent + head(0, more="Connection: close\r\n"))
        answers = connection.makefile("rb").read()
    assert list(map(float, re.findall(rb'"mae":([^,]+)', answers))) == list(range(count))


def test_a_chunked_body_is_logged_with_its_size(small):
    assert small.post("score", iter([padded(700), b" " * 77])).ok
    wait_until(lambda: '"request_bytes":777,' in small.log)


@pytest.mark.parametrize("disposition", [b"", b'; name="a"; filename="a.csv"'])
def test_a_part_may_lack_a_name_or_mention_the_boundary(small, disposition):
    rows = b"y_true,y_pred,note\n" + b"1,2,a--x\n" * 200
    form = b"--x\r\nContent-Disposition: form-data%s\r\n\r\n%s\r\n--x--\r\n" % (disposition, rows)
    assert small.post("score", form, "multipart/form-data; boundary=x").json()["n"] == 200


def test_an_offer_of_http_2_is_passed_over(small):
    offer = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\n"
    with small.connect() as connection:
        for _ in range(2):
            connection.sendall(head(len(BODY), more=offer) + BODY)
            assert answer(connection)[1]["mse"] == 0.5


@pytest.mark.parametrize("more", ["a: b\r\n" * 300, f"a: {'b' * 40_000}\r\n"], ids=["many", "long"])
def test_headers_are_bounded(small, more):
    with small.connect(head(len(BODY), more=more) + BODY) as connection:
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_a_header_without_an_end_is_cut_off(small):
    with small.connect(head(9)[:-4]) as connection, pytest.raises(ConnectionError):
        connection.sendall(b"a" * 50 * MIB)


@pytest.mark.parametrize(
    "operation", [op for op in OPERATIONS if op.is_instant], ids=lambda op: op.name
)
@pytest.mark.parametrize(
    "more",
    [{}, {"sample_weight": [1, 3]}, {"y_pred": [None, 4], "missing": "drop"}, {"y_pred": [1]}],
)
def test_the_short_way_answers_as_the_app_does(small, http, operation, more):
    short = small.post(operation.name, ROWS | more)
    usual = http.post(f"/v1/{operation.name}", json=ROWS | more)
    assert (short.status_code, short.content) == (usual.status_code, usual.data)
    assert set(short.headers.lower_items()) >= {
        (name.lower(), value) for name, value in usual.headers if name != "X-Request-ID"
    }
