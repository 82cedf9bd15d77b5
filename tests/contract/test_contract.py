"""Hold the service to the committed openapi.yaml."""

import gzip
import io
import json
import re

import numpy as np
import pytest
import schemathesis
import yaml
from hypothesis import HealthCheck, Phase, given, settings
from openapi_core import Config, OpenAPI
from openapi_core.contrib.werkzeug import WerkzeugOpenAPIRequest, WerkzeugOpenAPIResponse
from schemathesis.specs.openapi import checks
from werkzeug.datastructures import FileStorage
from werkzeug.test import EnvironBuilder, encode_multipart

from sqerr import Client
from sqerr.errors import PROBLEMS
from sqerr.operations import OPERATIONS
from sqerr.server.in_flight import busy
from sqerr.server.settings import Settings
from sqerr.server.wsgi import REFUSAL
from sqerr.web import openapi
from sqerr.web.app import create_app
from tests.support import ROOT, as_json, leaves

COMMITTED = (ROOT / "openapi.yaml").read_text(encoding="utf-8")
SPEC = yaml.load(COMMITTED, yaml.CSafeLoader)
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
# What a schema cannot express. Any other refusal of a body that fits the schema is a fault.
BEYOND_THE_SCHEMA = {"overflow", "no-rows", "out-of-domain", "conflicting-fields", "too-large"}
each_operation = pytest.mark.parametrize("operation", OPERATIONS, ids=lambda op: op.name)


@pytest.fixture(scope="module")
def contract():
    deserializers = {
        "application/problem+json": json.loads,
        "text/html": bytes.decode,
        "text/markdown": bytes.decode,
        "text/csv": bytes.decode,
    }
    return OpenAPI.from_dict(SPEC, config=Config(extra_media_type_deserializers=deserializers))


@pytest.fixture(scope="module")
def generated():
    spec = json.loads(json.dumps(SPEC))
    for operation in OPERATIONS:  # tables are not generated; tests/data has those
        post = spec["paths"][f"/v1/{operation.name}"]["post"]
        post["parameters"] = []
        content = post["requestBody"]["content"]
        post["requestBody"]["content"] = {"application/json": content["application/json"]}
    schema = schemathesis.openapi.from_dict(spec)
    schema.app = create_app()
    return schema


def exchange(contract, http, path, method="POST", check_request=True, **options):
    request = WerkzeugOpenAPIRequest(EnvironBuilder(path, method=method, **options).get_request())
    if check_request:
        contract.validate_request(request)
    response = http.open(path, method=method, **options)
    contract.validate_response(request, WerkzeugOpenAPIResponse(response))
    return response


def test_the_committed_document_is_current(http):
    assert openapi.as_yaml() == COMMITTED, "run: make openapi"
    assert http.get("/openapi.yaml").text == COMMITTED
    assert http.get("/openapi.json").json == SPEC


@each_operation
def test_the_example_gives_the_documented_answer(contract, http, operation):
    post = SPEC["paths"][f"/v1/{operation.name}"]["post"]
    example = post["requestBody"]["content"]["application/json"]["example"]
    found = leaves(exchange(contract, http, f"/v1/{operation.name}", json=example).json)
    documented = leaves(post["responses"]["200"]["content"]["application/json"]["example"])
    assert found == {
        p: pytest.approx(v) if isinstance(v, float) else v for p, v in documented.items()
    }
    assert "=" in post["description"]


def test_tables_reports_and_pages(contract, http):
    table = {"data": b"a,y_pred,s\n1,2,u\n3,5,v\n", "content_type": "text/csv"}
    path = "/v1/evaluate?y_true=a&segments=s&segments=a&max_mse=1.5"
    assert len(exchange(contract, http, path, **table).json["segments"]) == 4
    for report in ("text/html", "text/markdown"):
        assert (
            exchange(contract, http, path, headers={"Accept": report}, **table).mimetype == report
        )
    path += "&bins=a=2&cross=s,a&na_values=none&names=y_pred=ridge"
    assert exchange(contract, http, path, **table).json["names"]["y_pred"] == "ridge"
    for page in ("/health/live", "/health/ready", "/metrics", "/problems/overflow"):
        assert exchange(contract, http, page, "GET").status_code == 200


