"""A request ID, one log line and the metrics, for every request. None holds a caller's data."""

import os
import random
import re
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any

import orjson
from prometheus_client import CollectorRegistry, Histogram, Metric, generate_latest, multiprocess

from sqerr import __version__
from sqerr.operations import OPERATIONS
from sqerr.web.access import HEALTH_PATHS, Environ, declared_length

STARTED, PROBLEM, FAILURE = "sqerr.started", "sqerr.problem", "sqerr.failure"
_LABELS = {f"/v1/{operation.name}": operation.name for operation in OPERATIONS}
_LABELS |= dict.fromkeys(HEALTH_PATHS, "health") | {"/metrics": "metrics"}
_METHODS = {"GET", "HEAD", "POST", "OPTIONS"}
_SAFE_ID = re.compile(r"[A-Za-z0-9._:-]{1,64}")
_IGNORING_A_CLOSED_LOG = suppress(OSError)
_LATENCY = "sqerr_request_duration_seconds"
_SECONDS = (0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 30)


class Telemetry:
    """WSGI middleware."""

    def __init__(self, app: Callable[..., Iterable[bytes]]) -> None:
        self._app, self._registry = app, CollectorRegistry()
        latency = Histogram(
            _LATENCY,
            "From the headers' arrival until the answer is ready.",
            ["operation", "status"],
            registry=self._registry,
            buckets=_SECONDS,
        )
        self._latency_of = cache(latency.labels)

    def __call__(self, environ: Environ, start_response: Callable[..., Any]) -> Iterable[bytes]:
        started = environ.get(STARTED) or time.monotonic()
        request_id = environ.get("HTTP_X_REQUEST_ID", "")
        if not _SAFE_ID.fullmatch(request_id):
            request_id = random.randbytes(16).hex()

        def start(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            headers += [
                ("Sqerr-Version", __version__),
                ("X-Request-ID", request_id),
            ]
            self._record(environ, request_id, int(status[:3]), time.monotonic() - started)
            return start_response(status, headers, *rest)

        return self._app(environ, start)

    def exposition(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        """The histogram of all workers, and a counter that is read off it."""
        source: Any = self._registry
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            source = multiprocess.MultiProcessCollector(None)  # type: ignore[no-untyped-call]
        requests = Metric("sqerr_requests", "Requests answered.", "counter")
        for metric in source.collect():
            yield metric
            for sample in metric.samples:
                if sample.name == f"{_LATENCY}_count":
                    requests.add_sample("sqerr_requests_total", sample.labels, sample.value)
        yield requests

    def _record(self, environ: Environ, request_id: str, status: int, seconds: float) -> None:
        operation, method = _LABELS.get(environ["PATH_INFO"], "other"), environ["REQUEST_METHOD"]
        self._latency_of(operation, status).observe(seconds)
        entry = {
            "time": datetime.now(UTC),
            "request_id": request_id,
            "method": method if method in _METHODS else "other",
            "operation": operation,
            "status": status,
            "seconds": int(seconds * 1e6) / 1e6,
            "request_bytes": min(declared_length(environ) or 0, sys.maxsize),
            "problem": environ.get(PROBLEM),
        }
        if FAILURE in environ:
            entry["failure"] = environ[FAILURE]
        # One write for each line, so that the workers' lines do not interleave.
        with _IGNORING_A_CLOSED_LOG:
            os.write(1, orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE))


def describe_failure(error: BaseException) -> dict[str, Any]:
    """The type and the place. The message is left out, as it may quote the data."""
    frames = traceback.extract_tb(error.__traceback__)[-12:]
    stack = [f"{os.path.basename(frame.filename)}:{frame.lineno} {frame.name}" for frame in frames]
    return {"type": type(error).__name__, "stack": stack}
