"""Errors as RFC 9457 problem documents."""

from dataclasses import replace
from typing import Any

import orjson
from flask import Response

from sqerr import errors
from sqerr.errors import PROBLEMS, Fault, SqerrError, clipped, problem
from sqerr.operations import OPERATIONS

MEDIA_TYPE = "application/problem+json"
MAX_BYTES = 8000
_BY_KIND = {
    errors.UnreadableError: 400,
    errors.UnauthorizedError: 401,
    errors.LimitError: 413,
    errors.UnsupportedMediaError: 415,
    errors.InvalidInputError: 422,
    errors.ServiceError: 500,
    errors.BusyError: 503,
}
STATUSES = {code: _BY_KIND[known.kind] for code, known in PROBLEMS.items()}
STATUSES |= {"not-found": 404, "method-not-allowed": 405}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


def problem_response(error: SqerrError) -> Response:
    """Return the error as a response, with as many of its faults as fit."""
    status = STATUSES[error.code]
    document: dict[str, Any] = {
        "type": f"/problems/{error.code}",
        "title": PROBLEMS[error.code].title,
        "status": status,
        "detail": _printable(str(error)),
        "errors": [_entry(fault) for fault in error.errors],
    }
    while len(body := orjson.dumps(document)) > MAX_BYTES:
        document["errors"].pop()
    return Response(body, status, _HEADERS.get(status), content_type=MEDIA_TYPE)


def not_found() -> SqerrError:
    """Return the error for an unknown path."""
    names = ", ".join(operation.name for operation in OPERATIONS)
    return problem("not-found", f"there is nothing here. POST to /v1/ and one of: {names}.")


def explanation(code: str) -> dict[str, Any]:
    """Return the cause and the cure of a type of problem."""
    _, title, cause, cure = PROBLEMS[code]
    described = {"title": title, "status": STATUSES[code], "cause": cause, "cure": cure}
    return {"type": f"/problems/{code}", **described}


def _entry(fault: Fault) -> dict[str, Any]:
    if fault.column is not None:
        fault = replace(fault, column=clipped(fault.column))
    if fault.source is not None:
        fault = replace(fault, source=clipped(fault.source))
    place = {name: getattr(fault, name) for name in ("source", "line", "row", "column")}
    place = {name: value for name, value in place.items() if value is not None}
    detail = _printable(str(fault) if place else fault.detail)
    return {"pointer": _printable(fault.pointer), "detail": detail, **place}


def _printable(text: str) -> str:
    # JSON spells a control character in six bytes, so this many always fit.
    return clipped(text, 1200).encode(errors="replace").decode()