def form(**files):
    """Encoded here, as a stream could be read only once."""
    uploads = [FileStorage(io.BytesIO(text), f"{name}.csv") for name, text in files.items()]
    boundary, body = encode_multipart({"files": uploads})
    return {"data": body, "content_type": f"multipart/form-data; boundary={boundary}"}


def test_uploads_are_joined(contract, http):
    files = form(labels=b"id,y_true\n1,3\n2,5\n", new=b"id,guess\n2,5\n1,7\n")
    path = "/v1/score?on=id&y_pred=new.guess"
    assert exchange(contract, http, path, check_request=False, **files).json["mse"] == 8


def test_every_number_has_its_width():
    found = leaves(SPEC)
    for path, value in found.items():
        if kind := re.fullmatch(r"(.*)/type(/\d)?", path):
            width = {"number": "double", "integer": "int64"}.get(value)
            assert width is None or found.get(f"{kind[1]}/format") == width, path


def test_every_error_has_an_example_of_its_own_status():
    for status, response in SPEC["paths"]["/v1/score"]["post"]["responses"].items():
        if status != "200":
            content = SPEC["components"]["responses"][response["$ref"].split("/")[-1]]["content"]
            examples = content["application/problem+json"]["examples"].values()
            assert {example["value"]["status"] for example in examples} == {int(status)}


ROWS = {"y_true": [1, 2], "y_pred": [1, 3]}
SUMMARY = as_json(Client().summarize(y_true=np.arange(50) / 7, y_pred=np.arange(50) / 9))["summary"]
ERRORS = {
    "unreadable-body": ("/v1/score", {"data": "{", "content_type": "application/json"}),
    "unauthorized": ("/v1/score", {"json": ROWS, "headers": {"Authorization": "Bearer no"}}),
    "too-large": (
        "/v1/score",
        {
            "data": gzip.compress(bytes(99_999)),
            "content_type": "text/csv",
            "headers": {"Content-Encoding": "gzip"},
        },
    ),
    "unsupported-media-type": ("/v1/merge", {"data": "a", "content_type": "text/csv"}),
    "invalid-value": ("/v1/score", {"json": ROWS | {"data_range": "1"}}),
    "unknown-field": ("/v1/score", {"json": ROWS | {"\0é" * 500: 1}}),
    "shape-mismatch": ("/v1/score", {"json": ROWS | {"y_pred": [1]}}),
    "missing-value": (
        "/v1/score",
        {"data": "y_true,y_pred\n" + "1,\n" * 99, "content_type": "text/csv"},
    ),
    "no-rows": ("/v1/score", {"json": {"y_true": [], "y_pred": []}}),
    "out-of-domain": ("/v1/score", {"json": ROWS | {"sample_weight": [1, -1]}}),
    "conflicting-fields": ("/v1/evaluate?max_mse=1", {"json": ROWS}),
    "overflow": ("/v1/score", {"json": ROWS | {"y_true": [1e200, 0]}}),
    "unknown-column": (
        "/v1/score",
        {"data": ",".join(["\x01" * 99] * 60), "content_type": "text/csv"},
    ),
    "ambiguous-table": (
        "/v1/score",
        {"data": "y_true,y_pred,y_pred\n1,2,3", "content_type": "text/csv"},
    ),
    "invalid-summary": ("/v1/merge", {"json": {"summaries": [{"format": 9}]}}),
    "repeated-rows": ("/v1/merge", {"json": {"summaries": [SUMMARY, SUMMARY]}}),
    "unmatched-rows": (
        "/v1/score?on=id",
        form(labels=b"id,y_true\n1,3\n2,5\n", new=b"id,y_pred\n1,5\n1,7\n"),
    ),
    "busy": ("/v1/score", {"json": ROWS, "environ_overrides": {REFUSAL: busy()}}),
    "not-found": ("/problems/nothing", {"method": "GET"}),
}


