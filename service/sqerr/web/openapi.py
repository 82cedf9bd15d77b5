"""The OpenAPI document, made from the models. `make openapi` writes it to openapi.yaml."""

from functools import cache
from typing import Any

import orjson
import yaml

from sqerr import __version__
from sqerr.errors import PROBLEMS
from sqerr.numerics.checkpoints import watched_by
from sqerr.operations import OPERATIONS
from sqerr.operations.base import Operation
from sqerr.schema.json_body import write_result
from sqerr.schema.requests import Request
from sqerr.tables.query import TableOptions
from sqerr.tables.text_options import OPTION_SYNTAXES, is_repeatable, text_fields
from sqerr.web import problems, spec_errors
from sqerr.web.operate import media_types
from sqerr.web.spec_schemas import Json, schemas_of
from sqerr.web.uploads import FILES_FIELD, MAX_PARTS, MULTIPART

_INTRODUCTION = """\
Evaluates regression models by squared error, with e = y_true − y_pred.

Send one JSON object, or a table: CSV, Parquet, Arrow, JSON Lines, a JSON array of records, or files
in a form. With a table, options go in the query string, and each data field names its column
there. Query parameters are refused beside a JSON object. Any body may have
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
_FILE = {"type": "string", "format": "binary"}
_UPLOADS = {
    "type": "object",
    "properties": {
        FILES_FIELD: {
            "type": "array",
            "items": _FILE,
            "maxItems": MAX_PARTS,
            "description": (
                "Files of one table. With `on`, each is a table that is joined to the first, and "
                "`cand.pred` names the column `pred` of cand.csv."
            ),
        },
        "history": _FILE
        | {"description": "For evaluate, compare and summarize: past targets, which give `scale`."},
        "reference": _FILE | {"description": "For evaluate: the summary of an earlier period."},
    },
    "additionalProperties": _FILE | {"description": "A table that has the name of its part."},
}


def document() -> Json:
    """Return the OpenAPI document."""
    models: list[Any] = [(TableOptions, "validation")]
    for operation in OPERATIONS:
        models += [(operation.request, "validation"), (operation.result, "serialization")]
    schemas: Json = spec_errors.SCHEMAS | schemas_of(models)
    options = schemas.pop("TableOptions")["properties"]
    paths = {f"/v1/{op.name}": {"post": _operation(op, schemas, options)} for op in OPERATIONS}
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
    """Return the document as JSON."""
    # Its examples run operations, which must not make it wait among a service's long requests.
    with watched_by(lambda: None):
        return orjson.dumps(document())


@cache
def as_yaml() -> str:
    """Return the document as YAML."""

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


def _operation(operation: Operation[Any, Any], schemas: Json, table_options: Json) -> Json:
    model: type[Request] = operation.request
    bodies: Json = {media_type: {"schema": _FILE} for media_type in media_types(operation)}
    bodies["application/json"] = {
        "schema": _ref("schemas", model.__name__),
        "example": operation.example_request,
    }
    parameters = []
    if operation.takes_tables:
        bodies[MULTIPART] = {"schema": _UPLOADS}
        properties = schemas[model.__name__]["properties"] | table_options
        for name in filter(properties.__contains__, text_fields(model)):  # none is internal
            parameters.append(_parameter(name, _in_query(operation, name, properties[name])))

    result = operation.run(model.parse(operation.example_request))
    answers: Json = {
        "application/json": {
            "schema": _ref("schemas", operation.result.__name__),
            "example": _short(orjson.loads(write_result(result))),
        }
    }
    if operation.has_report:
        report = {"schema": {"type": "string", "description": "The report."}}
        answers |= {"text/html": report, "text/markdown": report}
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
    """Return the value rounded, so that the document is the same on every processor."""
    if isinstance(value, dict):
        return {key: _short(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_short(item) for item in value]
    return float(f"{round(value, 12):.8g}") + 0.0 if isinstance(value, float) else value


def _in_query(operation: Operation[Any, Any], name: str, schema: Json) -> Json:
    """With a table, a data field holds the name of its column."""
    if name in OPTION_SYNTAXES:
        spelling = OPTION_SYNTAXES[name]
        how = f"Repeat for several, each as `{spelling.form}`: {spelling.example}."
        description = f"{schema['description']} {how}"
        return {"type": "array", "items": {"type": "string"}, "description": description}
    data = operation.request.data_fields().get(name)
    if data is None:
        return schema
    item = {"type": "string"}
    description = f"The column for `{name}`."
    if not data.by_row:
        item = {"type": "number", "format": "double"}
        description = schema["description"]
    elif data.takes_one_number:
        description = f"A number, or the column for `{name}`."
    elif operation.request.model_fields[name].is_required() and not data.named:
        description += f" By default, the one named {name}."
    if is_repeatable(operation.request, name):
        return {"type": "array", "items": item, "description": f"{description} Repeat for several."}
    return {**item, "description": description}


def _parameter(name: str, schema: Json) -> Json:
    # No default: a docs page would fill it in, and send it beside a JSON body.
    schema = {**schema.get("anyOf", [{}])[0], **schema}
    default = schema.pop("default", None)
    description = schema.pop("description")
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
    body = {"schema": _ref("schemas", "Problem"), "examples": spec_errors.examples(status)}
    response = _response(description, {problems.MEDIA_TYPE: body})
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
