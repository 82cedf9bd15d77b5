"""A request ID, one log line and the metrics, for every request. None holds a caller's data."""

import os
import random
import re
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import orjson

from sqerr import __version__
from sqerr.server.access import HEALTH_PATHS, declared_length
from sqerr.server.log import Log
from sqerr.server.metrics import Metrics
from sqerr.server.wsgi import FAILURE, PROBLEM, STARTED, Environ, WsgiApp

_CALLER_LEFT = 499  # as nginx logs it
_OWN_PATHS = dict.fromkeys(HEALTH_PATHS, "health") | {"/metrics": "metrics"}
_METHODS = {"GET", "HEAD", "POST", "OPTIONS"}
_SAFE_ID = re.compile(r"[A-Za-z0-9._:-]{1,64}")


class Telemetry:
    """This WSGI middleware logs and counts each request.

    `operations` has the name under which each path is counted. Any other path counts as "other".
    """

    def __init__(
        self,
        app: WsgiApp,
        operations: Mapping[str, str],
        error_statuses: Iterable[int],
        workers: int,
    ) -> None:
        self._app = app
        self._operations = {**operations, **_OWN_PATHS}
        self.metrics = Metrics(
            operations=[*dict.fromkeys(self._operations.values()), "other"],
            statuses=sorted({200, 206, 302, 304, 308, _CALLER_LEFT, *error_statuses}),
            rows=2 * workers,  # after SIGHUP, the old workers finish beside the new
        )
        self.log = Log(self.metrics.count_dropped_lines)

    def __call__(self, environ: Environ, start_response: Callable[..., Any]) -> Iterable[bytes]:
        if STARTED not in environ:
            environ[STARTED] = time.monotonic()

        def start(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            request_id = _request_id(environ)
            headers += [("Sqerr-Version", __version__), ("X-Request-ID", request_id)]
            self._record(environ, request_id, int(status[:3]))
            return start_response(status, headers, *rest)

        return self._app(environ, start)

    def record_departure(self, environ: Environ) -> None:
        """Log and count a request whose caller left before the answer."""
        self._record(environ | {PROBLEM: "caller-left"}, _request_id(environ), _CALLER_LEFT)

    def _record(self, environ: Environ, request_id: str, status: int) -> None:
        operation = self._operations.get(environ["PATH_INFO"], "other")
        method = environ["REQUEST_METHOD"]
        seconds = time.monotonic() - environ[STARTED]
        self.metrics.observe(operation, status, seconds)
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
        self.log.write(orjson.dumps(entry) + b"\n")


def _request_id(environ: Environ) -> str:
    given = environ.get("HTTP_X_REQUEST_ID")
    return given if given and _SAFE_ID.fullmatch(given) else random.randbytes(16).hex()


def describe_failure(error: BaseException) -> dict[str, Any]:
    """Return the error's type and stack. Its message is left out, as it may quote the data."""
    frames = traceback.extract_tb(error.__traceback__)[-12:]
    stack = [f"{os.path.basename(frame.filename)}:{frame.lineno} {frame.name}" for frame in frames]
    return {"type": type(error).__name__, "stack": stack}
