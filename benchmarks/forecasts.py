"""From Parquet to each model's RMSSE and a verdict, beside a script that gives only the RMSSE."""

import json
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.cases import assert_agree
from benchmarks.measure import duration, header, row, run_process
from tests.support import SQERR

SERIES, HORIZON, SEASON = 15_000, 28, 7
MODELS = {"ets": 1.0, "boosted": 0.9, "naive": 1.4}  # the spread of each one's errors
PANDAS = f"""
import json, sys, pandas
held, past = map(pandas.read_parquet, sys.argv[1:])
past = past.sort_values(["unique_id", "ds"])
usual = (past.groupby("unique_id").y.diff({SEASON}) ** 2).groupby(past.unique_id).mean()
mse = (held[{list(MODELS)}].sub(held.y, axis=0) ** 2).groupby(held.unique_id).mean()
print(json.dumps((mse.div(usual, axis=0) ** 0.5).mean().to_dict()))
"""


def write_files(folder, past_days):
    random = np.random.default_rng(0)
    days = pd.date_range("2024-01-01", periods=past_days + HORIZON)
    names = [f"item_{number:05}" for number in range(SERIES)]
    rows = pd.MultiIndex.from_product([names, days], names=["unique_id", "ds"]).to_frame(
        index=False
    )
    level = random.lognormal(3, 1.5, SERIES).repeat(len(days)) + 1
    rows["y"] = random.poisson(level).astype(float)
    is_held = rows.ds >= days[past_days]
    held = rows[is_held].copy()
    for name, spread in MODELS.items():
        held[name] = random.normal(held.y, spread * np.sqrt(level[is_held]))
    paths = Path(folder, "held.parquet"), Path(folder, "past.parquet")
    for path, table in zip(paths, (held, rows[~is_held]), strict=True):
        table.to_parquet(path, index=False)
    return paths


def main():
    header("15,000 series, three models, 28 days ahead", "sqerr", "pandas", "Ratio", "By the clock")
    for past_days in (100, 730):
        with TemporaryDirectory() as folder:
            held, past = write_files(folder, past_days)
            flags = ["--y-true=y", "--cluster=unique_id", "--time=ds", f"--season={SEASON}"]
            flags += [f"--models={name}" for name in MODELS]
            commands = (
                [*SQERR, "compare", held, "--history", past, *flags, "--json"],
                [sys.executable, "-c", PANDAS, held, past],
            )
            rounds = [[run_process(*each) for each in commands] for _ in range(5)]
        ranking, expected = (json.loads(run.output) for run in rounds[0])
        assert_agree(
            {m["name"]: m["cluster_mean_rmse"] for m in ranking["models"]}, expected, 1e-10
        )
        times = (median(run.cpu_seconds for run in runs) for runs in zip(*rounds, strict=True))
        ratio = median(own.cpu_seconds / plain.cpu_seconds for own, plain in rounds)
        by_clock = median(own.seconds / plain.seconds for own, plain in rounds)
        cells = *map(duration, times), f"{ratio:.2f}", f"{by_clock:.2f}"
        row(f"{past_days} days of history", *cells)
