"""How the server calls a WSGI app, and what the two tell each other in the environ."""

import io
import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

Environ = dict[str, Any]
WsgiApp = Callable[[Environ, Callable[..., Any]], Iterable[bytes]]

# The gateway sets these keys. Under any other server they are absent.
STARTED = "sqerr.started"  # when the headers arrived
BUFFERED_BODY = "sqerr.body"
INSTANT = "sqerr.instant"  # whether the request runs on the event loop, being sure to be short
JOB = "sqerr.job"  # otherwise, its way through the lanes
REFUSAL = "sqerr.refusal"  # an error that the app is to answer with
# The app sets these, for the log.
PROBLEM = "sqerr.problem"
FAILURE = "sqerr.failure"


class BufferedResponse(NamedTuple):
    """This is a whole response, with its headers as ASGI takes them."""

    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


def environ_of(scope: dict[str, Any]) -> Environ:
    """Return the WSGI environ of an ASGI scope, without the body."""
    host, port = scope["server"]
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": scope["path"].encode(errors="replace").decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": "HTTP/" + scope["http_version"],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": io.BytesIO(),
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope["headers"]:
        key = name.decode("latin-1").upper().replace("-", "_")
        if key not in ("CONTENT_TYPE", "CONTENT_LENGTH"):
            key = f"HTTP_{key}"
        text = value.decode("latin-1")
        environ[key] = f"{environ[key]},{text}" if key in environ else text
    return environ


def call(app: WsgiApp, environ: Environ) -> BufferedResponse:
    """Return the app's whole response to the request."""
    start: list[Any] = []
    pieces = app(environ, lambda *arguments: start.extend(arguments))
    try:
        body = b"".join(pieces)
    finally:
        if hasattr(pieces, "close"):
            pieces.close()
    status, headers = start[:2]
    encoded = [(name.encode(), value.encode("latin-1")) for name, value in headers]
    return BufferedResponse(int(status[:3]), encoded, body)
