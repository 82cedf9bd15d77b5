import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sqerr
from sqerr.server.settings import Settings
from sqerr.web.app import create_app
from tests.support import close_to, codes, command, refusal

TABLES = {
    "labels": "id,price\n1,3\n2,5\n3,8\n",
    "new": "id,price\n3,10\n1,2.5\n2,5\n",
    "old": "id,price\n2,7\n3,8\n1,3\n",
}
COLUMNS = {"y_true": "labels.price", "y_pred": "new.price", "baseline": "old.price"}
FLAGS = [f"--{name.replace('_', '-')}={column}" for name, column in COLUMNS.items()]
JOINED = ["evaluate", "labels.csv", "--join", "new.csv", "--join", "old.csv", "--on", "id", *FLAGS]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in TABLES.items():
        (tmp_path / f"{name}.csv").write_text(text)
    return tmp_path


KEYS = {
    "dense": lambda ids: {"id": ids},
    "sparse": lambda ids: {"id": (ids - 9) * 10**15},
    "text": lambda ids: {"id": [f"k{each}" for each in ids]},
    "pair": lambda ids: {
        "id": ids // 4,
        "day": pd.Timestamp("2026") + pd.to_timedelta(ids % 4, "D"),
    },
}


@settings(max_examples=30)
@given(st.integers(0, 2**32 - 1), st.sampled_from(sorted(KEYS)), st.booleans())
def test_a_join_agrees_with_pandas(tmp_path_factory, seed, kind, through_csv):
    random = np.random.default_rng(seed)
    keys = pd.DataFrame(KEYS[kind](random.permutation(40)))
    labels = keys.assign(y=random.normal(size=40))
    new = keys.assign(p=random.normal(size=40)).sample(35, random_state=seed)
    merged = labels.merge(new, how="left", on=list(keys))
    squares = (merged.y - merged.p) ** 2
    if through_csv:
        path = tmp_path_factory.mktemp("join") / "new.csv"
        new.to_csv(path, index=False)
        new = path
    found = sqerr.evaluate(
        labels, join={"new": new}, on=list(keys), y_true="y", y_pred="p", missing="drop", max_mse=99
    )
    assert (found.scores.mse, found.dropped) == (close_to(squares.mean(), 1e-13), 5)
    assert found.worst_rows[0].row == squares.idxmax()
    assert not found.gate.passed


@pytest.mark.parametrize("step", [7, 10**13])
def test_many_keys_that_lie_far_apart(random, step):
    ids = 2**61 + step * np.arange(70_000)
    labels = pd.DataFrame({"id": ids, "y": random.normal(size=len(ids))})
    new = labels.assign(p=labels.y + ids % 3).sample(frac=1, random_state=0)[["id", "p"]]
    fields = {"on": "id", "y_true": "y", "y_pred": "p", "missing": "drop"}
    for part in (new, new[:-9].astype({"id": str})):
        found = sqerr.score(labels, join={"new": part}, **fields)
        assert found.sse == close_to(((part.id.astype(int) % 3) ** 2).sum(), 1e-12)
    assert sqerr.score(labels[9:], join={"new": new}, **fields).dropped == 9
    twice = pd.concat([labels, labels[:2]])
    assert "2 rows have the key" in str(refusal(sqerr.score, twice, join={"new": new}, **fields))


@pytest.mark.parametrize("kind", ["float32", "float64", "category"])
def test_a_float_key_that_may_have_been_rounded_is_refused(kind):
    edge = 2**24 if kind == "float32" else 2**53
    labels = pd.DataFrame({"id": [5, edge, edge + 1], "y_true": [0.0, 0.0, 100.0]})
    new = pd.DataFrame({"id": [5.0, float(edge + 1)], "y_pred": [0.0, 100.0]}).astype({"id": kind})
    error = refusal(sqerr.score, labels, join={"new": new}, on="id", missing="drop")
    assert "new, row 1" in str(error)
    assert "lost digits" in str(error)


def test_a_key_may_be_a_fraction():
    labels = pd.DataFrame({"depth": [0.5, 1.5], "y_true": [1.0, 2.0]})
    new = pd.DataFrame({"depth": np.float32([1.5, 0.5]), "y_pred": [2.0, 4.0]})
    assert sqerr.score(labels, join={"new": new}, on="depth").sse == 9


def test_a_refusal_names_the_frame_or_the_column_at_fault():
    labels = pd.DataFrame({"id": [1, 1], "y_true": [1.0, 2.0]})
    new = pd.DataFrame({"id": [1], "y_pred": [1.0]})
    assert str(refusal(sqerr.score, labels, join={"new": new}, on="id")).startswith("data, row 1")
    error = refusal(sqerr.score, labels[:1], join={"new": new[:0]}, on="id", missing="drop")
    assert "y_pred" in str(error)


