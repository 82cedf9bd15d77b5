// For check-report: lists what is wrong with the layout in each frame of the page.

function boxOf(element) {
  return element.getBoundingClientRect();
}

function textBoxes(element) {
  const range = element.ownerDocument.createRange();
  range.selectNodeContents(element);
  return [...range.getClientRects()].filter((box) => box.width > 0);
}

function overlap(a, b) {
  const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
  const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
  return across > -2 && down > 0;
}

function* faultsOf(page, view) {
  const all = (selector, within = page) => [...within.querySelectorAll(selector)];
  const width = page.documentElement.clientWidth;
  if (page.documentElement.scrollWidth > width) yield "the page scrolls sideways";

  for (const element of all("p, li, td, dd, h1, figcaption, .x-title, .y-title, .x-ticks span")) {
    if (textBoxes(element).some((box) => box.left < 0 || box.right > width + 0.5)) {
      yield `text runs off the page: ${element.textContent.trim().slice(0, 40)}`;
    }
  }
  for (const axis of all(".x-ticks, .y-ticks")) {
    const labels = all("span", axis).filter((label) => boxOf(label).width);
    if (!labels.length) yield "an axis has no label";
    for (let at = 1; at < labels.length; at++) {
      if (overlap(boxOf(labels[at - 1]), boxOf(labels[at]))) {
        yield `axis labels overlap at ${labels[at].textContent}`;
      }
    }
  }
  for (const cell of all("td")) {
    const box = boxOf(cell);
    if (cell.textContent.trim() && !box.width) yield `a column vanished: ${cell.dataset.title}`;
    if (textBoxes(cell).some((text) => text.right > box.right + 1)) {
      yield `text runs out of its cell: ${cell.dataset.title}`;
    }
  }
  for (const label of all("td.label:first-child bdi")) {
    const lines = new Set(textBoxes(label).map((box) => Math.round(box.bottom)));
    const hasRoom = all(".label", label.closest("tr")).length < 3;
    if (hasRoom && /^[\w-]{1,36}$/.test(label.textContent) && lines.size > 1) yield "an id is broken";
  }
  for (const chart of all(".chart > svg, td.plot")) {
    if (boxOf(chart).width < 120) yield "a chart is squashed";
  }
  for (const link of all("a")) {
    if (!page.querySelector(link.getAttribute("href"))) yield `a dead link: ${link.textContent}`;
  }
  if (view === "notebook") {
    const style = (selector) => page.defaultView.getComputedStyle(page.querySelector(selector));
    if (style("#host").fontSize !== "21px") yield "the report's styles leak";
    if (style("td").color !== style("body").color) yield "the text ignores the theme's colour";
  }
}

addEventListener("load", () => {
  const faults = [...document.querySelectorAll("iframe")].flatMap((frame) =>
    [...faultsOf(frame.contentDocument, frame.name)].map((fault) => `${frame.name}: ${fault}`),
  );
  const answer = document.createElement("pre");
  answer.id = "faults";
  answer.textContent = JSON.stringify([...new Set(faults)]);
  document.body.replaceChildren(answer);
});
