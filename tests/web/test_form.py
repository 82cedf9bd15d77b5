"""What the docs page asks of the service. scripts/check-docs uses the page itself."""

import io
import json
import subprocess
from itertools import permutations
from pathlib import Path

import pyarrow.parquet
import pytest

from sqerr.operations import OPERATIONS
from sqerr.server.settings import Settings
from sqerr.web.app import create_app
from sqerr.web.form.layout import layouts
from tests.support import ROOT, as_json, command

TARGETS = b"id,y_true,shop\n1,3,a\n2,5,a\n3,8,b\n"
FORECASTS = b"id,forecast\n3,10\n1,5\n2,7\n"


def post(http, path, parts, **query):
    """Send the parts in this order, each with its name, its file's name and its content."""
    body = b""
    for part, name, content in parts:
        quoted = name.replace('"', "%22").replace("\\", "\\\\")  # as the page does
        head = (
            f'--cut\r\nContent-Disposition: form-data; name="{part}"; filename="{quoted}"\r\n\r\n'
        )
        body += head.encode() + content + b"\r\n"
    kind = "multipart/form-data; boundary=cut"
    return http.post(path, data=body + b"--cut--\r\n", content_type=kind, query_string=query)


def example(name):
    return "files", Path(name).name, (ROOT / "examples" / name).read_bytes()


def assert_commands_agree(answer, operation, parts, folder, monkeypatch):
    """Run the command as a shell reads it, and then the TOML."""
    assert answer.status_code == 200, answer.json
    monkeypatch.chdir(folder)
    for _, name, content in parts:
        Path(name).write_bytes(content)
    Path("sqerr.toml").write_text(answer.json["config"])
    script = "sqerr() { printf '%s\\0' \"$@\"; }\n" + answer.json["command"]
    words = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    wanted = json.loads(answer.json["json"])
    for arguments in (words.decode().split("\0")[:-1], [operation, "--config", "sqerr.toml"]):
        done = command(*arguments, "--json")
        assert done.exit_code == 0, done.output
        found = json.loads(done.stdout)
        found["names"]["data"] = found["names"]["data"].replace("./", "")
        assert found == wanted
    return wanted


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda each: each.name)
def test_the_form_has_each_flag_that_changes_an_answer(operation):
    (layout,) = (each for each in layouts() if each["name"] == operation.name)
    offered = {field["name"] for field in layout["fields"]} | set(layout["uses"])
    lines = command(operation.name, "--help").output.splitlines()
    flags = {line.split()[0][2:].replace("-", "_") for line in lines if line.startswith("  --")}
    assert flags - offered <= {"config", "json", "report", "scheduler", "url"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b"# exported\nsold;guess\n1;2\n"),
        ("a.jsonl", b'{"sold": 1, "guess": 2}\n'),
        ("a.json", b'[{"sold": 1, "guess": 2}]'),
        ("a.parquet", None),
    ],
)
def test_the_columns_of_a_file(http, name, content):
    if content is None:
        pyarrow.parquet.write_table(
            pyarrow.table({"sold": [1], "guess": [2]}), file := io.BytesIO()
        )
        content = file.getvalue()
    answer = post(http, "/docs/score/columns", [("files", name, content)])
    assert answer.json["columns"] == ["sold", "guess"]


def test_the_columns_of_a_join_in_any_order(http):
    names = ["new.parquet", "observed.csv", "old.parquet"]
    for parts in permutations(example(f"release/{name}") for name in names):
        found = post(http, "/docs/evaluate/columns", parts, on=["country", "year"]).json
        assert found["uses"] == dict(zip(names, ["join", "data", "join"], strict=True))
        assert set(found["stored"][:2]) == {"country", "year"}
        assert set(found["columns"]) == {
            *("country", "year", "level", "fertility", "new.forecast", "old.forecast")
        }


def test_the_truth_is_the_main_table_beside_models_that_are_as_wide(http):
    parts = [("files", name, b"id,pred\n1,2\n") for name in ("new.csv", "old.csv")]
    found = post(http, "/docs/evaluate/columns", [*parts, ("files", "truth.csv", b"id,y\n1,3\n")])
    assert found.json["uses"] == {"new.csv": "join", "old.csv": "join", "truth.csv": "data"}


def test_the_columns_of_a_long_table_are_its_models(http):
    long = b"id,model,value\n1,a,1\n1,b,2\n"
    parts = [("data", "sales.csv", TARGETS), ("files", "long.csv", long)]
    query = {"on": "id", "names_from": "model", "values_from": "value"}
    found = post(http, "/docs/compare/columns", parts, **query).json
    assert found["columns"] == ["id", "a", "b", "y_true", "shop"]


