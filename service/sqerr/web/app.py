"""The Flask app. It is an ordinary WSGI app, and needs no particular server."""

from functools import partial

import flask
from flask import Flask, Response
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from sqerr.errors import SqerrError, problem
from sqerr.operations import OPERATIONS
from sqerr.server.access import check_headers
from sqerr.server.settings import Settings
from sqerr.server.telemetry import Telemetry, describe_failure
from sqerr.server.wsgi import BUFFERED_BODY, FAILURE, PROBLEM, REFUSAL
from sqerr.web.form.routes import add_form_routes
from sqerr.web.instant import Shortcut
from sqerr.web.operate import operate
from sqerr.web.pages import add_pages
from sqerr.web.problems import STATUSES, not_found, problem_response


def create_app(settings: Settings | None = None) -> Flask:
    """Return the app, with a route for each operation. By default, the environment sets it up."""
    settings = settings or Settings()
    app = Flask("sqerr.web", static_folder=None)
    app.url_map.merge_slashes = app.url_map.strict_slashes = False
    names = {f"/v1/{operation.name}": operation.name for operation in OPERATIONS}
    counted = names | {f"/docs/{name}/answer": name for name in names.values()}
    telemetry = Telemetry(Shortcut(app.wsgi_app), counted, STATUSES.values(), settings.workers)
    app.extensions["telemetry"] = telemetry
    app.wsgi_app = telemetry  # type: ignore[method-assign]
    app.before_request(partial(_admit, settings))
    app.register_error_handler(Exception, _as_problem)

    for path, operation in zip(names, OPERATIONS, strict=True):
        app.add_url_rule(path, path, partial(operate, operation, settings), methods=["POST"])
        add_form_routes(app, operation, settings)
    add_pages(app, telemetry.metrics, settings)
    return app


def _admit(settings: Settings) -> None:
    environ = flask.request.environ
    if REFUSAL in environ:
        raise environ.pop(REFUSAL)
    if BUFFERED_BODY not in environ:  # or the gateway has checked already
        check_headers(environ, settings)


def _as_problem(error: Exception) -> Response:
    environ = flask.request.environ
    headers = {}
    if isinstance(error, SqerrError):
        found = error
    elif isinstance(error, NotFound):
        found = not_found()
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
