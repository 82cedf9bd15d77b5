import gzip
import os
import resource
import subprocess
from pathlib import Path

import pytest

from tests.support import SQERR, command

ROWS = "y_true,y_pred,city\n1,2,東京\n3,3,Oslo\n"
PASSING = ["evaluate", "run", "--max-mse", "9"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("run").mkdir()
    Path("run/a.csv").write_text(ROWS, encoding="utf-8")


@pytest.mark.parametrize("report", ["run/a.csv", "soft.html", "hard.html", "other.csv"])
def test_a_report_replaces_no_data(report):
    os.symlink("run/a.csv", "soft.html")
    os.link("run/a.csv", "hard.html")
    Path("other.csv").write_text(ROWS, encoding="utf-8")
    result = command(*PASSING, "--report", report)
    assert (result.exit_code, "--report" in result.stderr) == (2, True)
    assert Path(report).read_text(encoding="utf-8") == ROWS


@pytest.mark.parametrize(
    "mistake", [["--y-pred", "typo"], ["--typo"], ["absent.csv"], ["--max-mse"], ["--format", "x"]]
)
def test_no_report_outlives_a_failed_run(mistake):
    reports = ["--report", "r.html", "--report=r.md"]
    assert command(*PASSING, *reports).exit_code == 0
    assert sorted(os.listdir()) == ["r.html", "r.md", "run"]
    assert command(*PASSING, *reports, *mistake).exit_code == 2
    assert os.listdir() == ["run"]


def test_a_report_may_lie_among_the_inputs():
    for _ in range(2):
        assert command(*PASSING, "--report", "run/r.html").exit_code == 0


def test_a_failed_run_removes_only_reports():
    Path("notes.md").write_text("# Mine\n")
    assert command(*PASSING, "--report", "notes.md", "--typo").exit_code == 2
    assert Path("notes.md").read_text() == "# Mine\n"


def test_a_report_is_written_whole_or_not_at_all(monkeypatch):
    def full_disk(path, text, encoding):
        path.write_bytes(text[:99].encode())
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_text", full_disk)
    assert command(*PASSING, "--report", "r.html").exit_code == 3
    assert os.listdir() == ["run"]


@pytest.mark.parametrize("option", ["--report", "--url", "--names", "--encoding"])
def test_an_empty_variable_swallows_no_rule(option):
    result = command("evaluate", "run", option, "--max-mse=0")
    assert (result.exit_code, os.listdir()) == (2, ["run"])


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return open(writer, "wb")


def full_device():
    return open("/dev/full", "wb")


@pytest.mark.parametrize("sink", [closed_pipe, full_device])
@pytest.mark.parametrize("arguments", [PASSING, ["--help"]], ids=["gate", "help"])
def test_output_that_cannot_be_written_is_no_failed_gate(sink, arguments):
    with sink() as output:
        assert subprocess.run([*SQERR, *arguments], stdout=output, stderr=output).returncode == 3


def test_a_failed_gate_is_1_on_a_terminal_of_any_encoding():
    arguments = ["evaluate", "run", "--segments", "city", "--max-mse", "0"]
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*SQERR, *arguments], capture_output=True, env=env)
    assert (done.returncode, done.stderr) == (1, b"")
    assert rb"\u6771\u4eac" in done.stdout


def test_a_report_replaces_no_input_that_comes_through_a_pipe():
    rows = "y_true,y_pred\n1,2\n2,4\n"
    Path("rows").write_text(rows)
    assert command("evaluate", "-", "--report", "rows", input=rows).exit_code == 2
    assert Path("rows").read_text() == rows


@pytest.mark.parametrize(
    ("arguments", "what"),
    [
        (["evaluate", "run", "--report", "r.html"], "the report 'r.html'"),
        (["evaluate", "run", "--json"], "the output"),
        (["score", "-"], "a temporary copy"),
        (["score", "a.parquet.gz"], "a temporary copy"),
    ],
)
def test_a_full_disk_gets_a_plain_message(arguments, what):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    Path("a.parquet.gz").write_bytes(gzip.compress(bytes(1000)))
    with open("output", "wb") as output:
        done = subprocess.run(
            [*SQERR, *arguments],
            input=bytes(1000),
            stdout=output,
            stderr=subprocess.PIPE,
            preexec_fn=no_room,
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
        )
    assert done.returncode == 3
    assert done.stderr.decode().startswith(f"sqerr: there is no room to write {what}")
    assert done.stderr.count(b"\n") == 1
