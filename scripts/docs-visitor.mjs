// Opens the docs page in a browser, with the steps that a visitor takes there.
import assert from "node:assert/strict";
import { chromium, firefox } from "playwright-core";

export const [url, executablePath, token = ""] = process.argv.slice(2);
export const browser = await (executablePath.includes("firefox")
  ? firefox.launch({ executablePath, channel: "moz-firefox" })
  : chromium.launch({ executablePath, args: ["--disable-quic", "--disable-gpu"] }));
export const page = await browser.newPage({ viewport: { width: 390, height: 800 } });
page.on("request", (sent) => assert.match(sent.url(), new RegExp(`^(${url}|data:|blob:|about:)`)));
page.on("pageerror", assert.ifError);

export const settled = () => page.locator("form:not([aria-busy])").waitFor();
export const textOf = (selector) => page.locator(selector).textContent();

// Starts with an empty form.
export async function open() {
  await page.goto("about:blank");
  await page.goto(url);
  await page.locator("#page .opblock").first().waitFor();
  if (token) await page.locator("#token").fill(token);
}

export async function choose(...paths) {
  await page.locator("#picker").setInputFiles(paths);
  await settled();
}

async function unfolded(control) {
  const step = page.locator("details:not([open])", { has: control });
  if (await step.count()) await step.locator("summary").click();
  return control;
}

export async function use(name, value) {
  await (await unfolded(page.getByLabel(`Use of ${name}`))).selectOption(value);
  await settled();
}

// Gives a field its values in turn. A list must offer each, unless it is `{ typed }`.
export async function fill(name, values) {
  const controls = await unfolded(page.locator(`:is(input, select)[name=${name}]`));
  for (const [at, value] of [values].flat().entries()) {
    if (at === (await controls.count())) await page.getByRole("button", { name: "Add an output" }).click();
    const control = controls.nth(at);
    if (value.typed) await control.selectOption({ label: "Type a name or a number…" });
    const type = await control.evaluate((each) => each.type);
    if (type === "checkbox") await control.setChecked(value);
    else if (type === "text") await control.fill(value.typed ?? value).then(() => control.blur());
    else await control.selectOption(value);
    await settled();
  }
}

export async function submit() {
  await page.getByRole("button", { name: "Show the report" }).click();
  await page.locator("#answer:not([hidden]), #problem:not(:empty)").waitFor();
}

// Returns the answer that the page offers to save.
export async function answer() {
  await submit();
  assert.equal(await textOf("#problem"), "");
  return page.locator("#save-json").evaluate(async (link) => (await fetch(link.href)).text());
}

export function reportSays(text) {
  const says = (text) => document.querySelector("iframe")?.contentDocument.body?.innerText.includes(text);
  return page.waitForFunction(says, text, { timeout: 10_000 });
}
