// Sends what the user does to the server, and puts the HTML that comes back in place.

/** @typedef {{ html: Record<string, string>, values: Record<string, string>, error?: string }} Reply */

const token = new URLSearchParams(location.search).get("token") ?? "";
const state = { model: "", system: 0, file: 0, version: "", savedText: "" };

/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const editor = /** @type {HTMLTextAreaElement} */ (element("text"));
const draftForm = /** @type {HTMLFormElement} */ (element("draft"));
/**
 * How many requests of each action have been sent.
 * @type {Map<string, number>}
 */
const latestCalls = new Map();

/**
 * Gives nothing if the request failed, or a later one of its kind has been sent.
 * @param {string} action
 * @param {object} fields
 * @param {string[]} spared Elements to leave as they are.
 * @returns {Promise<Record<string, string> | undefined>}
 */
async function ask(action, fields = {}, spared = []) {
  const call = (latestCalls.get(action) ?? 0) + 1;
  latestCalls.set(action, call);
  const request = { method: "POST", headers: { "x-apolom-token": token }, body: JSON.stringify({ action, ...fields }) };
  /** @type {Reply} */
  const reply = await fetch("/api", request)
    .then((response) => response.json())
    .catch(() => ({ html: {}, values: {}, error: "The workbench does not answer. Is it still running?" }));
  if (latestCalls.get(action) !== call) return undefined;
  if (reply.error || action !== "lint") {
    element("error").textContent = reply.error ?? "";
    element("error").hidden = !reply.error;
  }
  for (const [id, html] of Object.entries(reply.html)) {
    if (!spared.includes(id)) element(id).innerHTML = html;
  }
  return reply.error ? undefined : reply.values;
}

/** @type {(work: () => unknown) => () => void} */
function debounced(work) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, 150);
  };
}

/**
 * Without a factor, fits the diagram to its pane.
 * @type {(factor?: number) => void}
 */
function scaleDiagram(factor) {
  const svg = element("diagram").querySelector("svg");
  if (!svg) return;
  const width = svg.width.baseVal.value;
  const height = svg.height.baseVal.value;
  const room = element("diagram");
  const fitted = Math.min((room.clientWidth - 30) / width, (room.clientHeight - 30) / height);
  const scale = factor ?? Math.min(Math.max(fitted, 0.6), 1.5);
  svg.setAttribute("width", String(width * scale));
  svg.setAttribute("height", String(height * scale));
}

/** @type {(system: number, found?: number) => Promise<void>} */
async function showSystem(system, found) {
  const values = await ask("show", { system, found, model: state.model });
  if (!values) return;
  state.model = values.model;
  state.system = Number(values.system);
  scaleDiagram();
  element("diagram").querySelector(".changed")?.scrollIntoView({ block: "center", inline: "center" });
}

/** @type {() => boolean} */
const isUnsaved = () => editor.value !== state.savedText;

/** @type {() => Promise<void>} */
async function loadSpec() {
  const values = await ask("load", { file: state.file });
  if (!values) return;
  state.version = values.version;
  state.savedText = values.text;
  if (editor.value !== values.text) editor.value = values.text;
  element("saved").textContent = "Saved";
}

/** @type {() => Promise<boolean>} */
async function saveSpec() {
  const text = editor.value;
  const values = await ask("save", { file: state.file, text, version: state.version });
  if (!values) return false;
  state.version = values.version;
  state.savedText = text;
  element("saved").textContent = isUnsaved() ? "Not saved" : "Saved";
  return true;
}

/**
 * Gives false if there are changes and they could not be saved.
 * @type {() => Promise<boolean>}
 */
async function saveChanges() {
  return isUnsaved() ? saveSpec() : true;
}

/** @type {(topic: string) => void} */
function filterHelp(topic) {
  const entries = /** @type {HTMLElement[]} */ ([...element("help").children]);
  const wanted = entries.filter((entry) => entry.dataset.name?.includes(topic.toLowerCase()));
  for (const entry of entries) entry.hidden = wanted.length > 0 && !wanted.includes(entry);
}

