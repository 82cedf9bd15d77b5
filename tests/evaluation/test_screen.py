"""Dependence that nobody declared, which the table's columns or the rows' order show."""

import decimal
import json
import uuid

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from sqerr import Client
from sqerr.evaluation import formats
from sqerr.evaluation.accumulators.groupings import GroupingSums
from sqerr.evaluation.losses import SQUARED
from sqerr.evaluation.rows import Grouping
from sqerr.numerics.design_effect import PowerSums, design_effect
from tests.evaluation.oracles import N, differences
from tests.support import close_to, codes, refusal

client = Client()


def errors_by(random, *labels):
    """Two equal models, whose errors share a part within each label."""
    shared = sum(random.normal(size=(2, each.max() + 1))[:, each] for each in labels)
    new, old = shared + random.normal(size=shared.shape)
    return {"y_true": 0.0, "y_pred": new, "old": old}


@pytest.fixture
def visits(random):
    patient = random.integers(60, size=1800)
    names = np.char.add("secret-", patient.astype(str))
    ward = random.choice(["a", "b", "c"], 1800)
    return pd.DataFrame({"patient": names, "ward": ward, **errors_by(random, patient)})


def error_of(result):
    return result.comparison.standard_error


def test_the_design_effects_follow_their_formula(random):
    new, old = random.normal(3, 1, (2, 500)) * 1e90
    group = random.integers(200, size=500)
    [sums] = PowerSums.by_each([new, old], [(group, 200)])
    new, old = new / 1e90, old / 1e90
    series = pd.DataFrame(
        [new, old, new**2, old**2, new**2 / np.mean(new**2) - old**2 / np.mean(old**2)]
    ).T
    series = (series - series.mean())[np.bincount(group)[group] > 1]
    expected = (series.groupby(group[series.index]).sum() ** 2).sum() / (series**2).sum()
    assert sums.design_effects().value.tolist() == close_to(expected.tolist(), 1e-10)
    from_rows = [design_effect([new * 1e90, old * 1e90], each, group) for each in range(5)]
    assert from_rows == close_to(expected.tolist(), 1e-10)


@pytest.mark.parametrize("width", [4, 1000, 32_768])
def test_stretches_are_summed_across_blocks(random, width):
    errors = random.uniform(0.5, 1, 40_001)
    [sums] = PowerSums.by_each([errors], [], width)
    stretch = np.arange(len(errors)) // width
    expected = [np.bincount(stretch, errors**power) for power in (0, 1, 2, 4)]
    np.testing.assert_allclose(sums.table.T, expected, rtol=1e-12)


def test_crossed_segments_store_the_sums_of_their_rows(random):
    rows = pd.DataFrame({"shop": random.integers(3, size=900), "day": random.integers(4, size=900)})
    error, weight = random.normal(size=900), random.uniform(0.1, 2, 900)
    summary = client.summarize(
        y_true=error, y_pred=0 * error, sample_weight=weight, segments=dict(rows.items())
    ).summary
    cells = (
        formats.load(summary).segments["shop"].get(GroupingSums).cells(Grouping("labels", "day"))
    )
    share = weight / pd.Series(weight).groupby(rows.shop).transform("sum")
    z = share * (error**2 - (share * error**2).groupby(rows.shop).transform("sum"))
    expected = z.groupby([rows.shop, rows.day]).sum()
    assert sorted(cells.z[SQUARED]) == close_to(sorted(expected), 1e-10)


@pytest.mark.parametrize("extension", ["csv", "parquet", "jsonl"])
def test_a_column_of_ids_is_found_in_any_format(visits, tmp_path, extension):
    path = tmp_path / f"visits.{extension}"
    if extension == "jsonl":
        visits.to_json(path, orient="records", lines=True, double_precision=15)
    else:
        getattr(visits, f"to_{extension}")(path, index=False)
    found = client.evaluate(path, baseline="old", segments=["ward"])
    declared = client.evaluate(visits, baseline="old", segments=["ward"], cluster="patient")
    assert found.dependent_on == declared.dependent_on == ["patient"]
    for own, other in zip([found, *found.segments], [declared, *declared.segments], strict=True):
        assert error_of(own) == close_to(error_of(other), 0.25)
    assert "--cluster patient" in " ".join(str(found).split())


