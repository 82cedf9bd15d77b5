"""The error responses of the OpenAPI document. Each example is a refusal that really happens."""

from typing import Any

from flask import Flask, request
from pydantic import SecretStr

from sqerr.errors import MAX_FAULTS, SqerrError
from sqerr.operations.score import SCORE
from sqerr.server.access import body_too_large, check_headers
from sqerr.server.in_flight import busy
from sqerr.server.settings import Settings
from sqerr.web import problems
from sqerr.web.operate import operate

_TEXT = {"type": "string"}
_INTEGER = {"type": "integer", "format": "int64"}
_FAULT = {
    "pointer": _TEXT | {"description": "A JSON pointer to the field, such as `/y_pred/3`."},
    "detail": _TEXT,
    "source": _TEXT | {"description": "The table, among several uploads."},
    "line": _INTEGER | {"description": "In a text table, from 1."},
    "row": _INTEGER | {"description": "In a Parquet or Arrow table, from 0."},
    "column": _TEXT | {"description": "In a table."},
}
_PROBLEM = {
    "type": _TEXT | {"description": "A path that explains the problem."},
    "title": _TEXT,
    "status": _INTEGER,
    "detail": _TEXT | {"description": "The first fault: its place, its cause and its cure."},
    "errors": {
        "type": "array",
        "items": {"$ref": "#/components/schemas/Fault"},
        "maxItems": MAX_FAULTS,
    },
}
SCHEMAS = {
    title: {"type": "object", "properties": properties, "required": required, "title": title}
    for title, properties, required in [
        ("Fault", _FAULT, ["pointer", "detail"]),
        ("Problem", _PROBLEM, list(_PROBLEM)),
    ]
}


def examples(status: int) -> dict[str, Any]:
    """Return an example of each problem that has this status, by its code."""
    json = "application/json"
    errors = [
        _refusal('{"y_true": [3, 5], "y_pred": [2, NaN]}', json),
        _refusal("", json, token=SecretStr("secret")),
        problems.not_found(),
        body_too_large(Settings.model_construct()),
        _refusal("", "application/xml"),
        _refusal('{"y_true": [3, 5], "y_pred": [2, null]}', json),
        _refusal('{"y_true": [3, 5], "y_pred": [2]}', json),
        _refusal("price,y_pred\n3,2\n", "text/csv"),
        busy(),
    ]
    return {
        error.code: {"value": problems.problem_response(error).json}
        for error in errors
        if problems.STATUSES[error.code] == status
    }


def _refusal(body: str, media_type: str, token: SecretStr | None = None) -> SqerrError:
    settings = Settings.model_construct(token=token)  # whatever the environment says
    with Flask("sqerr").test_request_context("/v1/score", data=body, content_type=media_type):
        try:
            check_headers(request.environ, settings)
            operate(SCORE, settings)
        except SqerrError as error:
            return error
    raise AssertionError(f"this example of a bad request was accepted: {body}")
