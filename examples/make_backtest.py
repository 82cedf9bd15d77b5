"""Make backtest/: the weekly sales of 24 made-up shops of unlike size, and forecasts of them."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent / "backtest"
WEEKS = pd.date_range("2024-01-06", periods=104, freq="7D").date
SHOPS = [f"shop-{number:02}" for number in range(24)]

random = np.random.default_rng(1)
size = np.geomspace(50, 20_000, len(SHOPS))
swing = np.zeros((len(WEEKS), len(SHOPS)))
for t in range(1, len(WEEKS)):  # the shops share some of their shocks, which fade
    swing[t] = 0.6 * swing[t - 1] + random.normal(0, 0.03) + random.normal(0, 0.1, len(SHOPS))
sold = pd.DataFrame((size * np.exp(swing)).round().astype(int), WEEKS, SHOPS)

rows = []
for cutoff in range(59, 100):
    last, mean = sold.iloc[cutoff], sold.iloc[: cutoff + 1].mean()
    for horizon in (1, 2, 3, 4):
        models = {"naive": last, "mean": mean, "damped": mean + 0.6**horizon * (last - mean)}
        rows += [
            (model, shop, horizon, WEEKS[cutoff + horizon], round(value))
            for model, forecasts in models.items()
            for shop, value in forecasts.items()
        ]

FOLDER.mkdir(exist_ok=True)
forecasts = pd.DataFrame(rows, columns=["model", "shop", "horizon", "week", "value"])
forecasts.to_parquet(FOLDER / "forecasts.parquet", index=False)
sales = sold.unstack().rename_axis(["shop", "week"]).rename("sold")
sales.to_csv(FOLDER / "sales.csv")
