"""No guard of the readers may refuse a clean table, or change its answer."""

import csv
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sqerr
from tests.support import close_to

VALUES = [
    lambda random, shape: random.choice([-1, 1], shape),
    lambda random, shape: random.integers(0, 2, shape),
    lambda random, shape: random.integers(0, 4, shape),
    lambda random, shape: random.integers(1, 6, shape),
    lambda random, shape: random.integers(-9, 10, shape),
    lambda random, shape: random.poisson(0.5, shape),
    lambda random, shape: 100 * random.integers(0, 20, shape),
    lambda random, shape: random.normal(0, 1, shape).round(2),
    lambda random, shape: random.normal(50, 10, shape).round(1),
    lambda random, shape: random.lognormal(3, 2, shape),
]
WORDS = ["north", "south", "Total Recall", "Average", "All Saints", "Somme", "a, b", "#1"]
UNUSED = [
    lambda random, rows: range(1, rows + 1),
    lambda random, rows: random.integers(18, 80, rows).tolist(),
    lambda random, rows: random.choice(WORDS, rows).tolist(),
    lambda random, rows: [str(np.datetime64("2026-01-01") + row) for row in range(rows)],
]


def clean_table(random):
    """Return the columns, and the names of the targets and of the predictions among them."""
    rows = random.choice([random.integers(1, 7), random.integers(7, 40), 250], p=[0.45, 0.5, 0.05])
    outputs = random.choice([1, 2, 5, 30], p=[0.7, 0.1, 0.1, 0.1])
    draw = random.choice(VALUES)
    truth = draw(random, (outputs, rows))
    is_right = random.random(truth.shape) < random.choice([0, 0.5])
    guess = np.where(is_right, truth, draw(random, truth.shape))
    columns = {}
    for number in range(random.choice([0, 1, 2, 12], p=[0.3, 0.4, 0.25, 0.05])):
        is_blank = random.random(rows) < random.choice([0, 0.05, 0.3])
        cells = zip(random.choice(UNUSED)(random, rows), is_blank, strict=True)
        columns[f"other{number}"] = [None if blank else cell for cell, blank in cells]
    targets, predictions = ([f"{kind}{at}" for at in range(outputs)] for kind in "yp")
    columns |= zip(targets + predictions, truth.tolist() + guess.tolist(), strict=True)
    return columns, targets, predictions


def write(columns, path):
    table = pa.table(columns)
    if path.suffix == ".parquet":
        pq.write_table(table, path)
    elif path.suffix == ".json":
        path.write_text(json.dumps(table.to_pylist()))
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, table.to_pylist())))
    else:
        with path.open("w", newline="") as file:
            writer = csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",")
            writer.writerows([columns, *zip(*columns.values(), strict=True)])


@pytest.mark.parametrize("seed", range(4))
def test_random_clean_tables_give_numpys_answer(tmp_path, seed):
    random = np.random.default_rng(seed)
    for _ in range(250):
        columns, targets, predictions = clean_table(random)
        kind = random.choice(["csv"] * 12 + ["tsv", "json", "jsonl", "parquet"])
        write(columns, path := tmp_path / f"table.{kind}")
        result = sqerr.score(path, y_true=targets, y_pred=predictions)
        errors = np.subtract(*([columns[n] for n in names] for names in (targets, predictions)))
        assert (result.n, result.mse) == (errors.shape[1], close_to(np.mean(errors**2), 1e-12))
