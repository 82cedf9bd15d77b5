import json

import numpy as np
import pandas as pd
import pytest

import sqerr
from sqerr.engine import running, streaming
from sqerr.schema.labels.conditions import Condition
from tests.support import close_to, command, refusal

DAYS = pd.date_range("2026-01-01", periods=60)


@pytest.fixture
def rows(random, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    size = 400
    return pd.DataFrame(
        {
            "y_true": random.normal(size=size),
            "y_pred": random.normal(size=size),
            "horizon": random.integers(1, 12, size),
            "level": random.choice([0.025, 0.5, 0.7, np.nan], size),
            "model": random.choice(["ets", "naive", "<5", None], size),
            "place": random.choice(["01", "1", "US"], size),
            "id": 2**60 + random.integers(0, 3, size),
            "day": random.choice(DAYS, size),
        }
    )


def stored(rows, kind):
    if kind == "frame":
        return rows
    if kind == "parquet":
        rows.astype({"level": "float32"}).to_parquet("rows.parquet")
    elif kind == "jsonl":
        rows.to_json("rows.jsonl", orient="records", lines=True, date_format="iso")
    else:
        rows.assign(level=rows.level.map("{:.3f}".format)).to_csv("rows.csv", index=False)
    return f"rows.{kind}"


QUERIES = {
    "horizon <= 2": ["horizon<=2"],
    "horizon > 2.5 and horizon != 10": ["horizon > 2.5", "Horizon!=10"],
    "model in ['ets', '<5'] and level == 0.5": ["model=ets", "level=0.50", "model=<5"],
    "level >= 0.7": ["level>=0.7"],
    "level != 0.5": ["level!=0.5"],
    "level.isna()": ["level="],
    "model.notna() and model != 'ets'": ["model!=", "model!=ets"],
    "place == '01'": ["place=01"],
    f"id == {2**60 + 1}": [f"id={2**60 + 1}"],
    "'2026-01-09' <= day < '2026-02-02'": ["day>=2026-1-9", "day<2026-W06"],
    "'2026-01-28' <= day < '2026-01-29'": ["day=01/28/2026"],
    "y_true > 0": ["y_true>0"],
}


@pytest.mark.parametrize("kind", ["frame", "csv", "parquet", "jsonl"])
def test_conditions_select_what_pandas_does(rows, kind):
    data = stored(rows, kind)
    for query, where in QUERIES.items():
        chosen = rows.query(query, engine="python")
        found = sqerr.score(data, where=where)
        assert (query, found.n, found.dropped) == (query, len(chosen), 0)
        assert found.mse == close_to(((chosen.y_true - chosen.y_pred) ** 2).mean(), 1e-8)
        assert found.where == [text.replace(" ", "") for text in where]


@pytest.mark.parametrize("spelling", ["%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%b-%Y", "%m.%Y"])
def test_dates_compare_as_their_whole_column_shows(rows, spelling):
    rows = rows.sort_values("day")
    written = rows.assign(day=rows.day.dt.strftime(spelling))
    written[:30].to_csv("a.csv")
    written[30:].to_csv("b.csv")
    for value in ("2026-02-01", f"{DAYS[31]:{spelling}}"):
        found = sqerr.score(["a.csv", "b.csv"], where=f"day>={value}")
        assert found.n == (rows.day >= "2026-02-01").sum()


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%Y%m%d", "%b %d, %y"])
def test_a_time_format_reads_the_column_and_the_value(rows, spelling):
    rows = rows[rows.day.dt.day <= 12]
    written = rows.assign(day=rows.day.dt.strftime(spelling))
    for value in ("2026-01-05", f"{DAYS[4]:{spelling}}"):
        found = sqerr.score(written, where=f"day>{value}", time_format=spelling)
        assert found.n == (rows.day > "2026-01-05").sum()


def test_times_compare_on_the_clock_of_their_column():
    at = pd.date_range("2026-01-01", periods=48, freq="h", tz="Asia/Tokyo")
    rows = pd.DataFrame({"at": at, "y_true": 0, "y_pred": 1})
    assert sqerr.score(rows, where="at<2026-01-02").n == 24
    assert sqerr.score(rows, where="at=2026-01-02").n == 24
    assert sqerr.score(rows, where="at=2026-01-02 00:00").n == 1
    assert sqerr.score(rows, where="at<2026-01-02T00:00Z").n == 33


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("model=ETS", "some have 'ets'"),
        ("model=ETS", "'naive'"),
        ("model=arima", "'naive'"),
        ("horizon<two", "like with like"),
        ("place<5", "'US'"),
        ("day>5", "like with like"),
        ("day>01/02/2026", "time_format"),
        ("horizon", "no condition"),
        ("horizon<", "no condition"),
        ("horizn=1", "Did you mean 'horizon'"),
    ],
)
def test_a_condition_that_cannot_hold_is_refused(rows, where, words):
    assert words in str(refusal(sqerr.score, stored(rows, "csv"), where=where))


