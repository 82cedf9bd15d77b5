"""A step in the timeline, and drift from a stored summary."""

import io
import json
import math

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from sqerr import Client
from sqerr.cli.commands import sqerr as command
from sqerr.errors import SqerrError
from sqerr.numerics.change import MseSeries, cusum
from tests.support import ROOT


def days(random, sizes, rows=40, start="2026-01-01"):
    day = pd.date_range(start, periods=len(sizes)).repeat(rows)
    y_pred = random.normal(size=len(day)) * np.repeat(sizes, rows)
    return pd.DataFrame({"day": day, "y_true": 0.0, "y_pred": y_pred})


@pytest.mark.parametrize(("count", "step"), [(60, 41), (700, 333), (700, 334), (700, 335)])
def test_a_step_is_dated_to_the_day_also_from_summaries(client, random, count, step):
    frame = days(random, np.where(np.arange(count) < step, 1, 2))
    frame["w"] = random.uniform(1, 3, len(frame))
    fields = {"time": "day", "sample_weight": "w"}
    first = frame.day[40 * step]
    before, after = (
        np.average(p.y_pred**2, weights=p.w) for _, p in frame.groupby(frame.day >= first)
    )
    parts = [client.summarize(frame[at::3], **fields) for at in range(3)]
    for result in (client.evaluate(frame, **fields), client.merge(summaries=parts)):
        assert result.change.time == str(first.date())
        assert result.change.ratio == pytest.approx(after / before)
        assert f"From {first.date()} on" in str(result)
        assert 'class="line far"' in result.to_html()


def test_days_that_are_hard_for_both_models_are_no_change(client, random):
    sizes = np.where(np.arange(80) < 50, 1, 3)
    frame = days(random, sizes).assign(old=days(random, sizes).y_pred)
    assert client.evaluate(frame, time="day").change
    result = client.evaluate(frame, time="day", baseline="old")
    assert result.change is None
    assert 1.05 < result.detectable_change < 1.6
    assert "would not have shown" in result.to_markdown()
    frame["old"] = days(random, np.ones(80)).y_pred.mask(frame.index % 5 == 0)
    change = client.evaluate(frame, time="day", baseline="old", missing="drop").change
    assert change.time == "2026-02-20"
    assert 7 < change.ratio < 11


@pytest.mark.parametrize("wild", [[10], [10, 20]])
def test_wild_days_do_not_promise_a_sharp_test(client, random, wild):
    sizes = np.where(np.isin(np.arange(60), wild), 30, 1)
    result = client.evaluate(days(random, sizes), time="day")
    assert result.change is None
    assert (result.detectable_change or math.inf) > 1.1


def test_one_wild_day_neither_hides_a_step_nor_makes_one(client, random):
    sizes = np.repeat([1, 20, 1, 2], [10, 1, 49, 40])
    change = client.evaluate(days(random, sizes), time="day").change
    assert change.time == "2026-03-02"
    assert 3.4 < change.ratio < 4.6
    assert client.evaluate(days(random, [1] * 30 + [5]), time="day").change is None


def test_flat_short_and_perfect_series(client):
    def result(y_pred, **fields):
        return client.evaluate(
            y_true=[0] * len(y_pred), y_pred=y_pred, time=range(len(y_pred)), **fields
        )

    assert result([0] * 30).change is result([1] * 30).change is None
    assert result([1] * 15 + [9] * 15, baseline=[0] * 30).change is None
    assert "too few" in str(result([1, 1.1] * 5))
    assert "time 5 to time 9" in str(result([1] * 5 + [9] * 5))
    change = result([0] * 15 + [1] * 15).change
    assert (change.time, change.ratio) == (15, None)


def test_the_statistic_is_shao_and_zhangs(random):
    x = random.normal(size=30)

    def at(k):
        wandering = sum(np.sum(np.cumsum(side - side.mean()) ** 2) for side in (x[:k], x[k:][::-1]))
        return abs(np.sum(x[:k] - x.mean())) / math.sqrt(30) / math.sqrt(wandering / 30**2)

    assert cusum(x, np.ones(30)) == pytest.approx(max(map(at, range(2, 29))))