/** @type {() => void} */
function helpAtCursor() {
  const before = editor.value.slice(0, editor.selectionStart);
  const after = editor.value.slice(editor.selectionStart);
  const wordStart = before.slice(-40).match(/\w*$/)?.[0] ?? "";
  const wordEnd = after.match(/^\w*/)?.[0] ?? "";
  const word = wordStart + wordEnd;
  filterHelp(word.length > 2 ? word : "");
}

/** @type {(line: number) => void} */
function goToLine(line) {
  const lines = editor.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  editor.scrollTop = (editor.scrollHeight * (line - 5)) / lines.length;
}

/** @type {() => object} */
function readDraft() {
  const form = new FormData(draftForm);
  /** @type {(part: string) => object} */
  const condition = (part) => ({
    signals: form.getAll(`${part}.signals`),
    behavior: form.get(`${part}.behavior`) ?? "",
    arguments: form.getAll(`${part}.arguments`),
  });
  return {
    ...Object.fromEntries(form),
    as_long_as: form.has("as_long_as"),
    when: condition("when"),
    then: condition("then"),
  };
}

/** @type {(spared?: string[]) => Promise<unknown>} */
function previewRule(spared) {
  return ask("wizard", { file: state.file, draft: readDraft(), adds: false }, spared);
}

/** @type {() => Promise<void>} */
async function addRule() {
  if (!(await saveChanges())) return;
  await ask("wizard", { file: state.file, draft: readDraft(), adds: true });
}

/** @type {(tab: string) => Promise<void>} */
async function openTab(tab) {
  for (const button of document.querySelectorAll("nav button")) {
    const id = button.getAttribute("data-tab") ?? "";
    button.setAttribute("aria-current", String(id === tab));
    element(id).hidden = id !== tab;
  }
  if (tab === "model") await showSystem(state.system);
  if (tab === "wizard") await previewRule();
  if (tab === "spec" && !isUnsaved()) await loadSpec();
}

/** @type {(button: HTMLButtonElement) => Promise<void>} */
async function run(button) {
  if (!(await saveChanges())) return;
  await openTab("run");
  button.disabled = true;
  element("results").textContent = "Running…";
  const hasRun = await ask("run");
  if (!hasRun) element("results").textContent = "The run did not start.";
  button.disabled = false;
}

/** @type {(plot: Element, from: number, to: number) => Promise<void>} */
async function zoom(plot, from, to) {
  const values = await ask("zoom", { ...plot.closest("figure")?.dataset, from, to });
  if (values) plot.outerHTML = values.plot;
}

/** @type {(event: Event) => HTMLElement | null} */
const zoomablePlot = (event) => /** @type {Element} */ (event.target).closest("figure[data-id] .plot");

/** @type {(press: PointerEvent) => void} */
function dragToZoom(press) {
  const plot = zoomablePlot(press);
  const axis = plot?.querySelector(".axis")?.getBoundingClientRect();
  if (!plot || !axis) return;
  const [startTime, endTime] = (plot.dataset.axis ?? "").split(" ").map(Number);
  /** @type {(x: number) => number} */
  const timeAt = (x) => startTime + ((x - axis.left) / axis.width) * (endTime - startTime);
  /** @type {(event: PointerEvent) => number[]} */
  const draggedEdges = (event) => [press.clientX, event.clientX].sort((a, b) => a - b);
  const selection = document.createElement("div");
  selection.className = "selection";
  plot.onpointermove = (move) => {
    plot.append(selection);
    const [left, right] = draggedEdges(move);
    selection.style.left = `${left - plot.getBoundingClientRect().left}px`;
    selection.style.width = `${right - left}px`;
  };
  document.onpointerup = (release) => {
    plot.onpointermove = null;
    document.onpointerup = null;
    selection.remove();
    const [left, right] = draggedEdges(release);
    if (right - left > 5) zoom(plot, timeAt(left), timeAt(right));
  };
}

