// Uses the docs page as a visitor would. scripts/check-proxy runs it.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [url, executablePath] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-quic", "--disable-gpu"] });
const page = await browser.newPage({ viewport: { width: 390, height: 800 }, isMobile: true });
page.on("request", (sent) => assert.match(sent.url(), new RegExp(`^(${url}|data:|blob:)`)));

async function execute() {
  await page.waitForTimeout(1000); // the page takes up what was typed only after a pause
  const response = page.waitForResponse(/\/v1\//);
  await page.getByRole("button", { name: "Execute" }).click();
  const answer = await response;
  assert.ok(answer.ok(), `${answer.url()}: ${await answer.text()}`);
  return answer.json();
}

async function upload(files) {
  for (const [name, text] of Object.entries(files)) {
    await page.locator("[data-property-name=files] .json-schema-form-item-add").click();
    const file = { name, mimeType: "application/vnd.ms-excel", buffer: Buffer.from(text) };
    await page.locator("input[type=file]").last().setInputFiles(file);
  }
}

await page.goto(url);
await page.locator("#operations-operations-evaluate .opblock-summary-control").click();
assert.ok((await execute()).scores.mse > 0);
assert.equal(await page.locator("[data-param-name]").count(), 0);
assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);

await page.getByRole("link", { name: "Upload tables" }).click();
await page.locator("#operations-operations-score .opblock-summary-control").click();
await upload({ "labels.csv": "id,y_true,guess\n1,3,3\n2,5,7\n" });
await page.locator("[data-param-name=y_pred] .json-schema-form-item-add").click();
await page.locator("[data-param-name=y_pred] input").fill("guess");
assert.equal((await execute()).mse, 2);

await upload({ "new.csv": "id,guess\n2,5\n1,7\n" });
await page.locator("[data-param-name=y_pred] input").fill("new.guess");
await page.locator("[data-param-name=on] .json-schema-form-item-add").click();
await page.locator("[data-param-name=on] input").fill("id");
assert.equal((await execute()).mse, 8);
await browser.close();
