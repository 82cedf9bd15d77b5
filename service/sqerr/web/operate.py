"""An HTTP request as a dataset and options, and the result as a response."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import flask
from flask import Response
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_options_header

from sqerr import engine, present
from sqerr.errors import pointer_to, problem, quoted
from sqerr.operations.base import Operation
from sqerr.schema.json_body import write_result
from sqerr.server.settings import Settings
from sqerr.tables.batches import Batch
from sqerr.tables.opening import Input, dataset_of
from sqerr.tables.readers.file_table import FileTable
from sqerr.tables.storage.sources import MEDIA_TYPES, SAVE_AS_CSV, Source, text_codec
from sqerr.tables.summaries import reference_in, summaries_in
from sqerr.tables.text_options import parse_text_options
from sqerr.web.bodies import budget_for, read_body
from sqerr.web.uploads import MULTIPART, Inputs, inputs_by_part, read_uploads, within_limits

if TYPE_CHECKING:
    from sqerr.engine.history import History

Read = tuple[Batch, "History | None"]
_JSON = "application/json"
_REPORTS = {"text/html": present.as_html, "text/markdown": present.as_markdown}
_WITHIN_LIMITS = engine.WithinLimits()


def operate(operation: Operation[Any, Any], settings: Settings) -> Response:
    """Return the operation's response to the current request, in the format that it accepts."""
    result = result_of(operation, partial(_read, operation, settings))
    if operation.has_report:
        # Each type comes in one form, so parameters such as charset or variant choose nothing.
        accepted = [(kind.partition(";")[0], q) for kind, q in flask.request.accept_mimetypes]
        wanted = MIMEAccept(accepted).best_match([_JSON, *_REPORTS])
        if wanted in _REPORTS:
            return Response(_REPORTS[wanted](result), content_type=f"{wanted}; charset=utf-8")
    return Response(write_result(result), content_type=_JSON)


def media_types(operation: Operation[Any, Any]) -> list[str]:
    """Return the media types of the bodies that the operation reads."""
    return [*MEDIA_TYPES, MULTIPART] if operation.takes_tables else [_JSON]


def result_of(operation: Operation[Any, Any], read: Callable[[], Read]) -> Any:
    """Return the result for the rows that `read` gives. Neither they nor the body outlast it."""
    batch, history = read()
    return engine.run(operation, batch, _WITHIN_LIMITS, history=history)


def rows_of(
    operation: Operation[Any, Any], inputs: Inputs, given: dict[str, Any], settings: Settings
) -> Read:
    """Return all rows at once, so that the body is freed before the arithmetic starts."""
    budget = budget_for(flask.request.environ, settings, operation.max_values)
    budget.cure = operation.size_cure
    if inputs.reference:
        given["reference"] = reference_in(inputs.reference, budget)
    history = engine.read_history(inputs.history, given, budget) if inputs.history else None
    if not operation.takes_tables and inputs.tables[0].titles:  # files; a JSON body has no title
        return summaries_in(inputs.tables[0], given, budget), None
    dataset = dataset_of(operation.request, given, inputs.tables, budget)
    return (dataset if isinstance(dataset, Batch) else engine.read_whole(dataset)), history


def _read(operation: Operation[Any, Any], settings: Settings) -> Read:
    inputs = _inputs(operation, settings)
    has_query = flask.request.environ.get("QUERY_STRING")
    words = flask.request.args.to_dict(flat=False) if has_query else {}
    main, *joined = inputs.tables
    if words and not joined and len(main.tables) == 1 and main.is_a_request:
        detail = "query parameters go with tables only. Put this field in the JSON body."
        raise problem("conflicting-fields", detail, pointer_to(next(iter(words))))
    return rows_of(operation, inputs, parse_text_options(operation.request, words), settings)


def _inputs(operation: Operation[Any, Any], settings: Settings) -> Inputs:
    environ = flask.request.environ
    media_type, parameters = parse_options_header(environ.get("CONTENT_TYPE", ""))
    media_type = media_type.lower()
    if "spreadsheet" in media_type or "excel" in media_type:
        raise problem("unsupported-media-type", f"{SAVE_AS_CSV} Send it as text/csv.")
    if media_type not in (accepted := media_types(operation)):
        detail = f"cannot read {quoted(media_type)}. Set Content-Type to {' or '.join(accepted)}."
        raise problem("unsupported-media-type", detail)
    if media_type == MULTIPART:
        is_joined = "on" in flask.request.args or "by_position" in flask.request.args
        return inputs_by_part(
            operation.request, *read_uploads(environ, settings), is_joined=is_joined
        )
    encoding = text_codec(parameters["charset"]) if "charset" in parameters else "utf-8"
    source = Source(read_body(environ, settings), MEDIA_TYPES[media_type], encoding)
    return Inputs([Input("data", [FileTable(within_limits(source, environ, settings))])])
