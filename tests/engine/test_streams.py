import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

import sqerr
from sqerr.tables import readers
from tests.support import (
    SQERR,
    Server,
    as_json,
    close_to,
    codes,
    command,
    leaves,
    refusal,
    wait_until,
)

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
    frame[:0].to_csv(tmp_path / "0-empty.csv")
    return tmp_path


@pytest.fixture
def streamed(monkeypatch):
    monkeypatch.setattr("sqerr.engine.streaming.BATCH_ROWS", 200)
    monkeypatch.setattr("sqerr.engine.running.WHOLE_UP_TO_ROWS", 500)


@pytest.fixture(params=["whole", "streamed"])
def either_way(request):
    if request.param == "streamed":
        request.getfixturevalue("streamed")
    return request.param


def evaluated(*arguments):
    result = command("evaluate", *arguments, *FLAGS)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def assert_is_the_whole(answer, frame):
    fields = {"baseline": frame.old, "cluster": frame.site, "segments": frame[["city"]]}
    whole = as_json(sqerr.evaluate(y_true=frame.y_true, y_pred=frame.y_pred, max_mse=9, **fields))
    assert whole["scores"]["mse"] == close_to(np.mean((frame.y_true - frame.y_pred) ** 2))
    for part in ("n", "scores", "comparison", "segments", "mse_interval", "gate"):
        assert leaves(answer[part]) == close_to(leaves(whole[part]), 1e-12)


def test_a_folder_a_glob_and_a_file_twice_count_each_row_once(folder, frame, either_way):
    (folder / "_SUCCESS").touch()
    (folder / "_temporary").mkdir()
    frame.to_feather(folder / "_temporary/attempt.feather")
    (folder / "link.parquet").symlink_to(folder / "b.parquet")
    answer = evaluated(folder, folder / "**/*.feather", folder / "z/../a.csv.gz")
    assert_is_the_whole(answer, frame)
    for rows in (answer["worst_rows"], answer["regressed_rows"]):
        places = [(os.path.basename(row["source"]), row["row"]) for row in rows[:2]]
        assert places == [("b.parquet", 700), ("c.feather", 900)]
    assert "_SUCCESS" in answer["notes"][-1]["message"]
    assert (answer["decomposition"]["calibration"] is None) == (either_way == "streamed")


def test_a_stream_reads_each_row_once_and_keeps_its_charts(folder, streamed, monkeypatch):
    counts, read = [], readers.read_pieces

    def counting(*arguments):
        for piece in read(*arguments):
            counts.append(len(piece.columns[0]))
            yield piece

    monkeypatch.setattr(readers, "read_pieces", counting)
    monkeypatch.setattr("sqerr.engine.columns.FIRST_ROWS", 500)
    result = sqerr.evaluate(folder)
    # The first file with rows shows which columns to screen.
    assert (sum(counts), result.n) == (1000 + 3000, 3000)
    assert "Predicted against observed" in result.to_html()


def test_the_bits_do_not_depend_on_the_cores(folder, streamed, monkeypatch):
    answers = []
    for cores in (1, 5):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, n=cores: range(n), raising=False)
        answers.append(evaluated(folder))
    assert answers[0] == answers[1]


def test_every_operation_takes_several_files(folder, frame, either_way):
    assert sqerr.score(folder).sse == close_to(np.sum((frame.y_true - frame.y_pred) ** 2))
    fit = sqerr.ols(folder, x="site", y="y_pred")
    peer = LinearRegression().fit(frame[["site"]], frame.y_pred - 1e9)
    assert fit.coefficients == close_to(peer.coef_.tolist(), 1e-9)
    ranking = sqerr.compare(folder, models=["y_pred", "old"])
    assert (ranking.best, ranking.n) == ("old", 3000)


def test_bands_by_count_are_the_same_either_way(folder, frame, either_way):
    found = sqerr.evaluate(folder, bins={"old": 4}).segments
    whole = sqerr.evaluate(frame, bins={"old": 4}).segments
    assert [(s.value, s.n) for s in found] == [(s.value, s.n) for s in whole]
    assert [s.n for s in found] == pytest.approx([750] * 4, rel=0.1)


def numbered(**columns):
    """Rows whose error is their number."""
    rows = pd.DataFrame(columns)
    return rows.assign(y_true=0.0, y_pred=np.arange(len(rows)), old=1.0)


