"""Flask, less the work that it would repeat for every request to an operation.

Routing, sessions and header processing take longer than scoring a hundred rows does.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import flask
from flask.sessions import NullSession, SessionInterface
from werkzeug.datastructures import Headers
from werkzeug.routing import MapAdapter, Rule


class _NoSessions(SessionInterface):
    _session = NullSession()

    def open_session(self, app: flask.Flask, request: flask.Request) -> NullSession:
        return self._session


class _Matched(MapAdapter):
    """The route of a fixed path, found once."""

    def __init__(self, rule: Rule) -> None:
        super().__init__(rule.map, "", "/", "", "http", rule.rule, "POST")
        self._rule = rule

    def match(self, *_: Any, **__: Any) -> Any:
        return self._rule, {}


class _Request(flask.Request):
    def close(self) -> None:
        """No form is ever parsed, so there are no uploaded files to close."""


class LeanFlask(flask.Flask):
    request_class = _Request
    session_interface = _NoSessions()

    def __init__(self, name: str, admit: Callable[[], None]) -> None:
        """`admit` runs before anything else, and raises to refuse the request."""
        super().__init__(name, static_folder=None)
        self._admit = admit
        self._matched: dict[str, MapAdapter] = {}

    def add_post(self, path: str, view: Callable[[], flask.Response]) -> None:
        self.add_url_rule(path, path, view, methods=["POST"])
        self._matched[path] = _Matched(next(self.url_map.iter_rules(path)))

    def create_url_adapter(self, request: flask.Request | None) -> MapAdapter | None:
        if request is not None and request.method == "POST" and request.path in self._matched:
            return self._matched[request.path]
        return super().create_url_adapter(request)

    # sqerr registers no hooks. An app that embeds it may.
    def preprocess_request(self) -> Any:
        self._admit()
        has_hooks = self.before_request_funcs or self.url_value_preprocessors
        return super().preprocess_request() if has_hooks else None

    def process_response(self, response: flask.Response) -> flask.Response:
        return super().process_response(response) if self.after_request_funcs else response

    def do_teardown_request(self, *arguments: Any) -> None:
        if self.teardown_request_funcs:
            super().do_teardown_request(*arguments)

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        return func  # no view is async


class JsonAnswer(flask.Response):
    """A finished body with status 200, and no redirect, range or charset to work out."""

    _status, _status_code, direct_passthrough = "200 OK", 200, False

    def __init__(self, body: bytes) -> None:
        self.response, self._on_close = [body], []

    @cached_property
    def headers(self) -> Headers:  # type: ignore[override]
        return Headers(self._plain_headers())

    def __call__(self, environ: Any, start_response: Any) -> Iterable[bytes]:
        is_touched = "headers" in vars(self)
        start_response(self.status, list(self.headers) if is_touched else self._plain_headers())
        return self.response  # type: ignore[return-value]

    def _plain_headers(self) -> list[tuple[str, str]]:
        length = sum(map(len, self.response))
        return [("Content-Type", "application/json"), ("Content-Length", str(length))]
