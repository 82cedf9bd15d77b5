"""The Python client against a real server, and against stand-ins for a proxy."""

import multiprocessing
import pickle
import socket
import threading
import time
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import requests

import sqerr
from sqerr import Client
from tests.support import refusal

LARGE = dict.fromkeys(["y_true", "y_pred"], np.zeros(1_500_000))


@contextmanager
def proxy(server, refusals=(), pause=0):
    """Answers with each of `refusals`, then forwards. It reads a body's first 12 MiB slowly."""
    refusals = list(refusals)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            length, body = int(self.headers["Content-Length"]), bytearray()
            while len(body) < length:
                body += self.rfile.read(min(length - len(body), 2**20))
                threading.Event().wait(pause * (len(body) <= 12 * 2**20))
            if refusals:
                (status, headers), content = refusals.pop(0), b"<html>Try later</html>"
            else:
                kind = {"Content-Type": self.headers["Content-Type"]}
                answer = requests.post(server.url + self.path, bytes(body), headers=kind)
                status, headers, content = answer.status_code, {}, answer.content
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        # Or the kernel takes a whole upload at once, and the proxy's pauses come after it.
        listener.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**17)
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{listener.server_port}"
        finally:
            listener.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    asked = []
    monkeypatch.setattr("sqerr.engine.service.time.sleep", asked.append)
    return asked


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_forked_callers_get_their_own_answers(server):
    client = Client(server.url, timeout=10)

    def call(first):
        for value in range(first, first + 25):
            assert client.score(y_true=[value], y_pred=[0]).rmse == value

    call(0)
    fork = multiprocessing.get_context("fork")
    children = [fork.Process(target=call, args=[100 * k]) for k in range(1, 4)]
    for child in children:
        child.start()
    call(1000)
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0, 0]


def test_a_used_client_can_be_pickled(server):
    client = Client(server.url)
    client.score(y_true=[1], y_pred=[0])
    assert pickle.loads(pickle.dumps(client)).score(y_true=[3], y_pred=[0]).mse == 9


def test_a_proxys_refusals_are_retried_as_late_as_it_asks(server, pauses):
    refusals = [
        (502, {}),
        (504, {"Retry-After": "soon"}),
        (429, {"Retry-After": "40"}),
        (503, {"Retry-After": formatdate(time.time() + 100, usegmt=True)}),
    ]
    with proxy(server, refusals) as url:
        assert Client(url).score(y_true=[3], y_pred=[0]).mse == 9
    assert max(pauses[:2]) < 1
    assert 40 < pauses[2] < 61
    assert 70 < pauses[3] < 152


@pytest.mark.parametrize(
    ("status", "kind", "retried"), [(429, sqerr.BusyError, 2), (500, sqerr.ServiceError, 0)]
)
def test_retries_end(server, pauses, status, kind, retried):
    with proxy(server, [(status, {})] * 3) as url:
        error = refusal(Client(url, retries=2).score, y_true=[3], y_pred=[0])
    assert (type(error), len(pauses)) == (kind, retried)


def test_an_upload_may_take_longer_than_the_timeout(server):
    with proxy(server, [(413, {})], pause=0.25) as url:
        assert "answered 413" in str(refusal(Client(url, timeout=2).score, **LARGE))


def test_an_upload_that_stalls_times_out_and_is_not_repeated(pauses):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = Client(f"http://127.0.0.1:{silent.getsockname()[1]}", timeout=0.1)
        assert "Timeout" in str(refusal(client.score, **LARGE))
    assert not pauses
