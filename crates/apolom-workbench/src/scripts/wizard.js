// The Rule Wizard tab.

import { alone, coalesced, element, field, onClick } from "./dom.js";
import { saveFirst } from "./editor.js";
import { ask, send, showError } from "./server.js";
import { memory, remember } from "./state.js";
import { watchFiles } from "./watch.js";

const form = /** @type {HTMLFormElement} */ (element("draft"));
const PLAIN_FIELDS = ["name", "description", "within", "during", "unit", "times"];
/** Only other signals or another phrase need other fields. Drawing them again at each key would move the cursor. */
let needsFields = true;
let isAdding = false;
/** That of the project's files, when the preview was made. It is empty if they had an error. */
let fingerprint = "";

/** @type {(name: string) => HTMLInputElement} */
const named = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

function readDraft() {
  const data = new FormData(form);
  /** @type {(part: string) => object} */
  const condition = (part) => ({
    signals: data.getAll(`${part}.signals`),
    behavior: data.get(`${part}.behavior`),
    arguments: data.getAll(`${part}.arguments`),
  });
  // Until the server has drawn the conditions, the remembered ones stand.
  const conditions = data.has("moment") ? { when: condition("when"), then: condition("then") } : {};
  remember({ draft: { ...memory().draft, ...Object.fromEntries(data), as_long_as: data.has("as_long_as"), ...conditions } });
}

function filterSignals() {
  const wanted = (named("filter")?.value ?? "").toLowerCase();
  for (const box of element("conditions").querySelectorAll(".choice input")) {
    const { checked, value, parentElement } = /** @type {HTMLInputElement} */ (box);
    if (parentElement) parentElement.hidden = !checked && !value.toLowerCase().includes(wanted);
  }
}

const preview = coalesced(async () => {
  const { draft, target } = memory();
  const isCurrent = () => draft === memory().draft && target === memory().target;
  const isWanted = (/** @type {string} */ id) => isCurrent() && (id === "preview" || needsFields);
  const values = await ask("wizard", { file: target, draft, adds: false }, isWanted);
  if (!isCurrent()) return;
  // The next try is with the first file, in case this one is gone.
  remember({ target: values?.file ?? 0 });
  fingerprint = values?.fingerprint ?? "";
  if (values) needsFields = false;
  else element("preview").replaceChildren();
  element("preview").classList.remove("dimmed");
  filterSignals();
});

export function showWizard() {
  needsFields = true;
  element("preview").classList.add("dimmed");
  return preview();
}

async function addRule() {
  if (!(await saveFirst("add the rule"))) return;
  await preview();
  isAdding = true;
  const values = await ask("wizard", { file: field("target").value, draft: memory().draft, adds: true });
  isAdding = false;
  if (!values) return;
  fingerprint = values.fingerprint;
  // A second rule needs another name.
  named("name").value = "";
  readDraft();
}

watchFiles("wizard", async (current) => {
  if (current === fingerprint || isAdding) return;
  // That look may have begun before a rule was added.
  const { values } = await send("fingerprint");
  if ((values.fingerprint ?? "") === fingerprint || isAdding) return;
  showError();
  await showWizard();
});

for (const name of PLAIN_FIELDS) named(name).value = String(memory().draft[name] ?? named(name).value);
named("as_long_as").checked = memory().draft.as_long_as === true;
readDraft();

onClick("#add", () => alone(addRule));
form.addEventListener("input", (event) => {
  const changed = /** @type {HTMLInputElement} */ (event.target);
  if (changed.id === "target") remember({ target: changed.value });
  needsFields ||= changed.id === "target" || changed.name.endsWith(".behavior");
  readDraft();
  filterSignals();
  element("preview").classList.add("dimmed");
  preview();
});
