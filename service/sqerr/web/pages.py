"""What the service answers besides its operations."""

from importlib.resources import files
from typing import Any

import flask
from flask import Flask, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from werkzeug.wrappers import Response as AnyResponse

from sqerr.errors import PROBLEMS
from sqerr.operations import OPERATIONS
from sqerr.schema.limits import MAX_VALUES
from sqerr.server.access import HEALTH_PATHS
from sqerr.server.metrics import Metrics
from sqerr.server.settings import Settings
from sqerr.tables.query import Dialect, TableQuery
from sqerr.web import openapi
from sqerr.web.bodies import budget_for
from sqerr.web.problems import explanation, not_found
from sqerr.web.uploads import read_uploads

_MOST_COLUMNS = 2000


def add_pages(app: Flask, metrics: Metrics, settings: Settings) -> None:
    """Add the routes of the health checks, the metrics, the problem types and the docs."""
    for path in HEALTH_PATHS:
        app.add_url_rule(path, path, lambda: {"status": "ok"})

    @app.get("/metrics")
    def exposition() -> Response:
        return Response(generate_latest(metrics), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/problems/<code>")
    def explain(code: str) -> dict[str, object]:
        if code not in PROBLEMS:
            raise not_found()
        return explanation(code)

    @app.get("/openapi.json")
    def spec_as_json() -> Response:
        return Response(openapi.as_json(), content_type="application/json")

    @app.get("/openapi.yaml")
    def spec_as_yaml() -> Response:
        return Response(openapi.as_yaml(), content_type="application/yaml")

    @app.get("/")
    def home() -> AnyResponse:
        return flask.redirect("docs")  # relative, as a proxy may have taken a prefix off the path

    @app.get("/docs")
    def docs() -> str:
        root = "../" if flask.request.path.endswith("/") else "./"
        return flask.render_template("docs.html", root=root, forms=_forms())

    @app.post("/docs/columns")
    def columns() -> list[dict[str, Any]]:
        """Return the columns of each uploaded table, as an operation would read its header."""
        request = flask.request
        boundary = request.mimetype_params.get("boundary", "")
        uploads = read_uploads(request.environ, boundary, settings, is_joined=True)
        budget = budget_for(request.environ, settings, MAX_VALUES)
        query = TableQuery([], {}, Dialect.parse(request.args.to_dict()), budget=budget)
        return [
            {"name": each.name, "columns": each.tables[0].schema(query).names[:_MOST_COLUMNS]}
            for each in uploads
        ]

    @app.get("/docs/<name>")
    def swagger_ui(name: str) -> Response:
        return flask.send_from_directory(str(files("flask_swagger_ui") / "dist"), name)


def _forms() -> list[dict[str, Any]]:
    """Return the operations that take tables, reports first, with the fields that name columns."""
    forms = []
    for operation in sorted(OPERATIONS, key=lambda each: not each.has_report):
        model = operation.request
        fields = [each for each in model.data_fields().items() if not model.is_internal(each[0])]
        # A field that also takes a number is typed, like an option.
        columns = [name for name, data in fields if data.by_row and data.kind != "number_or_vector"]
        if operation.takes_tables:
            forms.append({"name": operation.name, "columns": columns})
    return forms
