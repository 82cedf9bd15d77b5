import json
import re
import shlex
import subprocess
import sys

import pytest

from sqerr.operations import OPERATIONS
from tests.support import ROOT, command, free_port

ROWS = "y_true,y_pred,old,city\n3,2.5,1,東京\n5,5,1,\x1b[2Jx\n8,10,1,Oslo\n"


def test_the_example_in_each_help_runs(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    for operation in OPERATIONS:
        example = command(operation.name, "--help").stdout.split("Example:")[1].replace("\\\n", "")
        arguments, _, target = example.partition(" > ")
        result = command(*shlex.split(arguments)[1:])
        assert (result.exit_code, result.stderr) == (0, "")
        assert "3,102" in result.stdout or json.loads(result.stdout)["n"] == 3102
        if target:
            (tmp_path / target.strip()).write_text(result.stdout)


def test_help_loads_no_heavy_library():
    code = "import sys, sqerr.cli.commands; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "pyarrow", "flask", "requests", "rich", "pandas"} & set(loaded)


def test_text_is_short_and_aligned():
    assert command("score", "-", input=ROWS).stdout.splitlines()[:3] == [
        "n           3",
        "mse         1.41667",
        "rmse        1.19024",
    ]


def test_the_verdict_comes_first_and_the_gate_sets_the_exit_code(tmp_path):
    flags = ["--baseline", "old", "--segments", "city", "--report", tmp_path / "r.html"]
    passed, failed = (
        command("evaluate", "-", *flags, "--max-mse", bound, input=ROWS) for bound in (2, 1)
    )
    assert (passed.exit_code, failed.exit_code) == (0, 1)
    assert failed.stdout.startswith("The comparison of the candidate with old is inconclusive.")
    assert re.search(r"FAIL +max_mse +The MSE is 1.417, above the limit of 1\.", failed.stdout)
    assert "city = \\x1b[2Jx" in failed.stdout
    assert "The gate failed on max_mse." in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["--y-true", "ytrue"],
            "-, line 1: for --y-true, there is no column 'ytrue'. Did you mean 'y_true'?",
        ),
        (
            ["--y-pred", "city"],
            "-, line 2, column 'city': '東京' is not a number. "
            "Write a plain number, or leave the cell empty. "
            "If it means missing, list it in --na-values.",
        ),
        (["--confidence", "95"], "--confidence: should be less than 1."),
        (["--max-mse", "nan"], "--max-mse: should be a finite number."),
        (["--max-mse", ""], "--max-mse: should be a valid number."),
        (["--max-mse", "1", "--max-mse", "9"], "--max-mse: given more than once. Give one."),
        (["--require-better"], "--require-better: this rule needs baseline. Add that field."),
    ],
)
def test_bad_input_is_one_line_and_exit_code_2(arguments, message):
    result = command("evaluate", "-", *arguments, input=ROWS)
    assert (result.exit_code, result.stdout, result.stderr) == (2, "", f"sqerr: {message}\n")


@pytest.mark.parametrize(
    ("name", "words"),
    [("a.xlsx", "as CSV"), ("a.dat", "--format"), ("a.parquet", "Parquet"), ("a.csv.gz", "gzip")],
)
def test_unreadable_files_are_named(tmp_path, name, words):
    (tmp_path / name).write_bytes(b"\x1f\x8b" * name.endswith(".gz") + ROWS.encode())
    result = command("score", tmp_path / name)
    assert result.exit_code == 2
    assert re.search(f"{name}: .*{words}", result.stderr)


def test_other_failures_are_exit_code_3(monkeypatch):
    monkeypatch.setattr("sqerr.engine.service.time.sleep", lambda _: None)
    assert (
        command("score", "-", "--url", f"http://127.0.0.1:{free_port()}", input=ROWS).exit_code == 3
    )
    monkeypatch.setattr("sqerr.numerics.scores.score", lambda *_: 1 / 0)
    result = command("score", "-", input=ROWS)
    assert (result.exit_code, result.stderr) == (3, "sqerr: ZeroDivisionError: division by zero\n")


def test_a_services_error_names_the_line_in_the_local_file(server):
    result = command(
        "score", "-", "--url", server.url, input="y_true,y_pred\n" + "1,2\n" * 9000 + "1,\n"
    )
    assert "line 9002, column 'y_pred': the value is missing" in result.stderr
