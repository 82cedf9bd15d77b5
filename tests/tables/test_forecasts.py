import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sqerr
from sqerr.engine import running, streaming
from tests.support import close_to, codes, command, refusal

DAYS = pd.date_range("2026-01-05", periods=12, freq="7D")
KEYS = {"on": ["place", "target=day"], "y_true": "cases"}
LONG = {"names_from": "model", "values_from": "value", "segments": "horizon"}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def truth(random):
    grid = pd.MultiIndex.from_product([["01", "1", "US"], DAYS], names=["place", "day"])
    return grid.to_frame(index=False).assign(cases=random.normal(size=len(grid)))


@pytest.fixture
def hub(truth, random):
    """Every model forecasts every target, at two horizons and two levels."""
    grid = pd.MultiIndex.from_product(
        [["ets", "naive"], [1, 2], [0.5, 0.9]], names=["model", "horizon", "level"]
    )
    rows = truth[["place", "day"]].merge(grid.to_frame(index=False), how="cross")
    rows["value"] = random.normal(size=len(rows))
    return rows.rename(columns={"day": "target"}).sample(frac=1, random_state=0, ignore_index=True)


def squares(forecasts, truth):
    rows = forecasts.merge(truth, left_on=["place", "target"], right_on=["place", "day"])
    return rows.assign(square=(rows.value - rows.cases) ** 2)


def one_model(hub, model="ets"):
    return hub.query("model == @model and level == 0.5").drop(columns=["model", "level"])


@pytest.mark.parametrize("is_streamed", [False, True])
def test_many_forecasts_of_one_truth(hub, truth, is_streamed, monkeypatch):
    if is_streamed:
        monkeypatch.setattr(running, "WHOLE_UP_TO_ROWS", 10)
        monkeypatch.setattr(streaming, "BATCH_ROWS", 7)
    hub[:100].to_csv("a.csv", index=False)
    hub[100:].to_parquet("b.parquet")
    places = pd.DataFrame({"place": ["US", "1", "01", "MX"], "size": [9, 5, 1, 1]})
    found = sqerr.evaluate(
        ["a.csv", "b.parquet"],
        join={"truth": truth, "places": places},
        y_pred="value",
        time="day",
        segments="horizon",
        where=["model=ets", "level=0.5", "size>1"],
        max_mse=99,
        **KEYS,
    )
    rows = squares(hub.reset_index(), truth).query("model == 'ets' & level == 0.5 & place != '01'")
    assert (found.n, found.dropped, found.gate.passed) == (len(rows), 0, True)
    assert found.scores.mse == close_to(rows.square.mean(), 1e-12)
    worst, listed = rows.loc[rows.square.idxmax()], found.worst_rows[0]
    day = f"{worst.day:%Y-%m-%d}"
    assert (listed.keys, listed.time) == ({"place": worst.place, "target": day}, day)
    at = worst["index"]
    assert (listed.source, listed.row) == (("a.csv", at) if at < 100 else ("b.parquet", at - 100))


@pytest.mark.parametrize("seed", range(12))
def test_the_rows_are_those_of_an_outer_join_of_the_predictions(hub, truth, seed):
    def some(rows, salt):
        return rows.sample(frac=0.8, random_state=3 * seed + salt)

    new, old, truth = some(one_model(hub), 0), some(one_model(hub, "naive"), 1), some(truth, 2)
    rows = new.merge(old, on=["place", "target", "horizon"], how="outer")
    rows = rows.merge(truth, how="left", left_on=["place", "target"], right_on=["place", "day"])
    scored = rows.dropna()
    found = sqerr.compare(
        new,
        join={"old": old, "truth": truth},
        models=["data.value", "old.value"],
        segments="horizon",
        missing="drop",
        **KEYS,
    )
    assert (found.n, found.dropped) == (len(scored), len(rows) - len(scored))
    expected = [((scored[name] - scored.cases) ** 2).mean() for name in ("value_x", "value_y")]
    assert [model.scores.mse for model in found.models] == pytest.approx(sorted(expected))


