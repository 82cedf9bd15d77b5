"""The Flask app. It is an ordinary WSGI app, and needs no particular server."""

from collections.abc import Callable
from functools import partial
from typing import Any

import flask
from flask import Flask, Response
from flask_swagger_ui import get_swaggerui_blueprint
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from sqerr.errors import PROBLEMS, SqerrError, problem
from sqerr.operations import OPERATIONS
from sqerr.web import openapi
from sqerr.web.access import HEALTH_PATHS, check_headers
from sqerr.web.bodies import BUFFERED_BODY, REFUSAL
from sqerr.web.operate import operate
from sqerr.web.problems import explanation, problem_response
from sqerr.web.settings import Settings
from sqerr.web.telemetry import FAILURE, PROBLEM, Telemetry, describe_failure


def create_app(settings: Settings | None = None) -> Flask:
    settings = settings or Settings()
    app = Flask("sqerr", static_folder=None)
    app.before_request(partial(_admit, settings))
    app.url_map.merge_slashes = app.url_map.strict_slashes = False
    telemetry = app.extensions["telemetry"] = Telemetry(app.wsgi_app, settings.workers)
    app.wsgi_app = telemetry  # type: ignore[method-assign]
    app.register_error_handler(Exception, _as_problem)

    for operation in OPERATIONS:
        path = f"/v1/{operation.name}"
        app.add_url_rule(path, path, partial(operate, operation, settings), methods=["POST"])
    pages: dict[str, Callable[..., Any]] = {
        **dict.fromkeys(HEALTH_PATHS, lambda: {"status": "ok"}),
        "/": lambda: flask.redirect("/docs"),
        "/openapi.json": lambda: Response(openapi.as_json(), content_type="application/json"),
        "/openapi.yaml": lambda: Response(openapi.as_yaml(), content_type="application/yaml"),
        "/metrics": lambda: Response(
            generate_latest(telemetry.metrics), content_type=CONTENT_TYPE_PLAIN_0_0_4
        ),
        "/problems/<code>": lambda code: (
            explanation(code) if code in PROBLEMS else flask.abort(404)
        ),
    }
    for path, page in pages.items():
        app.add_url_rule(path, path, page)
    docs = {
        "app_name": "sqerr",
        "layout": "BaseLayout",
        "validatorUrl": None,
        "oauth2RedirectUrl": "",
    }
    app.register_blueprint(get_swaggerui_blueprint("/docs", "/openapi.json", docs))
    return app


def _admit(settings: Settings) -> None:
    environ = flask.request.environ
    if REFUSAL in environ:
        raise environ.pop(REFUSAL)
    if BUFFERED_BODY not in environ:  # or the gateway has checked already
        check_headers(environ, settings)


def _as_problem(error: Exception) -> Response:
    environ, headers = flask.request.environ, {}
    if isinstance(error, SqerrError):
        found = error
    elif isinstance(error, NotFound):
        names = ", ".join(operation.name for operation in OPERATIONS)
        found = problem("not-found", f"there is nothing here. POST to /v1/ and one of: {names}.")
    elif isinstance(error, MethodNotAllowed):
        headers["Allow"] = ", ".join(sorted(error.valid_methods or ()))
        found = problem("method-not-allowed", f"use one of these methods: {headers['Allow']}.")
    elif isinstance(error, HTTPException):
        found = problem("unreadable-body", "the request is not valid HTTP. Check its headers.")
    else:
        environ[FAILURE] = describe_failure(error)
        found = problem("service-failure", "an internal error. Report its X-Request-ID.")
    environ[PROBLEM] = found.code
    response = problem_response(found)
    response.headers.update(headers)
    return response
