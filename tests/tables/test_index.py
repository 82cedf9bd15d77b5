"""`index` names an index that has no name."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sqerr
from tests.support import as_json, refusal

DAYS = pd.date_range("2026-01-01", periods=30)
ROWS = pd.DataFrame({"y_true": 0.0, "y_pred": np.arange(30.0)}, DAYS)


@pytest.fixture(params=["frame", "arrow", "a.csv", "semicolons.csv", "a.parquet", "a.feather"])
def saved(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def saved(rows):
        rows.to_csv("a.csv")
        Path("semicolons.csv").write_text("Run 7\n" + rows.to_csv(sep=";"))
        rows.to_parquet("a.parquet")
        rows.to_feather("a.feather")
        return {"frame": rows, "arrow": pa.table(rows)}.get(request.param, request.param)

    return saved


def test_it_serves_wherever_a_column_does(saved):
    rows = saved(ROWS[::-1])
    named = ROWS[::-1].rename_axis("index").reset_index()
    for fields in ({"time": "index"}, {"row_id": "index"}, {"bins": {"index": "week"}}):
        got, want = (as_json(sqerr.evaluate(each, **fields)) for each in (rows, named))
        assert got | {"names": None} == want | {"names": None}
    assert sqerr.score(rows, where="index<2026-01-04").sse == 0 + 1 + 4
    other = {"new": pd.DataFrame({"guess": 2.0}, DAYS)}
    assert sqerr.score(rows, join=other, on="index", y_pred="guess").mse == 4
    assert ROWS.index.name is None


def test_a_column_of_that_name_comes_first(saved):
    assert sqerr.score(saved(ROWS.assign(Index=3.0)), y_pred="index").mse == 9


def test_it_is_no_column_unless_it_is_named(tmp_path):
    rows = ROWS.set_axis(np.arange(30) // 3)
    rows.to_csv(tmp_path / "a.csv")
    want = as_json(sqerr.evaluate(ROWS.reset_index(drop=True), explain=True))
    for each in (rows, tmp_path / "a.csv"):
        assert as_json(sqerr.evaluate(each, explain=True)) | {"names": 0} == want | {"names": 0}


def test_the_row_names_of_r(tmp_path):
    (tmp_path / "a.txt").write_text('"y_true" "y_pred"\n"a" 1 2\n"b" 1 4\n')
    other = {"new": pd.DataFrame({"guess": [1, 3]}, ["b", "a"])}
    assert sqerr.score(tmp_path / "a.txt", where="index=b").mse == 9
    assert sqerr.score(tmp_path / "a.txt", join=other, on="index", y_pred="guess").sse == 4


def test_an_index_that_is_not_there_or_has_two_levels(tmp_path):
    ROWS.reset_index(drop=True).to_parquet(tmp_path / "a.parquet")
    assert "index=True" in str(refusal(sqerr.evaluate, tmp_path / "a.parquet", time="index"))
    levels = ROWS.set_axis(pd.MultiIndex.from_arrays([DAYS, DAYS]))
    for rows in (levels, pa.table(levels)):
        assert refusal(sqerr.evaluate, rows, time="index").code == "unknown-column"
