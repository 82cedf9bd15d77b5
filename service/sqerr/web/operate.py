"""An HTTP request as a dataset and options, and the result as a response."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import flask
from flask import Response
from werkzeug.http import parse_options_header

from sqerr.data.query import TableQuery
from sqerr.data.source import (
    MEDIA_TYPES,
    SAVE_AS_CSV,
    Format,
    Source,
    text_codec,
)
from sqerr.data.table import read_table
from sqerr.errors import pointer_to, problem, quoted
from sqerr.operations.base import Operation
from sqerr.present.html.page import render
from sqerr.schema.json_body import read_fields, write_result
from sqerr.schema.limits import Budget
from sqerr.web.bodies import read_body, read_up_to_limit
from sqerr.web.settings import Settings

_MAX_INFLATED_BATCH = 192 * 2**20


def operate(operation: Operation[Any, Any], settings: Settings) -> Response:
    fields, naming_faults = read_request(flask.request, operation, settings)
    with naming_faults:
        request = operation.request.parse(fields)
        operation.check_service_limits(request)
        result = operation.run(request)
    if operation.has_report and _prefers_html():
        return Response(render(result), content_type="text/html; charset=utf-8")
    return Response(write_result(result), content_type="application/json")


def _prefers_html() -> bool:
    offered = ["application/json", "text/html", "text/html; charset=utf-8"]
    return flask.request.accept_mimetypes.best_match(offered) in offered[1:]


def read_request(
    request: flask.Request, operation: Operation[Any, Any], settings: Settings
) -> tuple[dict[str, Any], AbstractContextManager[None]]:
    """The fields, and a context that words an error in the body's own terms."""
    environ = request.environ
    kind, encoding = _format(environ.get("CONTENT_TYPE", ""), operation)
    budget = Budget(operation.max_values, min(settings.max_body, _MAX_INFLATED_BATCH))
    if kind != "json":
        query = TableQuery.parse(operation.request, request.args.to_dict(flat=False))
        table = read_table(
            Source(memoryview(read_body(environ, settings)), kind, encoding), query, budget
        )
        return table.fields, table.places.naming_faults()
    if environ.get("QUERY_STRING") and (name := next(iter(request.args), None)) is not None:
        detail = "query parameters go with tables only. Put this field in the JSON body."
        raise problem("conflicting-fields", detail, pointer_to(name))
    body = read_body(environ, settings)
    if encoding != "utf-8":
        with Source(memoryview(body), kind, encoding).open_text() as text:
            body = read_up_to_limit(text, environ, settings, " in UTF-8")
    return read_fields(body, operation.request, budget), nullcontext()


def media_types(operation: Operation[Any, Any]) -> dict[str, Format]:
    return MEDIA_TYPES if operation.takes_tables else {"application/json": "json"}


def _format(content_type: str, operation: Operation[Any, Any]) -> tuple[Format, str]:
    if content_type == "application/json":
        return "json", "utf-8"
    media_type, parameters = parse_options_header(content_type)
    accepted = media_types(operation)
    if kind := accepted.get(media_type.lower()):
        return kind, text_codec(parameters.get("charset", "utf-8"))
    if "spreadsheet" in media_type or "excel" in media_type:
        raise problem("unsupported-media-type", f"{SAVE_AS_CSV} Send it as text/csv.")
    detail = f"cannot read {quoted(media_type)}. Set Content-Type to {' or '.join(accepted)}."
    raise problem("unsupported-media-type", detail)
