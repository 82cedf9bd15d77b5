// Calls sqerr through types generated from openapi.yaml. scripts/check-clients runs it.
import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { paths } from "./sqerr.js";

const sqerr = createClient<paths, "application/json" | "application/problem+json">({ baseUrl: process.argv[2] });
const rows = { y_true: [3, 5, 8], y_pred: [2.5, 5, 10] };

const scored = await sqerr.POST("/v1/score", { body: rows });
assert.equal(scored.data?.sse, 4.25);

const evaluated = await sqerr.POST("/v1/evaluate", { body: { ...rows, max_rmse: 1 } });
assert.deepEqual([evaluated.data?.scores.sse, evaluated.data?.gate?.passed], [4.25, false]);

const summaries = [];
for (const shard of [rows, { y_true: [1, 2], y_pred: [1, 4] }]) {
  const { data } = await sqerr.POST("/v1/summarize", { body: shard });
  assert.ok(data);
  summaries.push(data.summary);
}
const merged = await sqerr.POST("/v1/merge", { body: { summaries } });
assert.deepEqual([merged.data?.n, merged.data?.scores.sse], [5, 8.25]);

// A limit on a change is a fraction or a percentage.
const { data: watched } = await sqerr.POST("/v1/evaluate", {
  body: {
    ...rows,
    baseline: [1, 9, 4],
    max_mse_increase: "2%",
    max_drift: 0.02,
    reference: summaries[1],
    features: { age: [30, 41.5, null] },
  },
});
assert.deepEqual(watched?.gate?.checks.map((check) => check.limit), [0.02, 0.02]);
assert.deepEqual([watched?.drift?.reference_mse, watched?.findings], [2, []]);

const refused = await sqerr.POST("/v1/score", { body: { ...rows, y_pred: [1, null, 3] } });
assert.equal(refused.error?.errors[0].pointer, "/y_pred/1");
console.log("The generated TypeScript client works.");
