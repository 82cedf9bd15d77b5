"""Three Parquet files, each in its own order, joined by key and evaluated."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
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
    for kind, keys in (("Integer keys", numbers), ("Text keys", numbers.cast(pa.string()))):
        with TemporaryDirectory() as folder:
            labels, new, old = write_files(folder, keys)
            joins = ["--join", f"new={new}", "--join", f"old={old}", "--on", "id"]
            fields = ["--y-true", "price", "--y-pred", "new.pred", "--baseline", "old.pred"]
            runs = {
                "sqerr": run_process(*SQERR, "evaluate", labels, *joins, *fields, "--json"),
                "pandas": run_process(sys.executable, "-c", PANDAS, labels, new, old),
            }
        assert_agree(*(json.loads(run.output) for run in runs.values()), 1e-10)
        for name, run in runs.items():
            times = duration(run.seconds), duration(run.cpu_seconds)
            row(kind, name, *times, f"{run.peak_megabytes:.0f} MB")
