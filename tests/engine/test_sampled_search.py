"""A stream searches a sample for slices, and then counts their rows among all."""

import numpy as np
import pandas as pd
import pytest

from sqerr import Client


@pytest.fixture
def folder(tmp_path, random):
    n = 6_000
    frame = pd.DataFrame({"town": random.choice(list("abcde"), n), "area": random.random(n)})
    frame["shop"] = random.integers(300, size=n)
    frame["y_true"] = np.where(np.arange(n) % 50, random.normal(size=n), np.nan)
    frame["y_pred"] = frame.y_true + random.normal(size=n) * np.where(frame.town == "c", 3, 1)
    for part in range(3):
        frame[part * 2_000 :][:2_000].to_csv(tmp_path / f"{part}.csv", index=False)
    return tmp_path


@pytest.mark.parametrize("declared", [{}, {"cluster": "shop"}, {"time": "shop"}])
def test_streams_here_and_on_a_service(client, server, folder, monkeypatch, declared):
    options = {"explain": True, "missing": "drop", **declared}
    whole = client.evaluate(folder, **options)
    monkeypatch.setattr("sqerr.engine.streaming.BATCH_ROWS", 700)
    monkeypatch.setattr("sqerr.engine.running.WHOLE_UP_TO_ROWS", 500)
    assert client.evaluate(folder, **options).findings == whole.findings
    monkeypatch.setattr("sqerr.evaluation.searched_rows.MOST_ROWS", 1_500)
    for caller in (client, Client(server.url)):
        result = caller.evaluate(folder, **options)
        assert result.slice_search.n == 1_500
        assert "sample of 1,500" in str(result)
        assert (result.findings[0].conditions, result.findings[0].n) == (
            ["town=c"],
            whole.findings[0].n,
        )


def test_dask_counts_all_the_rows(client, folder, cluster, monkeypatch):
    cluster.add_worker()
    options = {"explain": True, "missing": "drop"}
    whole = client.evaluate(folder, **options)
    assert client.evaluate(folder, **options, scheduler=cluster.address).findings == whole.findings
    # The workers sample as usual, so the answer is made to say that they left rows out.
    finish = "sqerr.evaluation.answers.findings.SliceSearch"
    search = type(whole.slice_search)
    monkeypatch.setattr(finish, lambda **fields: search(**fields | {"n": 1}))
    monkeypatch.setattr("sqerr.evaluation.features.count_rows", lambda *_: 0)
    assert client.evaluate(folder, **options, scheduler=cluster.address).findings == whole.findings
