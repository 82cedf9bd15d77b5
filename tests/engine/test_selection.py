import numpy as np
import pandas as pd
import pytest

import sqerr
from sqerr.engine import running, streaming
from tests.support import close_to, refusal


@pytest.fixture
def rows(random):
    days = np.repeat(pd.date_range("2026-01-01", periods=30), 200)
    rows = pd.DataFrame({"id": range(len(days)), "day": days})
    return rows.assign(y_true=random.normal(size=len(rows)), y_pred=0.0, horizon=rows.id % 3)


def test_dask_selects_the_same_rows(rows, cluster, tmp_path):
    cluster.add_worker()
    path = tmp_path / "rows.parquet"
    rows.assign(day=rows.day.dt.strftime("%d/%m/%Y")).to_parquet(path, row_group_size=1000)
    chosen = rows.query("horizon == 1 and day >= '2026-01-08'")
    options = {"scheduler": cluster.address}
    found = sqerr.evaluate(path, where=["horizon=1", "day>=08/01/2026"], **options)
    assert (found.n, found.scores.mse) == (len(chosen), close_to((chosen.y_true**2).mean(), 1e-12))
    assert found.worst_rows[0].row == chosen.y_true.abs().idxmax()
    assert "'2'" in str(refusal(sqerr.score, path, where="horizon=3", **options))


@pytest.mark.parametrize("is_streamed", [False, True])
def test_a_service_is_told_of_keys_and_unused_targets(rows, server, monkeypatch, is_streamed):
    if is_streamed:
        monkeypatch.setattr(running, "WHOLE_UP_TO_ROWS", 10)
        monkeypatch.setattr(streaming, "BATCH_ROWS", 700)
    new = rows[9:].drop(columns="y_true").assign(day=rows.day.dt.strftime("%Y-%d-%m"))
    with sqerr.Client(server.url) as client:
        found = client.evaluate(
            new,
            join={"truth": rows[["id", "y_true"]]},
            on="id",
            time="day",
            time_format="%Y-%d-%m",
            max_mse=9,
        )
    worst, listed = rows.y_true[9:].abs().idxmax(), found.worst_rows[0]
    assert (listed.row, listed.keys) == (worst - 9, {"id": str(worst)})
    assert listed.time == f"{rows.day[worst]:%Y-%m-%d}"
    assert "joined to 9 of the targets" in found.gate.checks[-1].detail
