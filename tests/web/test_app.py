import gzip
import io
import json
import re
from urllib.parse import urljoin

import pytest

from sqerr.numerics import scores
from sqerr.server.container import default_workers
from sqerr.server.settings import Settings
from sqerr.web.app import create_app
from tests.support import command

ROWS = {"y_true": [3, 5], "y_pred": [2, 5]}
CSV = b"y_true,y_pred\n" + b"1,2\n" * 100


def test_under_any_wsgi_server_a_partial_body_is_never_scored():
    http = create_app(Settings(max_body=214)).test_client()

    def status(data, **environ):
        environ |= {"wsgi.input": io.BytesIO(data), "wsgi.input_terminated": True}
        return http.post(
            "/v1/score", content_type="text/csv", environ_overrides=environ
        ).status_code

    assert status(CSV[:214]) == 200
    assert status(CSV) == 413
    assert status(CSV[:102], CONTENT_LENGTH="202") == 400
    assert status(gzip.compress(CSV[:102])[:-6], HTTP_CONTENT_ENCODING="gzip") == 400
    assert status(CSV[:102], HTTP_CONTENT_ENCODING="br") == 415


@pytest.mark.parametrize(("charset", "status"), [("utf-16", 200), ("ascii", 400), ("zip", 415)])
def test_the_charset_parameter(http, charset, status):
    body = json.dumps(ROWS).encode("utf-16")
    assert (
        http.post(
            "/v1/score", data=body, content_type=f"application/json; charset={charset}"
        ).status_code
        == status
    )


def test_wrong_paths_and_methods_are_problems(http):
    for response, status in [
        (http.get("/v1/score"), 405),
        (http.get("/v2//x"), 404),
        (http.get("/docs/no"), 404),
    ]:
        assert (response.status_code, response.mimetype) == (status, "application/problem+json")
        assert response.headers["Sqerr-Version"]
    assert http.get("/v1/score").headers["Allow"] == "OPTIONS, POST"


@pytest.mark.parametrize("path", ["/docs", "/docs/"])
def test_the_docs_page_loads_only_from_the_service_under_any_prefix(http, path):
    assert http.get("/").location == "docs"
    page = http.get(path).text
    assert 'name="viewport"' in page
    assert "validatorUrl: null" in page
    for link in re.findall(r'(?:src|href)="(.*?)"', page):
        address = urljoin(f"/prefix{path}", link)
        assert address.startswith("/prefix/")
        assert http.get(address.removeprefix("/prefix")).status_code == 200


def test_the_token_guards_all_but_health_and_docs():
    http = create_app(Settings(token="sécret")).test_client()
    for path in (
        "/health/live",
        "/health/ready",
        "/openapi.yaml",
        "/openapi.json",
        "/docs",
        "/docs/index.css",
    ):
        assert http.get(path).status_code == 200
    for path in ("/metrics", "/problems/busy", "/v1/score", "/nothing", "/docs-x"):
        assert http.get(path).headers["WWW-Authenticate"] == "Bearer"
    right = "sécret".encode().decode("latin-1")
    for header, status in [
        (f"bearer {right}", 200),
        (f"Basic {right}", 401),
        ("Bearer ", 401),
        (f"Bearer {right}x", 401),
    ]:
        assert (
            http.post("/v1/score", json=ROWS, headers={"Authorization": header}).status_code
            == status
        )


def test_the_log_has_one_line_for_each_request_and_none_of_its_data(http, capfd, monkeypatch):
    http.post("/v1/score?private=1", json=ROWS, headers={"X-Request-ID": "run-7"})
    http.open("/private", method="PRIVATE", headers={"X-Request-ID": 'private "x'})
    monkeypatch.setattr(scores, "score", lambda *_: {}["private"])
    failed = http.post("/v1/score", json=ROWS)
    out, err = capfd.readouterr()
    lines = [json.loads(line) for line in out.splitlines()]
    assert [(e["operation"], e["status"]) for e in lines] == [
        ("score", 422),
        ("other", 404),
        ("score", 500),
    ]
    assert [lines[0]["request_id"], lines[2]["request_id"]] == [
        "run-7",
        failed.headers["X-Request-ID"],
    ]
    assert lines[2]["failure"]["type"] == "KeyError"
    assert "private" not in (out + err + failed.text).lower()


@pytest.mark.parametrize(
    ("cgroup", "files", "workers"),
    [
        ("0::/", {}, 64),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 64),
        ("0::/a/b", {"a/cpu.max": "400000 100000", "a/b/cpu.max": "max 100000"}, 4),
        ("0::/a/b", {"a/b/memory.max": "2147483648", "cpu.max": "800000 100000"}, 2),
        ("0::/", {"memory.max": "300000000"}, 1),
        ("4:memory:/docker/x", {"memory/memory.limit_in_bytes": "4000000000"}, 3),
        (
            "3:cpu,cpuacct:/a",
            {"cpu/a/cpu.cfs_quota_us": "250000\n", "cpu/a/cpu.cfs_period_us": "100000\n"},
            3,
        ),
    ],
)
def test_workers_fit_the_container(tmp_path, monkeypatch, cgroup, files, workers):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr("os.sysconf", lambda _: 2**20)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": cgroup}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert default_workers(tmp_path) == workers


@pytest.mark.parametrize(
    ("flags", "env", "words"),
    [
        (["--host", "0.0.0.0"], {"SQERR_TOKEN": ""}, "SQERR_ALLOW_ANONYMOUS=true"),
        ([], {"SQERR_TOKN": "x"}, "Did you mean SQERR_TOKEN?"),
        ([], {"SQERR_PORT": "tcp://x"}, "SQERR_PORT"),
        (["--max-body", "lots"], {}, "--max-body"),
    ],
)
def test_an_unsafe_or_mistyped_setting_stops_the_start(monkeypatch, flags, env, words):
    monkeypatch.delattr("sqerr.server.arbiter._Application")
    result = command("serve", *flags, env=env)
    assert result.exit_code == 2
    assert words in result.stderr


@pytest.mark.parametrize(
    ("operation", "fields", "words"),
    [
        ("evaluate", ROWS | {"row_id": ["a", "b" * 1001]}, "bytes in a label"),
        ("evaluate", ROWS | {"cluster": ["a", "b" * 1001]}, "bytes in a label"),
        (
            "best-constant",
            {"y_true": [0] * 30_000, "group": [f"{k:0900}" for k in range(30_000)]},
            "distinct",
        ),
        ("evaluate", ROWS | {"segments": {str(k): [1, 2] for k in range(33)}}, "columns"),
        ("best-constant", {"y_true": [0] * 100_001, "group": list(range(100_001))}, "groups"),
        ("summarize", {name: list(range(500_001)) for name in [*ROWS, "cluster"]}, "clusters"),
        ("score", {name: [[0] * 160_001] for name in ROWS}, "columns"),
        ("ols", {"x": [[0] * 1001], "y": [0]}, "columns"),
        ("decompose", {name: [0] * 2_100_001 for name in ROWS}, "rows"),
        ("gradient", {name: [0] * 3_200_000 for name in ROWS}, "values"),
    ],
    ids=range(10),
)
def test_each_limit_of_the_service_is_named(http, operation, fields, words):
    answer = http.post(f"/v1/{operation}", json=fields)
    assert answer.status_code == 413
    assert words in answer.json["detail"]
