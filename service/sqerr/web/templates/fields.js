// Draws the fields that the service lays out, and reads back what was chosen in them.
const $ = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Users' text only ever becomes a property or a text node.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function button(text, onclick, ariaLabel = null) {
  return element("button", { type: "button", onclick, ariaLabel }, text);
}

// Returns the input for one value. A list of columns also lets one type, as for a number or a=b.
function control(field, value, offered) {
  const { name } = field;
  const typed = () => element("input", { name, value, placeholder: field.default ?? "", autocapitalize: "off", spellcheck: false });
  const ofColumns = typeof field.choices === "string";
  const choices = ofColumns ? offered[field.choices] : field.choices;
  if (!choices) return typed();
  // A value that is no longer on offer stays, so that the service refuses it and it is not lost.
  const values = [...new Set([...choices, value])].filter((each) => each && each !== field.default);
  const select = element("select", { name }, new Option(field.default ?? "", ""));
  select.append(...values.map((each) => new Option(each, each, false, each === value)));
  if (!ofColumns) return select;
  select.append(new Option("Type a name or a number…", ""));
  select.onchange = (event) => {
    if (select.selectedIndex < select.length - 1) return;
    event.stopPropagation();
    value = "";
    const input = Object.assign(typed(), { ariaLabel: select.ariaLabel });
    select.replaceWith(input);
    input.focus();
    input.dispatchEvent(new Event("change", { bubbles: true }));
  };
  return select;
}

function drawField(field, values, offered) {
  const { name } = field;
  const hint = element("small", {}, field.hint);
  if (field.is_switch) {
    const checked = values.length ? values[0] === "true" : field.default;
    return element("label", {}, element("input", { type: "checkbox", name, checked }), name, hint);
  }
  if (!field.is_list) return element("label", {}, name, control(field, values[0] ?? "", offered), hint);
  // A list keeps the order in which it was filled, and always ends in an empty place.
  const list = element("fieldset", {}, element("legend", {}, name), hint);
  const add = (value) => hint.before(Object.assign(control(field, value, offered), { ariaLabel: `${name} ${list.elements.length + 1}` }));
  [...values.filter(Boolean), ""].forEach(add);
  list.oninput = () => hint.previousSibling.value && add("");
  return list;
}

// Each output has a row, which pairs its target with its predictions.
function drawOutputs(fields, valuesOf, offered) {
  const rows = element("div");
  const add = (at) => {
    const draw = (field) => drawField({ ...field, is_list: false, hint: at ? "" : field.hint }, [valuesOf(field)[at] ?? ""], offered);
    const grid = (own) => element("div", { className: "fields" }, ...own.map(draw));
    const folded = fields.filter((field) => field.is_folded);
    const state = { hidden: !folded.length, open: folded.some((field) => valuesOf(field)[at]) };
    const rest = element("details", state, element("summary", {}, folded.map((field) => field.name).join(", ")), grid(folded));
    const legend = element("legend", { hidden: !at }, `Output ${at + 1}`);
    rows.append(element("fieldset", {}, legend, grid(fields.filter((field) => !field.is_folded)), rest));
  };
  const count = Math.max(1, ...fields.map((field) => valuesOf(field).length));
  for (let at = 0; at < count; at++) add(at);
  const more = button("Add an output", () => {
    add(rows.children.length);
    rows.lastChild.elements[0].focus();
  });
  return fields.length ? [rows, more] : [];
}

// Returns the values that a field shows. A gap in an output stays, or later pairs would shift.
function shownIn(field) {
  const inputs = all(`#steps [name="${field.name}"]`);
  if (field.is_switch) return inputs.filter((box) => box.checked !== field.default).map((box) => `${box.checked}`);
  const values = inputs.map((input) => input.value);
  if (!field.is_by_output) return values.filter(Boolean);
  const isUsed = all("#outputs fieldset").map((row) => [...row.elements].some((input) => input.value));
  return values.slice(0, values.findLastIndex(Boolean) + 1).filter((_, at) => isUsed[at]);
}
