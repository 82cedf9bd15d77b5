"""A short way for the commonest request: a few numbers in JSON, and a sum over them.

Routing it takes longer than answering it does. Anything unusual goes on to the app.
"""

from collections.abc import Callable, Iterable
from typing import Any

from sqerr import engine
from sqerr.operations import OPERATIONS
from sqerr.schema.json_body import read_fields, write_result
from sqerr.schema.limits import Budget
from sqerr.server.wsgi import BUFFERED_BODY, INSTANT, Environ, WsgiApp

_MAX_BYTES = 512 * 1024
_OPERATIONS = {f"/v1/{each.name}": each for each in OPERATIONS if each.is_instant}
_JSON = {"application/json", "application/json; charset=utf-8"}
_WITHIN_LIMITS = engine.WithinLimits()


def is_instant(environ: Environ) -> bool:
    """Return whether the request's work is sure to be short."""
    body: bytearray = environ[BUFFERED_BODY]
    return (
        environ["PATH_INFO"] in _OPERATIONS
        and environ["REQUEST_METHOD"] == "POST"
        and environ.get("CONTENT_TYPE", "").lower() in _JSON
        and "HTTP_CONTENT_ENCODING" not in environ
        and not environ["QUERY_STRING"]
        and len(body) <= _MAX_BYTES
        and body.startswith(b"{")
        and _has_no_matrices(body)
    )


class Shortcut:
    """This WSGI middleware answers the requests that the gateway has marked as instant."""

    def __init__(self, app: WsgiApp) -> None:
        self._app = app

    def __call__(self, environ: Environ, start_response: Callable[..., Any]) -> Iterable[bytes]:
        if not environ.get(INSTANT):
            return self._app(environ, start_response)
        operation = _OPERATIONS[environ["PATH_INFO"]]
        model = operation.request
        try:
            fields = read_fields(environ[BUFFERED_BODY], model, Budget(operation.max_values))
            body = write_result(_WITHIN_LIMITS.run(operation, model.parse(fields)))
        except Exception:  # the app meets the same fault, and words it
            return self._app(environ, start_response)
        headers = [("Content-Type", "application/json"), ("Content-Length", str(len(body)))]
        start_response("200 OK", headers)
        return [body]


def _has_no_matrices(body: bytearray) -> bool:
    """Two matrices take four brackets. Their columns could be many, and each gets its scores."""
    at = 0
    return any((at := body.find(b"[", at + 1)) < 0 for _ in range(4))
