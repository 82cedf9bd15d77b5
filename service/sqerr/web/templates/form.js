// Keeps the files and the choices, and asks the service about them.
const FEW_FILES = 5; // more are folded away
const NO_COLUMNS = { uses: {}, stored: [], columns: [] };

let files = []; // each with its name, its content and any use that was chosen for it
let values = {}; // by field, so that they outlast a change of files or job
let offered = NO_COLUMNS;
const latest = {}; // the request to each route. A newer one aborts it.

const layout = () => layouts[$("#operation").selectedIndex];

function authorization() {
  const bytes = new TextEncoder().encode($("#token").value.trim());
  return bytes.length ? { Authorization: "Bearer " + String.fromCharCode(...bytes) } : {};
}

// Returns the service's answer, or shows why there is none.
async function send(route, fields) {
  latest[route]?.abort();
  const { signal } = (latest[route] = new AbortController());
  const body = new FormData();
  for (const { name, content, use } of files) {
    body.append(use ?? "files", new Blob([content]), name.replaceAll("\\", "\\\\")); // a browser leaves them unescaped
  }
  const query = new URLSearchParams(fields.flatMap((field) => shownIn(field).map((value) => [field.name, value])));
  try {
    const address = `${root}docs/${layout().name}/${route}?${query}`;
    const response = await fetch(address, { method: "POST", headers: authorization(), body, signal });
    const answer = await response.json();
    if (response.ok) return answer;
    $("#asks-token").hidden &&= response.status !== 401;
    showProblem(response.status === 401 ? "Enter the service's `token`." : withItsField(answer));
  } catch {
    if (!signal.aborted) showProblem("No answer from sqerr. If a file has changed, remove it and choose it again.");
  }
}

// A fault in a file names its line and column, but not the field that asked for that column.
function withItsField({ detail, errors }) {
  const name = errors[0]?.pointer.split("/")[1];
  const isUnnamed = !detail.startsWith("/") && layout().fields.some((field) => field.name === name);
  return isUnnamed ? `${detail} See \`${name}\`.` : detail;
}

// Each field that the problem names becomes a button that leads to it.
function showProblem(text) {
  const pieces = text.split(/(`\w+`|^\/\w+(?=[:/])|--[a-z-]+)/).map((piece, at) => {
    const name = piece.replace(/^\W+|`$/g, "").replaceAll("-", "_");
    const isOfFiles = ["data", "join", "history", "reference"].includes(name);
    const find = () => $(isOfFiles ? "#files select" : `form [name="${name}"], input#${name}`);
    if (at % 2 === 0 || !/^[a-z]/.test(name) || !find()) return piece;
    return button(name, () => {
      find().closest("details")?.setAttribute("open", "");
      find().focus();
    });
  });
  $("#problem").replaceChildren(...pieces);
}

function clearAnswer() {
  latest.answer?.abort();
  $("#answer").hidden = true;
  $("#problem").textContent = "";
}

// Draws anew, and leaves the focus on what takes the place of the element that had it.
function keepingFocus(draw) {
  const { name, ariaLabel } = document.activeElement;
  const alike = () => all("form :is(input, select, button)").filter((each) => each.name === name && each.ariaLabel === ariaLabel);
  const at = alike().indexOf(document.activeElement);
  draw();
  alike()[at]?.focus({ preventScroll: true });
}

function drawFiles() {
  $("#files").hidden = $("#steps").hidden = !files.length;
  $("#files summary").textContent = files.length > 1 ? `What each of the ${files.length} files is for` : `File: ${files[0]?.name}`;
  $("#files ul").replaceChildren(...files.map((file) => {
    const { uses } = layout();
    const options = Object.entries(uses).sort().map(([use, title]) => new Option(title, use));
    const select = element("select", { ariaLabel: `Use of ${file.name}` }, ...options);
    select.value = file.use in uses ? file.use : offered.uses[file.name];
    select.onchange = () => (file.use = select.value);
    const remove = () => {
      files = files.filter((other) => other !== file);
      $("#picker").focus();
      changed(true);
    };
    const alias = file.name === file.content.name ? "" : element("small", {}, "Renamed: another file has its name, and is still in use. To replace that one, remove it. For the command, save this one under its new name.");
    return element("li", {}, element("span", {}, element("bdi", {}, file.name), alias), select, button("Remove", remove, `Remove ${file.name}`));
  }));
}

// With `onlyColumns`, the fields that offer none are left as they are, as one may be typed in.
function drawFields(onlyColumns) {
  const valuesOf = ({ name, is_required }) => values[name] ?? (is_required && offered.columns.includes(name) ? [name] : []);
  const { fields, summary, scored_title } = layout();
  $("#scored h2").textContent = scored_title;
  $("#summary").textContent = summary;
  $("#outputs").replaceChildren(...drawOutputs(fields.filter((field) => field.is_by_output), valuesOf, offered));
  for (const step of $("#steps").children) {
    const own = fields.filter((field) => field.step === step.id);
    const grid = step.lastChild;
    const plain = own.filter((field) => !field.is_by_output);
    step.hidden = !own.length;
    if (!onlyColumns) grid.replaceChildren(...plain.map(() => element("div")));
    plain.forEach((field, at) => {
      if (onlyColumns && (field.is_switch || typeof field.choices !== "string")) return;
      grid.children[at].replaceWith(drawField(field, valuesOf(field), offered));
    });
  }
  showWhatIsFolded();
}

// No choice acts unseen: a folded step names those that it holds.
function showWhatIsFolded() {
  for (const step of all("#steps > details")) {
    const chosen = layout().fields.filter((field) => field.step === step.id && shownIn(field).length);
    step.querySelector("span").textContent = chosen.length ? `: ${chosen.map((field) => field.name).join(", ")}` : "";
  }
}

async function askForColumns() {
  latest.columns?.abort();
  keepingFocus(drawFiles);
  $("form").ariaBusy = "true";
  const asking = files.length && send("columns", layout().fields.filter((field) => field.shapes_columns));
  const request = latest.columns;
  const found = files.length ? await asking : NO_COLUMNS;
  if (request !== latest.columns) return;
  const before = offered;
  offered = found ?? offered;
  keepingFocus(() => {
    drawFiles();
    if (`${[before.stored, before.columns]}` !== `${[offered.stored, offered.columns]}`) drawFields(true);
  });
  if (Object.values(offered.uses).some((use) => use.includes("join")) || (!found && files.length > 1)) $("#pairing").open = true;
  $("form").ariaBusy = null;
}

// The choices are kept with the page's entry in the history, for a return to it. Files cannot be.
const choices = () => ({ job: layout().name, values });

function changed(shapesColumns) {
  clearAnswer();
  showWhatIsFolded();
  history.replaceState(choices(), "");
  if (shapesColumns) askForColumns();
}

function addFiles(chosen) {
  for (const content of chosen) {
    let { name } = content;
    for (let count = 2; files.some((file) => file.name === name); count++) {
      name = content.name.replace(/(\.\w+)?(\.gz)?$/, `_${count}$&`);
    }
    files.push({ name, content });
  }
  files.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
  $("#files").open = files.length > 1 && files.length <= FEW_FILES;
}

function remember(name) {
  const field = layout().fields.find((each) => each.name === name);
  const related = layout().fields.filter((each) => each === field || (each.is_by_output && field?.is_by_output));
  for (const each of related) values[each.name] = shownIn(each);
  return field;
}

function offerDownload(link, text, type, name) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([text], { type: `${type}; charset=utf-8` }));
  link.download = name;
}