def test_default_bands_rest_on_all_rows(tmp_path, random, streamed):
    rows = numbered(
        income=np.r_[np.zeros(600, int), random.integers(10**4, 10**6, 600)],
        version=np.r_[np.arange(200) % 50, np.arange(1000) % 60] / 10,
        code=[*map(str, range(1199)), "007"],
    )
    rows.to_csv(tmp_path / "a.csv", index=False)
    fields = {"segments": ["income", "version", "code"]}
    whole = [(s.value, s.n) for s in sqerr.evaluate(rows, **fields).segments]
    assert len(whole) == 4 + 60 + 1200
    with Server() as server:
        for caller in (sqerr, sqerr.Client(server.url)):
            found = caller.evaluate(tmp_path / "a.csv", **fields).segments
            assert [(s.value, s.n) for s in found] == whole
    assert "measurements" in str(refusal(sqerr.summarize, tmp_path / "a.csv", **fields))
    assert sqerr.summarize(tmp_path / "a.csv", segments=["version", "code"]).n == 1200


def test_bands_of_text_reach_a_service_as_a_table(tmp_path, random, monkeypatch):
    monkeypatch.setattr("sqerr.engine.running.WHOLE_UP_TO_ROWS", 500)
    numbered(price=random.normal(size=4000)).to_csv(tmp_path / "a.csv", index=False)
    with Server() as server:
        found = sqerr.Client(server.url).evaluate(tmp_path / "a.csv", segments=["price"])
    assert [segment.n for segment in found.segments] == [800] * 5


def test_more_values_than_segments_get_bands(tmp_path, streamed, monkeypatch):
    monkeypatch.setattr("sqerr.engine.streaming.BATCH_ROWS", 4000)
    numbered(income=np.repeat(np.arange(11_000), 2)).to_parquet(tmp_path / "a.parquet")
    assert len(sqerr.evaluate(tmp_path, segments=["income"]).segments) == 5


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y", "%d%m%Y"])
def test_every_file_is_read_in_the_format_of_the_whole_column(tmp_path, either_way, spelling):
    days = pd.date_range("2026-02-01", periods=40).repeat(20)
    rows = numbered(day=days.strftime(spelling))
    rows[:200].to_csv(tmp_path / "a.csv", index=False)  # these alone leave the month open
    rows[200:].to_csv(tmp_path / "b.csv", index=False)
    result = sqerr.evaluate(tmp_path, time="day", bins={"day": "month"})
    assert [s.mse for s in result.timeline] == close_to(
        (rows.y_pred**2).groupby(days).mean().tolist()
    )
    assert [(s.value, s.n) for s in result.segments] == [("2026-02", 560), ("2026-03", 240)]
    assert "day first or the month" in str(refusal(sqerr.evaluate, tmp_path / "a.csv", time="day"))


def test_files_that_write_day_and_month_in_two_ways_are_refused(tmp_path, either_way):
    for name, day in (("a", "2026-01-05"), ("b", "28/01/2026"), ("c", "01/29/2026")):
        numbered(day=[day] * 600).to_csv(tmp_path / f"{name}.csv", index=False)
    for operation in (sqerr.evaluate, sqerr.summarize):
        assert "has the day first" in str(refusal(operation, tmp_path, time="day"))


@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_gap_in_a_matrix_drops_only_its_cell(tmp_path, random, either_way, is_weighted):
    y, p = random.normal(5, 2, (2, 900, 4))
    y[random.random(y.shape) < 0.3] = np.nan
    p[:, 0], p[:450, 1], p[800:850] = np.nan, np.nan, np.nan
    y[:, 0] = 1
    weights = random.integers(0, 4, 900) if is_weighted else np.ones(900)
    rows = pd.DataFrame(np.c_[y, p, weights], columns=[*"abcdefgh", "w"])
    rows.to_parquet(tmp_path / "a.parquet")
    fields = {"sample_weight": "w" if is_weighted else None, "missing": "drop", "data_range": 9}
    result = sqerr.score(tmp_path, y_true=[*"abcd"], y_pred=[*"efgh"], **fields)

    is_present = ~np.isnan(y - p)
    cells = np.ma.masked_invalid(y - p)
    by_cell = np.tile(weights, (4, 1)).T
    assert result.mse == close_to(np.ma.average(cells**2, weights=by_cell))
    assert result.mae == close_to(np.ma.average(abs(cells), weights=by_cell))
    assert result.outputs[0] is None
    for at in (1, 2, 3):
        own = is_present[:, at]
        peer = r2_score(y[own, at], p[own, at], sample_weight=weights[own])
        assert result.outputs[at].r2 == close_to(peer, 1e-12)
    is_scored = is_present.any(axis=1)
    assert (result.n, result.dropped) == ((is_scored & (weights > 0)).sum(), (~is_scored).sum())
    assert "dropped-cells" in codes(result)
    assert "outputs" in str(result)


@pytest.mark.parametrize("operation", [sqerr.evaluate, sqerr.score, sqerr.decompose])
def test_a_file_beside_its_copy_is_refused(folder, frame, either_way, operation):
    frame[:1000].sample(frac=1, random_state=0).to_parquet(folder / "shuffled.parquet")
    error = refusal(operation, folder)
    assert error.code == "repeated-rows"
    assert all(name in str(error) for name in ("shuffled.parquet", "a.csv.gz"))


