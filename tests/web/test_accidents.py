"""What goes wrong around a real server on an ordinary day."""

import gzip
import http.client
import io
import json
import os
import select
import shutil
import time
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from sqerr import Client
from tests.support import SQERR, Server, head, wait_until

ROWS = {"y_true": [3, 5, 8], "y_pred": [2, 5, 8]}
MIB = 2**20
# Half a minute of work. No answer that a test waits for could come after one of these.
LONG = json.dumps(
    {"x": [1, 2, 3], "y": [1, 3, 2], "steps": 10**6, "optimizer": "sgd", "batch_size": 1}
).encode()
PATIENCE = 10


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    server = Server()
    server.env["TMPDIR"] = str(tmp_path_factory.mktemp("scratch"))
    with server:
        yield server


def start(server, name, body=LONG, operation="gradient-descent"):
    return server.connect(head(len(body), operation, f"X-Request-ID: {name}\r\n") + body)


def logged(server, name):
    lines = [line for line in server.log.splitlines() if f'"{name}"' in line]
    return [json.loads(line)["status"] for line in lines]


def work_for(server, seconds):
    """Wait until the worker has spent this much CPU time."""
    worker = server.workers[0]
    goal = worker.cpu_times().user + seconds
    wait_until(lambda: worker.cpu_times().user > goal)


def sample(server, name):
    families = text_string_to_metric_families(requests.get(f"{server.url}/metrics").text)
    return sum(each.value for family in families for each in family.samples if each.name == name)


def parquet(rows):
    file = io.BytesIO()
    pq.write_table(pa.table({"y_true": np.zeros(rows), "y_pred": np.full(rows, 2.0)}), file)
    return file.getvalue()


def test_long_work_holds_up_no_small_request_and_stops_when_its_caller_leaves(service):
    with ExitStack() as callers:
        for _ in range(9):  # more than any lane has threads
            callers.enter_context(start(service, "long"))
        callers.enter_context(start(service, "long", LONG.ljust(3 * MIB)))
        work_for(service, 0.5)

        packed = gzip.compress(json.dumps(ROWS).encode())
        zipped = {"Content-Encoding": "gzip"}
        rows = np.arange(2500.0)
        assert service.post("evaluate", ROWS, timeout=PATIENCE).ok
        assert service.post("score", packed, headers=zipped, timeout=PATIENCE).ok
        assert service.post(
            "score", parquet(9), "application/vnd.apache.parquet", timeout=PATIENCE
        ).ok
        assert Client(service.url, timeout=PATIENCE).score(y_true=rows, y_pred=rows + 2).mse == 4
        assert requests.get(f"{service.url}/metrics", timeout=PATIENCE).ok
        assert requests.get(f"{service.url}/openapi.json", timeout=3 * PATIENCE).ok
        assert not logged(service, "long")
    wait_until(lambda: logged(service, "long") == [499] * 10, PATIENCE)
    wait_until(lambda: service.workers[0].cpu_percent(0.2) < 20, PATIENCE)


def test_work_stops_when_a_caller_leaves_with_a_further_request_in_the_pipeline(service):
    with start(service, "pipelined") as connection:
        work_for(service, 0.1)
        connection.sendall(head(2) + b"{}")
    wait_until(lambda: logged(service, "pipelined") == [499], PATIENCE)


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (
            gzip.compress(b"y_true,y_pred\n" + b"0,2\n" * 600_000),
            {"Content-Type": "text/csv", "Content-Encoding": "gzip"},
        ),
        (parquet(600_000), {"Content-Type": "application/vnd.apache.parquet"}),
        (
            json.dumps({"y_true": [[0] * 10_000], "y_pred": [[2] * 10_000]}),
            {"Content-Type": "application/json"},
        ),
    ],
    ids=["gzip", "parquet", "wide"],
)
def test_a_small_body_that_proves_large_waits_its_turn_and_starts_again(service, body, headers):
    name = f"moved-{len(body)}"
    connection = http.client.HTTPConnection("127.0.0.1", service.port, timeout=PATIENCE)
    with start(service, "ahead", LONG.ljust(3 * MIB)):
        work_for(service, 0.1)
        connection.request("POST", "/v1/score", body, headers | {"X-Request-ID": name})
        work_for(service, 0.4)
        assert not select.select([connection.sock], [], [], 0)[0]
    assert json.load(connection.getresponse())["mse"] == 4
    connection.close()
    assert wait_until(lambda: logged(service, name)) == [200]


