"""The same rows get one verdict by every route, and columns that nobody named stay at home."""

import io
import json
from datetime import timedelta
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sqerr import Client
from sqerr.engine import service
from sqerr.schema.limits import Budget
from tests.support import ROOT, close_to, codes, read_batch, refusal

client = Client()
N = 1800


def table(seed):
    """Rows that depend on patients, on days, on both or on neither, among many other columns."""
    random = np.random.default_rng(seed)
    patient = np.concatenate([random.permutation(60) for _ in range(30)])
    day = random.integers(90, size=N)
    errors = random.normal(size=(2, N)) * [[0.85], [1]]
    errors += (seed % 2) * random.normal(size=(2, 60))[:, patient]
    errors += (seed // 2 % 2) * 0.3 * random.normal(size=(2, 90)).cumsum(axis=1)[:, day]
    frame = pd.DataFrame({f"f{at}": random.integers(40, size=N) for at in range(14)})
    frame["city"] = random.choice(["Oslo", "Lima", "Pune"], N)
    frame["seen"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(day, "D")
    frame["patient"] = pd.Series([f"p{each}" for each in patient]).mask(random.random(N) < 0.02)
    frame["y_true"] = random.normal(size=N).round(6)
    return frame.assign(
        y_pred=(frame.y_true + errors[0]).round(6), old=(frame.y_true + errors[1]).round(6)
    )


def outcome(answer):
    answer = answer if isinstance(answer, dict) else json.loads(answer.model_dump_json())
    comparisons = [answer["comparison"], *(each["comparison"] for each in answer["segments"])]
    found = answer["dependent_on"], answer["holds_for"], [each["verdict"] for each in comparisons]
    return found, [each["p_value"] for each in comparisons]


@pytest.mark.parametrize("first_rows", [100, 32_768])
def test_every_route_gives_one_verdict(server, http, cluster, tmp_path, monkeypatch, first_rows):
    cluster.add_worker()
    monkeypatch.setattr("sqerr.engine.columns.FIRST_ROWS", first_rows)
    fields, remote = {"baseline": "old", "segments": ["city"]}, Client(server.url)
    for seed in range(4):
        frame, folder = table(seed), tmp_path / str(seed)
        (folder / "days").mkdir(parents=True)
        frame.to_csv(folder / "all.csv", index=False)
        frame.to_parquet(folder / "all.parquet", row_group_size=500)
        for at in range(0, N, 150):
            frame[at : at + 150].to_csv(folder / f"days/{at:04}.csv", index=False)
        shuffled = frame.sample(frac=1, axis=1, random_state=seed)
        routes = [frame, shuffled, folder / "all.csv", folder / "all.parquet", folder / "days"]
        answers = [client.evaluate(each, **fields) for each in routes]
        answers += [remote.evaluate(each, **fields) for each in (frame, folder / "days")]
        answers.append(client.evaluate(folder / "days", **fields, scheduler=cluster.address))
        upload = {"data": (folder / "all.csv").read_bytes(), "content_type": "text/csv"}
        answers.append(http.post("/v1/evaluate?baseline=old&segments=city", **upload).json)
        with monkeypatch.context() as patch:
            patch.setattr("sqerr.engine.streaming.BATCH_ROWS", 250)
            patch.setattr("sqerr.engine.running.WHOLE_UP_TO_ROWS", 500)
            answers.append(client.evaluate(folder / "all.parquet", **fields))
        expected, p_values = outcome(answers[0])
        assert set(expected[0]) == {*["patient"][: seed % 2], *["seen"][: seed // 2]}
        for answer in answers[1:]:
            assert outcome(answer) == (expected, close_to(p_values, 1e-6))


def test_subjects_that_come_back_only_after_the_first_rows_are_found(random, monkeypatch):
    monkeypatch.setattr("sqerr.engine.columns.FIRST_ROWS", 500)
    patient = np.concatenate([random.permutation(600) for _ in range(6)])
    new, old = random.normal(size=(2, 600))[:, patient] + random.normal(size=(2, 3600))
    frame = pd.DataFrame({"patient": [f"p{x}" for x in patient], "y_true": 0, "y_pred": new})
    assert client.evaluate(frame.assign(old=old), baseline="old").dependent_on == ["patient"]


@pytest.fixture
def staff(random):
    frame = table(1).drop(columns="seen")
    frame["fullname"] = [f"Person {at} Smith" for at in range(N)]
    frame["birthday"] = pd.Timestamp("1950-01-01") + pd.to_timedelta(
        random.integers(18_000, size=N), "D"
    )
    return frame.assign(salary=1000 * random.integers(30, 150, N))


@pytest.fixture
def sent(monkeypatch):
    bodies, encode = [], service.encode
    monkeypatch.setattr(service, "encode", lambda each: bodies.append(encode(each)) or bodies[-1])
    return bodies


@pytest.mark.parametrize("first_rows", [100, 32_768])
def test_only_a_column_that_shows_dependence_leaves(staff, server, sent, monkeypatch, first_rows):
    monkeypatch.setattr("sqerr.engine.columns.FIRST_ROWS", first_rows)
    remote = Client(server.url)
    remote.evaluate(staff, baseline="old")
    remote.compare(staff, models=["y_pred", "old"])
    stored = remote.summarize(staff, baseline="old")
    assert (len(sent), codes(stored)) == (2, ["reduced-locally"])
    for left in [
        *(each.query.encode() + each.content for each in sent),
        stored.model_dump_json().encode(),
    ]:
        names = [n for n in ("patient", "fullname", "birthday", "salary") if n.encode() in left]
        assert names == ["patient"]


def test_a_requests_groups_say_nothing_of_their_labels(staff, server, sent):
    staff = staff.dropna()
    Client(server.url).evaluate(staff, baseline="old")
    numbers = pa.ipc.open_stream(io.BytesIO(sent[0].content)).read_all()["patient"].to_numpy()
    assert np.array_equal(numbers, pd.factorize(numbers)[0])
    assert (pd.Series(numbers).groupby(staff.patient.to_numpy()).nunique() == 1).all()


def test_explain_sends_only_what_it_searches(staff, server, sent):
    found = Client(server.url).evaluate(staff, baseline="old", explain=True)
    assert b"Smith" not in sent[0].content
    assert found.slice_search == client.evaluate(staff, baseline="old", explain=True).slice_search


def test_a_summary_with_nothing_found_is_small(staff):
    staff = staff.assign(**table(0)[["y_true", "y_pred", "old"]])
    assert len(json.dumps(client.summarize(staff, baseline="old").summary)) < 30_000


def test_merge_carries_on_only_the_columns_of_format_3_that_may_leave():
    stored = json.loads((ROOT / "tests/fixtures/unnamed_columns_of_0_3_0.json").read_text())
    merged = client.merge(summaries=stored["summaries"])
    names = ["patient", "shop_id", "salary", "birthday"]
    assert [name for name in names if name in json.dumps(stored["summaries"])] == names
    assert [name for name in names if name in json.dumps(merged.summary)] == names[:2]
    for each in (merged, client.merge(summaries=[merged])):
        assert each.dependent_on == ["patient"]
        assert each.comparison.p_value == close_to(stored["answer"]["comparison"]["p_value"], 1e-9)


def test_a_merge_says_that_it_cannot_see_what_stayed_at_home():
    frame = table(0)
    parts = [client.summarize(each, baseline="old") for each in (frame[:900], frame[900:])]
    assert "dependent_on" in [note.field for note in client.merge(summaries=parts).notes]
    declared = client.merge(summaries=parts, independent=True)
    assert "dependent_on" not in [note.field for note in declared.notes]


@pytest.mark.parametrize("kind", [float, Decimal, lambda each: timedelta(minutes=each)])
def test_subjects_are_found_in_a_polars_frame_of_any_type(kind):
    frame = table(1).dropna()
    frame["patient"] = frame.patient.str[1:].astype(int).map(kind)
    assert client.evaluate(pl.from_pandas(frame), baseline="old").dependent_on == ["patient"]


def test_a_column_that_starts_blank_is_screened_in_a_csv(tmp_path):
    frames = [table(0).assign(patient=None).sample(12_000, replace=True, random_state=0), table(1)]
    frame = pd.concat(frames).rename(columns={"patient": "patient_id"})
    frame.iloc[:12_000, -2:] += np.random.default_rng(0).normal(size=(12_000, 2))
    frame = frame[["patient_id", "y_true", "y_pred", "old"]]
    frame.to_csv(tmp_path / "late.csv", index=False)
    for rows in (frame, tmp_path / "late.csv"):
        assert "patient_id" in client.evaluate(rows, baseline="old").dependent_on


def test_a_limit_that_the_screen_passes_names_its_cure():
    content = table(3).to_csv(index=False).encode()
    read = partial(read_batch, content, "csv", baseline="old")
    assert read(budget=Budget(3 * N + 200), independent="true").rows == N
    assert "`independent`" in str(refusal(read, budget=Budget(3 * N + 200)))


def test_a_placeholder_in_the_first_rows_does_not_clear_a_column(random):
    patient = np.r_[np.full(12_000, 999), random.integers(100, size=30_000)]
    errors = random.normal(size=(2, 42_000)) + random.normal(size=(2, 1000))[:, patient] * (
        patient < 999
    )
    frame = pd.DataFrame({"patient": patient, "y_true": 0, "y_pred": errors[0], "old": errors[1]})
    for rows in (frame, frame[::-1]):
        assert "patient" in client.evaluate(rows, baseline="old").dependent_on