def test_a_long_table_agrees_with_its_pivot(hub, truth, http):
    hub = hub.sample(frac=0.9, random_state=1)
    rows = squares(hub.query("level == 0.5"), truth)
    wide = rows.pivot(index=["place", "day", "horizon"], columns="model", values="square")
    hub.to_parquet("hub", partition_cols=["model"])
    options = KEYS | LONG | {"where": "level=0.5", "missing": "drop"}
    files = {"hub": hub.to_parquet(), "truth": truth.to_csv().encode()}
    posted = http.post(
        "/v1/compare",
        query_string=options,
        data={name: (io.BytesIO(content), name) for name, content in files.items()},
    ).json
    here = [sqerr.compare(data, join={"truth": truth}, **options) for data in (hub, "hub")]
    for found in (posted, *(each.model_dump() for each in here)):
        mse = {model["name"]: model["scores"]["mse"] for model in found["models"]}
        assert mse == pytest.approx(wide.dropna().mean().to_dict())
        assert found["dropped"] == len(wide) - len(wide.dropna())


def test_a_long_table_may_hold_its_target(hub, truth):
    rows = squares(hub.query("level == 0.5"), truth)
    expected = rows.query("model == 'ets'").square.mean()
    options = LONG | {"cluster": "place", "time": "day", "y_pred": "ets"}
    assert sqerr.evaluate(rows, y_true="cases", **options).scores.mse == close_to(expected)
    actual = rows.query("model == 'ets'").assign(model="actual", value=lambda own: own.cases)
    found = sqerr.evaluate(pd.concat([rows, actual]), y_true="actual", **options)
    assert found.scores.mse == close_to(expected)
    rows.loc[rows.index[0], "cases"] += 1
    assert "must agree" in str(refusal(sqerr.evaluate, rows, y_true="cases", **options))


def test_rows_that_share_a_key_are_refused_by_what_tells_them_apart(hub, truth):
    options = KEYS | {"segments": "horizon", "y_pred": "value", "where": "model=ets"}
    errors = [
        refusal(sqerr.evaluate, hub, join={"truth": truth}, **options),
        refusal(sqerr.evaluate, truth, join={"hub": hub}, **options),
        refusal(sqerr.compare, hub, join={"truth": truth}, **KEYS, **LONG),
    ]
    for error in errors:
        assert "'level'" in str(error)
        assert "`where`" in str(error)


def test_a_lookup_must_be_unique_only_where_it_is_used(hub, truth):
    new = one_model(hub).query("horizon == 1 and place != 'US'")
    revised = pd.concat([truth.assign(issue=1), truth.query("place == 'US'").assign(issue=2)])
    options = KEYS | {"join": {"truth": revised}, "y_pred": "value"}
    found = sqerr.score(new, **options)
    assert found.mse == close_to(squares(new, truth).square.mean())
    assert codes(found) == ["unused-rows"]
    whole = one_model(hub).query("horizon == 1")
    assert "differ in 'issue'" in str(refusal(sqerr.score, whole, **options))
    assert sqerr.score(whole, where="issue=1", **options).n == len(truth)
    assert sqerr.score(whole, where="issue!=2", **options).n == len(truth)


def hiding(hub, way):
    """Return the forecasts at one horizon, of which those of ets for one place are hidden."""
    rows = hub.query("horizon == 1 and level == 0.5").assign(status="ok")
    is_hard = (rows.model == "ets") & (rows.place == "US")
    if way == "cut":
        return rows[~is_hard]
    column, value = way
    return rows.assign(**{column: rows[column].mask(is_hard, value)}) if column else rows


@pytest.mark.parametrize("truth_first", [False, True])
@pytest.mark.parametrize(
    "way",
    [
        ("", None),
        "cut",
        ("value", np.nan),
        ("model", "other"),
        ("model", None),
        ("status", "failed"),
        ("level", 0.9),
        ("place", "nowhere"),
    ],
)
def test_no_way_of_hiding_hard_rows_passes_a_gate(hub, truth, way, truth_first):
    rows = hiding(hub, way)
    where = ["status!=failed", "level=0.5"]
    options = KEYS | {"missing": "drop", "y_pred": "value", "where": [*where, "model=ets"]}
    tables = {"data": truth, "join": {"new": rows}}
    if not truth_first:
        tables = {"data": rows, "join": {"truth": truth}}
    summary = sqerr.summarize(**tables, **options).summary
    results = [sqerr.evaluate(**tables, **options, max_mse=99)]
    results.append(sqerr.merge(summaries=[json.loads(json.dumps(summary))], max_mse=99))
    if not truth_first and way != ("model", None):
        options |= LONG | {"y_pred": "ets", "where": where}
        results.append(sqerr.evaluate(**tables, **options, max_mse=99))
    failed = [[check.rule for check in each.gate.checks if not check.passed] for each in results]
    assert failed == [[] if way == ("", None) else ["complete_predictions"]] * len(results)