def test_a_waiting_body_is_freed_when_its_caller_leaves(service):
    body = json.dumps(ROWS).encode().ljust(40 * MIB)
    with start(service, "ahead", LONG.ljust(3 * MIB)):
        work_for(service, 0.1)
        before = service.workers[0].memory_info().rss
        for count in range(1, 9):
            start(service, "impatient", body, "score").close()
            wait_until(lambda count=count: len(logged(service, "impatient")) == count, PATIENCE)
        assert service.workers[0].memory_info().rss - before < 130 * MIB
    assert set(logged(service, "impatient")) == {499}


def test_a_slow_large_upload_and_the_requests_beside_it_are_all_answered(service):
    body = json.dumps(ROWS).encode()
    with service.connect(head(160 * MIB) + body.ljust(150 * MIB)) as slow:
        assert service.post("score", body.ljust(40_000)).ok
        assert service.post("score", body.ljust(10 * MIB)).ok
        assert service.post("score", body.ljust(40 * MIB)).status_code == 503
        slow.sendall(b" " * 10 * MIB)
        assert slow.recv(12) == b"HTTP/1.1 200"


def test_the_metrics_outlive_the_temporary_folder(service):
    before = sample(service, "sqerr_requests_total")
    shutil.rmtree(service.env["TMPDIR"])
    assert service.post("decompose", ROWS).ok
    assert sample(service, "sqerr_requests_total") == before + 2


def test_lines_that_nobody_reads_are_dropped_and_counted(tmp_path):
    os.mkfifo(tmp_path / "log")
    reader = os.open(tmp_path / "log", os.O_RDONLY | os.O_NONBLOCK)
    with Server(["sh", "-c", 'exec "$@" >"$0" 2>&1', tmp_path / "log", *SQERR, "serve"]) as server:
        body = json.dumps(ROWS).encode()
        for _ in range(50):
            last = head(len(body), more="Connection: close\r\n") + body
            with server.connect((head(len(body)) + body) * 99 + last) as connection:
                assert connection.makefile("rb").read().count(b"HTTP/1.1 200") == 100
        assert sample(server, "sqerr_log_lines_dropped_total") > 0
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
    os.close(reader)


def ask_for_megabytes(server, name):
    """A caller whose answer is ready, and who has taken none of it."""
    body = json.dumps({"y_true": [0] * 600_000, "y_pred": [1] * 600_000}).encode()
    connection = start(server, name, body, "gradient")
    wait_until(lambda: logged(server, name) == [200])
    return connection


def answer_on(connection):
    answer = http.client.HTTPResponse(connection)
    answer.begin()
    return answer


def test_a_caller_that_stops_reading_is_dropped_and_a_slow_one_is_not():
    with (
        Server(body_timeout=2) as server,
        ask_for_megabytes(server, "stopped") as stopped,
        ask_for_megabytes(server, "slow") as slow,
    ):
        answer = answer_on(slow)
        taken = b""
        for _ in range(20):  # for longer than the timeout
            taken += answer.read(2**16)
            time.sleep(0.125)
        assert len(json.loads(taken + answer.read())["gradient"]) == 600_000

        port = stopped.getsockname()[1]
        sockets = server.workers[0].net_connections
        wait_until(lambda: all(each.raddr[1:] != (port,) for each in sockets()), PATIENCE)
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            answer_on(stopped).read()


def test_a_stop_finishes_the_requests_in_flight_and_waits_for_no_stalled_caller():
    body = json.dumps(ROWS).encode()
    with Server(body_timeout=300) as server, ExitStack() as stack:
        stack.enter_context(ask_for_megabytes(server, "unread"))
        idle, *_, uploading = [
            stack.enter_context(server.connect(sent))
            for sent in (b"", head(9)[:30], head(9) + b"{", head(len(body)) + body[:5])
        ]
        assert server.post("score", ROWS).ok
        server.process.terminate()
        assert idle.recv(1) == b""  # so the worker is stopping
        uploading.sendall(body[5:])
        assert json.load(answer_on(uploading))["sse"] == 1
        assert server.process.wait(2 * PATIENCE) == 0
