"""Make fertility.csv: two models forecast each country's fertility rate five years ahead.

Both are fitted on the years up to 1991, and predict 1996 to 2011. The folder release/ has the same
rows as a pipeline leaves them: three files with a key, in three orders. intervals.parquet adds each
model's own uncertainty.

Data: The World Bank, World Development Indicators, "Fertility rate, total (births per woman)"
(SP.DYN.TFRT.IN), as statsmodels ships it, under the World Bank's terms of use.
"""

from pathlib import Path

import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from statsmodels.datasets import fertility

HORIZON = 5
REGIONS = "IFC classification|income levels|OECD members|small states"

wide = fertility.load_pandas().data.set_index("Country Name").filter(regex=r"^\d{4}$")
wide = wide[~wide.index.str.contains(REGIONS)].rename(columns=int).rename_axis("country")
earlier = wide.shift(HORIZON, axis=1)
columns = {
    "fertility": wide,
    "earlier": earlier,
    "trend": earlier - earlier.shift(HORIZON, axis=1),
    "last_change": earlier - earlier.shift(1, axis=1),
}
rows = pd.concat({name: frame.stack() for name, frame in columns.items()}, axis=1).dropna()
rows = rows.rename_axis(["country", "year"]).reset_index()
train, test = rows[rows.year <= 1991], rows[rows.year >= 1991 + HORIZON].copy()

linear = LinearRegression().fit(train[["earlier", "trend"]], train.fertility)
test["linear"] = linear.predict(test[["earlier", "trend"]])
features = ["earlier", "trend", "last_change"]
boosted = GradientBoostingRegressor(random_state=0)
boosted.fit(train[features], train.fertility - train.earlier)
test["boosted"] = test.earlier + boosted.predict(test[features])

# Each sigma is the model's RMSE on its training rows, as is often done.
stated = test[["country", "year", "fertility", "linear", "boosted"]].copy()
change = train.fertility - train.earlier
stated["linear_sigma"] = (train.fertility - linear.predict(train[["earlier", "trend"]])).std()
stated["boosted_sigma"] = (change - boosted.predict(train[features])).std()
for name, quantile in {"q05": 0.05, "q95": 0.95}.items():
    model = GradientBoostingRegressor(loss="quantile", alpha=quantile, random_state=0)
    stated[name] = test.earlier + model.fit(train[features], change).predict(test[features])

test["level"] = pd.cut(test.earlier, [0, 2.1, 4, 10], labels=["low", "middle", "high"])
test["period"] = pd.cut(test.year, [1995, 2003, 2011], labels=["1996-2003", "2004-2011"])
kept = ["country", "year", "period", "level", "earlier", "trend", "fertility", "linear", "boosted"]
test, here = test[kept].round(4), Path(__file__).parent
test.to_csv(here / "fertility.csv", index=False)
stated.round(4).to_parquet(here / "intervals.parquet", index=False, compression="zstd")

key, release = ["country", "year"], here / "release"
release.mkdir(exist_ok=True)
test[[*key, "level", "fertility"]].to_csv(release / "observed.csv", index=False)
for seed, (model, name) in enumerate({"boosted": "new", "linear": "old"}.items()):
    forecasts = test[[*key, model]].rename(columns={model: "forecast"})
    forecasts.sample(frac=1, random_state=seed).to_parquet(release / f"{name}.parquet", index=False)