@pytest.mark.parametrize(
    "code",
    sorted(PROBLEMS.keys() - {"method-not-allowed", "service-failure"}),
)
def test_every_kind_of_error(contract, code):
    http = create_app(Settings(token="yes", max_body=50_000)).test_client()
    path, options = ERRORS[code]
    options = options | {"headers": {"Authorization": "Bearer yes"} | options.get("headers", {})}
    response = exchange(contract, http, path, check_request=False, **options)
    assert (response.json["type"], response.json["status"]) == (
        f"/problems/{code}",
        response.status_code,
    )
    assert len(response.data) < 8192
    assert http.get(response.json["type"], headers={"Authorization": "Bearer yes"}).json["cure"]


def repaired(body, operation):
    """Generated arrays are ragged, empty and of unlike lengths, and would never reach the maths."""
    if operation.name == "merge":
        summaries = operation.example_request["summaries"]
        reference = None if body.get("reference") is None else summaries[0]
        return body | {"summaries": summaries, "reference": reference}
    rows, fields = 3 + len(json.dumps(body)) % 5, operation.request.model_fields

    def filled(values, data):
        given = [v for v in leaves(values).values() if v not in (None, "") and str(v).strip()]
        if data.kind == "labels":
            return (given + list(range(rows)))[:rows]
        numbers = [value % 1e3 for value in given if not isinstance(value, str)]
        return (numbers + [0.5 ** (row + 1) for row in range(rows)])[:rows]

    for name, data in operation.request.data_fields().items():
        if isinstance(body.get(name), list):
            body[name] = filled(body[name], data)
        elif isinstance(body.get(name), dict):
            columns = [*body[name].values(), [], []][: max(len(body[name]), 2)]
            body[name] = {f"c{k}": filled(column, data) for k, column in enumerate(columns)}
    # These refer to the columns and values that were just replaced.
    if body.pop("bins", None) and body.get("segments"):
        body["segments"]["c0"] = list(range(rows))
        body["bins"] = {"c0": [1.5]}
    if body.get("cross"):
        body["cross"] = [["c0", "c1"]]
    for name in ("names", "x_names", "factors_new", "na_values"):
        body.pop(name, None)
    if body.get("time_format") is not None:  # no schema tells a strptime pattern from other text
        body["time_format"] = "%d/%m/%Y"
    if body.get("origin") is not None:
        body |= {"origin": list(range(rows)), "time": list(range(1, rows + 1)), "time_format": None}
    if "y_pred" in body and any(body.get(x) for x in ("lower", "upper", "level", "min_coverage")):
        bounds = {"lower": [0] * rows, "upper": [9] * rows, "level": body.get("level") or 0.9}
        body |= bounds | {"sigma": None, "baseline_sigma": None}
    if "quantile" in fields:
        body["quantile"] = 0.9 if body.get("loss") == "pinball" else None
    if body.get("reference") is not None:
        body["reference"] = SUMMARY
    if any(body.get(x) for x in ("no_worse_slices", "max_loss_increase", "require_better")):
        body["baseline"] = body.get("baseline") or list(range(rows))
    if body.get("factors"):
        body.pop("x_new", None)
    if operation.name == "ols" and body.get("x") is None:
        body["x"] = list(range(rows))
    return body


def fuzz(examples):
    phases = [Phase.generate]  # shrinking a failure takes minutes
    return settings(max_examples=examples, phases=phases, suppress_health_check=list(HealthCheck))


@each_operation
def test_generated_bodies_reach_the_maths(generated, operation):
    statuses = []

    @fuzz(25)
    @given(generated[f"/v1/{operation.name}"]["POST"].as_strategy())
    def send(case):
        if "steps" in case.body:  # a million would take half a minute
            case.body["steps"] = case.body["steps"] % 50 + 1
        case.call_and_validate(checks=CHECKS)
        case.body = repaired(case.body, operation)
        response = case.call_and_validate(checks=CHECKS)
        statuses.append(response.status_code)
        if response.status_code != 200:
            code = response.json()["type"].removeprefix("/problems/")
            assert code in BEYOND_THE_SCHEMA, response.text

    send()
    assert statuses.count(200) >= len(statuses) / 4


@each_operation
def test_bodies_outside_the_schema_are_refused(generated, operation):
    endpoint = generated[f"/v1/{operation.name}"]["POST"]

    @fuzz(15)
    @given(endpoint.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE))
    def send(case):
        assert 400 <= case.call_and_validate(checks=CHECKS).status_code < 500

    send()
