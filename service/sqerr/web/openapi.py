"""The OpenAPI document, made from the models. `make openapi` writes it to openapi.yaml."""

from functools import cache
from typing import Any

import orjson
import yaml
from pydantic import Field
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from sqerr import __version__
from sqerr.data.query import TableOptions
from sqerr.data.words import is_repeatable, word_fields
from sqerr.errors import MAX_FAULTS, PROBLEMS
from sqerr.operations import OPERATIONS
from sqerr.operations.base import Operation
from sqerr.schema.json_body import write_result
from sqerr.schema.results import Record
from sqerr.web import problems
from sqerr.web.operate import media_types

Json = dict[str, Any]

_INTRODUCTION = """\
Evaluates regression models by squared error, with e = y_true − y_pred.

Send one JSON object, or a table. With a table, options go in the query string, and each data
field names its column there. Query parameters are refused beside a JSON body. Any body may have
`Content-Encoding: gzip`.

A figure that does not exist is null, and an entry in `notes` says why. Errors are RFC 9457 problem
documents, and a GET on their `type` explains the cause and the cure.
"""
_ERRORS = {
    400: "Unreadable",
    401: "Unauthorized",
    404: "NotFound",
    413: "TooLarge",
    415: "UnsupportedMediaType",
    422: "Unusable",
    503: "Busy",
}
_HEADERS = {
    "Sqerr-Version": "The version of the service.",
    "X-Request-ID": "Names the request in the log. A caller's own is kept if it is a plain word.",
}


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


class _Schemas(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: Json, parent_key: str | None = None) -> Json:
        return value


