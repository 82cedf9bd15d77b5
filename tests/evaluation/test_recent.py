"""The daily alarm: the latest times against the typical time of a reference."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sqerr import Client
from tests.support import close_to, codes, refusal

client = Client()


def days(random, sizes, start="2026-01-01", rows=200, every="D"):
    """Times in order, whose errors have these sizes."""
    day = pd.date_range(start, periods=len(sizes), freq=every).repeat(rows)
    y_true = random.normal(size=len(day))
    errors = random.normal(size=len(day)) * np.repeat(sizes, rows)
    return pd.DataFrame({"day": day, "y_true": y_true, "y_pred": y_true + errors})


def stormy(random, count):
    return np.exp(0.1 * random.normal(size=count)) * np.where(np.arange(count) % 20 == 9, 2.5, 1)


def alarm(rows, reference, **fields):
    options = {"time": "day", "max_drift": "10%", "looks": 30} | fields
    return client.evaluate(rows, reference=reference, **options)


def test_the_run_follows_its_formula(random):
    then, now = days(random, stormy(random, 60)), days(random, [1] * 9 + [2] * 4, "2026-03-02")
    now["w"] = random.uniform(1, 2, len(now))
    recent = alarm(now, client.summarize(then, time="day"), sample_weight="w").drift.recent
    past = np.cbrt(((then.y_true - then.y_pred) ** 2).groupby(then.day).mean().to_numpy())
    centred = past - past.mean()
    rho = np.clip((60 * (centred[1:] @ centred[:-1]) / (centred @ centred) + 2) / 56, 0, 0.85)

    def inflation(count):
        return np.sum(rho ** abs(np.subtract.outer(range(count), range(count)))) / count

    roots, own = [], []
    for _, rows in now[now.day >= recent.since].groupby("day"):
        loss, share = (rows.y_true - rows.y_pred) ** 2, rows.w / rows.w.sum()
        roots.append(np.cbrt(share @ loss))
        own.append(np.sum((share * (loss - share @ loss)) ** 2) * 200 / 199 / 9 / roots[-1] ** 4)
    variance = centred @ centred / (60 - inflation(60))
    error = np.sqrt(max(variance * inflation(4) / 4, sum(own) / 16) + variance * inflation(60) / 60)
    reach = stats.t.isf(0.05 / 30, 59 / np.sqrt(inflation(60))) * error
    expected = ((np.mean(roots) + np.array([0, -reach, reach])) / past.mean()) ** 3 - 1
    assert recent.since == "2026-03-11"
    assert [recent.relative_change, *recent.relative_interval] == close_to([*expected], 1e-9)


@pytest.mark.parametrize(
    ("count", "rows", "every"),
    [(60, 200, "D"), (365, 40, "D"), (60 * 24, 8, "h"), (6000, 1, "15min")],
)
def test_a_bad_week_rings_and_a_good_one_does_not_whatever_the_clock(random, count, rows, every):
    per_day = pd.Timedelta("1D") // pd.Timedelta("1" * every[0].isalpha() + every)
    sizes = stormy(random, -(-count // per_day)).repeat(per_day)[:count]
    reference = client.summarize(days(random, sizes, "2025-01-01", rows, every), time="day")
    for size, passes in (1, True), (2.2, False):
        week = days(random, np.repeat([1] * 10 + [size] * 7, per_day), "2026-03-02", rows, every)
        assert alarm(week, reference).gate.passed == passes


def test_a_pass_says_what_it_would_have_seen(random):
    reference = client.summarize(days(random, stormy(random, 60)), time="day")
    week = days(random, [1] * 7, "2026-03-02")
    found = alarm(week, reference)
    assert "would likely have been at +" in found.gate.checks[0].detail
    typical = 1 + found.drift.recent.relative_change
    for factor, passes in (0.7, True), (1.4, False):
        size = np.sqrt(factor * (1 + found.drift.detectable_change) / typical)
        worse = week.assign(y_pred=week.y_true + size * (week.y_pred - week.y_true))
        assert alarm(worse, reference).gate.passed == passes


def test_one_day_has_an_interval_and_no_note_denies_it(random):
    reference = client.summarize(days(random, [1] * 20), time="day")
    found = alarm(days(random, [2], "2026-03-02"), reference)
    assert (found.drift.recent.since, codes(found)) == ("2026-03-02", ["too-few-rows"])
    assert "no interval" not in " ".join(str(found).split())
    assert "Reference" in found.to_html()


def test_a_short_reference_has_no_typical_time_and_hides_no_rise(random):
    reference = client.summarize(days(random, [1, 1.5]), time="day")
    found = alarm(days(random, [3], "2026-03-02"), reference)
    assert (found.drift.recent, found.drift.plainly_worse, bool(found)) == (None, True, False)


@pytest.mark.parametrize(("name", "is_same"), [("truth.Wind", True), ("price", False)])
def test_a_reference_of_another_target_is_refused(random, name, is_same):
    rows = days(random, [1])
    reference = client.summarize(rows, names={"y_true": "wind"})
    parts = [client.summarize(rows[:99], names={"y_true": name})]
    parts.append(client.summarize(rows[99:], names={"y_true": "wind"}))
    if is_same:
        assert client.merge(summaries=parts, reference=reference).drift
    else:
        assert "'wind'" in str(refusal(client.merge, summaries=parts, reference=reference))
        assert client.merge(summaries=parts, reference=reference, names={"y_true": "wind"}).drift


@pytest.mark.parametrize("digits", [0, 15])
@pytest.mark.parametrize("fields", [{}, {"time": "day"}])
@pytest.mark.parametrize("early", [slice(None, None, 8), slice(600, 1400)])
def test_summaries_that_share_rows_are_refused(random, digits, fields, early):
    rows = days(random, [1], rows=1400)
    rows["y_true"] = (10 * rows.y_true).round(digits)
    other = days(random, [1], "2026-01-02")
    parts = [client.summarize(each, **fields) for each in (rows[early], other, rows[:1000])]
    error = refusal(client.merge, summaries=parts)
    assert (error.code, "rows are in /summaries/" in str(error)) == ("repeated-rows", True)


@pytest.mark.parametrize("mean", [0.05, 1, 20])
@pytest.mark.parametrize("digits", [0, 15])
def test_days_with_the_same_forecasts_merge(random, mean, digits):
    forecast = random.exponential(mean, 300)
    sales = random.poisson(forecast, (30, 300))
    parts = [client.summarize(y_true=each, y_pred=forecast.round(digits)) for each in sales]
    assert client.merge(summaries=parts).n == 9000


def test_a_fault_that_began_and_ended_is_named(random):
    rows = days(random, [1] * 40 + [2] * 10 + [1] * 40)
    found = client.evaluate(rows, time="day")
    inside = rows.day.between("2026-02-10", "2026-02-19")
    loss = (rows.y_true - rows.y_pred) ** 2
    assert (found.change, found.worst_run.start, found.worst_run.end) == (
        None,
        "2026-02-10",
        "2026-02-19",
    )
    assert found.worst_run.ratio == close_to(loss[inside].mean() / loss[~inside].mean(), 1e-12)
    assert "2026-02-10 to 2026-02-19" in str(found)


def test_no_green_banner_stands_above_harm_and_a_remnant_is_faint(random):
    rows = days(random, [1] * 40 + [2] * 20)[:-190]
    harmed, healthy = (client.evaluate(x, time="day", max_rmse=9) for x in (rows, rows[:8000]))
    assert "The gate passed, as its rules allow a step up." in str(harmed)
    assert ['<header class="good">' in each.to_html() for each in (harmed, healthy)] == [
        False,
        True,
    ]
    assert ["Few rows" in each.to_html() for each in (harmed, healthy)] == [True, False]


def test_a_holiday_in_the_reference_does_not_hide_a_dead_model(random):
    reference = client.summarize(days(random, [4, 8, 12, 12, 8, 4] + [1] * 22), time="day")
    assert alarm(days(random, [1] * 20, "2026-02-01"), reference).gate.passed
    assert not alarm(days(random, [1] * 12 + [3] * 8, "2026-02-01"), reference).gate.passed


def test_a_bad_hour_or_one_row_of_a_new_day_does_not_ring(random):
    reference = client.summarize(days(random, [1] * 28 * 24, rows=10, every="h"), time="day")
    now = days(random, [1] * (5 * 24 - 1) + [2.5], "2026-02-01", rows=10, every="h")
    assert alarm(now, reference).gate.passed
    now = days(random, [1] * 6, "2026-02-01")[:1001]
    now.loc[1000, "y_pred"] += 6
    assert alarm(now, client.summarize(days(random, [1] * 28), time="day")).gate.passed


def test_the_alarm_is_refused_for_a_quantile(random):
    rows, fields = days(random, [1] * 9), {"loss": "pinball", "quantile": 0.9}
    reference = client.summarize(rows, **fields)
    assert "max_loss_increase" in str(refusal(alarm, rows, reference, **fields))
