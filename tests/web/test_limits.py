"""Small requests that would expand past a worker's memory are refused."""

import io
import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

import sqerr
from sqerr import Client, engine
from sqerr.operations.evaluate import EVALUATE
from sqerr.schema.limits import Budget
from sqerr.tables.batches import Batch
from tests.support import Server, as_json, codes, command, read_batch, refusal
from tests.tables.test_binary import arrow, parquet


def test_an_uploaded_reference_counts_as_values(http):
    parts = {
        "data": (io.BytesIO(b"y_true,y_pred\n1,2\n"), "rows.csv"),
        "reference": (io.BytesIO(b'{"a":[' + b"{}," * 10**6 + b"1]}"), "reference.json"),
    }
    answer = http.post("/v1/evaluate", data=parts)
    assert (answer.status_code, answer.json["errors"][0]["pointer"]) == (413, "/reference")


def read(field, count, kind):
    """Read 1,000 rows and further columns, with room for one more column of numbers."""
    others = {f"c{at}": np.zeros(1000, kind) for at in range(count)}
    table = pa.table({"y_true": np.ones(1000), "y_pred": np.ones(1000)} | others)
    return read_batch(arrow(table, rows=100), "arrow", budget=Budget(3500), **{field: list(others)})


@pytest.mark.parametrize(
    "columns", [("keys", 2, np.int64), ("buckets", 12, np.int64), ("buckets", 14, np.uint8)]
)
def test_keys_and_buckets_that_a_caller_names_count_as_values(columns):
    assert refusal(read, *columns).code == "too-large"


def test_the_buckets_that_a_client_sends_for_the_screen_count_by_their_bytes():
    assert read("buckets", 4, np.uint8).rows == 1000


def test_labels_count_once_for_each_output(http):
    zeros = np.zeros((10, 10_000), int).tolist()
    fields = {"y_true": zeros, "y_pred": zeros, "row_id": [f"{k:01000}" for k in range(10)]}
    answer = http.post("/v1/evaluate", json=fields)
    assert answer.status_code == 413
    assert "times the outputs" in answer.json["detail"]


@pytest.mark.parametrize(
    "budget", [{"values": 10_000}, {"values": 10**6, "inflated_bytes": 300_000}]
)
def test_the_screen_goes_on_where_all_other_columns_would_pass_a_limit(budget):
    random = np.random.default_rng(0)
    others = {f"c{at}": random.integers(100, size=2000) for at in range(40)}
    numbers = {name: random.normal(size=2000) for name in ("y_true", "y_pred")}
    table = pa.table(numbers | others | {"shop_id": np.arange(2000) % 50})
    table = table.append_column("z", pa.array(np.arange(2000) % 40))
    table = table.set_column(1, "y_pred", pa.array(np.tile(numbers["y_pred"][:40], 50)))
    batch = read_batch(parquet(table, use_dictionary=False), "parquet", budget=Budget(**budget))
    assert list(batch.fields["buckets"]) == ["shop_id", "z"]


def test_compare_counts_its_clusters_but_not_their_segments(monkeypatch, http):
    monkeypatch.setattr("sqerr.operations.compare.MAX_CLUSTER_SUMS", 3 * 8)
    fields = {"y_true": [1, 2, 3, 4], "models": {"a": [1, 3, 2, 5], "b": [0, 2, 5, 7]}}
    fields["segments"] = {"kind": [1, 2, 1, 2]}
    assert http.post("/v1/compare", json=fields | {"cluster": [1, 2, 3, 3]}).status_code == 200
    assert http.post("/v1/compare", json=fields | {"cluster": [1, 2, 3, 4]}).status_code == 413


def test_other_losses_and_intervals_leave_room_for_fewer_clusters(monkeypatch, http):
    monkeypatch.setattr("sqerr.operations.evaluate.MAX_CLUSTER_SUMS", 8)
    rows = {"y_true": [1, 2, 3, 4, 5], "y_pred": [1, 3, 2, 5, 7]}
    for fields, most in (({"loss": "absolute"}, 4), ({"sigma": 1}, 2)):
        for count, status in ((most, 200), (most + 1, 413)):
            body = rows | fields | {"cluster": [at % count for at in range(5)]}
            assert http.post("/v1/evaluate", json=body).status_code == status


