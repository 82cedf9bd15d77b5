"""CPU time and peak memory of `sqerr evaluate` on large files. Needs 8 GB of temporary disk.

python -m benchmarks.large_files
"""

import json
import math
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks.measure import duration, header, row, run_process
from tests.support import SQERR

GROUP = 10**6
CITIES = pa.array([f"city {number}" for number in range(40)])


def write(path, millions):
    """Returns the true MSE."""
    random, sums, writer = np.random.default_rng(0), [], None
    for _ in range(millions):
        y = random.normal(100, 15, GROUP)
        predicted, old = y + random.normal(0, 5, (2, GROUP))
        city = CITIES.take(random.integers(40, size=GROUP))
        table = pa.table({"y_true": y, "y_pred": predicted, "old": old, "city": city})
        kind = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
        writer = writer or kind(path, table.schema)
        writer.write_table(table)
        sums.append(np.mean((y - predicted) ** 2))
    writer.close()
    return math.fsum(sums) / millions


if __name__ == "__main__":
    header("File", "Rows", "Size", "CPU time", "Peak memory")
    for millions in (2, 10, 100):
        for name in ("rows.parquet", "rows.csv"):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, name)
                mse, flags = write(path, millions), ["--baseline=old", "--segments=city", "--json"]
                output, _, seconds, peak = run_process(*SQERR, "evaluate", path, *flags)
                assert math.isclose(json.loads(output)["scores"]["mse"], mse, rel_tol=1e-12)
                size = f"{path.stat().st_size / 1e9:.2f} GB"
                row(name, f"{millions * GROUP:,}", size, duration(seconds), f"{peak:.0f} MB")
