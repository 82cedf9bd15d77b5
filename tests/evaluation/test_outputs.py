"""Several outputs under one gate."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import sqerr
from tests.support import as_json, close_to, leaves, refusal


@pytest.fixture
def rows(random):
    y_true = random.normal([0, 50, 900], size=(2000, 3))
    y_pred = y_true + random.normal(size=(2000, 1)) * [0.5, 0.5, 1.2]
    y_pred[1500, 1] += 9
    return {"y_true": y_true, "y_pred": y_pred, "baseline": y_true + random.normal(size=(2000, 3))}


def test_a_rows_outputs_are_one_cluster(rows):
    got = sqerr.evaluate(**rows, no_worse_segments=True)
    cells = {name: values.ravel() for name, values in rows.items()}
    row, output = np.divmod(np.arange(6000), 3)
    long = sqerr.evaluate(**cells, cluster=row, segments={"output": output}, no_worse_segments=True)
    for part in ("n", "comparison", "segments", "mse_interval", "gate"):
        assert leaves(as_json(got)[part]) == close_to(leaves(as_json(long)[part]), 1e-10)
    assert got.scores.r2 == pytest.approx(r2_score(rows["y_true"], rows["y_pred"]))
    assert (got.worst_rows[0].row, got.worst_rows[0].segments) == (1500, {"output": "1"})
    assert not got.gate.passed
    assert sqerr.evaluate(**rows, independent=True).comparison == got.comparison


def test_a_missing_value_drops_its_cell_and_fails_a_gate(rows):
    rows["y_pred"][7, 2] = np.nan
    assert refusal(sqerr.evaluate, **rows).errors[0].pointer == "/y_pred/7/2"
    got = sqerr.evaluate(**rows, missing="drop", max_mse=9)
    assert (got.n, got.dropped, got.gate.passed) == (5999, 1, False)
    assert got.scores.mse == pytest.approx(np.nanmean((rows["y_true"] - rows["y_pred"]) ** 2))


def test_shapes_must_agree_but_a_scale_may_serve_a_whole_row(rows):
    for name in ("y_pred", "baseline", "scale"):
        error = refusal(sqerr.evaluate, **rows | {name: np.ones((2000, 2))})
        assert (error.code, error.errors[0].pointer) == ("shape-mismatch", f"/{name}")
    errors = rows["y_true"] - rows["y_pred"]
    for scale in (1.0 + np.arange(2000)[:, None], np.tile([1.0, 2, 3], (2000, 1))):
        got = sqerr.evaluate(**rows, scale=scale)
        assert got.scores.mse == pytest.approx(np.mean((errors / scale) ** 2))


def test_frames_pair_their_columns_by_name(rows):
    frames = {name: pd.DataFrame(values, columns=list("abc")) for name, values in rows.items()}
    frames |= {"y_pred": frames["y_pred"][list("bca")], "baseline": frames["baseline"][list("cab")]}
    got = sqerr.evaluate(**frames)
    assert got.comparison == sqerr.evaluate(**rows).comparison
    assert [segment.value for segment in got.segments] == list("abc")


def test_columns_streamed_on_a_service_and_in_shards(rows, tmp_path, server, monkeypatch):
    named = {name: [f"{name}_{output}" for output in "abc"] for name in rows}
    table = pd.concat([pd.DataFrame(rows[name], columns=named[name]) for name in rows], axis=1)
    table.assign(day=range(2000), odd=table.index % 2).to_parquet(path := tmp_path / "a.parquet")
    want = sqerr.evaluate(**rows)
    found = [sqerr.Client(server.url).evaluate(path, **named, segments="odd", time="day")]
    monkeypatch.setattr("sqerr.engine.streaming.BATCH_ROWS", 300)
    monkeypatch.setattr("sqerr.engine.running.WHOLE_UP_TO_ROWS", 500)
    found += [client.evaluate(path, **named) for client in (sqerr, sqerr.Client(server.url))]
    found.append(sqerr.merge(summaries=[sqerr.summarize(path, **named)]))
    for got in found:
        assert dict(got.scores) == close_to(dict(want.scores), 1e-12)
        assert got.mse_interval == pytest.approx(want.mse_interval, rel=0.05)
        assert (got.worst_rows[0].row, got.worst_rows[0].segments["output"]) == (1500, "y_true_b")


def test_each_output_has_a_history_of_its_own(random):
    truth = pd.DataFrame(random.normal(0, [1, 99], (40, 2)), columns=["a", "b"])
    held = truth[30:].assign(p=0, q=0).reset_index()
    named = {"y_true": ["a", "b"], "y_pred": ["p", "q"], "time": "index"}
    got = sqerr.evaluate(held, **named, history=truth.reset_index())
    want = (truth[30:] ** 2).mean() / (truth[:30].diff() ** 2).mean()
    assert [segment.mse for segment in got.segments] == pytest.approx(want.tolist())
