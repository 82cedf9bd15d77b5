"""Far rows are named as their own table names them."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rows(random, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pd.DataFrame({"id": range(200), "g": ["a", "b"] * 100, "x": np.arange(200.0)})
    rows["y"] = (rows.x + random.uniform(-1, 1, 200)).mask(rows.id == 151, 999).mask(rows.id == 3)
    return rows


def far_row(result):
    """Return the first cells of the report's first far row."""
    table = result.to_markdown().partition("Far rows")[2]
    line = [each for each in table.splitlines() if each.startswith("|")][2]
    return [cell.strip(" `") for cell in line.split("|")[1:-4]]


@pytest.mark.parametrize("operation", ["robust_fit", "ols"])
def test_after_where_a_join_and_several_files(rows, client, operation):
    def fit(data, **options):
        return getattr(client, operation)(data, x="x", y="y", missing="drop", **options)

    rows[:100].to_csv("a.csv", index=False)
    rows[100:].to_parquet("b.parquet")
    lookup = {"join": {"groups": rows[["id", "g"]][::-1]}, "on": "id"}
    for result, source, row in [
        (fit(rows, where="g=b"), [], 151),
        (fit(rows.drop(columns="g"), where="g=b", **lookup), [], 151),
        (fit(["a.csv", "b.parquet"]), ["b.parquet"], 51),
        (fit(["a.csv", "b.parquet"], where="g=b"), ["b.parquet"], 51),
    ]:
        assert far_row(result) == [*source, str(row)]
        if operation == "robust_fit":
            assert (result.outliers, result.outlier_sources) == ([row], source or None)
