"""Real servers and commands for tests and benchmarks, and exact arithmetic for oracles."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import psutil
import pytest
import requests
from click.testing import CliRunner

from sqerr import SqerrError
from sqerr.cli.commands import sqerr
from sqerr.engine import read_whole
from sqerr.operations.evaluate import EvaluateRequest
from sqerr.schema.json_body import write_result
from sqerr.tables.opening import Input, dataset_of
from sqerr.tables.readers.file_table import FileTable
from sqerr.tables.storage.sources import Source
from sqerr.tables.text_options import parse_text_options

ROOT = Path(__file__).parents[1]
SQERR = [sys.executable, "-m", "sqerr"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


class Server:
    """`sqerr serve` on loopback, or another command that takes --port."""

    def __init__(self, command=(*SQERR, "serve"), **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*command, "--port", str(self.port)]
        settings = {"workers": 1} | settings
        self.env = os.environ | {f"SQERR_{name.upper()}": str(v) for name, v in settings.items()}

    def __enter__(self):
        self.output = tempfile.NamedTemporaryFile("a")
        self.process = subprocess.Popen(
            self.command, env=self.env, stdout=self.output, stderr=self.output, cwd=ROOT
        )
        try:
            wait_until(self._is_up)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.send_signal(2)
        self.process.wait(30)
        self.output.close()

    def _is_up(self):
        assert self.process.poll() is None, self.log
        try:
            return requests.get(f"{self.url}/health/ready", timeout=10).ok
        except requests.ConnectionError:
            return False

    @property
    def log(self):
        return Path(self.output.name).read_text()

    @property
    def workers(self):
        return psutil.Process(self.process.pid).children()

    def post(self, operation, body, media_type="application/json", **options):
        headers = {"Content-Type": media_type} | options.pop("headers", {})
        body = json.dumps(body) if isinstance(body, dict) else body
        return requests.post(f"{self.url}/v1/{operation}", body, headers=headers, **options)

    def connect(self, data=b""):
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=20)
        connection.sendall(data)
        return connection


def head(length, operation="score", more=""):
    size = "Transfer-Encoding: chunked" if length is None else f"Content-Length: {length}"
    lines = f"POST /v1/{operation} HTTP/1.1\r\nHost: localhost\r\n{size}\r\n{more}"
    return f"{lines}Content-Type: application/json\r\n\r\n".encode()


def command(*arguments, **options):
    return CliRunner().invoke(sqerr, [str(argument) for argument in arguments], **options)


def read_batch(content, kind, encoding="utf-8", model=EvaluateRequest, budget=None, **words):
    """A table's bytes as a batch. The words are texts or lists of them, as in a query string."""
    given = parse_text_options(
        model, {k: [v] if isinstance(v, str) else v for k, v in words.items()}
    )
    table = FileTable(Source(content, kind, encoding))
    return read_whole(dataset_of(model, given, [Input("data", [table])], budget))


def refusal(call, *arguments, **fields):
    with pytest.raises(SqerrError) as caught:
        call(*arguments, **fields)
    return caught.value


def as_json(result):
    return json.loads(write_result(result))


def leaves(value, path=""):
    """A nested answer as one flat dict, for pytest.approx."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {p: v for key, item in items for p, v in leaves(item, f"{path}/{key}").items()}


def codes(result):
    return [note.code for note in result.notes]


def exact(values):
    return [Fraction(float(value)) for value in values]


def exact_mean(values, weights=None):
    weights = [1] * len(values) if weights is None else exact(weights)
    return sum(w * v for w, v in zip(weights, values, strict=True)) / sum(weights)


def exact_variance(values, weights=None):
    mean = exact_mean(values, weights)
    return exact_mean([(value - mean) ** 2 for value in values], weights)


def close_to(expected, tolerance=1e-14):
    """Relative only: pytest's default absolute tolerance would pass any tiny figure."""
    if isinstance(expected, dict):
        return {
            k: close_to(v, tolerance) if isinstance(v, float) else v for k, v in expected.items()
        }
    expected = float(expected) if isinstance(expected, Fraction) else expected
    return pytest.approx(expected, rel=tolerance, abs=0)


def sliced(request, rows):
    """The same request for some of its rows."""
    fields = {name: getattr(request, name) for name in request.model_fields_set}
    for name, data in request.data_fields().items():
        value = fields.get(name)
        if value is None or not data.by_row:
            continue
        if data.named:
            fields[name] = {key: column[rows] for key, column in value.items()}
        elif not data.is_numeric or value.ndim:
            fields[name] = value[rows]
    return request.parse(fields)
