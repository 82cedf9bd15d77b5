"""Three Parquet files, each in its own order, joined by key and evaluated."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet

from benchmarks.cases import assert_agree
from benchmarks.measure import duration, header, row, run_process
from tests.support import SQERR

ROWS = 5_000_000
PANDAS = """
import json, sys, pandas
labels, new, old = map(pandas.read_parquet, sys.argv[1:])
rows = labels.merge(new, "left", "id").merge(old, "left", "id", suffixes=("_new", "_old"))
new, old = (rows.price - rows.pred_new) ** 2, (rows.price - rows.pred_old) ** 2
print(json.dumps({"scores": {"mse": new.mean()}, "comparison": {"baseline_mse": old.mean()}}))
"""


def write_files(folder, keys):
    random = np.random.default_rng(0)
    price = random.normal(100, 15, ROWS)
    columns = {
        "labels": {"price": price},
        "new": {"pred": price + random.normal(0, 5, ROWS)},
        "old": {"pred": price + random.normal(0, 6, ROWS)},
    }
    paths = [Path(folder, f"{name}.parquet") for name in columns]
    for path, own in zip(paths, columns.values(), strict=True):
        shuffled = pa.table({"id": keys} | own).take(random.permutation(ROWS))
        pyarrow.parquet.write_table(shuffled, path)
    return paths


def main():
    header("Three files of 5,000,000 rows", "Program", "Time", "CPU time", "Peak memory")
    numbers = pa.array(np.arange(ROWS) * 7 + 10**9)
    texts = pyarrow.compute.binary_join_element_wise("item", numbers.cast(pa.string()), "-")
    for kind, keys in (("Integer keys", numbers), ("Text keys", texts)):
        with TemporaryDirectory() as folder:
            labels, new, old = write_files(folder, keys)
            joins = ["--join", f"new={new}", "--join", f"old={old}", "--on", "id"]
            fields = ["--y-true", "price", "--y-pred", "new.pred", "--baseline", "old.pred"]
            commands = {
                "sqerr": [*SQERR, "evaluate", labels, *joins, *fields, "--json"],
                "pandas": [sys.executable, "-c", PANDAS, labels, new, old],
            }
            rounds = [[run_process(*each) for each in commands.values()] for _ in range(3)]
        assert_agree(*(json.loads(run.output) for run in rounds[0]), 1e-10)
        for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
            run = sorted(runs, key=lambda each: each.seconds)[1]
            times = duration(run.seconds), duration(run.cpu_seconds)
            row(kind, name, *times, f"{run.peak_megabytes:.0f} MB")