@pytest.mark.parametrize("column", ["a", "a b", "a<b", 'say "a"', "a!"])
def test_a_condition_reads_back_from_its_text(column):
    for condition in (Condition(column, "=", "=1"), Condition(column, "!=", "")):
        assert Condition.parse(str(condition)) == condition


def test_a_stream_selects_the_same_rows(rows, monkeypatch):
    monkeypatch.setattr(running, "WHOLE_UP_TO_ROWS", 10)
    monkeypatch.setattr(streaming, "BATCH_ROWS", 20)
    rows.to_parquet("run", partition_cols=["horizon"])
    chosen = rows.query("horizon > 3 and model == 'ets'")
    found = sqerr.evaluate("run", where=["horizon>3", "model=ets"])
    assert found.scores.mse == close_to(((chosen.y_true - chosen.y_pred) ** 2).mean())
    assert "'11'" in str(refusal(sqerr.score, "run", where="horizon=12"))


def test_every_surface_takes_conditions(rows, http, tmp_path):
    path = stored(rows, "csv")
    (tmp_path / "gate.toml").write_text(f'data = "{path}"\nwhere = ["horizon<=2", "model=ets"]')
    configured = json.loads(command("evaluate", "--config", "gate.toml", "--json").stdout)
    posted = http.post(
        "/v1/evaluate",
        query_string={"where": ["horizon<=2", "model=ets"]},
        data=(tmp_path / path).read_bytes(),
        content_type="text/csv",
    ).json
    chosen = rows.query("horizon <= 2 and model == 'ets'")
    for found in (configured, posted):
        assert (found["n"], found["where"]) == (len(chosen), ["horizon<=2", "model=ets"])
        assert found["worst_rows"][0]["row"] == (chosen.y_true - chosen.y_pred).abs().idxmax()
    for operation in ("score", "evaluate"):
        assert "horizon<=2" in command(operation, path, "--where", "horizon<=2").stdout


@pytest.mark.parametrize(
    ("delimiter", "marks"), [(",", ",."), (";", ".,"), (";", "\xa0,"), ("\t", "'.")]
)
def test_numbers_follow_the_marks_of_their_file(tmp_path, delimiter, marks):
    incomes = [950, 1_200, 12_500.5, 800, 1_125, 2_000_000]
    spelling = str.maketrans(",.", marks)
    cells = [
        [f"{x:,}".translate(spelling) for x in (income, 0, at + 0.5)]
        for at, income in enumerate(incomes)
    ]
    path = tmp_path / "rows.csv"
    pd.DataFrame(cells, columns=["income", "y_true", "y_pred"]).to_csv(
        path, sep=delimiter, index=False
    )
    errors = np.arange(6) + 0.5
    expected = np.mean(errors[np.array(incomes) > 900] ** 2)
    for fields in ({}, {"segments": ["income"]}):
        assert sqerr.evaluate(path, where=["income>900"], **fields).scores.mse == close_to(expected)
    assert sqerr.score(path, where=["income=1200"]).mse == 1.5**2
    assert [span.start for span in sqerr.evaluate(path, time="income").timeline] == sorted(incomes)


def test_a_mark_that_could_be_either_is_refused(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("income;y_true;y_pred\n950;1;2\n1.200;2;4\n")
    assert "`decimal`" in str(refusal(sqerr.score, path, where=["income>900"]))
    assert sqerr.score(path, where=["income>900"], decimal=",").n == 2
    assert sqerr.score(path, where=["income>900"], decimal=".").n == 1


@pytest.mark.parametrize(("delimiter", "marks"), [(",", ",."), (";", ".,"), (";", "\xa0,")])
def test_a_segment_of_amounts_has_the_bands_of_the_clean_file(tmp_path, delimiter, marks):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.lognormal(7, 1, (300, 3)), columns=["income", "y_true", "y_pred"])
    rows = rows.round(2).assign(code=["1 200", "1200"] * 150)
    written = rows.copy()
    for name in ("income", "y_true", "y_pred"):
        written[name] = [f"{x:,.2f}".translate(str.maketrans(",.", marks)) for x in rows[name]]
    written.to_csv(tmp_path / "rows.csv", sep=delimiter, index=False)
    found, clean = (
        sqerr.evaluate(data, segments=["income", "code"]) for data in (tmp_path / "rows.csv", rows)
    )
    assert len(found.segments) == 5 + 2
    assert [(s.value, s.n) for s in found.segments] == [(s.value, s.n) for s in clean.segments]
