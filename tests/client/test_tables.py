"""Frames and files as the first argument."""

import json
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sqerr
from tests.support import refusal

ROWS = {"price": [3.0, 5, 8, 6], "new": [2.5, 5, 10, 6], "old": [1, 9, 5, 2], "city": list("abab")}
FIELDS = {"y_true": "price", "y_pred": "new"}
MSE = 4.25 / 4


def stream(rows):
    return pa.table(rows).to_reader()


@pytest.mark.parametrize(
    "frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch, stream]
)
def test_frames(any_client, frame):
    result = any_client.evaluate(frame(ROWS), **FIELDS, baseline="old", segments="city")
    assert (result.scores.mse, result.comparison.baseline_mse) == (MSE, 45 / 4)
    assert {each.value: each.mse for each in result.segments} == {"a": 2.125, "b": 0}
    assert result.names == FIELDS | {"baseline": "old"}


def test_an_unused_column_does_no_harm():
    odd = pd.DataFrame(ROWS).assign(a=[1j] * 4, b=[object(), 1, "x", None])
    assert sqerr.score(pd.concat([odd, odd.b], axis=1), **FIELDS).mse == MSE
    lazy = pl.LazyFrame(ROWS).with_columns(fails=pl.col("city").cast(pl.Int64))
    assert sqerr.score(lazy, **FIELDS).mse == MSE
    assert refusal(sqerr.score, lazy, y_true="fails", y_pred="new").code == "invalid-value"


def test_two_columns_of_one_name_are_refused():
    rows = pd.DataFrame(ROWS)
    assert refusal(sqerr.score, pd.concat([rows, rows.new], axis=1), **FIELDS).code == (
        "ambiguous-table"
    )


@pytest.mark.parametrize(
    ("city", "labels"),
    [
        ([1, "x", 1, None], ["1", "x", None]),
        (pd.PeriodIndex(["2026-01", "2026-02"] * 2, freq="M"), ["2026-01", "2026-02"]),
        (pd.cut([1, 3, 1, 3], [0, 2, 4]), ["(0, 2]", "(2, 4]"]),
        ([10**30, 1, 1, 1], [str(10**30), "1"]),
    ],
)
def test_labels_that_arrow_has_no_type_for(city, labels):
    result = sqerr.evaluate(pd.DataFrame(ROWS | {"city": city}), **FIELDS, segments=["city"])
    assert [each.value for each in result.segments] == labels


@pytest.mark.parametrize(
    "price", [[Decimal(3), 5.0, 8, 6], pd.arrays.SparseArray(ROWS["price"], fill_value=5)]
)
def test_numbers_that_arrow_has_no_type_for(price):
    assert sqerr.score(pd.DataFrame(ROWS | {"price": price}), **FIELDS).mse == MSE


def test_a_named_index_is_a_column():
    rows = pd.DataFrame(ROWS).set_index(["city", "old"])
    assert sqerr.evaluate(rows, **FIELDS, row_id="old").worst_rows[0].row_id == "5"


def test_files_and_reading_options(any_client, tmp_path):
    rows = pd.DataFrame(ROWS).rename(columns={"price": "prix é"})
    for name, part in (("a.dat", rows[:1]), ("b.dat", rows[1:])):
        part.to_csv(tmp_path / name, sep="|", decimal=",", encoding="cp1252", index=False)
    options = {"format": "csv", "encoding": "cp1252", "delimiter": "|", "decimal": ","}
    for data in (tmp_path / "*.dat", sorted(tmp_path.iterdir())):
        assert any_client.score(data, y_true="prix é", y_pred="new", **options).mse == MSE


def test_frames_and_files_join(tmp_path):
    rows = pd.DataFrame(ROWS).rename_axis("id")
    rows[["new"]][::-1].to_csv(tmp_path / "guesses.csv")
    for join in ({"guesses": rows[["new"]][::-1]}, [tmp_path / "guesses.csv"]):
        found = sqerr.score(
            rows[["price"]], join=join, on="id", y_true="price", y_pred="guesses.new"
        )
        assert found.mse == MSE


@pytest.mark.parametrize("fit", [{"x": ["old", "city"]}, {"x": "old", "factors": ["city"]}])
def test_rows_to_predict_beside_a_table(fit):
    rows = pd.DataFrame(ROWS).assign(y=[2, 118, 10, 104])  # 2 old, and 100 more in b
    new = pl.DataFrame({"city": ["b", "a"], "unused": [0, 0], "old": [10, 20]})
    assert sqerr.ols(rows, **fit, x_new=new).predictions == pytest.approx([120, 40])
    assert refusal(sqerr.ols, rows, **fit, x_new=new.drop("old")).code == "unknown-column"


def test_an_array_beside_a_table_is_refused():
    rows = pd.DataFrame(ROWS)
    assert sqerr.gaussian_nll(rows, **FIELDS, sigma=2).sigma == 2
    for name in ("sample_weight", "sigma"):
        error = refusal(sqerr.gaussian_nll, rows, **FIELDS, **{name: rows.old[::-1]})
        assert error.errors[0].pointer == f"/{name}"


def test_defaults_do_not_loosen_a_stored_request(tmp_path):
    request = {"y_true": [1, 2], "y_pred": [5, 9], "baseline": [1, 3], "require_better": True}
    (tmp_path / "request.json").write_text(json.dumps(request))
    assert sqerr.evaluate(tmp_path / "request.json").gate.passed is False


def test_merge_takes_summaries_results_and_files(tmp_path):
    parts = [sqerr.summarize(y_true=[y], y_pred=[0]) for y in (1, 7)]
    (tmp_path / "a.json").write_text(json.dumps(parts[0].summary))
    (tmp_path / "b.json").write_text(parts[1].model_dump_json())
    assert sqerr.merge(summaries=(part.summary for part in parts)).scores.rmse == 5
    assert sqerr.merge(summaries=parts).scores.rmse == 5
    assert sqerr.merge(tmp_path, max_rmse=4).gate.passed is False
    assert refusal(sqerr.merge, tmp_path, summaries=parts).code == "conflicting-fields"
    assert refusal(sqerr.merge, summaries=parts[0].summary).code == "invalid-value"
