"""A condition selects what its writer meant, as pandas works it out, or is refused."""

import datetime
import operator
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import sqerr
from sqerr.schema.labels.conditions import Condition
from tests.support import refusal

SIGNS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
LABELS = ["ets", "North", "north", "a,b", "rock and roll", "it's", "<5", "(0, 10]", "x y"]
SIZES = pd.CategoricalDtype(["small", "medium", "large"], ordered=True)
PERIODS = {
    "Y": ["%Y"],
    "Q": ["%YQ%q", "Q%q %Y"],
    "M": ["%Y-%m", "%b %Y", "%m/%Y"],
    "D": ["%Y-%m-%d", "%d.%m.%Y"],
}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rows(random):
    def some(values):
        return pd.Series(values).sample(120, replace=True, random_state=random, ignore_index=True)

    hours = pd.date_range("2025-12-20", "2026-04-10", freq="6h")
    columns = {
        "count": some(pd.array(range(-2, 12), "Int64")),
        "share": some(np.arange(20) / 8),
        "flag": some(pd.array([True, False], "boolean")),
        "bit": some([0, 1]),
        "label": some(LABELS),
        "kind": some(["ets", "naive", "arima"]).astype(pd.CategoricalDtype(ordered=True)),
        "size": some(SIZES.categories).astype(SIZES),
        "year": some([f"FY{year}" for year in range(2018, 2027)]),
        "day": some(hours.normalize()),
        "at": some(hours),
        "zoned": some(hours.tz_localize("US/Eastern")),
        "lead": some(pd.to_timedelta(6 * np.arange(-4, 50), "h")),
        "clock": some([datetime.time(hour, 30) for hour in range(24)]),
    }
    rows = pd.DataFrame(
        {name: own.mask(random.random(120) < 0.05) for name, own in columns.items()}
    )
    return rows.assign(y_true=0.0, y_pred=random.normal(size=120))


def routes(rows):
    rows.to_csv("a.csv", index=False)
    rows.to_parquet("a.parquet")
    return rows, "a.csv", "a.parquet"


def spellings(name, column, value, random):
    """Yield ways to write a value, each with the column and the value that pandas then compares."""
    if name in ("day", "at", "zoned"):
        local, value = column.dt.tz_localize(None), value.tz_localize(None)
        yield f"{value:%F %H:%M}", local, value
        yield f"{value:%G-W%V}", local.dt.to_period("W"), value.to_period("W")
        yield str(value.to_period("W")), local.dt.to_period("W"), value.to_period("W")
        for freq, patterns in PERIODS.items():
            period = value.to_period(freq)
            yield period.strftime(str(random.choice(patterns))), local.dt.to_period(freq), period
    elif name == "lead":
        hours = value / pd.Timedelta("1h")
        texts = value, value.to_pytimedelta(), f"{hours:g}h", f"{hours / 24:g} days"
        yield from ((str(text), column, value) for text in texts)
    elif name == "clock":
        texts = value, f"{value.hour}:30", f"{value:%I:%M %p}"
        yield from ((str(text), column, value) for text in texts)
    elif name in ("flag", "bit"):
        texts = int(value), bool(value), str(bool(value)).upper()
        yield from ((str(text), column.astype(float), float(value)) for text in texts)
    else:
        yield str(value), column, value


def random_conditions(rows, random, count):
    """Yield each as text, with the rows that it means, and whether it is plain."""
    for name in random.choice(rows.columns[:-2], count):
        sign, value = random.choice(list(SIGNS)), rows[name].dropna().sample(random_state=random)
        ways = list(spellings(name, rows[name], value.iloc[0], random))
        text, column, value = ways[random.integers(len(ways))]
        is_met = pd.Series(sign == "!=", rows.index)
        is_met[column.notna()] = SIGNS[sign](column.dropna(), value).astype(bool)
        is_plain = sign in ("=", "!=") or name not in ("label", "kind", "size")
        mark = random.choice(["", "", "'", '"'])
        yield f"{name}{sign}{mark}{text.replace(mark, 2 * mark)}{mark}", is_met, is_plain


