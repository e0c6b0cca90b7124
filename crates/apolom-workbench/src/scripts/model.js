// The Model tab: walking, searching, picking and mapping.

import { alone, around, coalesced, element, field, onClick } from "./dom.js";
import { ask } from "./server.js";
import { go, memory, place, remember, settle } from "./state.js";
import { frameDrawing } from "./viewport.js";
import { onFilesChange } from "./watch.js";

/** @type {(data: DOMStringMap) => import("./state.js").Place["picked"]} */
const portIn = (data) => (data.port ? { block: Number(data.block), port: data.port } : undefined);

const search = coalesced(() => ask("search", { text: memory().search }));

async function showCard() {
  const { picked, model } = place();
  for (const line of element("diagram").querySelectorAll(".signal")) {
    const data = /** @type {SVGElement} */ (line).dataset;
    line.classList.toggle("picked", Number(data.block) === picked?.block && data.port === picked?.port);
  }
  if (picked) {
    await ask("pick", { ...picked, model, case: memory().plottedCase }, () => place().picked === picked);
    element("picked").scrollIntoView({ block: "nearest" });
  } else {
    element("picked").replaceChildren();
  }
}

function focusCard() {
  element("picked").querySelector("input")?.select();
  /** @type {HTMLElement | null} */ (element("picked").querySelector("input, button, select"))?.focus();
}

/**
 * `looksAgain` has the server look for the files that the model lacked.
 * @type {(looksAgain?: boolean) => Promise<void>}
 */
export async function showModel(looksAgain = false) {
  const { system, found, path, model } = place();
  const values = await ask("show", { system, found, path, model, looks_again: looksAgain });
  if (!values?.model) return;
  const isRenumbered = values.model !== model;
  if (isRenumbered) settle({ found: undefined, picked: undefined });
  settle({ model: values.model, system: Number(values.system), path: values.path });
  frameDrawing();
  const isSearchShown = !isRenumbered && element("found").hasChildNodes();
  await Promise.all([showCard(), memory().search && !isSearchShown && search()]);
}

/** @type {(data: DOMStringMap) => Promise<void>} */
async function open(data) {
  const found = data.found ? Number(data.found) : undefined;
  await go({ system: Number(data.open), path: "", found, picked: portIn(data), visit: Date.now() });
  if (data.port) focusCard();
}

/** @type {(action: string, fields?: object) => Promise<void>} */
const editMapping = (action, fields) =>
  alone(async () => {
    if (!(await ask(action, fields))) return;
    element("found").replaceChildren();
    await showModel();
    // The button that was pressed is gone.
    (document.getElementById("undo") ?? element("diagram")).focus({ preventScroll: true });
  });

onClick("[data-open]", (target) => open(target.dataset));
onClick("g[data-port]", async (line) => {
  settle({ picked: portIn(line.dataset) });
  await showCard();
  focusCard();
});
onClick("[data-shut]", async (block) => {
  settle({ picked: undefined });
  await showCard();
  await ask("explain", { block: Number(block.dataset.shut), model: place().model });
  element("picked").scrollIntoView({ block: "nearest" });
});
onClick("[data-unmap]", (button) => editMapping("unmap", { name: button.dataset.unmap }));
onClick("#undo", () => editMapping("undo"));

element("picked").addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  editMapping("map", { ...portIn(form.dataset), name: new FormData(form).get("name"), model: place().model });
});
element("picked").addEventListener("change", (event) => {
  if (!around(event, "#plotted")) return;
  remember({ plottedCase: field("plotted").value });
  showCard();
});
element("picked").addEventListener("keydown", (event) => {
  const line = /** @type {SVGElement | null} */ (element("diagram").querySelector(".picked[tabindex]"));
  if (event.key === "Escape") line?.focus();
});
element("diagram").addEventListener("keydown", (event) => {
  const parent = [...element("trail").querySelectorAll("button")].at(-2);
  if (event.key === "Backspace" && parent) open(parent.dataset);
});
onFilesChange("model", () => {
  const { picked, model } = place();
  const isPlotted = () => place().picked === picked && document.getElementById("plotted") !== null;
  // The card is left alone while a name is typed into it.
  const isWanted = () => isPlotted() && !document.activeElement?.closest("#map");
  return isPlotted() && ask("pick", { ...picked, model, case: memory().plottedCase }, isWanted);
});
field("search").value = memory().search;
field("search").addEventListener("input", () => {
  remember({ search: field("search").value });
  search();
});
