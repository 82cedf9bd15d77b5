// Calls sqerr through types generated from openapi.yaml. scripts/check-typescript runs it.
import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { paths } from "./sqerr.js";

const sqerr = createClient<paths, "application/json" | "application/problem+json">({ baseUrl: process.argv[2] });
const rows = { y_true: [3, 5, 8], y_pred: [2.5, 5, 10] };

const scored = await sqerr.POST("/v1/score", { body: rows });
assert.equal(scored.data?.sse, 4.25);

const shard = await sqerr.POST("/v1/summarize", { body: rows });
assert.ok(shard.data);
const summaries = [shard.data.summary, shard.data.summary];
const merged = await sqerr.POST("/v1/merge", { body: { summaries, max_rmse: 1 } });
assert.deepEqual([merged.data?.n, merged.data?.gate?.passed], [6, false]);

const refused = await sqerr.POST("/v1/score", { body: { ...rows, y_pred: [1, null, 3] } });
assert.equal(refused.error?.errors[0].pointer, "/y_pred/1");
console.log("The generated client works.");