def test_steady_series_seldom_show_a_step(random):
    counts = random.integers(5, 200, 50).astype(float)
    series = [MseSeries(counts, counts, random.chisquare(counts) / counts) for _ in range(1_000)]
    assert 0.015 < np.mean([each.p_value() < 0.05 for each in series]) < 0.06


def test_drift_joins_the_two_intervals(client, random):
    then, now = days(random, [1], 2_000), days(random, [1.2], 500)
    earlier, later = (client.evaluate(each, confidence=1 - 0.05 / 10) for each in (then, now))
    result = client.evaluate(now, reference=client.summarize(then), looks=10, max_drift="5%")
    (a, b), (c, d) = (np.log(np.divide(r.mse_interval, r.scores.mse)) for r in (later, earlier))
    ratio = np.mean(now.y_pred**2) / np.mean(then.y_pred**2)
    ends = ratio * np.exp([-math.hypot(a, d), math.hypot(b, c)]) - 1
    assert result.drift.relative_change == pytest.approx(ratio - 1)
    assert result.drift.relative_interval == pytest.approx(ends)
    assert result.drift.verdict == "worse"
    assert not result.gate.passed
    assert f"RMSE is {earlier.scores.rmse:.4g}, the MSE has risen" in result.to_markdown()
    # An estimate above the limit is no alarm, while the interval reaches below it.
    limit = (ends[0] + ratio - 1) / 2
    assert client.evaluate(now, reference=client.summarize(then), looks=10, max_drift=limit).gate


def test_one_day_may_vary_as_the_reference_days_did(client, random):
    def verdict(sizes, today):
        reference = client.summarize(days(random, sizes, 500), time="day")
        day = client.summarize(days(random, [today], 500, "2026-06-01"), time="day")
        return client.merge(summaries=[day], reference=reference).drift.verdict

    unsteady = np.exp(random.normal(size=40) / 4)
    assert [verdict(np.ones(40), 1.3), verdict([1], 1.3), verdict(unsteady, 3)] == ["worse"] * 3
    assert verdict(unsteady, 1.3) == "inconclusive"


@pytest.mark.parametrize("length", [2, 3, 7, 14])
def test_a_few_days_show_a_doubled_mse(client, random, length):
    reference = client.summarize(days(random, np.ones(60), 200), time="day")
    for size, passes in ((1, True), (math.sqrt(2), False)):
        now = days(random, [size] * length, 200, "2026-06-01")
        result = client.evaluate(now, time="day", reference=reference, max_drift="10%", looks=30)
        assert result.gate.passed is passes


@pytest.mark.parametrize(
    ("then", "now", "broken_rows"),
    [([1] * 60, [1], 2), ([1] * 60, [1] * 50 + [5] * 20, 0), ([1] * 7, [3] * 7, 0)],
    ids=["a few huge errors", "a step within the period", "a week against a week"],
)
def test_a_plain_rise_raises_the_alarm(client, random, then, now, broken_rows):
    reference = client.summarize(days(random, then, 100), time="day")
    frame = days(random, now, 100, "2026-06-01")
    frame.loc[frame.index < broken_rows, "y_pred"] = 1_000
    result = client.evaluate(frame, time="day", reference=reference, max_drift="10%", looks=30)
    assert not result.gate.passed


def test_finer_times_do_not_make_a_day_count_as_many(client, random):
    reference = client.summarize(days(random, np.exp(random.normal(size=40) / 4), 500), time="day")
    today = days(random, [1.4], 500, "2026-06-01")
    today["day"] += pd.to_timedelta(today.index, "min")
    assert client.evaluate(today, time="day", reference=reference).drift.verdict == "inconclusive"


