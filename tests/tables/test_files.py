import io
import os
import re
import shutil
import sys
import zipfile

import fsspec
import pandas as pd
import pytest

import sqerr
from sqerr.operations.evaluate import EvaluateRequest
from sqerr.tables.storage.listing import find_files
from sqerr.tables.text_options import parse_text_options
from tests.support import codes, refusal


def test_files_whose_inode_is_0_stay_apart(tmp_path, monkeypatch):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("y_true,y_pred\n1,2\n")
    (tmp_path / "link.csv").symlink_to(tmp_path / "a.csv")
    real = os.stat

    def without_inode(*arguments, **options):
        mode, _, *rest = real(*arguments, **options)
        return os.stat_result([mode, 0, *rest])

    monkeypatch.setattr(os, "stat", without_inode)
    found = find_files([str(tmp_path)])
    assert [os.path.basename(file.name) for file, _ in found.files] == ["a.csv", "b.csv"]


@pytest.fixture
def stored():
    system = fsspec.filesystem("memory")
    system.pipe("/run/day=1/a.csv", b"y_true,y_pred\n3,2.5\n5,5\n")
    system.pipe("/run/day=2/b.jsonl", b'{"y_true": 8, "y_pred": 10}\n')
    system.pipe("/run/_SUCCESS", b"")
    yield
    system.rm("/run", recursive=True)


@pytest.mark.parametrize("data", ["memory://run", "memory://run/", "memory://run/*/*"])
def test_a_url_may_be_a_folder_or_a_glob(stored, data):
    found = sqerr.evaluate(data, segments=["day"])
    assert [(s.value, s.mse) for s in found.segments] == [("1", 0.125), ("2", 4)]
    assert found.worst_rows[0].source.endswith("run/day=2/b.jsonl")
    assert ("ignored-files" in codes(found)) == ("*" not in data)


def test_a_url_that_leads_nowhere_is_named(stored):
    assert "memory://run/c.csv: there is no such" in str(refusal(sqerr.score, "memory://run/c.csv"))
    assert "nothing://" in str(refusal(sqerr.score, "nothing://a.csv"))


def test_a_missing_back_end_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "gcsfs", None)
    assert "pip install gcsfs" in str(refusal(sqerr.score, "gs://bucket/a.csv"))


@pytest.mark.parametrize(
    ("name", "texts", "value"),
    [
        (
            "bins",
            ["a=b=5", "c=1,2.5", "d=3,", "e=week"],
            {"a=b": 5, "c": [1, 2.5], "d": [3], "e": "week"},
        ),
        ("cross", ["a,b", "a,c"], [["a", "b"], ["a", "c"]]),
        ("names", ["y_pred=alpha=1"], {"y_pred": "alpha=1"}),
        ("na_values", ["-999", "1e36"], [-999, 1e36]),
        ("na_values", ["none"], []),
    ],
)
def test_lists_and_mappings_as_words(name, texts, value):
    assert parse_text_options(EvaluateRequest, {name: texts}) == {name: value}


ROWS = "y_true,y_pred\n3.141,2.718\n5.432,5.019\n8.765,9.876\n1.234,1.357\n6.283,6.022\n"


@pytest.mark.parametrize("inside", ["zip://run", "zip://run/", "zip://run/*/*.csv", "zip://"])
def test_an_archive_may_hold_a_folder(tmp_path, inside):
    with zipfile.ZipFile(tmp_path / "runs[1].zip", "w") as archive:
        archive.writestr("run/day=1/a.csv", "y_true,y_pred\n3,2.5\n5,5\n")
        archive.writestr("run/day=2/b.csv", "y_true,y_pred\n8,10\n")
    found = sqerr.evaluate(f"{inside}::{tmp_path}/runs[1].zip", segments=["day"])
    assert [(s.value, s.mse) for s in found.segments] == [("1", 0.125), ("2", 4)]


def test_an_unset_variable_names_no_folder_and_no_column(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"y_true": [3, 5, 8], "y_pred": [2, 5, 9]}).to_csv("rows.csv")
    assert "name is empty" in str(refusal(sqerr.score, ""))
    for field in ("baseline", "cluster", "sample_weight"):
        assert "name is empty" in str(refusal(sqerr.evaluate, "rows.csv", **{field: ""}))
    assert sqerr.evaluate("rows.csv", row_id="").n == 3


def test_a_path_that_cannot_be_followed_is_bad_input(tmp_path):
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    for name in ("loop.csv", "long" * 100 + ".csv"):
        assert "Check the path" in str(refusal(sqerr.score, tmp_path / name))


def test_json_lines_may_end_in_json_as_spark_writes_them(tmp_path):
    (tmp_path / "part-0.json").write_text('{"y_true":3,"y_pred":[2]}\n{"y_true":5,"y_pred":[5]}\n')
    (tmp_path / "part-1.json").write_text('{"y_true":8,"y_pred":10}\n')
    assert sqerr.score(tmp_path).sse == 5


def test_a_request_stays_one_wherever_its_lines_break(tmp_path):
    (tmp_path / "a.json").write_text('{"y_true":[3],"y_pred":[1],"names":{"y_pred":"new"}\n}')
    assert sqerr.score(tmp_path / "a.json").sse == 4