def test_tiny_files_may_be_equal_by_chance(tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("y_true,y_pred\n0,0.31\n1,0.31\n0,0.31\n")
    assert sqerr.score(tmp_path).n == 6


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("zz.parquet", "PAR1", "zz.parquet: not a whole Parquet"),
        ("notes.md", "", "notes.md: its extension"),
        ("zz.csv", "y_true,y_pred\n1,2\n3,\n", "zz.csv, line 3, column 'y_pred'"),
        ("zz.json", '{"y_true": [1], "y_pred": [1]}', "zz.json: a JSON request cannot"),
    ],
)
def test_one_unreadable_file_fails_the_run_by_name(folder, either_way, name, content, words):
    (folder / name).write_text(content)
    result = command("evaluate", folder)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_a_pattern_that_matches_nothing_fails(folder):
    assert "*.tsv: no file" in command("evaluate", folder, folder / "*.tsv").stderr


def test_a_services_size_limit_is_not_in_the_way(folder, frame):
    with Server(max_body="12KiB") as server:
        assert_is_the_whole(evaluated(folder, "--url", server.url), frame)
        client = sqerr.Client(server.url)
        result = client.evaluate(frame)
        assert (result.worst_rows[0].row, "<svg" in result.to_html()) == (1700, True)
        scored = client.score(folder)
        assert (scored.mse, codes(scored)) == (close_to(result.scores.mse), ["reduced-locally"])
        frame.loc[2345, "y_pred"] = np.nan
        assert refusal(client.evaluate, frame).errors[0].row == 2345


def test_stored_summaries_merge_on_the_command_line(folder, frame, tmp_path_factory):
    stored = tmp_path_factory.mktemp("summaries")
    for index, names in enumerate([["a.csv.gz"], ["b.parquet", "z"]]):
        made = command("summarize", *(folder / name for name in names), *FLAGS[:6], "--json")
        (stored / f"{index}.json").write_text(made.stdout)
    assert_is_the_whole(json.loads(command("merge", stored, *FLAGS[6:]).stdout), frame)
    (stored / "_old.json").touch()
    assert "were not read: '_old.json'" in command("merge", stored).stdout
    shutil.copy(stored / "0.json", stored / "2.json")
    assert all(name in command("merge", stored).stderr for name in ("0.json", "2.json"))
    (stored / "2.json").write_text('{"format": 9}')
    assert "2.json, /format: the format is 9" in command("merge", stored).stderr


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
    result = command("evaluate", folder, "--scheduler", "tcp://127.0.0.1:1")
    assert "pip install '.[dask]'" in result.stderr


# Holds the second part that this worker is given, so that the kill is sure to land mid-run.
STALL = """
import pathlib, time
from sqerr.engine.streaming import Stream
add, calls = Stream.add, []
def stall(self, batch):
    calls.append(batch)
    if len(calls) > 1:
        pathlib.Path("stalled").touch()
        time.sleep(600)
    return add(self, batch)
Stream.add = stall
"""


def test_dask_with_no_worker_with_a_killed_one_and_with_bad_files(
    folder, frame, cluster, monkeypatch, caplog
):
    on_dask = ["--scheduler", cluster.address]
    with monkeypatch.context() as patch:
        patch.setattr("sqerr.engine.dask.WAIT_FOR_A_WORKER_SECONDS", 0)
        idle = command("score", folder, *on_dask)
    assert (idle.exit_code, "has no workers" in idle.stderr) == (3, True)
    assert "Waiting up to" in caplog.text

    (cluster.folder / "stall.py").write_text(STALL)
    doomed = cluster.add_worker("--preload", "stall.py")
    with ThreadPoolExecutor(1) as pool:
        run = [*SQERR, "evaluate", folder, *FLAGS, *on_dask]
        output = pool.submit(subprocess.check_output, run, timeout=90)
        wait_until((cluster.folder / "stalled").exists, 60)
        doomed.kill()
        cluster.add_worker()
        answer = json.loads(output.result())
    assert_is_the_whole(answer, frame)
    assert answer == evaluated(folder, *on_dask)

    banded = json.loads(command("evaluate", folder, "--segments=old", "--json", *on_dask).stdout)
    assert len(banded["segments"]) == 5

    frame[1000:2000].to_csv(folder / "zz.csv")
    assert "zz.csv: it holds the same 1,000 rows" in command("score", folder, *on_dask).stderr
    (folder / "zz.csv").write_text("y_true,y_pred\n1,x\n")
    failed = command("evaluate", folder, *on_dask)
    assert (failed.exit_code, "zz.csv, line 2" in failed.stderr) == (2, True)