def test_looks_need_a_reference_and_that_is_a_summary(client):
    rows = {"y_true": [1, 2], "y_pred": [2, 4]}
    with pytest.raises(SqerrError, match="Add `reference`"):
        client.evaluate(**rows, looks=30)
    with pytest.raises(SqerrError, match="Add `reference`"):
        client.merge(summaries=[client.summarize(**rows)], looks=30)
    answer = client.evaluate(**rows)
    for other in (answer, answer.model_dump(), pd.DataFrame(rows).assign(summary=1), 1.5):
        with pytest.raises(SqerrError, match="answer of summarize or merge"):
            client.evaluate(**rows, reference=other)


def test_a_day_without_its_time_may_vary_as_days_do(client, random):
    reference = client.summarize(days(random, np.exp(random.normal(size=40) / 4), 500), time="day")
    today = days(random, [1.4], 500)
    assert client.evaluate(today, reference=reference).drift.verdict == "inconclusive"
    assert client.evaluate(today, reference=reference, independent=True).drift.verdict == "worse"


def test_perfect_periods_and_single_rows(client):
    def gate(then, now):
        reference = client.summarize(y_true=[0] * len(then), y_pred=then)
        result = client.evaluate(
            y_true=[0] * len(now), y_pred=now, reference=reference, max_drift=0
        )
        assert str(result)
        return result.drift.verdict, result.gate.passed

    perfect, usual = [0] * 50, [1, 2] * 25
    assert gate(perfect, usual) == ("worse", False)
    assert gate(usual, perfect) == ("better", True)
    assert gate(perfect, perfect) == gate(usual, [2]) == ("inconclusive", True)
    assert gate(usual, [9]) == gate([1], usual) == ("inconclusive", False)


@pytest.mark.parametrize("unlike", [{"transform": "log1p"}, {"scale": [1, 2]}])
def test_a_reference_in_other_units_is_refused(client, unlike):
    rows = {"y_true": [1, 2], "y_pred": [2, 4]}
    with pytest.raises(SqerrError, match="Summarize both periods"):
        client.evaluate(**rows, reference=client.summarize(**rows, **unlike))
    assert client.evaluate(**rows, **unlike, reference=client.summarize(**rows, **unlike)).drift
    with pytest.raises(SqerrError, match="needs reference"):
        client.evaluate(**rows, max_drift="5%")


@pytest.mark.parametrize("number", [1, 2])
def test_older_summaries_serve_as_a_reference(client, number):
    stored = json.loads((ROOT / f"tests/fixtures/summary_format_{number}.json").read_text())
    stored = (stored["plain"] if number == 1 else stored["plain"]["summaries"])[0]
    drift = client.evaluate(y_true=[1, 2], y_pred=[2, 4], reference=stored).drift
    assert drift.reference_mse == client.merge(summaries=[stored]).scores.mse


def test_every_surface_takes_a_reference(client, server, http, random, tmp_path):
    days(random, [1.5], 500).to_csv(now := tmp_path / "now.csv", index=False)
    stored = client.summarize(days(random, [1], 500)).model_dump_json()
    (then := tmp_path / "then.json").write_text(stored)
    expected = client.evaluate(now, reference=then, max_drift=0.1).drift
    remote = Client(server.url).evaluate(now, reference=json.loads(stored), max_drift=0.1)
    assert remote.drift == expected

    config = tmp_path / "gate.toml"
    config.write_text('data = "now.csv"\nreference = "then.json"\nmax_drift = "10%"\n')
    done = CliRunner().invoke(command, ["evaluate", "--config", str(config), "--json"])
    assert (done.exit_code, json.loads(done.stdout)["drift"]) == (1, expected.model_dump())

    form = {"data": now, "reference": then}
    form = {name: (io.BytesIO(path.read_bytes()), path.name) for name, path in form.items()}
    assert http.post("/v1/evaluate?max_drift=0.1", data=form).json["drift"] == expected.model_dump()
    # A query string must never name one of the service's own files.
    refused = http.post(
        f"/v1/evaluate?reference={then}", data=now.read_bytes(), content_type="text/csv"
    )
    assert "JSON body" in refused.json["detail"]
