"""The error responses of the OpenAPI document. Each example is a refusal that really happens."""

from typing import Any

from flask import Flask, request
from pydantic import Field, SecretStr

from sqerr.errors import MAX_FAULTS, SqerrError
from sqerr.operations.score import SCORE
from sqerr.schema.results import Record
from sqerr.server.access import body_too_large, check_headers
from sqerr.server.in_flight import busy
from sqerr.server.settings import Settings
from sqerr.web import problems
from sqerr.web.operate import operate


class Fault(Record):
    pointer: str = Field(description="A JSON pointer to the field, such as `/y_pred/3`.")
    detail: str
    source: str = Field(default_factory=str, description="The table, among several uploads.")
    line: int = Field(default_factory=int, description="In a text table, from 1.")
    row: int = Field(default_factory=int, description="In a Parquet or Arrow table, from 0.")
    column: str = Field(default_factory=str, description="In a table.")


class Problem(Record):
    type: str = Field(description="A path that explains the problem.")
    title: str
    status: int
    detail: str = Field(description="The first fault: its place, its cause and its cure.")
    errors: list[Fault] = Field(max_length=MAX_FAULTS)


def examples(status: int) -> dict[str, Any]:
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
