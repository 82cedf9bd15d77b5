// Uses the docs page as a visitor would. scripts/check-docs and scripts/check-proxy run it.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [url, executablePath, token = ""] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-quic", "--disable-gpu"] });
const page = await browser.newPage({ viewport: { width: 390, height: 800 }, isMobile: true });
page.on("request", (sent) => assert.match(sent.url(), new RegExp(`^(${url}|data:|blob:)`)));
page.on("pageerror", assert.ifError);
const report = page.frameLocator("iframe");

// A field that takes several columns has a box for each.
async function pick(name, column) {
  const field = page.locator(`[name=${name}]`);
  if ((await field.first().getAttribute("type")) !== "checkbox") return field.selectOption(column);
  for (const box of await field.all()) await box.setChecked((await box.inputValue()) === column);
}

async function readingColumns(action) {
  await Promise.all([page.waitForResponse(/docs\/columns/), action()]);
  await page.waitForTimeout(200); // the fields are drawn after the answer
}

function choose(name, text) {
  const file = { name, mimeType: "application/vnd.ms-excel", buffer: Buffer.from(text, "latin1") };
  return readingColumns(() => page.locator("#picker").setInputFiles(file));
}

async function expectReport(text) {
  await page.getByRole("button", { name: "Show the report" }).click();
  await report.getByText(text).first().waitFor({ timeout: 10_000 });
}

await page.goto(url);
await page.locator("#page .opblock").first().waitFor();
assert.ok((await page.locator("#picker").boundingBox()).y < 300, "the file picker comes first");
if (token) {
  await choose("early.csv", "a,b\n1,2\n");
  assert.match(await page.getByRole("alert").textContent(), /token/);
  await page.locator("#token").fill(token);
  await page.reload();
  await page.locator("#page .opblock").first().waitFor();
}

// The file that is shown is the file that is sent, also after another was removed.
await choose("first.csv", "id,sold,<b>guess\n1,3,10\n2,5,12\n");
await choose("second.csv", "id;sold;<b>guess\n1;3;5\n2;5;7\n");
await readingColumns(() => page.getByRole("button", { name: "Remove first.csv" }).click());
assert.deepEqual(await page.locator("#files bdi").allTextContents(), ["second.csv"]);

// A refusal is in view, and opens the options only if it names one.
await pick("y_true", "sold");
await page.getByRole("button", { name: "Show the report" }).click();
const refusal = await page.getByText("there is no column 'y_pred'").boundingBox();
assert.ok(refusal.y >= 0 && refusal.y + refusal.height <= 801, "the refusal is in view");
await pick("y_pred", "<b>guess");
await expectReport("<b>guess has an RMSE of 2 on 2 rows.");
await report.getByText("in second.csv").waitFor();
assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);

// A report goes when its files change. A later file is joined, in the encoding that is named.
await page.getByText("Options", { exact: true }).click();
await page.locator("[name=encoding]").fill("cp1252");
await readingColumns(() => page.locator("[name=encoding]").blur());
await choose("new.csv", "id,pr\xe9vu\n2,8\n1,6\n");
assert.ok(await page.locator("iframe").isHidden());
await page.locator("[name=on]").fill("id");
await page.locator("[name=on]").blur();
await pick("y_pred", "new.prévu");
await expectReport("has an RMSE of 3 on 2 rows.");

await page.locator("#operation").selectOption("ols");
await pick("y", "sold");
await pick("x", "new.prévu");
await expectReport("The fit explains 100.0% of the variance of sold.");

// The JSON calls below use the same token.
await page.locator("#operations-operations-evaluate .opblock-summary-control").click();
await page.waitForTimeout(1000); // the page takes up its example only after a pause
const answer = page.waitForResponse(/\/v1\/evaluate$/);
await page.getByRole("button", { name: "Execute" }).click();
assert.ok((await (await answer).json()).scores.mse > 0);
assert.equal(await page.locator("[data-param-name]").count(), 0);
await browser.close();