def test_declaring_wins_and_independent_turns_it_off(visits):
    assert client.evaluate(visits, baseline="old", cluster="ward").dependent_on == ["ward"]
    plain = client.evaluate(visits, baseline="old", independent=True)
    assert (plain.method, plain.dependent_on) == ("paired_t", [])


def test_shards_in_unlike_formats_find_what_the_whole_finds(visits, tmp_path):
    visits["patient"] = visits.patient.str.removeprefix("secret-").astype(int) + 987_000
    visits[:700].to_csv(tmp_path / "first.csv", index=False)
    fields = {"baseline": "old", "segments": ["ward"]}
    parts = [client.summarize(each, **fields) for each in (visits[700:], tmp_path / "first.csv")]
    merged, whole = client.merge(summaries=parts), client.evaluate(visits, **fields)
    assert merged.dependent_on == ["patient"]
    assert merged.comparison.p_value == close_to(whole.comparison.p_value, 1e-9)
    by_ward = [{s.value: s.comparison.p_value for s in each.segments} for each in (merged, whole)]
    assert by_ward[0] == close_to(by_ward[1], 1e-9)


def test_an_unnamed_column_leaves_only_as_buckets(visits, server, monkeypatch):
    from sqerr.engine import service

    sent = []
    encode = service.encode
    monkeypatch.setattr(service, "encode", lambda request: sent.append(encode(request)) or sent[-1])
    visits["seen"] = pd.Timestamp("2026-03-01") + pd.to_timedelta(np.arange(1800) % 50, "D")
    for rows in (visits, visits[:400]):  # as Arrow, and as JSON
        assert Client(server.url).evaluate(rows, baseline="old").dependent_on == ["patient"]
        summary = json.dumps(Client(server.url).summarize(rows, baseline="old").summary)
        assert "secret" not in summary
        assert "2026-03" not in summary
    assert {body.media_type for body in sent} != {"application/json"}
    assert not any(b"secret" in body.content or b"2026-03" in body.content for body in sent)


@pytest.mark.parametrize("rows", [400, 1500])
def test_a_summary_without_the_column_merges_with_those_that_have_it(visits, rows):
    parts = [visits[:rows], visits[rows:].drop(columns="patient")]
    merged = client.merge(summaries=[client.summarize(each, baseline="old") for each in parts])
    declared = client.evaluate(visits, baseline="old", cluster="patient")
    assert (merged.dependent_on, error_of(merged)) == (
        ["patient"],
        close_to(error_of(declared), 0.3),
    )


def test_a_column_that_cannot_be_read_is_refused_with_its_cure(visits, tmp_path):
    rows = visits.assign(note="text").to_dict("records")
    rows[-5] = rows[-5] | {"note": {"nested": [1]}}
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    message = str(refusal(client.evaluate, path, baseline="old"))
    assert all(words in message for words in ("line 1796", "'note'", "`cluster`"))
    assert client.evaluate(path, baseline="old", cluster="patient").n == 1800


def test_a_bug_for_one_label_is_no_dependence_but_a_slice(random):
    dest, shared = random.integers(25, size=8000), random.normal(size=8000)
    new, old = shared + 0.2 * random.normal(size=(2, 8000))
    frame = pd.DataFrame({"dest": dest, "y_true": 0, "y_pred": new + 2.5 * (dest == 7), "old": old})
    frame["dest"] = "D" + frame.dest.astype(str)
    for fields in ({}, {"segments": ["dest"]}):
        found = client.evaluate(frame, baseline="old", explain=True, **fields)
        assert (found.dependent_on, found.comparison.verdict) == ([], "worse")
        assert found.findings[0].conditions == ["dest=D7"]


@pytest.mark.parametrize(("name", "labels"), [("subject", 10), ("subject_id", 5)])
@pytest.mark.parametrize("declared", [{}, {"time": "day"}, {"lags": 3}])
def test_a_few_subjects_are_found_also_beside_time(random, name, labels, declared):
    subject = random.integers(labels, size=1000)
    frame = pd.DataFrame({name: subject, "day": random.integers(50, size=1000)})
    found = client.evaluate(frame.assign(**errors_by(random, subject)), baseline="old", **declared)
    assert name in found.dependent_on
    assert f"new values of '{name}' like these {labels}" in found.holds_for