def test_a_side_may_be_a_folder_of_unlike_formats(files):
    (files / "parts").mkdir()
    pd.DataFrame({"id": [3.0], "price": [10]}).to_parquet("parts/a.parquet")
    (files / "parts/b.jsonl").write_text('{"id": "1", "price": 2.5}\n{"id": 2, "price": 5}\n')
    arguments = ["labels.csv", "--join=new=parts", "--on=id", *FLAGS[:2], "--json"]
    found = json.loads(command("evaluate", *arguments).stdout)
    assert found["scores"]["mse"] == close_to(17 / 12)
    assert (found["worst_rows"][0]["row"], found["worst_rows"][0]["row_id"]) == (2, "3")


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        (
            "new",
            "1,3\n3,8",
            "new.csv, column 'new.price': no row has id = '2', which labels has, so the value is",
        ),
        ("new", "3,8\n1,3\n2,", "new.csv, line 4, column 'new.price': the value is missing"),
        ("new", "1,3\n2,5\n1.0,8\n2,1", "new.csv, line 4: 2 rows have the key of an earlier row"),
        ("labels", "1,3\n2,5\n3,8\n3,9", "labels.csv, line 5: 1 row has the key of an earlier"),
        (
            "old",
            "1,3\n2,5\n3,8\n002,5",
            "labels.csv, column 'labels.price': no row has id = '002'",
        ),
        ("old", "1,3\n,5\n3,8", "old.csv, line 3: 1 row has a blank key"),
        ("old", "", "old.csv, column 'old.price': no row has id = '1', nor 2 more"),
    ],
)
def test_a_fault_names_the_file_and_its_own_line(files, name, rows, message):
    (files / f"{name}.csv").write_text(f"id,price\n{rows}\n")
    result = command(*JOINED)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("labels.csv new.csv --y-true price --y-pred price", "--join"),
        ("labels.csv new.csv --y-true price --y-pred guess", "--join"),
        ("labels.csv new.csv --on id --y-true price --y-pred guess", "--join"),
        ("labels.csv --join new.csv --y-true price --y-pred new.price", "--on"),
        ("labels.csv --join new.csv --on id --y-true price", "'labels.price', 'new.price'"),
        ("labels.csv --join new.csv --on id --y-true new.price --y-pred NEW.price", "no table"),
        ("labels.csv --join new.csv --on id --y-true new.price --y-pred new.PRICE", "itself"),
        (
            "labels.csv --join a=labels.csv --on id --y-true labels.price --y-pred a.price",
            "to itself",
        ),
        ("labels.csv --join labels.csv --on id", "two tables are named 'labels'"),
        ("labels.csv --join new.csv --on key --y-true labels.price --y-pred new.price", "'key'"),
    ],
)
def test_a_refusal_shows_the_way(arguments, words):
    result = command("score", *arguments.split())
    assert result.exit_code == 2
    assert words in result.stderr


def upload(http, operation, query, **parts):
    def part(content, name):
        return io.BytesIO(content.encode() if isinstance(content, str) else content), name

    data = {field: [part(*each) for each in files] for field, files in parts.items()}
    return http.post(f"/v1/{operation}", query_string=query, data=data)


def test_uploads_join_as_files_do(http):
    expected = json.loads(command(*JOINED, "--json").stdout)
    query = COLUMNS | {"on": "id"}
    by_part = {name: [(text, f"{name}.csv")] for name, text in TABLES.items()}
    assert upload(http, "evaluate", query, **by_part).json == expected
    by_file = [each for parts in by_part.values() for each in parts]
    assert upload(http, "evaluate", query, files=by_file).json == expected
    assert "/on: " in upload(http, "evaluate", COLUMNS, **by_part).json["detail"]


def test_parts_of_one_name_are_read_one_after_the_other(http):
    parquet = pd.DataFrame({"y_true": [8], "y_pred": [10]}).to_parquet()
    text = gzip.compress(b"y_true,y_pred\n3,2.5\n5,5\n")
    found = upload(http, "evaluate", {}, data=[(text, "a.csv.gz"), (parquet, "blob")]).json
    assert found["scores"]["mse"] == close_to(17 / 12)
    assert (found["worst_rows"][0]["source"], found["worst_rows"][0]["row"]) == ("blob", 0)


def test_uploads_are_held_to_the_limits_of_a_body():
    http = create_app(Settings(max_body=30_000)).test_client()
    text = gzip.compress(b"y_true,y_pred\n" + b"1,2\n" * 5000)
    assert upload(http, "score", {}, data=[(text, "a.gz")]).json["n"] == 5000
    assert upload(http, "score", {}, data=[(text, "a.gz"), (text, "b.gz")]).status_code == 413
    assert upload(http, "score", {}, data=[("1", "a.csv")] * 101).status_code == 413