def document() -> Json:
    models: list[Any] = [(Problem, "validation"), (TableOptions, "validation")]
    for operation in OPERATIONS:
        models += [(operation.request, "validation"), (operation.result, "serialization")]
    template = "#/components/schemas/{model}"
    schemas = models_json_schema(models, ref_template=template, schema_generator=_Schemas)[1][
        "$defs"
    ]
    dialect = schemas.pop("TableOptions")["properties"]
    paths = {f"/v1/{op.name}": {"post": _operation(op, schemas, dialect)} for op in OPERATIONS}
    return {
        "openapi": "3.1.0",
        "info": {"title": "sqerr", "version": __version__, "description": _INTRODUCTION},
        "security": [{}, {"token": []}],
        "paths": paths | _service_paths(),
        "components": {
            "schemas": schemas,
            "responses": {name: _error(status) for status, name in _ERRORS.items()},
            "headers": {name: _header(text) for name, text in _HEADERS.items()},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


@cache
def as_json() -> bytes:
    return orjson.dumps(document())


@cache
def as_yaml() -> str:
    class Dumper(yaml.SafeDumper):
        pass

    def text(dumper: yaml.SafeDumper, value: str) -> yaml.Node:
        return dumper.represent_scalar(
            "tag:yaml.org,2002:str", value, "|" if "\n" in value else None
        )

    Dumper.add_representer(str, text)
    plain = orjson.loads(as_json())
    style: Json = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None}
    return str(yaml.dump(plain, Dumper=Dumper, width=100, **style))


def _operation(operation: Operation[Any, Any], schemas: Json, dialect: Json) -> Json:
    request, result = operation.request.__name__, operation.result.__name__
    answer = orjson.loads(
        write_result(operation.run(operation.request.parse(operation.example_request)))
    )
    bodies: Json = {
        media_type: {"schema": {"type": "string", "format": "binary"}}
        for media_type in media_types(operation)
    }
    bodies["application/json"] = {
        "schema": _ref("schemas", request),
        "example": operation.example_request,
    }
    answers = {"application/json": {"schema": _ref("schemas", result), "example": _short(answer)}}
    if operation.has_report:
        answers["text/html"] = {"schema": {"type": "string", "description": "The report."}}
    parameters = []
    if operation.takes_tables:
        properties = schemas[request]["properties"]
        for name in [name for name in word_fields(operation.request) if name in properties]:
            parameters.append(_parameter(name, _in_query(operation, name, properties[name])))
        parameters += [_parameter(name, schema) for name, schema in dialect.items()]
    return {
        "operationId": operation.name.replace("-", "_"),
        "tags": ["operations"],
        "summary": operation.summary,
        "description": operation.description,
        "parameters": parameters,
        "requestBody": {"required": True, "content": bodies},
        "responses": {"200": _response("The answer.", answers)}
        | _errors(*(status for status in _ERRORS if status != 404)),
    }


def _short(value: Any) -> Any:
    """Rounded, so that the document is the same on every processor."""
    if isinstance(value, dict):
        return {key: _short(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_short(item) for item in value]
    return float(f"{round(value, 12):.8g}") + 0.0 if isinstance(value, float) else value


def _in_query(operation: Operation[Any, Any], name: str, schema: Json) -> Json:
    """With a table, a data field holds the name of its column."""
    data = operation.request.data_fields().get(name)
    if data is None:
        return schema
    item, description = {"type": "string"}, f"The column for `{name}`."
    if not data.by_row:
        item, description = {"type": "number"}, schema["description"]
    elif data.kind == "number_or_vector":
        description = f"A number, or the column for `{name}`."
    elif operation.request.model_fields[name].is_required():
        description += f" By default, the one named {name}."
    if is_repeatable(operation.request, name):
        return {"type": "array", "items": item, "description": f"{description} Repeat for several."}
    return {**item, "description": description}


def _parameter(name: str, schema: Json) -> Json:
    # No default: a docs page would fill it in, and send it beside a JSON body.
    schema = {**schema.get("anyOf", [{}])[0], **schema}
    default, description = schema.pop("default", None), schema.pop("description")
    schema.pop("anyOf", None)
    if default is not None:
        description += f" Default: `{orjson.dumps(default).decode()}`."
    return {
        "name": name,
        "in": "query",
        "description": f"Tables only. {description}",
        "schema": schema,
    }


def _service_paths() -> Json:
    def get(name: str, summary: str, content: Json, *errors: int, **more: Any) -> Json:
        responses = {"200": _response(summary, content)} | _errors(*errors)
        described = {"operationId": name, "tags": ["service"], "summary": summary}
        return {"get": {**described, **more, "responses": responses}}

    def strings(*names: str) -> Json:
        properties = {name: {"type": "string"} for name in names}
        schema = {"type": "object", "properties": properties, "required": list(names)}
        return {"application/json": {"schema": schema}}

    code = {"name": "code", "in": "path", "required": True}
    return {
        "/health/live": get("live", "The worker answers.", strings("status"), security=[]),
        "/health/ready": get("ready", "The worker takes requests.", strings("status"), security=[]),
        "/metrics": get(
            "metrics", "Prometheus metrics.", {"text/plain": {"schema": {"type": "string"}}}, 401
        ),
        "/problems/{code}": get(
            "explain_problem",
            "The cause and the cure of a problem.",
            strings("type", "title", "cause", "cure"),
            401,
            404,
            parameters=[{**code, "schema": {"type": "string", "enum": list(PROBLEMS)}}],
        ),
    }


def _errors(*statuses: int) -> Json:
    return {str(status): _ref("responses", _ERRORS[status]) for status in statuses}


def _error(status: int) -> Json:
    codes = [code for code, known in problems.STATUSES.items() if known == status]
    description = "\n".join(f"- `{code}`: {PROBLEMS[code].title}." for code in codes)
    response = _response(description, {problems.MEDIA_TYPE: {"schema": _ref("schemas", "Problem")}})
    if status == 503:
        response["headers"]["Retry-After"] = _header("The seconds to wait.")
    return response


def _response(description: str, content: Json) -> Json:
    headers = {name: _ref("headers", name) for name in _HEADERS}
    return {"description": description, "headers": headers, "content": content}


def _header(description: str) -> Json:
    return {"description": description, "required": True, "schema": {"type": "string"}}


def _ref(kind: str, name: str) -> Json:
    return {"$ref": f"#/components/{kind}/{name}"}


if __name__ == "__main__":
    print(as_yaml(), end="")
