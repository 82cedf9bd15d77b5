"""A request's body, whole and within the limits, as the fields of a request model."""

import gzip
import io
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any

import flask
import pyarrow as pa
from werkzeug.exceptions import ClientDisconnected
from werkzeug.http import parse_options_header
from werkzeug.wsgi import get_input_stream

from sqerr.errors import SqerrError, pointer_to, problem, quoted
from sqerr.operations.base import Operation
from sqerr.schema.json_body import read_fields
from sqerr.schema.limits import Budget
from sqerr.tables.query import TableQuery
from sqerr.tables.source import (
    GZIP_ERRORS,
    MEDIA_TYPES,
    SAVE_AS_CSV,
    Format,
    Source,
    broken_gzip,
    text_codec,
)
from sqerr.tables.table import read_table
from sqerr.web.access import Environ, body_too_large, declared_length
from sqerr.web.settings import Settings

# Set by the gateway, which has buffered the body. Under any other server they are absent.
BUFFERED_BODY, RESERVE, REFUSAL = "sqerr.body", "sqerr.reserve", "sqerr.refusal"
_READ_SIZE = 2**20
_MAX_INFLATED_BATCH = 192 * 2**20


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
            Source(memoryview(_body(environ, settings)), kind, encoding), query, budget
        )
        return table.fields, table.places.naming_faults()
    if environ.get("QUERY_STRING") and (name := next(iter(request.args), None)) is not None:
        detail = "query parameters go with tables only. Put this field in the JSON body."
        raise problem("conflicting-fields", detail, pointer_to(name))
    body = _body(environ, settings)
    if encoding != "utf-8":
        with Source(memoryview(body), kind, encoding).open_text() as text:
            body = _read_up_to_limit(text, environ, settings, " in UTF-8")
    return read_fields(body, operation.request, budget), nullcontext()


def cut_short() -> SqerrError:
    return problem("unreadable-body", "the body was cut short, or stalled. Send it whole.")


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


def _body(environ: Environ, settings: Settings) -> bytearray:
    coding = environ.get("HTTP_CONTENT_ENCODING", "identity").lower()
    if coding not in ("identity", "gzip", "x-gzip"):
        detail = f"cannot read the Content-Encoding {quoted(coding)}. Use gzip, or none."
        raise problem("unsupported-media-type", detail)
    # Taken out of the environ, so that it is freed before the arithmetic starts.
    body: bytearray | None = environ.pop(BUFFERED_BODY, None)
    if body is None:
        body = _read_input(environ, settings)
    if coding == "identity":
        return body
    try:
        return _read_up_to_limit(gzip.open(pa.BufferReader(body)), environ, settings, " after gzip")
    except GZIP_ERRORS:
        raise broken_gzip() from None


def _read_input(environ: Environ, settings: Settings) -> bytearray:
    """Flask's own reader would cut a chunked body at the limit, and accept a short one."""
    try:
        body = _read_up_to_limit(get_input_stream(environ), environ, settings)
    except (OSError, ClientDisconnected):
        raise cut_short() from None
    if len(body) < (declared_length(environ) or 0):
        raise cut_short()
    return body


def _read_up_to_limit(
    stream: IO[bytes] | io.BufferedIOBase, environ: Environ, settings: Settings, when: str = ""
) -> bytearray:
    reserve: Callable[[int], None] | None = environ.get(RESERVE)
    body = bytearray()
    while piece := stream.read(_READ_SIZE):
        if len(body) + len(piece) > settings.max_body:
            raise body_too_large(settings, when)
        if reserve:
            reserve(len(piece))
        body += piece
    return body