function showAnswer({ page, json, command, config }) {
  const { name } = layout();
  offerDownload($("#save-page"), page, "text/html", `${name}.html`);
  offerDownload($("#save-json"), json, "application/json", `${name}.json`);
  offerDownload($("#save-config"), config, "application/toml", "sqerr.toml");
  $("#command").textContent = command;
  $("#config").textContent = config;
  // A new frame each time, and no link followed in it: either would put a step in Back's way.
  const frame = element("iframe", { title: "The report", sandbox: "allow-same-origin", srcdoc: page });
  frame.onload = () => {
    const report = frame.contentDocument;
    new ResizeObserver(() => (frame.style.height = `${report.body.offsetHeight + 40}px`)).observe(report.body);
    report.addEventListener("click", (event) => {
      const link = event.target.closest("a");
      if (!link) return;
      event.preventDefault();
      report.getElementById(link.getAttribute("href").slice(1)).scrollIntoView();
    });
  };
  $("#report").replaceChildren(frame);
  $("#answer").hidden = false;
  // Back then leads from the report to the form.
  if (!history.state?.isAtAnswer) history.pushState({ ...choices(), isAtAnswer: true }, "");
  goToStep();
}

function goToStep() {
  const isAtAnswer = history.state?.isAtAnswer && !$("#answer").hidden;
  $(isAtAnswer ? "#answer" : "#run").focus({ preventScroll: true });
  $(isAtAnswer ? "#answer" : "main").scrollIntoView();
}

$("form").oninput = ({ target }) => {
  if (target.id === "token") sessionStorage.setItem("token", target.value);
  remember(target.name);
};

$("form").onchange = ({ target }) => {
  if (target.id === "picker") {
    addFiles(target.files);
    target.value = "";
  }
  if (target.id === "operation") drawFields(false);
  changed(remember(target.name)?.shapes_columns ?? true);
};

$("form").onsubmit = async (event) => {
  event.preventDefault();
  clearAnswer();
  if (!files.length) return $("#picker").click();
  $("#run").textContent = "Working…";
  const asking = send("answer", layout().fields);
  const request = latest.answer;
  const answer = await asking;
  if (request === latest.answer) $("#run").textContent = "Show the report";
  if (answer) showAnswer(answer);
};

// Another entry of this page takes over the choices as they are now.
history.scrollRestoration = "manual";
addEventListener("popstate", () => {
  history.replaceState({ ...history.state, ...choices() }, "");
  if (!location.hash) goToStep();
});

$("#token").value = sessionStorage.getItem("token") ?? "";
$("#operation").append(...layouts.map(({ name }) => new Option(name, name, false, name === history.state?.job)));
values = history.state?.values ?? {};
drawFields(false);
askForColumns();