def test_parts_beside_their_whole_are_refused(tmp_path):
    header, *rows = ROWS.splitlines(keepends=True)
    (tmp_path / "a.csv").write_text("".join([header, *rows[:2]]))
    (tmp_path / "b.csv").write_text("".join([header, *rows[2:]]))
    assert sqerr.score(tmp_path).n == 5
    (tmp_path / "whole.csv").write_text(ROWS)
    assert "whole.csv: it holds the same 5 rows" in str(refusal(sqerr.score, tmp_path))


def test_an_upload_sent_twice_under_one_name_is_refused(http):
    parts = [(io.BytesIO(ROWS.encode()), "a.csv") for _ in range(2)]
    answer = http.post("/v1/score", data={"files": parts})
    assert "a.csv (2): it holds the same 5 rows as a.csv" in answer.json["detail"]


def test_an_index_that_pandas_did_not_store_is_explained(tmp_path):
    frame = pd.DataFrame({"y_true": [1, 2], "y_pred": [1, 3]}, pd.RangeIndex(7, 9, name="id"))
    frame.to_parquet(tmp_path / "a.parquet")
    assert "index=True" in str(refusal(sqerr.evaluate, tmp_path / "a.parquet", row_id="id"))
    frame.to_parquet(tmp_path / "a.parquet", index=True)
    assert sqerr.evaluate(tmp_path / "a.parquet", row_id="id").n == 2


def test_a_quote_escaped_as_spark_does_is_explained(tmp_path):
    (tmp_path / "a.csv").write_text('note,y_true,y_pred\n"say \\"hi\\", ok",1,2\nb,2,4\n')
    assert "In Spark" in str(refusal(sqerr.score, tmp_path / "a.csv"))


def test_a_float32_on_the_edge_of_a_band_is_in_that_band():
    frame = pd.DataFrame({"y_true": [1, 2], "y_pred": [1, 3], "q": [0.7, 0.1]})
    found = sqerr.evaluate(frame.astype({"q": "float32"}), bins={"q": [0.7]})
    assert [(segment.n, segment.mse) for segment in found.segments] == [(1, 1), (1, 0)]


MARKERS = {
    "Delta": "_delta_log/00000000000000000000.json",
    "Iceberg": "metadata/00001-5c3e.gz.metadata.json",
    "Hudi": ".hoodie/hoodie.properties",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("kind", MARKERS)
@pytest.mark.parametrize("form", ["{path}", "file://{folder}/{path}", "zip://{path}::all.zip"])
def test_no_way_into_a_table_with_a_log_is_read(tmp_path, monkeypatch, kind, form):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "lake", {f"t/{MARKERS[kind]}": "{}", "t/data/a.csv": ROWS, "b.csv": ROWS})
    shutil.make_archive("all", "zip", base_dir="lake")
    for inside in ("", "t", "t/", "t/data", "t/data/a.csv", "t/*/*.csv", "*/data", "**/a.csv"):
        error = refusal(sqerr.score, form.format(folder=tmp_path, path=f"lake/{inside}"))
        assert isinstance(error, sqerr.InvalidInputError)
        assert re.search(f"lake/t\\S* is an? {kind} table.* as a frame", str(error))
    assert sqerr.score(form.format(folder=tmp_path, path="lake/b.csv")).n == 5


def test_a_table_is_seen_from_within_and_through_a_link(tmp_path, monkeypatch):
    write(tmp_path, {f"t/{MARKERS['Delta']}": "{}", "t/data/a.csv": ROWS})
    (tmp_path / "latest").symlink_to(tmp_path / "t/data")
    monkeypatch.chdir(tmp_path / "t/data")
    for data in ("a.csv", ".", tmp_path / "latest"):
        assert "Delta table" in str(refusal(sqerr.score, data))


def test_a_folder_of_other_metadata_is_no_table(tmp_path):
    write(tmp_path, {"metadata/model.metadata.json": "{}", "run/metadata/a.csv": ROWS})
    assert sqerr.score(tmp_path / "run").n == 5


@pytest.mark.parametrize(
    ("stored", "labels"),
    [("1", {"1": 2, "2": 1}), ("1.0", {"1": 2, "2": 1}), ("01", {"01": 2, "02": 1})],
)
def test_a_padded_folder_is_the_label_that_a_file_has(tmp_path, stored, labels):
    files = {f"month=0{month}/a.csv": f"y_true,y_pred\n{month},5\n" for month in (1, 2)}
    write(tmp_path, files | {"z.csv": f"Month,y_true,y_pred\n{stored},7,9\n"})
    found = sqerr.evaluate(tmp_path, segments=["month"])
    assert {segment.value: segment.n for segment in found.segments} == labels


@pytest.mark.parametrize("months", [[10, 1], ["10", "01"]])
def test_a_padded_folder_joins_with_numbers_and_with_codes(tmp_path, months):
    write(tmp_path, {"month=01/a.csv": "y_true\n3\n", "month=10/a.csv": "y_true\n8\n"})
    new = pd.DataFrame({"month": months, "y_pred": [10, 2]})
    assert sqerr.score(tmp_path, join={"new": new}, on="month").sse == 5


def test_a_code_that_only_folders_name_keeps_its_zeros(tmp_path):
    write(tmp_path, {"zip=01234/a.csv": ROWS})
    assert sqerr.evaluate(tmp_path, segments=["zip"]).segments[0].value == "01234"