def test_stacked_repeats_are_found_by_their_targets(random, server):
    y, row = random.normal(size=200).round(2), np.tile(np.arange(200), 10)
    new, old = y[row] + random.normal(size=(2, 200))[:, row] + 0.1 * random.normal(size=(2, 2000))
    frame = pd.DataFrame({"y_true": y[row], "y_pred": new, "old": old})
    frame = frame.assign(fold=np.arange(2000) // 200, sex=row % 2).sample(frac=1, random_state=0)
    declared = client.evaluate(y_true=y[row], y_pred=new, baseline=old, cluster=row)
    for caller in (client, Client(server.url)):
        found = caller.evaluate(frame, baseline="old")
        assert error_of(found) == close_to(error_of(declared), 0.3)
        assert found.holds_for.endswith("each target appears 10 times, told apart by 'fold'.")


def test_crossed_columns_are_both_used_and_nested_ones_once(random):
    user, item = random.integers([60, 40], size=(4000, 2)).T
    frame = pd.DataFrame({"user": user, "item": item, "team": user // 2})
    found = client.evaluate(frame.assign(**errors_by(random, user, item)), baseline="old")
    assert (found.method, len(found.dependent_on), "item" in found.dependent_on) == (
        "panel",
        2,
        True,
    )


@pytest.mark.parametrize("spelling", ["dates", "%d.%m.%Y", "numbers"])
def test_a_shuffled_series_is_found_by_its_time(random, spelling):
    new, old = signal.lfilter([1], [1, -0.9], random.normal(size=(2, 500)))
    days = pd.date_range("2025-01-01", periods=500)
    when = {"dates": days, "numbers": range(500)}.get(spelling, days.strftime(spelling))
    frame = pd.DataFrame({"when": when, "y_true": 0, "y_pred": new, "old": old}).sample(
        frac=1, random_state=0
    )
    found = client.evaluate(frame, baseline="old")
    assert (found.method, found.dependent_on) == ("diebold_mariano", ["when"])
    assert error_of(found) == close_to(
        error_of(client.evaluate(frame, baseline="old", time="when")), 0.3
    )


def test_a_panel_in_date_order_is_found_by_its_period(random):
    series = np.tile(np.arange(50), 60)
    rows = errors_by(random, series)
    arrays = {"y_true": np.zeros(3000), "y_pred": rows["y_pred"], "baseline": rows["old"]}
    declared = error_of(client.evaluate(**arrays, cluster=series))
    cuts = np.split(np.arange(3000), [1010, 2222])
    parts = [client.summarize(**{k: v[rows] for k, v in arrays.items()}) for rows in cuts]
    for found in (client.evaluate(**arrays), client.merge(summaries=parts)):
        assert error_of(found) == close_to(declared, 0.2)


@pytest.mark.parametrize("copies", [2, 4, 25])
def test_shuffled_copies_add_no_evidence(data, random, copies):
    rows = random.permutation(np.tile(np.arange(N), copies))
    copied = {name: column[rows] for name, column in data.items()}
    found = client.evaluate(**copied)
    assert error_of(found) == close_to(stats.sem(differences(data)), 0.2)
    assert "copied-rows" in codes(found)
    merged = client.merge(summaries=[client.summarize(**copied)])
    assert error_of(merged) == close_to(error_of(found), 1e-4)


def test_discrete_rows_that_repeat_by_chance_are_no_copies(random):
    y_true, new, old = random.integers(1, 6, (3, 5000))
    assert client.evaluate(y_true=y_true, y_pred=new, baseline=old).method == "paired_t"


def test_irrelevant_columns_and_one_that_is_the_target_change_nothing(random):
    methods = []
    for _ in range(40):
        y = np.sort(random.normal(size=600))
        frame = pd.DataFrame({f"c{k}": random.integers(k, size=600) for k in (3, 30, 300)})
        frame = frame.assign(y_true=y, grade=np.round(10 * y).astype(int), number=range(600))
        frame["y_pred"], frame["old"] = np.outer([0.5, 1], y) + random.normal(size=(2, 600))
        methods.append(client.evaluate(frame, baseline="old").method)
    assert methods.count("paired_t") >= 37


def test_the_text_says_where_what_was_found_leaves_a_verdict_open(visits):
    visits["y_pred"] *= np.sqrt(0.85 * (visits.old**2).mean() / (visits.y_pred**2).mean())
    found = client.evaluate(visits, baseline="old")
    assert client.evaluate(visits, baseline="old", independent=True).comparison.verdict == "better"
    assert found.comparison.verdict == "inconclusive"
    assert all(
        words in found.advice
        for words in (
            "better for these 60 values of 'patient'",
            "--cluster patient",
            "--independent",
        )
    )


def test_a_short_panel_says_what_holds_on_its_own_times(random):
    shop, week = np.divmod(np.arange(400), 10)
    rows = {"y_true": np.zeros(400), "cluster": shop, "baseline": random.normal(size=400)}
    rows["y_pred"] = random.normal(size=400) * np.linspace(1.2, 0.1, 10)[week]
    assert client.evaluate(**rows).comparison.verdict == "better"
    panel = client.evaluate(**rows, time=week)
    assert panel.comparison.verdict == "inconclusive"
    assert panel.advice.startswith("It is better on these 10 times, and open for other times.")


def test_compare_finds_it_too(visits):
    assert client.compare(visits, models=["y_pred", "old"]).dependent_on == ["patient"]


def numbers_of(visits):
    return visits.patient.str.removeprefix("secret-").astype(int)


@pytest.mark.parametrize(
    "stored",
    [
        lambda ids: ids.where(ids.index != 7),
        lambda ids: ids.map(lambda number: uuid.UUID(int=number)),
        lambda ids: ids.map(decimal.Decimal),
        lambda ids: pd.Timestamp("2024-01-01") + pd.to_timedelta(ids, "min"),
    ],
    ids=["floats", "uuids", "decimals", "minutes"],
)
def test_ids_are_found_however_they_are_stored(visits, tmp_path, stored):
    visits["patient"] = stored(numbers_of(visits))
    visits.to_csv(tmp_path / "visits.csv", index=False)
    visits.to_parquet(tmp_path / "visits.parquet")
    for data in (visits, tmp_path / "visits.csv", tmp_path / "visits.parquet"):
        assert client.evaluate(data, baseline="old").dependent_on == ["patient"]


def test_an_id_is_found_behind_many_features_and_twin_names(visits, random):
    features = pd.DataFrame(random.integers(100, size=(1800, 80)), columns=[0, *range(79)])
    wide = pd.concat([features, visits.rename(columns={"patient": "patient_id"})], axis=1)
    assert client.evaluate(wide, baseline="old").dependent_on == ["patient_id"]


def test_a_first_file_without_the_column_does_not_hide_it(visits, tmp_path):
    visits[:10].drop(columns="patient").to_parquet(tmp_path / "0.parquet")
    visits[10:].to_parquet(tmp_path / "1.parquet")
    assert client.evaluate(tmp_path, baseline="old").dependent_on == ["patient"]


def test_an_id_has_one_bucket_beside_numbers_and_beside_words(visits):
    visits["patient"] = numbers_of(visits).astype(str).where(visits.index != 5, "unknown")
    parts = [client.summarize(each, baseline="old") for each in (visits[:900], visits[900:])]
    merged = client.merge(summaries=[part.summary for part in parts])
    assert error_of(merged) == close_to(error_of(client.evaluate(visits, baseline="old")), 1e-9)


def test_birthdays_cannot_be_read_back_from_a_summary(visits, random):
    days = random.integers(25_000, size=60)
    visits = visits.drop(columns="ward")
    visits["patient"] = pd.Timestamp("1940-01-01") + pd.to_timedelta(days[numbers_of(visits)], "D")
    summary = client.summarize(visits, baseline="old").summary
    visits["patient"] += pd.Timedelta(days=1)
    a_day_later = client.summarize(visits, baseline="old").summary
    places = [
        {*each["whole"]["accumulators"]["by_grouping"]["groupings"][0]["place"]}
        for each in (summary, a_day_later)
    ]
    assert len(places[0] & places[1]) > 0.9 * len(places[0]) > 30
    assert client.merge(summaries=[summary]).dependent_on == ["patient"]


def test_a_key_of_a_join_is_screened_too(visits):
    visits["visit"] = visits.groupby("patient").cumcount()
    keys = ["patient", "visit"]
    old = {"old": visits[[*keys, "old"]]}
    found = client.evaluate(visits.drop(columns="old"), join=old, on=keys, baseline="old")
    assert found.dependent_on == ["patient"]


def test_many_columns_that_the_first_rows_cannot_clear_are_all_screened(visits, random):
    others = {f"other_{at}_id": random.integers(500, size=len(visits)) for at in range(70)}
    wide = pd.concat([pd.DataFrame(others), visits.rename(columns={"patient": "z"})], axis=1)
    assert client.evaluate(wide, baseline="old").dependent_on == ["z"]
