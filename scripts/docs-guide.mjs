// Takes each chapter of the guide through the form, with the files in any order. The answer must be
// that of the guide's command, and so must be those of the command and the TOML that the page shows.
// scripts/check-docs runs it in a folder that has the examples' files.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { answer, browser, choose, fill, open, page, reportSays, settled, textOf, use } from "./docs-visitor.mjs";

// A summary has several spellings, so it is known by what it merges into.
function read(text) {
  const found = JSON.parse(text);
  if (!found.summary || found.scores) return { ...found, summary: null };
  writeFileSync("stored.json", text);
  return run("sqerr merge stored.json");
}

function run(command) {
  const { status, stdout, stderr } = spawnSync("bash", ["-c", `${command} --json`], { encoding: "utf8", maxBuffer: 2 ** 28 });
  assert.ok(status <= 1 && stdout, `${command}: ${stderr}`);
  return read(stdout);
}

// The command reads several files in batches, so its sums may differ in their last digits.
function assertAlike(found, wanted, place) {
  if (typeof wanted === "number") return assert.ok(Math.abs(found - wanted) <= 1e-9 * Math.abs(wanted) + 1e-13, `${place}: ${found} for ${wanted}`);
  if (wanted === null || typeof wanted !== "object") return assert.equal(found, wanted, `${place}: ${found} for ${wanted}`);
  assert.deepEqual(Object.keys(found ?? {}).sort(), Object.keys(wanted).sort(), place);
  for (const key in wanted) assertAlike(found[key], wanted[key], `${place}.${key}`);
}

async function check(command, files, fields, uses = {}) {
  const job = command.split(" ")[1];
  const wanted = run(command);
  let text;
  for (const order of files.length > 1 ? [files, files.toReversed()] : [files]) {
    await open();
    await page.locator("#operation").selectOption(job);
    await settled();
    if (order.length > 3) await choose(...order);
    else for (const file of order) await choose(file);
    for (const pair of Object.entries(uses)) await use(...pair);
    for (const pair of Object.entries(fields)) await fill(...pair);
    assertAlike(read((text = await answer())), wanted, command);
  }
  await reportSays("Made by sqerr");
  writeFileSync("sqerr.toml", await textOf("#config"));
  for (const shown of [await textOf("#command"), `sqerr ${job} --config sqerr.toml`]) {
    assertAlike(run(shown), wanted, shown);
  }
  return text;
}

const fertility = ["fertility.csv"];
const days = readdirSync(".").filter((name) => /^2026-0[12]-.*csv$/.test(name));

// 1. Gate a release
await check("sqerr evaluate fertility.csv --y-true fertility --y-pred boosted --baseline linear", fertility, {
  y_true: "fertility", y_pred: "boosted", baseline: "linear",
});
await check("sqerr evaluate --config gate.toml --max-rmse 0.15", ["new.parquet", "observed.csv", "old.parquet"], {
  on: ["country", "year"], y_true: "fertility", y_pred: "new.forecast", baseline: "old.forecast",
  cluster: "country", segments: "level", max_mse_increase: "2%", no_worse_segments: true, min_rows: "3102", max_rmse: "0.15",
});
writeFileSync("weather.csv", "wind,rain,pred_rain,pred_wind\n9,1,1.5,8\n7,0,0.5,7\n8,2,2,9\n");
await check("sqerr evaluate weather.csv --y-true wind --y-pred pred_wind --y-true rain --y-pred pred_rain --baseline 0", ["weather.csv"], {
  y_true: ["wind", "rain"], y_pred: ["pred_wind", "pred_rain"], baseline: { typed: "0" },
});

// 2. Choose among models
await check("sqerr compare fertility.csv --y-true fertility --where year=2005 --segments level --models linear --models boosted --models earlier", fertility, {
  y_true: "fertility", models: ["linear", "boosted", "earlier"], segments: "level", where: "year=2005",
});

// 3. Backtest
const backtest = {
  names_from: "model", values_from: "value", on: ["shop", "week"], y_true: "sold",
  where: "week>=2025-03-01", cluster: "shop", time: "week", segments: "horizon",
};
const forecasts = ["forecasts.parquet", "sales.csv"];
await check("sqerr compare --config backtest.toml", forecasts, backtest, { "sales.csv": "join+history" });
await check("sqerr evaluate --config backtest.toml --y-pred damped --baseline naive --require-better", forecasts, {
  ...backtest, y_pred: "damped", baseline: "naive", require_better: true,
}, { "sales.csv": "join+history" });
writeFileSync("test.csv", "y_true\n3\n5\n8\n");
writeFileSync("model.out", "2.5\n5\n10\n");
await check("sqerr score test.csv --join model.out --format csv --by-position --y-pred model", ["test.csv", "model.out"], {
  by_position: true, y_pred: "model",
}, { "test.csv": "data" });

// 4. Find where it fails
await check("sqerr evaluate 2026-0[12]-*.csv --baseline old --time day --segments vehicle --bins km=4,8 --explain", days, {
  baseline: "old", time: "day", segments: "vehicle", bins: "km=4,8", explain: true,
});

// 5. Monitor
writeFileSync("reference.json", await check("sqerr summarize 2026-0[12]-*.csv --time day", days, { time: "day" }));
writeFileSync("march.json", await check("sqerr summarize 2026-03-01.csv --time day", ["2026-03-01.csv"], { time: "day" }));
const alarm = { max_drift: "10%", looks: "30" };
await check("sqerr merge march.json --reference reference.json --max-drift 10% --looks 30", ["march.json", "reference.json"], alarm, {
  "reference.json": "reference",
});
await check("sqerr evaluate 2026-03-01.csv --time day --reference reference.json --max-drift 10% --looks 30", ["2026-03-01.csv", "reference.json"], {
  time: "day", ...alarm,
});
await check("sqerr merge march.json reference.json", ["march.json", "reference.json"], {});

// 6. Fit and diagnose
await check("sqerr decompose fertility.csv --y-true fertility --y-pred linear", fertility, { y_true: "fertility", y_pred: "linear" });
await check("sqerr ols fertility.csv --y fertility --x trend --x earlier --factors level --cluster country", fertility, {
  y: "fertility", x: ["trend", "earlier"], factors: "level", cluster: "country",
});
await check("sqerr gradient-descent fertility.csv --x earlier --x year --y fertility --standardize", fertility, {
  y: "fertility", x: ["earlier", "year"], standardize: true,
});

// 7. Other losses, and a model's own uncertainty
const intervals = "sqerr evaluate intervals.parquet --y-true fertility --y-pred boosted --cluster country";
const boosted = { y_true: "fertility", y_pred: "boosted", cluster: "country" };
await check(`${intervals} --baseline linear --sigma boosted_sigma --baseline-sigma linear_sigma --loss crps --min-coverage 0.93`, ["intervals.parquet"], {
  ...boosted, baseline: "linear", sigma: "boosted_sigma", baseline_sigma: "linear_sigma", loss: "crps", min_coverage: "0.93",
});
await check(`${intervals} --lower q05 --upper q95 --level 0.9 --min-coverage 0.85`, ["intervals.parquet"], {
  ...boosted, lower: "q05", upper: "q95", level: "0.9", min_coverage: "0.85",
});
await browser.close();
