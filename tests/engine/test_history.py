"""Scales from a table of past targets. pandas gives each right answer."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import sqerr
from tests.support import codes, command, refusal

NAMED = {"y_true": "sold", "cluster": "shop", "time": "day"}
FLAGS = ["--y-true=sold", "--cluster=shop", "--time=day", "--season=3", "--json"]


def sales(random, days):
    """Return all the truth, and its last rows with predictions. Shops start at unlike times."""
    rows = pd.MultiIndex.from_product([range(12), range(len(days))], names=["shop", "step"])
    truth = rows.to_frame(index=False)
    truth["day"] = np.asarray(days)[truth.step]
    truth["sold"] = 2.0**truth.shop * random.gamma(9, size=len(truth))
    held = truth[truth.step >= len(days) - 8 - truth.shop]
    return truth, held.assign(y_pred=held.sold * random.uniform(0.7, 1.3, len(held)))


def rmsse(truth, held, season, change=np.array):
    past = truth[truth.step < truth.shop.map(held.groupby("shop").step.min())]
    wide = past.assign(sold=change(past.sold)).pivot(index="step", columns="shop", values="sold")
    usual = (wide.reindex(range(wide.index.max() + 1)).diff(season) ** 2).mean()
    squares = pd.Series((change(held.sold) - change(held.y_pred)) ** 2, held.index)
    return pytest.approx(np.sqrt(squares.groupby(held.shop).mean() / usual).mean(), rel=1e-12)


@pytest.fixture
def daily(random):
    return sales(random, pd.date_range("2026-01-01", periods=70))


@pytest.mark.parametrize("season", [1, 5])
@pytest.mark.parametrize("share", [1, 0.8])
@pytest.mark.parametrize("freq", ["h", "D", "B", "W", "ME", "QS", "YS", "zoned", "numbers"])
def test_any_calendar_with_or_without_gaps(random, freq, share, season):
    others = {
        "numbers": 2020 + np.arange(70) / 12,
        "zoned": pd.date_range("2026-03-01", periods=70, tz="Europe/Oslo"),
    }
    days = others[freq] if freq in others else pd.date_range("2001-01-01", periods=70, freq=freq)
    truth, held = sales(random, days)
    truth = truth.sample(frac=share, random_state=1)
    got = sqerr.evaluate(held, **NAMED, history=truth, season=season)
    assert got.cluster_mean_rmse == rmsse(truth, held, season)
    assert ("history-gaps" in codes(got)) == (share < 1)


@pytest.mark.parametrize("share", [1, 0.8])
@pytest.mark.parametrize(
    ("freq", "pattern"),
    [
        *(("h", "%Y%m%d%H"), ("D", "%Y%m%d"), ("B", "%Y%m%d"), ("MS", "%Y%m%d")),
        *(("W-MON", "%G%V"), ("MS", "%Y%m"), ("MS", "%Y.%m"), ("QS", "%Y%m")),
    ],
)
def test_dates_stored_as_numbers_step_by_the_calendar(random, freq, pattern, share):
    days = pd.to_numeric(pd.date_range("2020-11-30", periods=70, freq=freq).strftime(pattern))
    truth, held = sales(random, days)
    truth = truth.sample(frac=share, random_state=1)
    got = sqerr.evaluate(held, **NAMED, history=truth, season=5)
    assert got.cluster_mean_rmse == rmsse(truth, held, 5)
    assert ("history-gaps" in codes(got)) == (share < 1)


def test_arrays_one_series_a_logarithm_and_a_ranking(daily):
    truth, held = daily
    arrays = {name: held[column] for name, column in NAMED.items()}
    got = sqerr.evaluate(**arrays, y_pred=held.y_pred, history=truth, transform="log1p")
    assert got.cluster_mean_rmse == rmsse(truth, held, 1, np.log1p)
    truth, held = truth[truth.shop == 2], held[held.shop == 2].assign(zero=0)
    ranking = sqerr.compare(
        held, y_true="sold", time="day", models=["y_pred", "zero"], history=truth
    )
    assert ranking.models[0].scores.rmse == rmsse(truth, held, 1)
    assert "RMSSE" in str(ranking)


@pytest.mark.parametrize("is_streamed", [False, True])
def test_files_here_on_a_service_and_on_dask(
    daily, tmp_path, server, monkeypatch, request, is_streamed
):
    truth, held = daily
    held[::-1].to_csv(tmp_path / "held.csv", index=False, date_format="%d/%m/%Y")
    truth.to_parquet(tmp_path / "past.parquet")
    ways = [[], ["--url", server.url]]
    if is_streamed:
        monkeypatch.setattr("sqerr.engine.streaming.BATCH_ROWS", 20)
        monkeypatch.setattr("sqerr.engine.running.WHOLE_UP_TO_ROWS", 30)
        cluster = request.getfixturevalue("cluster")
        cluster.add_worker()
        ways.append(["--scheduler", cluster.address])
    (tmp_path / "gate.toml").write_text('data = "held.csv"\nhistory = "past.parquet"\n')
    for way in ways:
        done = command("evaluate", "--config", tmp_path / "gate.toml", *FLAGS, *way)
        assert done.exit_code == 0, done.stderr
        answer = json.loads(done.stdout)
        assert (answer["cluster_mean_rmse"], answer["season"]) == (rmsse(truth, held, 3), 3)


def test_the_part_named_history(daily, http):
    truth, held = daily
    parts = {
        name: (io.BytesIO(rows.to_csv(index=False).encode()), "rows.csv")
        for name, rows in {"history": truth, "data": held}.items()
    }
    answer = http.post("/v1/evaluate", query_string=NAMED | {"season": 3}, data=parts).json
    assert answer["cluster_mean_rmse"] == rmsse(truth, held, 3)


def test_a_flat_or_absent_history_is_a_missing_scale(daily):
    truth, held = daily
    flat = truth.assign(sold=truth.sold.where(truth.shop != 4, 7))
    for history in (flat, truth[truth.shop != 4]):
        error = refusal(sqerr.evaluate, held, **NAMED, history=history)
        assert (error.code, "'4' has no scale" in str(error)) == ("missing-value", True)
        got = sqerr.evaluate(held, **NAMED, history=history, missing="drop", max_rmse=9)
        assert (got.dropped, got.gate.passed) == (12, False)
    for empty in (held, truth[:0]):
        assert "no scale" in str(refusal(sqerr.evaluate, held, **NAMED, history=empty))


def test_a_history_that_is_in_doubt(daily):
    truth, held = daily
    twice = sqerr.evaluate(held, **NAMED, history=pd.concat([truth, truth]))
    assert twice.cluster_mean_rmse == rmsse(truth, held, 1)
    stray = truth[:1].assign(day=truth.day[0] + pd.Timedelta(hours=1))
    for words, history in {
        "another value": pd.concat([truth, truth[:1].assign(sold=1)]),
        "evenly spaced": pd.concat([truth, stray]),
        "numbers beside dates": truth.assign(day=truth.step),
        "code for a missing": truth.assign(sold=(truth.sold % 9).mask(truth.step == 3, -999)),
        "no column": truth.drop(columns="shop"),
    }.items():
        assert words in str(refusal(sqerr.evaluate, held, **NAMED, history=history))
    for change in ({"time": None}, {"scale": "step"}):
        error = refusal(sqerr.evaluate, held, **NAMED | change, history=truth)
        assert error.code == "conflicting-fields"


def test_where_chooses_among_a_historys_values_but_does_not_empty_it(daily):
    truth, held = daily
    both = pd.concat([truth.assign(kind="sales"), truth.assign(kind="returns", sold=truth.step)])
    where = ["kind=sales", "day>=2026-02-01"]
    got = sqerr.evaluate(held.assign(kind="sales"), **NAMED, history=both, where=where)
    assert got.cluster_mean_rmse == rmsse(truth, held, 1)
    split = truth.assign(y_pred=held.y_pred, is_held=truth.index.isin(held.index) * 1)
    got = sqerr.evaluate(split, **NAMED, history=split, where="is_held=1", time_format="%d/%m/%Y")
    assert got.cluster_mean_rmse == rmsse(truth, held, 1)


def test_a_history_without_the_origins_goes_by_its_dated_key(daily):
    truth, held = daily
    origins = held.groupby("shop").day.transform("min")
    forecasts = held[["shop", "y_pred"]].assign(target=held.day, origin=origins)
    options = NAMED | {"time": "origin", "on": ["shop", "target=day"], "join": {"truth": truth}}
    got = sqerr.evaluate(forecasts, **options, history=truth)
    assert got.cluster_mean_rmse == rmsse(truth, held, 1)
    error = refusal(sqerr.evaluate, forecasts, **options, history=truth.assign(day=truth.step))
    assert "no column 'origin'" in str(error)


@pytest.mark.parametrize("share", [1, 0.8])
@pytest.mark.parametrize("kind", [str, int])
@pytest.mark.parametrize(
    ("freq", "pattern"),
    [("MS", "%m%y"), ("MS", "%y%m"), ("D", "%y%m%d"), ("B", "%y%m%d"), ("D", "%d%m%y")],
)
def test_digits_with_a_short_year_need_their_format(random, freq, pattern, kind, share):
    days = pd.date_range("2020-01-01", periods=70, freq=freq).strftime(pattern).astype(kind)
    truth, held = sales(random, days)
    truth = truth.sample(frac=share, random_state=1)
    assert "`time_format`" in str(refusal(sqerr.evaluate, held, **NAMED, history=truth))
    got = sqerr.evaluate(held, **NAMED, history=truth, time_format=pattern)
    assert got.cluster_mean_rmse == rmsse(truth, held, 1)


@pytest.mark.parametrize("start", [1, 101, 950, 1901, 1990, 2101, 12_100, 45_000, 210_101])
def test_counts_with_gaps_stay_counts(random, start):
    truth, held = sales(random, start + np.arange(70))
    truth = truth[truth.step % 7 != 3]
    assert sqerr.evaluate(held, **NAMED, history=truth).cluster_mean_rmse == rmsse(truth, held, 1)


def test_runs_of_counts_are_not_taken_for_months(random):
    truth, held = sales(random, np.r_[12_000:12_051, 22_000:22_051])
    assert "could be counts" in str(refusal(sqerr.evaluate, held, **NAMED, history=truth))


@pytest.mark.parametrize("zone", [None, "America/New_York", "Europe/London", "Asia/Tokyo"])
@pytest.mark.parametrize("hour", ["00:00", "16:00"])
def test_trading_days_as_timestamps_have_no_gaps(random, zone, hour):
    truth, held = sales(random, pd.date_range(f"2026-02-02 {hour}", periods=70, freq="B", tz=zone))
    got = sqerr.evaluate(held, **NAMED, history=truth)
    assert (got.cluster_mean_rmse, "history-gaps" in codes(got)) == (rmsse(truth, held, 1), False)