def test_random_conditions_agree_with_pandas_or_are_refused(rows, random):
    stored = routes(rows)
    outcomes = Counter()
    for condition, is_met, is_plain in random_conditions(rows, random, 150):
        sums = set()
        for data in stored:
            try:
                found = sqerr.score(data, where=condition)
            except sqerr.InvalidInputError as error:
                sums.add(0 if error.code == "no-rows" else None)
            else:
                assert found.left_out[0].rows == (~is_met).sum(), condition
                sums.add(round(found.sse, 8))
        meant = round((rows.y_pred[is_met] ** 2).sum(), 8)
        assert sums == {meant} or (sums == {None} and not is_plain), condition
        outcomes[sums == {meant}] += 1
    assert outcomes[True] > 110


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("kind<>ets", "no condition"),
        ("kind!=ETS", "some have 'ets'"),
        ("kind!='ETS'", "some have 'ets'"),
        *(
            (f"kind!={each}", "list or an expression")
            for each in (
                "ets,naive",
                "['ets']",
                "ets|naive",
                "'ets','naive'",
                "=ets",
                "ets or naive",
                "et*",
            )
        ),
        *(
            (f"count{each}", "list or an expression")
            for each in ("!=1,2", "!=1,0", "!=2 and count!=3", ">2 & count<5", "=>2")
        ),
        *(
            (each, "like with like")
            for each in (
                "flag!=yes",
                "flag!='yes'",
                "count!=two",
                "day!='01/02/26'",
                "kind!=1",
                "day!=20260201",
                "lead>2",
                "lead!=2",
                "lead<5m",
                "at<9:30",
                "clock!=9",
            )
        ),
        ("size<=medium", "no known order"),
        ("share!=NaN", "For a blank"),
    ],
)
def test_a_condition_that_could_mean_something_else_is_refused(rows, condition, words):
    for data in routes(rows):
        assert words in str(refusal(sqerr.score, data, where=condition))


def test_a_value_that_no_row_has_may_be_meant(rows):
    absent = [
        "kind!=tbats",
        "count!=99",
        "day!=Jan 1, 2020",
        "label!='c,d'",
        "count!='A7'",
        "day!='unknown'",
        "lead!=1h",
    ]
    for data in routes(rows):
        assert sqerr.score(data, where=absent).n == len(rows)


def test_any_file_can_show_that_a_value_is_meant():
    for name, labels in {"a": ["bern", "x"], "b": ["Bern", "x, y"], "c": ["7", "8"]}.items():
        pd.DataFrame({"town": labels, "y_true": 0, "y_pred": ord(name)}).to_csv(f"{name}.csv")
    for files in (["a.csv", "b.csv", "c.csv"], ["c.csv", "b.csv", "a.csv"]):
        assert sqerr.score(files, where=["town!=Bern", "town!=x, y", "town!=7"]).n == 3
    assert "'bern'" in str(refusal(sqerr.score, ["a.csv", "c.csv"], where="town!=Bern"))


@pytest.mark.parametrize("label", [*LABELS, "'ets'", '"a" b', '"ets"', "NA", "=1"])
def test_a_written_condition_selects_its_own_label(label):
    rows = pd.DataFrame({"g": [label, "ets", "NORTH", "a", "b"], "y_true": 0, "y_pred": 1})
    assert sqerr.score(rows, where=str(Condition("g", "=", label))).n == (rows.g == label).sum()


def test_weeks_that_iso_lacks_have_their_place():
    rows = pd.DataFrame({"week": ["2025-W52", "2025-W53", "2026-W01"], "y_true": 0, "y_pred": 1})
    counts = {"week>2025-W52": 2, "week<=2025-W53": 2, "week=2026-W01": 1, "week!=2025-W53": 2}
    assert {each: sqerr.score(rows, where=each).n for each in counts} == counts


@pytest.mark.parametrize(("pattern", "month"), [("%Y%m%d", "2026-02"), ("%m.%y", "02.26")])
def test_spans_with_a_time_format(pattern, month):
    days = pd.date_range("2025-12-30", "2026-03-02")
    rows = pd.DataFrame({"day": days.strftime(pattern), "y_true": 0, "y_pred": 1})
    assert sqerr.score(rows, where=f"day={month}", time_format=pattern).n == 28
    assert sqerr.score(rows, where="day<=2025", time_format=pattern).n == 2


def test_fiscal_quarters_are_not_the_calendars():
    quarters = pd.period_range("2025Q1", periods=8, freq="Q-MAR")
    rows = pd.DataFrame({"q": quarters, "y_true": 0, "y_pred": range(8)})
    assert sqerr.score(rows, where="q>=2026Q1").n == (quarters >= "2026Q1").sum()
    assert sqerr.score(rows, where="q>=2025-01-01").n == (quarters.start_time >= "2025").sum()
    found = sqerr.evaluate(rows, time="q", bins={"q": "year"})
    assert [span.start for span in found.timeline] == list(quarters.start_time.strftime("%F"))
    assert [each.n for each in found.segments] == [3, 4, 1]
    assert sqerr.evaluate(rows, segments="q").segments[0].value == "2025Q1"
    joined = {"join": {"truth": rows[["q", "y_true"]]}, "on": "q"}
    assert "start_time" in str(refusal(sqerr.score, rows[["q", "y_pred"]], **joined))


def test_versions_that_are_one_number_stay_apart():
    rows = pd.DataFrame({"y_true": 0, "y_pred": [1, 2, 3], "version": ["1.1", "1.10", "1.90"]})
    assert sqerr.score(rows, where="version='1.10'").mse == 4
    assert sqerr.score(rows, where="version!='1.1'").mse == 6.5
    assert sqerr.score(rows, where="version=1.9").mse == 9
    for condition in ("version!=1.1", "version!='1.9'"):
        assert "in quotes" in str(refusal(sqerr.score, rows, where=condition))
