"""The rows that each condition leaves out. pandas counts them too."""

import numpy as np
import pandas as pd
import pytest

import sqerr
from sqerr.engine import running, streaming
from tests.support import codes

WHERE = ["id>=300", "model=a", "horizon!=2", "model=b", "horizon<9"]


@pytest.fixture
def rows(random, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pd.DataFrame(random.normal(size=(900, 2)), columns=["y_true", "y_pred"])
    rows = rows.assign(id=range(900), model=random.choice(list("abc"), 900))
    return rows.assign(horizon=rows.id % 4, shop=random.integers(0, 40, 900), noise=rows.y_true)


def counts(result):
    return [(each.condition, each.rows, each.unmatched) for each in result.left_out]


def expected(rows):
    failing = [rows.id < 300, rows.model == "c", rows.horizon == 2, rows.horizon >= 9]
    names = ["id>=300", "model=a or model=b", "horizon!=2", "horizon<9"]
    return [(name, each.sum(), 0) for name, each in zip(names, failing, strict=True)]


@pytest.mark.parametrize("is_streamed", [False, True])
def test_every_route_counts_each_row_once(rows, server, request, monkeypatch, is_streamed):
    # The first file is left with no row, and open dates make a stream start again.
    rows["day"] = (pd.Timestamp(2026, 1, 1) + pd.to_timedelta(rows.shop, "D")).dt.strftime(
        "%d/%m/%Y"
    )
    rows[:200].to_csv("a.csv", index=False)
    rows[200:].to_parquet("b.parquet", row_group_size=50)
    files = ["a.csv", "b.parquet"]
    results = [sqerr.score(rows, where=WHERE)]
    if is_streamed:
        monkeypatch.setattr(running, "WHOLE_UP_TO_ROWS", 10)
        monkeypatch.setattr(streaming, "BATCH_ROWS", 150)
        (cluster := request.getfixturevalue("cluster")).add_worker()
        results.append(sqerr.score(files, where=WHERE, scheduler=cluster.address))
    for options in ({}, {"time": "day"}, {"explain": True}):
        results.append(sqerr.evaluate(files, where=WHERE, **options))
    results.append(sqerr.summarize(files, where=WHERE))
    with sqerr.Client(server.url) as client:
        results.append(client.evaluate(files, where=WHERE))
    assert list(map(counts, results)) == [expected(rows)] * len(results)


def test_an_upload_counts_them(rows, http):
    body = {"data": rows.to_csv(), "content_type": "text/csv"}
    answer = http.post("/v1/score", query_string={"where": WHERE}, **body).json
    assert [tuple(each.values()) for each in answer["left_out"]] == expected(rows)


def test_text_and_reports_show_them(rows):
    result = sqerr.evaluate(rows, where=["horizon!=2", "model!=d"])
    fit = sqerr.ols(rows, x="y_pred", y="y_true", where="horizon!=2")
    for text in (str(result), result.to_html(), result.to_markdown(), fit.to_html()):
        assert "Rows left out: 225 by " in " ".join(text.split())
    assert "horizon!=2   225" in str(sqerr.score(rows, where="horizon!=2"))
    assert sqerr.score(rows).left_out is None


@pytest.mark.parametrize("first", [0, 5])
def test_a_holdout_counts_predictions_and_not_the_targets_beside_them(rows, first):
    truth = rows[first:].assign(split=np.where(rows.id[first:] < 600, "test", "train"))
    asked = {"join": {"truth": truth[["id", "y_true", "split"]]}, "on": "id", "where": "split=test"}
    for predicted, trained in [(rows[:500], 0), (rows[:700], 100), (rows[:500:2], 0)]:
        lacking = np.count_nonzero(predicted.id < first)
        found = sqerr.score(predicted[["id", "y_pred"]], **asked)
        assert counts(found) == [("split=test", trained + lacking, lacking)]


def test_a_condition_on_a_lookup_counts_the_rows_that_it_lacks(rows, random):
    shops = pd.DataFrame({"shop": range(5, 45), "size": random.integers(0, 9, 40)})
    shops["kind"] = random.choice(["mall", "kiosk", None], 40)
    where = ["size>2", "shops.kind!=kiosk", "horizon!=2"]
    asked = {"join": {"shops": shops}, "on": "shop", "row_id": "id"}
    found = sqerr.evaluate(rows, where=where, **asked)
    joined = rows[rows.horizon != 2].merge(shops, how="left")
    lacking = np.count_nonzero(joined.shop < 5)
    assert counts(found) == [
        ("size>2", np.count_nonzero(~(joined["size"] > 2)), lacking),
        ("shops.kind!=kiosk", np.count_nonzero(joined.kind == "kiosk"), 0),
        ("horizon!=2", 225, 0),
    ]
    assert f"'size>2' left out {lacking} of the rows because" in str(found)
    assert "unmatched-rows" not in codes(sqerr.evaluate(rows, where=["size>2", "shop>4"], **asked))
