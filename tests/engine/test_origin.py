"""Forecasts with a cutoff and a date, as Prophet, statsforecast and darts return them."""

import numpy as np
import pandas as pd
import pytest

from sqerr import Client
from tests.support import close_to, refusal

client = Client()
FIELDS = {
    "y_true": "y",
    "y_pred": "model",
    "cluster": "unique_id",
    "time": "ds",
    "origin": "cutoff",
}
CLOCKS = {
    "days": pd.date_range("2025-01-01", periods=60),
    "business days": pd.bdate_range("2025-01-06", periods=60),
    "weeks": pd.date_range("2025-01-05", periods=60, freq="W"),
    "months": pd.date_range("2020-01-01", periods=60, freq="MS"),
    "month ends": pd.date_range("2020-01-31", periods=60, freq="ME"),
    "quarters": pd.date_range("2000-01-01", periods=60, freq="QS"),
    "hours": pd.date_range("2025-03-29", periods=60, freq="h", tz="Europe/Berlin"),
    "counts": pd.Index(range(60)),
    "digits": pd.date_range("2020-01-01", periods=60, freq="MS").strftime("%Y%m").astype(int),
}


def backtest(random, times, cutoffs=(39, 41, 53), steps=4):
    """Five series of very unlike size, and their forecasts from several cutoffs."""
    y = random.normal(size=(5, 60)).cumsum(axis=1) * np.logspace(-6, 6, 5)[:, None]
    sales = pd.DataFrame({"unique_id": np.repeat(list("abcde"), 60), "step": np.tile(range(60), 5)})
    sales = sales.assign(ds=times[sales.step], y=y.ravel())
    windows = [
        sales[sales.step.between(at + 1, at + steps)].assign(cutoff=times[at], at=at)
        for at in cutoffs
    ]
    windows = pd.concat(windows).sample(frac=1, random_state=0).reset_index(drop=True)
    return sales, windows.assign(model=windows.y * random.uniform(0.8, 1.2, len(windows)))


def mean_rmsse(sales, windows, season=1):
    found = []
    for (name, at), rows in windows.groupby(["unique_id", "at"]):
        past = sales.y[(sales.unique_id == name) & (sales.step <= at)]
        found.append(np.sqrt(np.mean((rows.y - rows.model) ** 2) / np.mean(past.diff(season) ** 2)))
    return np.mean(found)


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("cutoffs", [(39, 41, 53), (54,)])
def test_horizons_are_steps_of_the_series(random, clock, cutoffs):
    sales, windows = backtest(random, CLOCKS[clock], cutoffs)
    expected = ((windows.y - windows.model) ** 2).groupby(windows.step - windows["at"]).mean()
    found = client.evaluate(windows, **FIELDS)
    assert [(s.column, s.value) for s in found.segments] == [("horizon", h) for h in "1234"]
    assert [s.mse for s in found.segments] == close_to(expected.tolist(), 1e-12)
    scaled = client.evaluate(windows, **FIELDS, history=sales, season=3)
    assert scaled.cluster_mean_rmse == close_to(mean_rmsse(sales, windows, 3), 1e-12)


def test_a_cutoff_between_two_times_and_one_horizon_alone(random):
    sales, windows = backtest(random, CLOCKS["months"])
    between = windows.assign(cutoff=windows.cutoff + pd.to_timedelta(windows["at"] % 25, "D"))
    assert [s.value for s in client.evaluate(between, **FIELDS).segments] == [*"1234"]
    last = windows[windows.step - windows["at"] == 4]
    assert [s.value for s in client.evaluate(last, **FIELDS, history=sales).segments] == ["4"]


def test_a_few_chosen_horizons_keep_their_numbers(random):
    _, windows = backtest(random, CLOCKS["days"], [20], steps=28)
    chosen = windows[(windows.step - 20).isin([1, 7, 14, 28])]
    assert [s.value for s in client.evaluate(chosen, **FIELDS).segments] == ["1", "7", "14", "28"]


def test_every_route_gives_the_same(random, server, tmp_path, monkeypatch):
    sales, windows = backtest(random, CLOCKS["days"])
    fields = FIELDS | {"history": sales, "segments": ["horizon"]}
    whole = client.evaluate(windows, **fields)
    for at, rows in windows.groupby("at"):
        rows.to_csv(tmp_path / f"{at}.csv", index=False, date_format="%d/%m/%Y")
    joined = {"join": {"truth": sales[["unique_id", "ds", "y"]]}, "on": ["unique_id", "ds"]}
    arrays = {name: windows[column] for name, column in FIELDS.items()}
    parts = [client.summarize(rows, **fields) for _, rows in windows.groupby("at")]
    answers = [
        Client(server.url).evaluate(windows, **fields),
        client.evaluate(windows.drop(columns="y"), **fields, **joined),
        client.evaluate(**arrays, history=sales),
        client.merge(summaries=parts),
    ]
    monkeypatch.setattr("sqerr.engine.running.WHOLE_UP_TO_ROWS", 5)
    for found in [*answers, client.evaluate(tmp_path, **fields)]:
        assert found.cluster_mean_rmse == close_to(mean_rmsse(sales, windows), 1e-9)
        assert [s.mse for s in found.segments] == close_to([s.mse for s in whole.segments], 1e-9)


def test_horizons_can_be_banded_ranked_and_gated(random):
    _, windows = backtest(random, CLOCKS["days"], (39, 47), steps=12)
    windows["old"] = windows.y * 2
    found = client.evaluate(
        windows, **FIELDS, bins={"horizon": [7]}, baseline="old", no_worse_segments=True
    )
    assert ([s.n for s in found.segments], found.gate.passed) == ([60, 60], True)
    fields = {name: each for name, each in FIELDS.items() if name != "y_pred"}
    ranking = client.compare(windows, **fields, models=["model", "old"])
    assert [s.value for s in ranking.segments] == [str(step) for step in range(1, 13)]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"time": None}, "needs `time`"),
        ({"time": "cutoff", "origin": "ds"}, "Swap them"),
        ({"origin": "at"}, "numbers beside dates"),
        ({"where": "step=43"}, "only one `time`"),
        ({"where": "horizon<=2"}, "makes a segment for each horizon"),
    ],
)
def test_an_origin_that_cannot_be_one_is_refused(random, fields, words):
    _, windows = backtest(random, CLOCKS["days"])
    assert words in str(refusal(client.evaluate, windows, **FIELDS | fields))
