import os
import sys

import fsspec
import pytest

import sqerr
from sqerr.data.files import find_files
from sqerr.data.locations import Url
from sqerr.data.words import read_words
from sqerr.operations.evaluate import EvaluateRequest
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
    assert [os.path.basename(file.name) for file in found.files] == ["a.csv", "b.csv"]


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


def test_a_urls_secrets_are_not_shown():
    assert Url("https://me:secret@host/a.csv?signature=secret").name == "https://host/a.csv"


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
    assert read_words(EvaluateRequest, {name: texts}) == {name: value}