def test_files_with_the_same_columns_are_one_table(http):
    def uses(*parts):
        return list(post(http, "/docs/evaluate/columns", parts).json["uses"].values())

    first, second = (("files", name, TARGETS) for name in ("1.csv", "2.csv"))
    assert uses(first, second, ("files", "3.json", b'{"summary": {}, "notes": []}')) == [
        "data",
        "data",
        "reference",
    ]
    assert uses(first, ("data", *second[1:]), ("files", "3.csv", FORECASTS)) == [
        "data",
        "data",
        "join",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "it's",
        'a "b"',
        "$(echo x) `y` !z",
        "-x",
        "--json",
        "~",
        "a=b",
        "[1]*",
        "é #\\n",
        "2025",
        "\x1b\t1",
    ],
)
def test_users_text_is_quoted_for_a_shell_and_for_toml(http, text, tmp_path, monkeypatch):
    quoted = text.replace('"', '""')
    stem = text if text.isprintable() else "plain"
    forecasts = FORECASTS.replace(b"forecast", f'"{quoted}"'.encode())
    parts = [("data", f"{stem}.csv", TARGETS), ("join", f"{stem}.txt", forecasts)]
    answer = post(http, "/docs/evaluate/answer", parts, on="id", y_pred=text, max_mse="4.5")
    assert (
        assert_commands_agree(answer, "evaluate", parts, tmp_path, monkeypatch)["scores"]["mse"]
        == 4
    )
    assert all(line.isprintable() for line in answer.json["command"].splitlines())


@pytest.mark.parametrize(
    ("operation", "parts", "query"),
    [
        (
            "score",
            [("data", "a.csv", b"y_true\n3\n5\n"), ("join", "model.out", b"2\n5\n")],
            {"by_position": "true", "y_pred": "model"},
        ),
        (
            "ols",
            [("files", "a.csv", b"\xe9;y\n1;2\n2;-999\n3;7\n4;8\n")],
            {
                "x": "é",
                "fit_intercept": "false",
                "encoding": "cp1252",
                "na_values": "-999",
                "missing": "drop",
            },
        ),
        (
            "gaussian-nll",
            [("files", "a.json", b'{"y_true": 1, "y_pred": 2}')],
            {"sigma": "2", "format": "jsonl"},
        ),
        (
            "evaluate",
            [("files", "a.csv", TARGETS), ("join", "reference.csv", FORECASTS)],
            {
                "on": "id",
                "y_pred": "reference.forecast",
                "baseline": "0",
                "bins": "id=2,3",
                "where": ["id>0", "id<9"],
            },
        ),
    ],
)
def test_the_command_gives_the_forms_answer(http, operation, parts, query, tmp_path, monkeypatch):
    answer = post(http, f"/docs/{operation}/answer", parts, **query)
    assert_commands_agree(answer, operation, parts, tmp_path, monkeypatch)
    assert answer.json["page"].lstrip().startswith("<!doctype html>")


def test_the_form_merges_files_of_summaries(http, client):
    summaries = (client.summarize(y_true=[0, 0], y_pred=each) for each in ([1, 3], [2, 4]))
    parts = [
        ("files", f"{at}.json", json.dumps(as_json(s)).encode()) for at, s in enumerate(summaries)
    ]
    answer = post(http, "/docs/merge/answer", parts).json
    assert json.loads(answer["json"])["scores"]["mse"] == 7.5
    assert answer["command"] == "sqerr merge 0.json 1.json"


@pytest.mark.parametrize("route", ["evaluate/columns", "evaluate/answer", "merge/answer"])
def test_the_routes_are_guarded_as_the_operations_are(http, route):
    for name in ("a.csv", "a.jsonl", "a.json", "a.parquet", "a.arrow", "a.xlsx"):
        parts = [("files", "a.csv", TARGETS), ("join", name, b"PK\x03\x04\xff")]
        assert post(http, f"/docs/{route}", parts).status_code in (400, 415, 422)
    assert http.post(f"/docs/{route}").status_code == 400
    for settings, status in ((Settings(token="secret"), 401), (Settings(max_body=100), 413)):
        assert (
            post(create_app(settings).test_client(), f"/docs/{route}", parts).status_code == status
        )


def test_the_order_of_an_uploads_parts_does_not_matter(http, client):
    summary = as_json(client.summarize(y_true=[0, 0], y_pred=[1, 3], scale=[1, 1], season=1))
    parts = [
        ("data", "a.csv", b"day,y_true,y_pred\n4,1,5\n5,1,5\n"),
        ("history", "b.csv", b"day,y_true\n1,0\n2,2\n3,4\n"),
        ("reference", "c.json", json.dumps(summary).encode()),
    ]
    for order in permutations(parts):
        found = post(http, "/v1/evaluate", order, time="day").json
        assert (found["scores"]["mse"], found["drift"]["reference_mse"]) == (4, 5)


@pytest.mark.parametrize("name", ["reference", "history"])
def test_a_files_name_gives_it_no_role(http, name):
    parts = [("files", "a.csv", TARGETS), ("files", f"{name}.csv", FORECASTS)]
    found = post(http, "/v1/evaluate", parts, on="id", y_pred=f"{name}.forecast").json
    assert found["scores"]["mse"] == 4