@pytest.mark.parametrize("where", [["level=0.5"], ["level=0.5", "model=ets"]])
def test_a_horizon_that_only_the_baseline_has_fails_a_gate(hub, truth, where):
    new = hub.query("model == 'ets' and not (horizon == 2 and place == 'US')")
    old = hub.query("model == 'naive'").drop(columns="model")
    options = {"y_pred": "data.value", "baseline": "old.value", "segments": "horizon"}
    join = {"old": old, "truth": truth}
    found = sqerr.evaluate(
        new, join=join, where=where, missing="drop", max_mse=99, **options, **KEYS
    )
    assert not found.gate.passed


def test_a_holdout_passes_once_its_extent_is_stated(hub, truth):
    held = one_model(hub).query("horizon == 1 and target >= @DAYS[8]")
    truth = truth.assign(split=np.where(truth.day >= DAYS[8], "test", "train"))

    def passes(truth, **options):
        options |= KEYS | {"y_pred": "value", "max_mse": 99}
        return sqerr.evaluate(held, join={"truth": truth}, **options).gate.passed

    assert not passes(truth)
    assert not passes(truth, where=f"day>={DAYS[7]}")
    assert passes(truth, where=f"day>={DAYS[8]}")
    assert passes(truth, where="split=test")
    assert not passes(truth, min_rows=len(held))
    assert passes(truth, allow_unused_targets=True)
    assert passes(truth.assign(cases=truth.cases.where(truth.split == "test")))


@pytest.mark.parametrize("spelling", ["%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%b-%Y", "%G-W%V"])
def test_keys_match_as_dates(hub, truth, spelling):
    new = one_model(hub).query("horizon == 1")
    written = truth.assign(day=truth.day.dt.strftime(spelling))
    found = sqerr.score(new, join={"truth": written}, y_pred="value", **KEYS)
    assert found.mse == close_to(squares(new, truth).square.mean())


@pytest.mark.parametrize("start", range(3))
def test_a_week_53_that_iso_lacks_is_a_key_of_its_own(start):
    truth = pd.DataFrame({"week": ["2025-W52", "2025-W53", "2026-W01"], "y_true": [2, 100, 4]})
    new = truth.iloc[np.roll(range(3), start)].rename(columns={"y_true": "y_pred"})
    assert sqerr.score(truth, join={"new": new}, on="week").mse == 0
    assert "'2025-W53'" in str(refusal(sqerr.evaluate, truth.assign(y_pred=0), time="week"))


def test_keys_that_leave_day_and_month_open():
    written = pd.DataFrame({"day": ["01/02/2026", "02/01/2026"], "y_true": [1, 5]})
    new = pd.DataFrame({"day": ["2026-01-02", "2026-02-01"], "y_pred": [5, 1]})
    options = {"join": {"new": new}, "on": "day"}
    assert "time_format" in str(refusal(sqerr.score, written, **options))
    assert sqerr.score(written, time_format="%d/%m/%Y", **options).mse == 0
    assert sqerr.score(written, time_format="%m/%d/%Y", **options).mse == 16
    alike = new.assign(day=["2/1/2026", "1/2/2026"])
    assert sqerr.score(written, join={"new": alike}, on="day").mse == 0


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%Y%m%d", "%d %B %y %H.%M"])
def test_a_time_format_reads_times_and_periods(spelling, monkeypatch):
    days = pd.to_datetime(["2026-02-01", "2026-01-02", "2026-01-03"])
    rows = pd.DataFrame({"day": days.strftime(spelling), "y_true": 0, "y_pred": [1, 2, 3]})
    rows.to_csv("a.csv", index=False)
    options = {"time_format": spelling, "bins": {"day": "month"}}
    results = [sqerr.evaluate("a.csv", time="day", **options)]
    results.append(
        sqerr.evaluate(
            **rows[["y_true", "y_pred"]], time=rows.day, segments=rows[["day"]], **options
        )
    )
    monkeypatch.setattr(running, "WHOLE_UP_TO_ROWS", 1)
    results.append(sqerr.evaluate("a.csv", time="day", **options))
    for found in results:
        assert [span.mse for span in found.timeline] == [4, 9, 1]
        assert sorted(segment.mse for segment in found.segments) == [1, 6.5]


