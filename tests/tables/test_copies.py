import numpy as np
import pandas as pd
import pytest

import sqerr
from tests.support import close_to, refusal

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, na_rep="NA"),
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t", decimal=",", date_format="%m/%d/%Y"),
    "jsonl": lambda frame, path: frame.to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
    "parquet": lambda frame, path: frame.to_parquet(path, index=False),
    "feather": lambda frame, path: frame.reset_index(drop=True).to_feather(path),
}


def write(frame, path):
    path.parent.mkdir(exist_ok=True)
    WRITERS[path.suffix[1:]](frame, path)


@pytest.fixture
def day(random):
    """A day on which nothing sold."""
    return pd.DataFrame(
        {
            "y_true": 0,
            "y_pred": random.uniform(0, 0.1, 80).round(4),
            "day": pd.Timestamp("2026-01-01"),
            "shop": random.choice(["north", "south", None], 80),
            "run": 7,
            "price": random.uniform(0, 99, 80).astype(np.float32),
            "rate": random.uniform(0, 1e-4, 80),
            "is_open": True,
            "tags": [[1, 2]] * 80,
        }
    )


@pytest.mark.parametrize("kinds", [("csv", "csv"), ("csv", "parquet"), ("jsonl", "feather")])
@pytest.mark.parametrize(
    "change", [{"day": pd.Timestamp("2026-01-02")}, {"shop": "east"}, {"run": 8}]
)
def test_another_column_tells_two_days_apart(day, tmp_path, kinds, change):
    write(day, tmp_path / f"a.{kinds[0]}")
    write(day.assign(**change), tmp_path / f"b.{kinds[1]}")
    result = sqerr.score(tmp_path)
    assert (result.n, result.mse) == (160, close_to(np.mean(day.y_pred**2)))


@pytest.mark.parametrize("operation", [sqerr.evaluate, sqerr.summarize])
def test_days_in_folders_are_told_apart_in_a_stream(day, tmp_path, monkeypatch, operation):
    monkeypatch.setattr("sqerr.engine.streaming.BATCH_ROWS", 30)
    monkeypatch.setattr("sqerr.engine.running.WHOLE_UP_TO_ROWS", 50)
    for number in range(3):
        write(day, tmp_path / f"week={number}/part.parquet")
    assert operation(tmp_path).n == 240
    write(day, tmp_path / "week=1/retry.csv")
    assert "week=1/retry.csv: it holds the same 80 rows" in str(refusal(operation, tmp_path))


@pytest.mark.parametrize("first", WRITERS)
@pytest.mark.parametrize("second", WRITERS)
def test_a_copy_in_any_format_and_order_is_refused(day, tmp_path, first, second):
    write(day, tmp_path / f"a.{first}")
    write(day.sample(frac=1, random_state=0).assign(extra=1), tmp_path / f"b.{second}")
    assert refusal(sqerr.score, tmp_path).code == "repeated-rows"


def test_parts_are_told_apart_from_another_days_whole(day, tmp_path):
    write(day[:30], tmp_path / "a.csv")
    write(day[30:], tmp_path / "b.jsonl")
    write(day.assign(run=8), tmp_path / "whole.parquet")
    assert sqerr.score(tmp_path).n == 160
    write(day, tmp_path / "whole.parquet")
    assert "as the other files together" in str(refusal(sqerr.score, tmp_path))
