import pandas as pd
import pytest

import sqerr
from tests.support import refusal


def frame_with(column):
    return pd.DataFrame({"y": range(10 * len(column)), "x": column * 10})


@pytest.mark.parametrize(
    "column",
    [[1.5, 2.5, "oops"], [1, 2, "?"], ["1", "2", "n.a."], ["1.5", "2.5", None], ["02134", "10115"]],
)
def test_numbers_that_are_stored_as_text_are_no_factor(column):
    frame = frame_with(column)
    assert "name it in `factors`" in str(refusal(sqerr.ols, frame, y="y", x=["x"]))
    assert sqerr.ols(frame, y="y", factors=["x"], missing="drop").terms


def test_nor_are_they_in_parquet_which_stores_text_as_a_dictionary(tmp_path):
    frame_with(["1.5", "2.5", "oops"] * 20).to_parquet(tmp_path / "a.parquet")
    assert "most of its values are numbers" in str(refusal(sqerr.ols, tmp_path / "a.parquet"))


@pytest.mark.parametrize(
    ("column", "kind"),
    [(["a", "b", "3"], object), (["007", "010", "2"], "category"), (["1", "2", "3+"], "category")],
)
def test_words_and_declared_categories_are_factors(column, kind):
    frame = frame_with(column).astype({"x": kind})
    assert len(sqerr.ols(frame, y="y", x=["x"]).terms) == 3


def test_words_in_a_csv_point_to_factors(tmp_path):
    frame_with(["a", "b"]).to_csv(tmp_path / "a.csv")
    assert "name it in `factors`" in str(refusal(sqerr.ols, tmp_path / "a.csv"))


def test_postal_codes_are_a_factor_only_where_they_are_named_as_one(tmp_path):
    frame = frame_with(["02134", "10115", "75001"])
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    assert "name it in `factors`" in str(refusal(sqerr.ols, tmp_path / "a.parquet"))
    for table in (frame, tmp_path / "a.csv", tmp_path / "a.parquet"):
        terms = sqerr.ols(table, factors=["x"]).terms
        assert [term.name for term in terms[1:]] == ["x=10115", "x=75001"]