def test_batch_output_joins_by_position():
    pd.DataFrame({"y_true": [3, 5, 8, 1], "kept": [1, 1, 1, 0]}).to_parquet("test.parquet")
    Path("model").mkdir()
    Path("model/errors_1.jsonl").touch()
    Path("model/part-0.out").write_text("5\n5\n")
    Path("model/part-1.out").write_text("1e1\n7\n")
    Path("gate.toml").write_text('by_position = true\nformat = "csv"\nwhere = "kept=1"')
    line = ["score", "test.parquet", "--join=model", "--y-pred=model", "--config=gate.toml"]
    found = json.loads(command(*line, "--json").stdout)
    assert (found["n"], found["mse"]) == (3, close_to(8 / 3))
    Path("model/part-1.out").write_text("10\nseven\n")
    assert "part-1.out, line 2" in command(*line).stderr
    Path("model/part-1.out").write_text("10\n")
    assert "has 3 rows, but the main table has 4" in command(*line).stderr
    Path("model/part-1.out").write_text("")
    assert "empty" in command(*line).stderr


def test_a_repeated_key_shows_no_value_of_a_column_that_nobody_named(hub, truth):
    hub = hub.assign(author=np.where(hub.level == 0.5, "Ada", "Bea"))
    error = str(refusal(sqerr.compare, hub, join={"truth": truth}, **KEYS, **LONG))
    assert "differ in 'level', 'author'" in error
    assert "median" in error
    assert not any(value in error for value in ("Ada", "Bea", "0.5", "0.9"))


def test_folders_of_models_join_by_position(random):
    truth = pd.DataFrame({"y_true": random.normal(size=30), "kept": np.arange(30) % 3})
    models = dict(zip("abc", random.normal(size=(3, 30)), strict=True))
    for name, values in models.items():
        Path("out", name).mkdir(parents=True)
        np.savetxt(f"out/{name}/part-0.csv", values[: ord(name) - 90])
        np.savetxt(f"out/{name}/part-1.csv", values[ord(name) - 90 :])
    asked = {"join": "out", "by_position": True, "names_from": "folder", "values_from": "out"}
    squares = pd.DataFrame(models).sub(truth.y_true, axis=0) ** 2
    found = sqerr.compare(truth, **asked)
    assert {m.name: m.scores.mse for m in found.models} == pytest.approx(dict(squares.mean()))

    Path("out/c/part-1.csv").write_text("1\n2\n")
    assert "'c' has 11 rows, but 'a' has 30" in str(refusal(sqerr.compare, truth, **asked))
    found = sqerr.compare(truth, where=["folder!=c", "kept>0"], **asked)
    expected = dict(squares[truth.kept > 0].drop(columns="c").mean())
    assert {m.name: m.scores.mse for m in found.models} == pytest.approx(expected)
    assert [each.rows for each in found.left_out] == [11, 10]


def test_a_long_table_may_come_second(hub, truth):
    asked = {"where": "level=0.5", "y_pred": "ets", "max_mse": 99, **KEYS, **LONG}
    found = sqerr.evaluate(truth, join={"hub": hub}, **asked)
    assert found.scores.mse == close_to(squares(one_model(hub), truth).square.mean(), 1e-12)
    assert found.gate.passed
    assert not sqerr.evaluate(truth, join={"hub": hub[hub.place != "US"]}, **asked).gate.passed


def test_explain_passes_over_a_column_that_describes_the_model(hub, truth, random):
    asked = {"join": {"truth": truth}, "y_pred": "ets", "where": "level=0.5", **KEYS, **LONG}
    runs = hub.assign(run=hub.model + "-1", seconds=random.uniform(size=len(hub)))
    found = sqerr.evaluate(runs, explain=True, **asked)
    assert found.scores.mse == close_to(squares(one_model(hub), truth).square.mean(), 1e-12)
    assert "must agree" in str(refusal(sqerr.evaluate, runs, features="run", **asked))


