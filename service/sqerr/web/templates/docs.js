const $ = (selector) => document.querySelector(selector);
const spec = await (await fetch(root + "openapi.json")).json();
// It goes with each file, and not in the query.
const encoding = { name: "encoding", description: "Of text files, such as cp1252.", schema: {} };

let files = []; // the list that is shown is the list that is sent
let tables = [];
const values = new Map(); // of each field, so that they outlast a change of file or operation
const latest = {}; // the request to each purpose. A newer one aborts it.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function authorization() {
  const bytes = new TextEncoder().encode($("#token").value.trim());
  return bytes.length ? { Authorization: "Bearer " + String.fromCharCode(...bytes) } : {};
}

// Returns the answer as a blob, or shows why there is none.
async function send(purpose, path, query) {
  latest[purpose]?.abort();
  const { signal } = (latest[purpose] = new AbortController());
  const [charset = "utf-8"] = values.get("encoding") ?? [];
  const body = new FormData();
  for (const file of files) {
    body.append("files", new Blob([file], { type: `application/octet-stream; charset=${charset}` }), file.name);
  }
  const headers = { Accept: "text/html", ...authorization() };
  try {
    const address = `${root}${path}?${new URLSearchParams(query)}`;
    const response = await fetch(address, { method: "POST", headers, body, signal });
    if (response.ok) return await response.blob();
    const { detail } = await response.json();
    const named = detail.match(/(?<=[`/])\w+/g) ?? [];
    $("details").open ||= named.some((name) => $(`#options [name="${name}"]`));
    showProblem(response.status === 401 ? "Enter the service's token above." : detail);
  } catch {
    if (signal.aborted) return;
    showProblem("No answer from sqerr. If a file has changed, choose it again.");
  }
}

function showProblem(text) {
  $("#problem").textContent = text;
  $("#problem").scrollIntoView({ block: "nearest" });
}

function clearReport() {
  latest.report?.abort();
  URL.revokeObjectURL($("#save").href);
  $("iframe").hidden = $("#save").hidden = true;
  $("#problem").textContent = "";
}

async function showFiles(chosen) {
  files = chosen;
  clearReport();
  $("#files").replaceChildren(...files.map((file) => {
    const onclick = () => showFiles(files.filter((other) => other !== file));
    const remove = element("button", { type: "button", ariaLabel: `Remove ${file.name}`, onclick }, "Remove");
    return element("li", {}, element("bdi", {}, file.name), " ", remove);
  }));
  latest.columns?.abort();
  const delimiter = (values.get("delimiter") ?? []).map((value) => ["delimiter", value]);
  const answer = files.length && (await send("columns", "docs/columns", delimiter));
  const found = answer ? JSON.parse(await answer.text()) : [];
  if (files === chosen) {
    tables = found;
    showFields();
  }
}

function columnNames() {
  const [main, ...others] = tables;
  const joined = values.get("on")?.length || values.get("by_position")?.includes("true") ? others : [];
  const theirs = joined.flatMap(({ name, columns }) => columns.map((column) => `${name}.${column}`));
  return [...(main?.columns ?? []), ...theirs].filter(Boolean);
}

function field({ name, description, schema }, columns) {
  const choices = columns ?? schema.enum ?? (schema.type === "boolean" ? ["true", "false"] : null);
  const own = values.get(name) ?? (columns?.includes(name) ? [name] : []);
  const hint = element("small", {}, description.replace("Tables only. ", "").replaceAll("`", ""));
  if (columns && schema.type === "array") {
    const boxes = columns.map((value) => {
      const box = element("input", { type: "checkbox", name, value, checked: own.includes(value) });
      return element("label", {}, box, value);
    });
    const list = element("div", { className: "choices" }, ...boxes);
    return element("fieldset", {}, element("legend", {}, name), list, hint);
  }
  const options = ["", ...(choices ?? [])].map((value) => new Option(value, value, false, own.includes(value)));
  const input = choices
    ? element("select", { name }, ...options)
    : element(schema.type === "array" ? "textarea" : "input", { name, value: own.join("\n") });
  if (input.type === "textarea") input.placeholder = "One on each line";
  return element("label", {}, name, input, hint);
}

function showColumns() {
  const { parameters, columns, properties } = operation();
  const fields = parameters.filter(({ name }) => tables.length && columns.includes(name));
  const described = fields.map((each) => ({ ...each, description: properties[each.name].description }));
  $("#columns").replaceChildren(...described.map((each) => field(each, columnNames())));
}

function showFields() {
  const { summary, parameters, columns } = operation();
  const options = parameters.filter(({ name }) => !columns.includes(name));
  $("#summary").textContent = summary;
  $("#options").replaceChildren(...[...options, encoding].map((each) => field(each)));
  showColumns();
}

function operation() {
  const { name, columns } = forms[$("#operation").selectedIndex];
  const { post } = spec.paths[`/v1/${name}`];
  const request = post.requestBody.content["application/json"].schema.$ref.split("/").pop();
  return { ...post, name, columns, properties: spec.components.schemas[request].properties };
}

// Returns the form's fields as pairs of a name and a value.
function entered() {
  const pairs = [...new FormData($("form"))];
  return pairs.flatMap(([name, text]) => {
    const isList = $("form").elements[name].type === "textarea";
    return (isList ? text.split(/\r?\n/) : [text]).filter(Boolean).map((value) => [name, value]);
  });
}

$("#token").value = sessionStorage.getItem("token") ?? "";
$("#token").oninput = () => sessionStorage.setItem("token", $("#token").value);
$("#operation").append(...forms.map(({ name }) => new Option(name)));

$("form").onchange = ({ target }) => {
  const { id, name } = target;
  clearReport();
  if (name) values.set(name, entered().filter(([key]) => key === name).map(([, value]) => value));
  if (id === "picker") {
    const added = [...target.files];
    target.value = "";
    showFiles([...files.filter((file) => !added.some((each) => each.name === file.name)), ...added]);
  } else if (["encoding", "delimiter"].includes(name) || (id === "token" && !tables.length)) {
    showFiles([...files]);
  } else if (id === "operation") {
    showFields();
  } else if (["on", "by_position"].includes(name)) {
    showColumns();
  }
};

$("form").onsubmit = async (event) => {
  event.preventDefault();
  clearReport();
  if (!files.length) return $("#picker").click();
  const { name } = operation();
  $("#run").textContent = "Working…";
  const answer = await send("report", `v1/${name}`, entered().filter(([key]) => key !== "encoding"));
  $("#run").textContent = "Show the report";
  if (!answer) return;
  $("#save").download = `${name}.${answer.type.includes("html") ? "html" : "json"}`;
  $("iframe").src = $("#save").href = URL.createObjectURL(answer);
  $("iframe").hidden = $("#save").hidden = false;
};

$("iframe").onload = ({ target }) => {
  const page = target.contentDocument.body;
  new ResizeObserver(() => (target.style.height = `${page.offsetHeight + 40}px`)).observe(page);
  target.scrollIntoView();
};

showFields();

// Tables have the form above, and their query parameters would bury an operation's JSON body.
const forJson = structuredClone(spec);
for (const { post } of Object.values(forJson.paths).filter((path) => path.post)) {
  post.requestBody.content = { "application/json": post.requestBody.content["application/json"] };
  post.parameters = [];
}
delete forJson.components.securitySchemes;
SwaggerUIBundle({
  dom_id: "#page",
  spec: { ...forJson, security: [], servers: [{ url: root.slice(0, -1) }] },
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, ...authorization() } }),
});
