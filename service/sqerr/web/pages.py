"""What the service answers besides its operations."""

from importlib.resources import files

import flask
from flask import Flask, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from werkzeug.wrappers import Response as AnyResponse

from sqerr.errors import PROBLEMS
from sqerr.server.access import HEALTH_PATHS
from sqerr.server.metrics import Metrics
from sqerr.server.settings import Settings
from sqerr.web import openapi
from sqerr.web.form.layout import layouts
from sqerr.web.problems import explanation, not_found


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
        return flask.render_template(
            "docs.html", root=root, forms=layouts(), needs_token=bool(settings.token)
        )

    @app.get("/docs/<name>")
    def swagger_ui(name: str) -> Response:
        return flask.send_from_directory(str(files("flask_swagger_ui") / "dist"), name)