def test_a_search_of_too_many_rows_is_refused(monkeypatch, http):
    monkeypatch.setattr("sqerr.operations.evaluate.MAX_SEARCHED", 2 * 16)
    for rows, status in (([1, 2], 200), ([1, 2, 3], 413)):
        fields = {"y_true": rows, "y_pred": rows[::-1], "features": {"age": rows}}
        assert http.post("/v1/evaluate", json=fields).status_code == status


def test_a_file_with_too_many_sums_for_the_screen_is_summarized_in_process(server, tmp_path):
    random = np.random.default_rng(0)
    labels = {f"s{at}": random.integers(128, size=2500) for at in range(16)}
    rows = {"y_true": random.normal(size=2500), "y_pred": np.zeros(2500)}
    client = Client(server.url)
    assert refusal(client.summarize, **rows, segments=labels).code == "too-large"
    assert client.summarize(**rows, segments=labels, independent=True).n == 2500
    (tmp_path / "rows.parquet").write_bytes(parquet(pa.table(rows | labels)))
    result = client.summarize(tmp_path / "rows.parquet", segments=list(labels))
    assert (result.n, [note.code for note in result.notes]) == (2500, ["reduced-locally"])


def daily_summaries(days):
    random = np.random.default_rng(0)
    rows = [random.normal(size=(3, 200)) for _ in range(days)]
    return [sqerr.summarize(y_true=a, y_pred=b, baseline=c).summary for a, b, c in rows]


def test_the_refusal_of_too_many_summaries_names_the_cure(http):
    summary = json.dumps(daily_summaries(1)[0])
    body = f'{{"summaries": [{",".join([summary] * (20_000_000 // len(summary) * 2))}]}}'
    answer = http.post("/v1/merge", data=body, content_type="application/json")
    assert answer.status_code == 413
    assert "Merge in stages" in answer.json["detail"]


def test_summaries_that_a_service_refuses_are_merged_in_process(tmp_path):
    parts = daily_summaries(30)
    files = [tmp_path / f"{day:03}.json" for day in range(len(parts))]
    for file, part in zip(files, parts, strict=True):
        file.write_text(json.dumps(part))
    expected = as_json(sqerr.merge(summaries=parts, max_rmse=2))
    with Server(max_body="200KiB") as small, Client(small.url) as client:
        assert "reduced-locally" not in codes(client.merge(summaries=parts[:2]))
        called = as_json(client.merge(summaries=parts, max_rmse=2))
        printed = command("merge", *files, "--max-rmse", 2, "--url", small.url, "--json").stdout
        twice = refusal(client.merge, summaries=[*parts, parts[7]])
    for answer in called, json.loads(printed):
        assert answer["notes"].pop()["code"] == "reduced-locally"
        assert answer == expected
    assert (twice.code, twice.errors[0].pointer) == ("repeated-rows", "/summaries/30")


def test_too_many_columns_to_explain_are_refused_before_the_screen_reads_them(http, monkeypatch):
    monkeypatch.setattr("sqerr.engine.columns.with_screened_columns", None)
    body = "y_true,y_pred," + ",".join(f"c{at}" for at in range(1500)) + "\n" + "1," * 1501 + "1\n"
    answer = http.post("/v1/evaluate?explain=true", data=body, content_type="text/csv")
    assert (answer.status_code, answer.json["errors"][0]["pointer"]) == (413, "/features")


def test_too_many_rows_are_refused_before_their_times_are_read():
    fields = {"y_true": np.ones(3), "y_pred": np.ones(3), "time": ["no date"] * 3}
    with pytest.raises(sqerr.LimitError, match="3 rows are over the limit of 2"):
        engine.run(replace(EVALUATE, max_rows=2), Batch(fields), engine.WithinLimits())