def test_a_form_that_is_cut_short_or_has_options_is_refused(http):
    head = b'--b\r\nContent-Disposition: form-data; name="a"; filename="a.csv"\r\n\r\n'
    body = head + b"y_true,y_pred\n1,2\n3,5\r\n--b--\r\n"
    media_type = "multipart/form-data; boundary=b"
    statuses = {
        http.post("/v1/score", data=body[:end], content_type=media_type).status_code
        for end in range(1, len(body) - 2)
    }
    assert statuses == {400}
    assert http.post("/v1/score", data=body, content_type=media_type).json["mse"] == 2.5
    form = {"max_mse": "1", "data": (io.BytesIO(b"y_true,y_pred\n1,9"), "a.csv")}
    assert "query string" in http.post("/v1/evaluate", data=form).json["detail"]


@pytest.fixture
def partitioned():
    rows = {"y_true": [1.0, 2, 3], "y_pred": [1.0, 4, 6], "model": ["a/1", "a/1", None]}
    pd.DataFrame(rows).assign(w=[1, 1, 2]).to_parquet("run", partition_cols=["model", "w"])
    return "run"


def test_folder_names_are_columns(partitioned):
    found = sqerr.evaluate(partitioned, segments=["Model"], sample_weight="w")
    assert {s.value: s.mse for s in found.segments} == {"a/1": 2, None: 9}
    assert (found.scores.mse, codes(found).count("pooled-partitions")) == (22 / 4, 0)
    assert sqerr.score("run/model=a*/*/*.parquet", sample_weight="w").mse == 2


def test_the_answer_says_which_partitions_it_pooled(partitioned):
    (note,) = sqerr.score(partitioned, sample_weight="w").notes
    assert (note.code, "'model' (2 values)" in note.message) == ("pooled-partitions", True)


def test_a_stored_column_comes_before_a_folder_name(files):
    (files / "day=1").mkdir()
    (files / "day=1/a.csv").write_text("y_true,y_pred,day\n1,2,Monday\n")
    assert sqerr.evaluate("day=1", segments=["day"]).segments[0].value == "Monday"


def test_arrays_do_not_go_beside_a_table():
    error = refusal(sqerr.score, "labels.csv", y_true="price", y_pred=[1, 2, 3])
    assert error.errors[0].pointer == "/y_pred"


def test_a_target_that_another_table_carries_along_is_no_prediction(random):
    labels = pd.DataFrame({"id": range(30), "price": random.normal(size=30)})
    new = labels.assign(perfect=labels.price).sample(25, random_state=1)
    fields = {"join": {"new": new}, "on": "id", "y_true": "data.price", "missing": "drop"}
    assert "predict itself" in str(refusal(sqerr.score, labels, y_pred="new.price", **fields))
    assert sqerr.score(labels, y_pred="perfect", **fields).mse == 0
    new.loc[new.index[0], "price"] += 5
    assert sqerr.score(labels, y_pred="new.price", **fields).mse == pytest.approx(1)


@pytest.mark.parametrize("stored", [lambda keys: keys, lambda keys: keys.astype(str)])
@pytest.mark.parametrize("frequency", ["h", "D"])
def test_keys_with_a_zone_meet_only_keys_with_one(stored, frequency):
    local = pd.date_range("2026-01-05", periods=30, freq=frequency)
    zoned = local.tz_localize("Europe/Paris")

    def score(main, other):
        truth = pd.DataFrame({"at": main, "y_true": np.arange(30.0)})
        new = pd.DataFrame({"at": other, "y_pred": np.arange(30.0)})
        return sqerr.score(truth, join={"new": new}, on="at", missing="drop")

    mixed = [*zoned[:5].astype(str), *local[5:].astype(str)]
    for unlike in (local, pd.Categorical(local.astype(str)), mixed):
        assert "no time zone" in str(refusal(score, stored(zoned), unlike))
    assert "no time zone" in str(refusal(score, stored(local), local.tz_localize("UTC")))
    assert score(stored(zoned), zoned.tz_convert("Asia/Tokyo")).mse == 0
    assert score(stored(local), local).mse == 0


@pytest.mark.parametrize("repeats", [1, 2])
def test_many_sparse_integer_keys_match_as_in_pandas(random, repeats):
    ids = random.choice(10**11, 90_000, replace=False) - 10**10
    new = pd.DataFrame({"id": ids[:80_000].repeat(repeats)}).sample(frac=1, random_state=0)
    new = new.assign(y_pred=random.normal(size=len(new)), run=new.groupby("id").cumcount())
    truth = pd.DataFrame({"id": ids[5_000:], "y_true": random.normal(size=85_000)})
    both = new.merge(truth)
    got = sqerr.evaluate(new, join={"truth": truth}, on="id", segments="run", missing="drop")
    assert (got.n, got.scores.mse) == (
        len(both),
        close_to((both.y_true - both.y_pred).pow(2).mean()),
    )