/** @type {(block: string | undefined, port: string) => Promise<void>} */
async function pickSignal(block, port) {
  for (const line of element("diagram").querySelectorAll(".signal")) {
    const isPicked = line.getAttribute("data-block") === block && line.getAttribute("data-port") === port;
    line.classList.toggle("picked", isPicked);
  }
  await ask("pick", { block: Number(block), port, model: state.model });
  element("picked").querySelector("input")?.select();
}

/** @type {(form: HTMLFormElement) => Promise<void>} */
async function mapSignal(form) {
  const block = Number(form.dataset.block);
  const name = new FormData(form).get("name");
  const isMapped = await ask("map", { block, port: form.dataset.port, name, model: state.model });
  if (isMapped) await showSystem(state.system);
}

/** @type {(name: string) => Promise<void>} */
async function unmapSignal(name) {
  const isUnmapped = await ask("unmap", { name });
  if (isUnmapped) await showSystem(state.system);
}

const CLICKABLE = "[data-tab], [data-open], g[data-port], [data-unmap], [data-line], [data-scale]";

document.addEventListener("click", async (event) => {
  const target = /** @type {Element} */ (event.target).closest(CLICKABLE);
  const data = /** @type {HTMLElement | null} */ (target)?.dataset ?? {};
  if (data.tab) await openTab(data.tab);
  if (data.open) await showSystem(Number(data.open), data.found ? Number(data.found) : undefined);
  if (data.line) goToLine(Number(data.line));
  if (data.scale) scaleDiagram(Number(data.scale));
  if (data.unmap) await unmapSignal(data.unmap);
  if (data.port) await pickSignal(data.block, data.port);
});

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form === draftForm) {
    await addRule();
  } else {
    await mapSignal(form);
  }
});

// Only another behavior needs other fields. Drawing the form again at each key would take the cursor away.
draftForm.addEventListener("input", (event) => {
  const changesBehavior = /** @type {HTMLInputElement} */ (event.target).name.endsWith(".behavior");
  previewRule(changesBehavior ? [] : ["conditions"]);
});
const lint = debounced(() => ask("lint", { file: state.file, text: editor.value }).then(helpAtCursor));
editor.addEventListener("input", () => {
  element("saved").textContent = "Not saved";
  lint();
});
editor.addEventListener("click", helpAtCursor);
editor.addEventListener("keydown", (event) => {
  const isSaveKey = event.key === "s" && (event.ctrlKey || event.metaKey);
  if (!isSaveKey) return;
  event.preventDefault();
  saveSpec();
});

/** @type {(id: string) => string} */
const valueOf = (id) => /** @type {HTMLInputElement} */ (element(id)).value;
element("search").addEventListener("input", debounced(() => ask("search", { text: valueOf("search") })));
element("topic").addEventListener("input", () => filterHelp(valueOf("topic")));
element("files").addEventListener("change", async () => {
  const file = Number(valueOf("files"));
  if (!(await saveChanges())) return;
  state.file = file;
  await loadSpec();
});
element("save").addEventListener("click", saveSpec);
element("reload").addEventListener("click", () => {
  if (!isUnsaved() || confirm("Drop your changes?")) loadSpec();
});
element("start").addEventListener("click", (event) => run(/** @type {HTMLButtonElement} */ (event.target)));
element("results").addEventListener("pointerdown", dragToZoom);
element("results").addEventListener("dblclick", (event) => {
  const plot = zoomablePlot(event);
  if (plot) zoom(plot, -Number.MAX_VALUE, Number.MAX_VALUE);
});
addEventListener("beforeunload", (event) => {
  if (isUnsaved()) event.preventDefault();
});
openTab("model");
