"""Arrays, and one number as the baseline, beside a table."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sqerr
from tests.support import command, refusal

ROWS = pd.DataFrame({"y": [3.0, 5, 8, 6], "city": list("abab"), "old": 0.0}, [7, 2, 9, 4])
GUESS = np.array([2.0, 5, 11, 8])  # The errors are 1, 0, -3 and -2.


@pytest.mark.parametrize("frame", [ROWS, pl.from_pandas(ROWS), pa.table(ROWS)])
@pytest.mark.parametrize("kind", [np.array, list, pd.Series, pl.Series, lambda v: v[:, None]])
def test_an_array_stays_with_its_rows(any_client, frame, kind):
    fields = {"y_true": "y", "y_pred": kind(GUESS)}
    result = any_client.evaluate(frame, **fields, segments="city", baseline="old")
    assert {each.value: each.mse for each in result.segments} == {"a": 5, "b": 2}
    chosen = any_client.evaluate(frame, **fields, where="city=b")
    assert (chosen.scores.mse, chosen.worst_rows[0].row) == (2, 3)


def test_a_series_must_agree_with_the_index():
    guess = pd.Series(GUESS, ROWS.index, name="ridge")
    result = sqerr.score(ROWS, y_true="y", y_pred=guess)
    assert (result.sse, result.names["y_pred"]) == (14, "ridge")
    shuffled = ROWS.set_axis([2, 0, 3, 1])
    for rows, values in [
        (ROWS, guess[::-1]),
        (ROWS, guess.rename(str)),
        (shuffled, pd.Series(GUESS)),
    ]:
        assert refusal(sqerr.score, rows, y_true="y", y_pred=values).code == "unmatched-rows"


def test_lengths_are_those_before_where():
    error = refusal(sqerr.score, ROWS, y_true="y", y_pred=GUESS[:2], where="city=b")
    assert (error.code, "`where`" in str(error)) == ("shape-mismatch", True)
    assert "Collect" in str(refusal(sqerr.score, pl.from_pandas(ROWS).lazy(), y_pred=GUESS))


def test_an_array_hides_no_column():
    rows = ROWS.rename(columns={"old": "y_pred"})
    for guess in (GUESS, rows.y_pred + GUESS):
        result = sqerr.evaluate(rows, y_true="y", y_pred=guess, baseline="y_pred")
        assert (result.scores.mse, result.comparison.baseline_mse) == (3.5, 33.5)
    assert "predict itself" in str(refusal(sqerr.score, ROWS, y_true="y", y_pred=ROWS.y))
    models = {"old": GUESS, "b": GUESS}
    assert refusal(sqerr.compare, ROWS, y_true="y", models=models).code == "ambiguous-table"
    assert list(ROWS) == ["y", "city", "old"]


def test_models_labels_and_outputs():
    models = {"old": ROWS.old, "ridge": GUESS}
    ranking = sqerr.compare(ROWS, y_true="y", models=models, cluster=["p", "p", "q", "r"])
    assert [(each.name, each.scores.mse) for each in ranking.models] == [
        ("ridge", 3.5),
        ("old", 33.5),
    ]
    swapped = pd.DataFrame({"old": 1.0, "y": GUESS}, ROWS.index)
    assert sqerr.score(ROWS, y_true=["y", "old"], y_pred=swapped).sse == 14 + 4
    assert sqerr.score(ROWS, y_true=ROWS.columns[:1], y_pred=GUESS).sse == 14


def test_one_number_as_the_baseline(any_client, http, tmp_path):
    want = (4 + 0 + 9 + 1) / 4
    rows = ROWS.assign(y_pred=GUESS).rename(columns={"y": "y_true"})
    rows.to_csv(path := tmp_path / "a.csv")
    arrays = {"y_true": list(rows.y_true), "y_pred": list(GUESS)}
    (request := tmp_path / "a.json").write_text(json.dumps(arrays))
    (config := tmp_path / "a.toml").write_text("baseline = 5")
    summary = any_client.summarize(rows, baseline=5.0)
    for result in (
        any_client.evaluate(**arrays, baseline=5),
        any_client.evaluate(**{k: np.c_[v, v] for k, v in arrays.items()}, baseline=5),
        any_client.evaluate(pd.concat([rows] * 700), baseline=np.float32(5)),
        any_client.evaluate(path, baseline=np.array(5)),
        any_client.merge(summaries=[summary]),
    ):
        assert (result.comparison.baseline_mse, result.names["baseline"]) == (want, "constant 5")
    for answer in (
        http.post("/v1/evaluate", json=arrays | {"baseline": 5}).text,
        http.post("/v1/evaluate?baseline=5", data=path.read_text(), mimetype="text/csv").text,
        command("evaluate", path, "--baseline", "5", "--json").stdout,
        command("evaluate", request, "--baseline", "5", "--json").stdout,
        command("evaluate", path, "--config", config, "--json").stdout,
    ):
        assert json.loads(answer)["comparison"]["baseline_mse"] == want
    assert refusal(sqerr.evaluate, rows, baseline=np.nan).code == "missing-value"


def test_a_column_that_is_named_by_a_number_comes_first():
    rows = pd.DataFrame({"y_true": [1, 2], "y_pred": 1, "2025": 0})
    long = pd.DataFrame({"id": [1, 2] * 2, "y_true": [1, 2] * 2, "run": [7, 7, 8, 8], "p": 0})
    fields = {"on": "id", "names_from": "run", "values_from": "p", "y_pred": "8"}
    assert sqerr.evaluate(rows, baseline="2025").comparison.baseline_mse == 2.5
    assert sqerr.evaluate(long, **fields, baseline="7").comparison.baseline_mse == 2.5
    assert sqerr.evaluate(rows, baseline=2025.0).comparison.baseline_mse == (2024**2 + 2023**2) / 2
    assert refusal(sqerr.evaluate, rows, baseline=2025).code == "ambiguous-table"
