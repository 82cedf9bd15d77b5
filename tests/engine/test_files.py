import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import distributed
import pandas as pd
import pytest

from sqerr import Client
from tests.support import SQERR, Server, as_json, close_to, command, free_port, leaves, wait_until

FLAGS = ["--baseline", "old", "--cluster", "site", "--segments", "city", "--max-mse", "9", "--json"]


@pytest.fixture
def frame(random):
    y = random.normal(1e9, 1, 3000)
    rows = pd.DataFrame(
        {"y_true": y, "y_pred": y + random.normal(size=3000), "old": y + random.normal(size=3000)}
    )
    rows.loc[[1700, 2900], "y_pred"] += [50, 40]
    return rows.assign(site=random.integers(0, 40, 3000), city=random.choice(["a", "b"], 3000))


@pytest.fixture
def folder(frame, tmp_path):
    (tmp_path / "z").mkdir()
    frame[:1000].to_csv(tmp_path / "a.csv.gz", index=False)
    frame[1000:2000].to_parquet(tmp_path / "b.parquet", row_group_size=100)
    frame[2000:].to_feather(tmp_path / "z/c.feather", chunksize=300)
    frame[:0].to_csv(tmp_path / "empty.csv")
    return tmp_path


def evaluated(*arguments):
    result = command("evaluate", *arguments, *FLAGS)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def assert_is_the_whole(answer, frame):
    fields = {
        "baseline": frame.old,
        "cluster": frame.site,
        "segments": frame[["city"]],
        "max_mse": 9,
    }
    whole = as_json(Client().evaluate(y_true=frame.y_true, y_pred=frame.y_pred, **fields))
    for part in ("n", "scores", "comparison", "segments", "mse_interval", "gate"):
        assert leaves(answer[part]) == close_to(leaves(whole[part]), 1e-12)


def test_a_folder_a_glob_and_a_file_twice_count_each_row_once(folder, frame, monkeypatch):
    monkeypatch.setattr("sqerr.engine.streaming.BATCH_ROWS", 200)
    (folder / "_SUCCESS").touch()
    (folder / "_temporary").mkdir()
    frame.to_feather(folder / "_temporary/attempt.feather")
    (folder / "link.parquet").symlink_to(folder / "b.parquet")
    answer = evaluated(folder, folder / "**/*.feather", folder / "z/../a.csv.gz")
    assert_is_the_whole(answer, frame)
    worst = [(os.path.basename(row["source"]), row["row"]) for row in answer["worst_rows"][:2]]
    assert worst == [("b.parquet", 700), ("c.feather", 900)]
    assert "_SUCCESS" in answer["notes"][-1]["message"]


def test_one_file_is_streamed_only_when_it_is_large(folder, frame, monkeypatch):
    assert evaluated(folder / "b.parquet")["decomposition"]["calibration"]
    monkeypatch.setattr("sqerr.engine.running.WHOLE_UP_TO_ROWS", 999)
    answer = evaluated(folder / "b.parquet")
    assert answer["decomposition"]["calibration"] is None
    assert_is_the_whole(answer, frame[1000:2000])
    assert command("evaluate", folder / "b.parquet", "--lags", 3).exit_code == 0
    assert "needs all rows" in command("evaluate", folder, "--lags", 3).stderr


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("bad.parquet", "PAR1", "bad.parquet: not a whole Parquet"),
        ("notes.md", "", "notes.md: its extension"),
        ("bad.csv", "y_true,y_pred\n1,2\n3,\n", "bad.csv, line 3, column 'y_pred'"),
    ],
)
def test_one_unreadable_file_fails_the_run_by_name(folder, name, content, words):
    (folder / name).write_text(content)
    result = command("evaluate", folder)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_a_pattern_that_matches_nothing_fails(folder):
    assert "*.tsv: no file" in command("evaluate", folder, folder / "*.tsv").stderr


def test_a_services_size_limit_is_not_in_the_way(folder, frame):
    with Server(max_body="12KiB") as server:
        assert_is_the_whole(evaluated(folder, "--url", server.url), frame)
        assert evaluated(folder / "b.parquet", "--url", server.url)["worst_rows"][0]["row"] == 700


def test_stored_summaries_merge_on_the_command_line(folder, frame, tmp_path_factory):
    stored = tmp_path_factory.mktemp("summaries")
    for index, names in enumerate([["a.csv.gz"], ["b.parquet", "z"]]):
        made = command("summarize", *(folder / name for name in names), *FLAGS[:6], "--json")
        (stored / f"{index}.json").write_text(made.stdout)
    assert_is_the_whole(json.loads(command("merge", stored, *FLAGS[6:]).stdout), frame)
    (stored / "_old.json").touch()
    assert "were not read: '_old.json'" in command("merge", stored).stdout
    (stored / "2.json").write_text('{"format": 2}')
    assert "2.json, /format: the format is 2" in command("merge", stored).stderr


def test_a_terminal_gets_a_progress_bar(folder):
    ours, theirs = os.openpty()
    env = os.environ | {"TERM": "xterm"}
    subprocess.run(
        [*SQERR, "evaluate", folder], stdout=subprocess.DEVNULL, stderr=theirs, env=env, check=True
    )
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        assert b"Reading" in terminal.read(4096)


def test_without_the_extra_the_message_says_how_to_install_it(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert (
        "pip install '.[dask]'"
        in command("evaluate", folder, "--scheduler", "tcp://127.0.0.1:1").stderr
    )


# Holds the second part that this worker is given, so that the kill is sure to land mid-run.
STALL = """
import pathlib, time
from sqerr.engine.streaming import Job
run_part, calls = Job.run_part, []
def stall(self, part):
    calls.append(part)
    if len(calls) > 1:
        pathlib.Path({marker!r}).touch()
        time.sleep(600)
    return run_part(self, part)
Job.run_part = stall
"""


def test_dask_gives_the_same_bits_although_a_worker_is_killed(folder, tmp_path_factory):
    port, scratch = free_port(), tmp_path_factory.mktemp("dask")
    address, marker = f"tcp://127.0.0.1:{port}", scratch / "stalled"
    (scratch / "stall.py").write_text(STALL.format(marker=str(marker)))
    with ExitStack() as stack:

        def start(role, *flags):
            common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", role, *flags, *common], cwd=scratch
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        start("worker", address, "--nthreads", "1", "--no-nanny")
        doomed = start("worker", address, "--nthreads", "1", "--no-nanny", "--preload", "stall.py")
        with distributed.Client(address, timeout=60) as watcher:
            watcher.wait_for_workers(2, timeout=60)
        with ThreadPoolExecutor(1) as pool:
            run = [*SQERR, "evaluate", folder, *FLAGS, "--scheduler", address]
            output = pool.submit(subprocess.check_output, run, timeout=90)
            wait_until(marker.exists, 60)
            doomed.kill()
            assert json.loads(output.result()) == evaluated(folder)
        (folder / "bad.csv").write_text("y_true,y_pred\n1,x\n")
        failed = command("evaluate", folder, "--scheduler", address)
        assert failed.exit_code == 2
        assert "bad.csv, line 2" in failed.stderr