@pytest.mark.parametrize(("prefix", "column"), [("", "folder"), ("model=", "model")])
def test_a_folder_for_each_model(hub, truth, prefix, column):
    for (model, horizon), rows in hub.query("level == 0.5").groupby(["model", "horizon"]):
        (folder := Path(f"out/{prefix}{model}/{horizon}")).mkdir(parents=True)
        rows.drop(columns="model").to_csv(folder / "part.csv", index=False)
    asked = {"join": {"truth": truth}, "segments": "horizon", **KEYS}
    found = sqerr.evaluate("out", y_pred="naive", names_from=column, values_from="value", **asked)
    rows = squares(one_model(hub, "naive"), truth)
    assert found.scores.mse == close_to(rows.square.mean(), 1e-12)
    assert all(f"{prefix}naive/" in row.source for row in found.worst_rows)
    assert f"differ in '{column}'" in str(refusal(sqerr.evaluate, "out", y_pred="value", **asked))
    lone = sqerr.score("out", y_true="level", y_pred="value", where=f"{column}=naive")
    assert lone.mse == close_to(((rows.value - 0.5) ** 2).mean(), 1e-12)


@pytest.mark.parametrize("name", ["quantile", "output_type_id"])
def test_a_lone_table_of_quantiles_is_refused(hub, truth, name):
    rows = squares(hub, truth).rename(columns={"level": name}).sort_values(name)
    rows[:100].to_csv("a.csv", index=False)
    rows[100:].to_parquet("b.parquet")
    named = {"y_true": "cases", "y_pred": "value"}
    for data in (rows, ["a.csv", "b.parquet"]):
        for where in (None, "model=ets", f"{name}>0", [f"{name}=0.5", f"{name}=0.9"]):
            error = refusal(sqerr.evaluate, data, where=where, max_mse=99, **named)
            assert f"'{name}=0.5'" in str(error)
        for where in (f"{name}=0.5", f"{name}<0.7"):
            median = sqerr.score(data, where=where, **named)
            assert median.mse == close_to(rows.square[rows[name] == 0.5].mean(), 1e-12)
        assert sqerr.evaluate(data, segments=name, **named).n == len(rows)
    paired = {"join": {"truth": rows[["cases"]]}, "by_position": True}
    assert name in str(refusal(sqerr.score, rows[[name, "value"]], **paired, **named))


@pytest.mark.parametrize("levels", [2, 10, 200])
def test_a_feature_may_be_named_quantile(random, levels):
    rows = pd.DataFrame({"y_true": random.poisson(0.3, 400), "y_pred": 0.3})
    assert sqerr.score(rows.assign(quantile=np.arange(400) % levels / levels)).n == 400


@pytest.mark.parametrize("mark", [".", ""])
def test_months_without_their_zero_are_not_ordered_as_numbers(mark):
    months = [f"{year}{mark}{month}" for year in (2015, 2016) for month in range(1, 13)]
    pd.DataFrame({"month": months, "y_true": 0, "y_pred": range(24)}).to_csv("a.csv", index=False)
    pattern, late = f"%Y{mark}%m", f"month>=2016{mark}7"
    assert pattern in str(refusal(sqerr.evaluate, "a.csv", time="month"))
    assert pattern in str(refusal(sqerr.score, "a.csv", where=late))
    found = sqerr.evaluate("a.csv", time="month", time_format=pattern)
    assert [span.mse for span in found.timeline] == pytest.approx(np.arange(24) ** 2)
    assert sqerr.score("a.csv", where=late, time_format=pattern).n == 6
    # As a float, October is January, and no pattern can help.
    error = refusal(sqerr.evaluate, pd.read_csv("a.csv"), time="month")
    assert (pattern in str(error)) == (not mark)


@pytest.mark.parametrize("parts", [4, 10, 12, 100])
def test_fractions_of_years_stay_numbers(parts):
    times = np.round(2015 + np.arange(24) / parts, 2)
    found = sqerr.evaluate(y_true=np.zeros(24), y_pred=np.arange(24), time=times)
    assert [span.mse for span in found.timeline] == pytest.approx(np.arange(24) ** 2)


def test_an_upload_passes_over_an_empty_file_of_errors_only(http):
    def post(name):
        files = {"test.csv": b"y_true\n3\n5\n", "model.out": b"2\n8\n", name: b""}
        parts = [(io.BytesIO(content), name) for name, content in files.items()]
        data = {"test": parts[0], "model": parts[1:]}
        return http.post("/v1/evaluate?by_position=true&y_pred=model", data=data)

    answer = post("errors_stats-00000-of-00001").json
    assert (answer["scores"]["mse"], answer["notes"][0]["code"]) == (5, "ignored-files")
    assert post("results-00001-of-00002").status_code == 422
