// Uses the docs page on a phone, as a visitor would. scripts/check-docs and scripts/check-proxy run it.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { answer, browser, choose, fill, open, page, reportSays, settled, submit, textOf, token, url } from "./docs-visitor.mjs";

const MOST_TABS = 16;

function file(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, "latin1");
  return path;
}

function assertInView(selector) {
  return page.waitForFunction((selector) => {
    const { top, bottom } = document.querySelector(selector).getBoundingClientRect();
    return top >= 0 && bottom > top && bottom <= innerHeight + 1;
  }, selector, { timeout: 3000 });
}

const focused = () => page.evaluate(() => document.activeElement.name || document.activeElement.id);
const listed = () => page.locator("#files bdi").allTextContents();

if (token) {
  await page.goto(url);
  await page.locator("#page .opblock").first().waitFor();
  await choose(file("early.csv", "a,b\n1,2\n"));
  assert.match(await textOf("#problem"), /token/);
}

// The keyboard alone leads to a first report.
await open();
await assertInView("#picker");
await page.locator("#picker").focus();
await choose(file("first.csv", "id,sold,guess\n1,3,10\n2,5,12\n"));
await assertInView("#run");
for (let presses = 1; (await focused()) !== "run"; presses++) {
  assert.ok(presses <= MOST_TABS, "the button is near");
  await page.keyboard.press("Tab");
  await page.keyboard.type({ y_true: "sold", y_pred: "guess" }[await focused()] ?? "");
}
await page.keyboard.press("Enter");
await reportSays("guess has an RMSE of 7 on 2 rows.");

// Back leads to the form, also after a link in the report and a second report.
await submit();
await reportSays("Worst rows");
await page.locator("iframe").evaluate((frame) => frame.contentDocument.querySelector("nav a").click());
await page.evaluate(() => history.back());
await page.waitForFunction(() => !history.state.isAtAnswer);
await assertInView("#run");
await reportSays("guess has an RMSE of 7 on 2 rows.");

// A page that loads anew, as it may on a return to it, needs only its files again.
await page.reload();
await page.locator("#page .opblock").first().waitFor();
await choose("first.csv");
assert.equal(JSON.parse(await answer()).scores.rmse, 7);

// The file that is shown is the file that is sent, and a report goes when its files change.
await open();
await choose("first.csv");
await choose(file("second.csv", "id;sold;<b>guess\n1;3;5\n2;5;7\n"));
await page.getByRole("button", { name: "Remove first.csv" }).click();
await settled();
assert.deepEqual(await listed(), ["second.csv"]);

// A refusal is in view, and leads to the field that it names.
await fill("y_true", "sold");
await submit();
assert.match(await textOf("#problem"), /there is no column 'y_pred'/);
await assertInView("#problem");
await page.locator("#problem button").first().click();
assert.equal(await focused(), "y_pred");
await fill("y_pred", "<b>guess");
await submit();
await reportSays("<b>guess has an RMSE of 2 on 2 rows.");
await reportSays("in second.csv");
assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

// Files of one name both stay, and a file's name gives it no role.
await fill("encoding", "cp1252");
await choose(file("a/reference.csv", "key,pr\xe9vu\n2,8\n1,6\n"));
assert.ok(await page.locator("iframe").isHidden());
await choose(file("b/reference.csv", "key,pr\xe9vu\n1,7\n2,9\n"));
assert.equal((await listed()).length, 3);
await fill("on", { typed: "id=key" });
await fill("y_pred", "reference.prévu");
await fill("baseline", "reference_2.prévu");
const { comparison } = JSON.parse(await answer());
assert.deepEqual([comparison.mse, comparison.baseline_mse], [9, 16]);

// An output that lacks a partner is refused, and takes no other's.
await open();
await choose(file("outputs.csv", "a,b,c,d\n1,2,3,4\n2,4,6,9\n"));
await fill("y_true", ["a", ""]);
await fill("y_pred", ["", "d"]);
await submit();
assert.match(await textOf("#problem"), /name is empty/);

// The JSON calls below use the same token.
await page.locator("#operations-operations-evaluate .opblock-summary-control").click();
await page.waitForTimeout(1000); // the page takes up its example only after a pause
await page.getByRole("button", { name: "Execute" }).click();
await page.locator(".live-responses-table").getByText('"scores"').waitFor();
assert.equal(await page.locator("[data-param-name]").count(), 0);
await browser.close();
