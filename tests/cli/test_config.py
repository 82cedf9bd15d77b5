import json
import re
import shlex
import zipfile
from pathlib import Path

import pytest

from sqerr.operations import OPERATIONS
from tests.support import ROOT, command

COLUMNS = 'data = "run.csv"\ny_true = "price"\ny_pred = "new"\n'


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The errors are 0.5, 0 and 2, so the RMSE is 1.19."""
    monkeypatch.chdir(tmp_path)
    Path("ci[1]").mkdir()
    Path("ci[1]/run.csv").write_text("id,price,new,city\n1,3,2.5,a\n2,5,5,a\n4,9,11,b\n")
    Path("ci[1]/old.csv").write_text("id,was\n1,0\n2,1\n4,2\n")

    def run(text, *flags, operation="evaluate"):
        Path("ci[1]/gate.toml").write_text(text)
        return command(operation, "--config", "ci[1]/gate.toml", *flags)

    return run


def test_flags_and_files_override_the_file(run):
    assert run(COLUMNS + "max_rmse = 1").exit_code == 1
    assert run(COLUMNS + "max_rmse = 0").exit_code == 1
    assert run(COLUMNS + "max_rmse = 1", "--max-rmse", "2").exit_code == 0
    Path("exact.csv").write_text("price,new\n1,1\n2,2\n")
    assert run(COLUMNS + "max_rmse = 1", "exact.csv").exit_code == 0


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ('segments = ["city", "id"]', "--segments city --segments id"),
        ("bins = { id = [2], new = 2 }", "--bins id=2, --bins new=2"),
        ('bins = "price=4,6"', "--bins price=4,6"),
        ('cross = [["city", "id"]]', "--cross city,id"),
        ('names = { y_pred = "ridge" }', "--names y_pred=ridge"),
        ('na_values = 5\nmissing = "drop"', "--na-values 5 --missing drop"),
        ("na_values = []", "--na-values none"),
        ("independent = true\nconfidence = 0.9", "--independent --confidence 0.9"),
        ("require_better = false", ""),
        *(
            (
                f'join = {join}\non = "id"\nbaseline = "b.was"\nrequire_better = true',
                "--join b=ci[1]/old.csv --on id --baseline b.was --require-better",
            )
            for join in ('"b=old.csv"', '["b=old.csv"]', '{ b = "old.csv" }')
        ),
    ],
)
def test_a_key_does_what_its_flag_does(run, text, flags):
    configured = run(f"{COLUMNS}json = true\n{text}")
    columns = "ci[1]/run.csv --y-true price --y-pred new --json"
    typed = command("evaluate", *shlex.split(f"{columns} {flags}"))
    assert json.loads(configured.stdout) == json.loads(typed.stdout)
    assert configured.exit_code == typed.exit_code


def test_paths_are_relative_to_the_file(run):
    absolute = Path("ci[1]/run.csv").absolute()
    for data in ("r*.csv", absolute, f"file://{absolute}"):
        done = run(COLUMNS.replace("run.csv", str(data)) + 'report = ["r.md"]')
        assert (done.exit_code, done.stderr) == (0, "")
        assert "1.19" in Path("ci[1]/r.md").read_text()


@pytest.mark.parametrize(("text", "flags"), [("max_rsme = 1", []), ("", ["--max-rsme", "1"])])
def test_a_run_that_fails_leaves_no_earlier_report(run, text, flags):
    run(COLUMNS + 'report = "r.html"')
    assert Path("ci[1]/r.html").exists()
    assert run(f'{COLUMNS}{text}\nreport = "r.html"', *flags).exit_code == 2
    assert not Path("ci[1]/r.html").exists()


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"max_rmse = {value}"
            for value in ('"one"', '""', "true", "[]", "[1]", "{}", "nan", "-1")
        ),
        *(f"require_better = {value}" for value in ('"false"', "1", "[]")),
        "baseline = true",
        'baseline = "absent"',
        "segments = [1]",
        "worst_rows = 2.5",
        "min_rows = 2026-01-01",
        'missing = "skip"',
        "bins = { price = 2.5 }",
        "bins = 5",
        "on = 3",
        "join = { old = 3 }",
        "report = true",
        'format = "xml"',
        'config = "other.toml"',
        "gate = { max_rmse = 1 }",
    ],
)
def test_a_bad_value_names_the_file_and_the_key(run, text):
    done = run(COLUMNS + text)
    assert done.exit_code == 2
    assert "gate.toml" in done.stderr
    assert text.split()[0] in done.stderr


def test_an_unknown_key_is_refused_with_the_nearest(run):
    for key in ("max_rsme", "max-rmse"):
        assert re.search(f"{key}.*Did you mean max_rmse", run(f"{COLUMNS}{key} = 1").stderr)
    assert run(COLUMNS + "max_rmse = 1", operation="score").exit_code == 2


def test_a_file_that_is_absent_damaged_or_second_is_refused(run):
    assert re.search("gate.toml.*line 4", run(COLUMNS + "max_rmse = 1%\n").stderr)
    assert run(COLUMNS, "--config=ci[1]/gate.toml").exit_code == 2
    for name in ("absent.toml", "", "ci[1]"):
        assert command("evaluate", "ci[1]/run.csv", "--config", name).exit_code == 2


def test_a_merge_keeps_its_rules_in_a_file(run):
    Path("ci[1]/s.json").write_text(run(COLUMNS, "--json", operation="summarize").stdout)
    assert run('data = ["s.json"]\nmax_rmse = 1', operation="merge").exit_code == 1


def test_every_operation_takes_a_file(run):
    for operation in OPERATIONS:
        assert "absent.csv: no file" in run('data = "absent.csv"', operation=operation.name).stderr


def test_the_manuals_example_has_only_known_keys_and_types(run):
    (text,) = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs/reference/command.md").read_text(), re.DOTALL
    )
    assert "runs/*.parquet: no file is there" in run(text).stderr


def test_a_flag_turns_off_a_switch(run):
    text = COLUMNS + "baseline = 6\nrequire_better = true\njson = true"
    assert run(text).exit_code == 1
    done = run(text, "--no-require-better", "--no-json")
    assert (done.exit_code, done.stdout.startswith("{")) == (0, False)
    assert run(text, "--report", "--no-json").exit_code == 2


@pytest.mark.parametrize("data", ["zip://run.csv::runs.zip", "zip://*.csv::runs.zip"])
def test_an_archive_lies_beside_the_file(run, data):
    with zipfile.ZipFile("ci[1]/runs.zip", "w") as archive:
        archive.write("ci[1]/run.csv", "run.csv")
    assert json.loads(run(COLUMNS.replace("run.csv", data), "--json").stdout)["n"] == 3
