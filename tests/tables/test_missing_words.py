"""Words in `na_values` give the answer of the same rows with nulls, by every route."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import sqerr
from tests.support import as_json, command, refusal

WORDS = ["\\N", "failed, try 2×"]
DROP = {"missing": "drop", "na_values": WORDS}
ROWS = {"y_true": [3, "\\N", 8, 1], "y_pred": [2.5, 5, 10, WORDS[1]]}
MSE = (0.5**2 + 2**2) / 2
WRITERS = {
    "a.csv": lambda rows, name: rows.to_csv(name, index=False),
    "a.tsv": lambda rows, name: rows.to_csv(name, index=False, sep="\t"),
    "a.jsonl": lambda rows, name: rows.to_json(name, orient="records", lines=True),
    "a.json": lambda rows, name: rows.to_json(name, orient="records"),
    "a.parquet": lambda rows, name: rows.astype(str).to_parquet(name),
    "a.arrow": lambda rows, name: rows.astype(str).to_feather(name),
}
FRAMES = {
    "objects": lambda rows: rows,
    "text": lambda rows: rows.astype(str),
    "categories": lambda rows: rows.astype(str).astype("category"),
    "polars": lambda rows: pl.from_pandas(rows.astype(str)),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=[*WRITERS, *FRAMES])
def table(request):
    def table(columns):
        rows = pd.DataFrame(columns)
        if request.param in FRAMES:
            return FRAMES[request.param](rows)
        WRITERS[request.param](rows, request.param)
        return request.param

    return table


def test_a_word_is_missing_only_where_it_is_listed(table):
    result = sqerr.score(table(ROWS), **DROP)
    assert (result.mse, result.dropped) == (MSE, 2)
    assert refusal(sqerr.score, table(ROWS), na_values=WORDS).code == "missing-value"
    assert "`na_values`" in str(refusal(sqerr.score, table(ROWS), missing="drop"))
    error = refusal(sqerr.score, table(ROWS), missing="drop", na_values="\\N")
    fault = error.errors[0]
    assert "failed, try 2" in fault.detail
    assert "`na_values`" in fault.detail
    assert (fault.column, fault.row == 3 or fault.line in (4, 5)) == ("y_pred", True)


def test_words_are_nulls_in_every_column(table, random):
    size = 80
    clean = {
        "y_true": random.integers(0, 800, size) / 8,
        "y_pred": random.integers(0, 800, size) / 8,
        "shop": random.choice(list("abcdefghijkl"), size),
        "city": random.choice(["Bern", "Thun"], size),
        "day": pd.date_range("2026-01-01", periods=size).strftime("%Y-%m-%d"),
        "stock": random.integers(0, 9, size),
    }
    nulls = pd.DataFrame(clean).mask(random.random((size, len(clean))) < 0.07)
    words = nulls.astype(object).where(nulls.notna(), " \\N")
    fields = {"cluster": "shop", "segments": "city", "time": "day", "where": "stock>1"}
    got = as_json(sqerr.evaluate(table(words), **fields, **DROP))
    want = as_json(sqerr.evaluate(nulls, **fields, missing="drop"))
    assert got | {"names": None} == want | {"names": None}
    assert None in [each["value"] for each in got["segments"]]


@pytest.mark.parametrize("times", [["1", "\\N", "3"], ["2026-01-01", "\\N", "2026-01-03"]])
def test_the_refusal_of_a_time_names_the_cure(times):
    error = refusal(sqerr.evaluate, y_true=[1, 2, 3], y_pred=[1, 2, 4], time=times)
    assert "`na_values`" in str(error)


def test_a_condition_can_name_a_word(table):
    rows = table({"y_true": [1, 2, 3], "y_pred": [1, 4, "late"], "state": ["ok", "late", "late"]})
    assert sqerr.score(rows, where="state!=late", na_values="late", missing="drop").n == 1


@pytest.mark.parametrize(
    "kind", [list, pd.Series, lambda v: np.array(v, str), lambda v: pl.Series(map(str, v))]
)
def test_arrays(kind):
    arrays = {name: kind(values) for name, values in ROWS.items()}
    assert sqerr.score(**arrays, **DROP).mse == MSE
    assert "`na_values`" in str(refusal(sqerr.score, **arrays))
    assert sqerr.evaluate(**arrays, cluster=kind(["\\N", "a", "b", "c"]), **DROP).n == 1


def test_a_feature_with_words_is_numbers_and_a_factor_stays_one():
    rows = pd.DataFrame({"x": ["0", "1", "\\N", "2", "3", "4"], "y": [1, 3, 0, 10, 12, 9]})
    rows["g"] = pd.Categorical(["1", "1", "1", "2", "2", "1"])
    for given in ({"data": rows, "x": ["x", "g"]}, {"x": rows[["x", "g"]], "y": rows.y}):
        assert sqerr.ols(**given, **DROP).coefficients == pytest.approx([2, 5])


def test_a_json_request_and_a_query_string(http):
    rows = {"y_true": [[3, 1], ["\\N", 1]], "y_pred": [[2, 1], [5, WORDS[1]]]}
    for escapes in (True, False):
        body = json.dumps(ROWS | {"cluster": ["\\N", "a", "b", "c"]} | DROP, ensure_ascii=escapes)
        assert http.post("/v1/evaluate", data=body, mimetype="application/json").json["n"] == 1
    assert http.post("/v1/score", json=rows | DROP).json["mse"] == 0.5
    assert "`na_values`" in http.post("/v1/score", json=ROWS).json["detail"]
    text = pd.DataFrame(ROWS).to_csv(index=False)
    assert (
        http.post("/v1/score", data=text, mimetype="text/csv", query_string=DROP).json["mse"] == MSE
    )


@pytest.mark.parametrize("copies", [1, 2000])
def test_the_command(server, copies):
    pd.concat([pd.DataFrame(ROWS)] * copies).to_csv("a.csv", index=False)
    Path("request.json").write_text(json.dumps(ROWS))
    Path("a.toml").write_text(f"na_values = [-1, '\\N', '{WORDS[1]}']", encoding="utf-8")
    flags = ["--na-values", WORDS[0], "--na-values", WORDS[1]]
    for words in (
        ["a.csv", *flags],
        ["request.json", *flags],
        ["a.csv", *flags, "--url", server.url],
        ["a.csv", "--config", "a.toml"],
    ):
        done = command("score", *words, "--missing", "drop", "--json")
        assert json.loads(done.stdout)["mse"] == MSE


def test_words_leave_the_guard_against_codes_on():
    Path("a.csv").write_text("y_true,y_pred\n1,1\n2,2\n3,3\n2,2\n-999,1\n4,none\n")
    for words in (["none"], ["none", ""], ["none", -1]):
        error = refusal(sqerr.score, "a.csv", missing="drop", na_values=words)
        assert "common code" in str(error)
        assert '"no-codes"' in str(error)
    assert sqerr.score("a.csv", missing="drop", na_values=["none", "no-codes"]).sse == 1000**2
    assert sqerr.score("a.csv", missing="drop", na_values=["none", "-999"]).n == 4
    twice = command("score", "a.csv", "--missing", "drop", *["--na-values", "none"] * 2)
    assert "common code" in twice.stderr


@pytest.mark.parametrize("entry", ["-1,-2", "-1 -2", "-99,9", "inf", True, None, 10**400])
def test_an_entry_is_one_word_or_one_number(entry):
    error = refusal(sqerr.score, y_true=[1], y_pred=[1], na_values=[entry])
    assert (error.code, error.errors[0].field) == ("invalid-value", "na_values")


def test_words_beside_thousands_marks():
    Path("a.csv").write_text("y_true;y_pred;size\n\\N;1;\\N\n1.207,5;1.211;2.000\n3;1;\\N\n4;1;5\n")
    assert sqerr.score("a.csv", where="size>1000", **DROP).mse == 3.5**2
