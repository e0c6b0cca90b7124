// Sends what the user does to the server, and puts the HTML that comes back in place.

/** @typedef {{ html: Record<string, string>, values: Record<string, string>, error?: string }} Reply */

const token = new URLSearchParams(location.search).get("token") ?? "";
const state = { model: "", system: 0, file: 0, version: "", savedText: "" };

/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const editor = /** @type {HTMLTextAreaElement} */ (element("text"));
const draftForm = /** @type {HTMLFormElement} */ (element("draft"));
/** @type {Map<string, number>} */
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

/** @type {(factor?: number) => void} */
function scaleDiagram(factor) {
  const svg = element("diagram").querySelector("svg");
  if (!svg) return;
  const [width, height] = [svg.width.baseVal.value, svg.height.baseVal.value];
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
  [state.model, state.system] = [values.model, Number(values.system)];
  scaleDiagram();
  element("diagram").querySelector(".changed")?.scrollIntoView({ block: "center", inline: "center" });
}

/** @type {() => boolean} */
const isUnsaved = () => editor.value !== state.savedText;

/** @type {(values?: Record<string, string>) => void} */
function takeSpec(values) {
  if (!values) return;
  [state.version, state.savedText] = [values.version, values.text];
  if (editor.value !== values.text) editor.value = values.text;
  element("saved").textContent = "Saved";
}

/** @type {() => Promise<void>} */
const loadSpec = async () => takeSpec(await ask("load", { file: state.file }));

/** @type {() => Promise<boolean>} */
async function saveSpec() {
  const text = editor.value;
  const values = await ask("save", { file: state.file, text, version: state.version });
  if (!values) return false;
  [state.version, state.savedText] = [values.version, text];
  element("saved").textContent = isUnsaved() ? "Not saved" : "Saved";
  return true;
}

/** @type {(topic: string) => void} */
function filterHelp(topic) {
  const entries = /** @type {HTMLElement[]} */ ([...element("help").children]);
  const wanted = entries.filter((entry) => entry.dataset.name?.includes(topic.toLowerCase()));
  for (const entry of entries) entry.hidden = wanted.length > 0 && !wanted.includes(entry);
}

/** @type {() => void} */
function helpAtCursor() {
  const [before, after] = [editor.value.slice(0, editor.selectionStart), editor.value.slice(editor.selectionStart)];
  const word = (before.slice(-40).match(/\w*$/)?.[0] ?? "") + (after.match(/^\w*/)?.[0] ?? "");
  filterHelp(word.length > 2 ? word : "");
}

/** @type {(line: number) => void} */
function goToLine(line) {
  const lines = editor.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, own) => length + own.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  editor.scrollTop = (editor.scrollHeight * (line - 5)) / lines.length;
}

/** @type {(adds: boolean, spared?: string[]) => Promise<unknown>} */
function sendDraft(adds, spared) {
  const form = new FormData(draftForm);
  /** @type {(part: string) => object} */
  const condition = (part) => ({
    signals: form.getAll(`${part}.signals`),
    behavior: form.get(`${part}.behavior`) ?? "",
    arguments: form.getAll(`${part}.arguments`),
  });
  const draft = { ...Object.fromEntries(form), as_long_as: form.has("as_long_as"), when: condition("when"), then: condition("then") };
  return ask("wizard", { file: state.file, draft, adds }, spared);
}

/** @type {(tab: string) => Promise<void>} */
async function openTab(tab) {
  for (const button of document.querySelectorAll("nav button")) {
    const id = button.getAttribute("data-tab") ?? "";
    button.setAttribute("aria-current", String(id === tab));
    element(id).hidden = id !== tab;
  }
  if (tab === "model") await showSystem(state.system);
  if (tab === "wizard") await sendDraft(false);
  if (tab === "spec" && !isUnsaved()) await loadSpec();
}

/** @type {(button: HTMLButtonElement) => Promise<void>} */
async function run(button) {
  if (isUnsaved() && !(await saveSpec())) return;
  await openTab("run");
  button.disabled = true;
  element("results").textContent = "Running…";
  if (!(await ask("run"))) element("results").textContent = "The run did not start.";
  button.disabled = false;
}

/** @type {(svg: Element, from: number, to: number) => Promise<void>} */
async function zoom(svg, from, to) {
  const values = await ask("zoom", { ...svg.closest("figure")?.dataset, from, to });
  if (values) svg.outerHTML = values.plot;
}

/** @type {(event: PointerEvent) => void} */
function dragToZoom(event) {
  const svg = /** @type {Element} */ (event.target).closest("svg");
  if (!svg) return;
  const [left, right, start, end] = (svg.dataset.axis ?? "").split(" ").map(Number);
  /** @type {(at: PointerEvent) => number} */
  const place = (at) => new DOMPoint(at.clientX, at.clientY).matrixTransform(svg.getScreenCTM()?.inverse()).x;
  /** @type {(at: PointerEvent) => number[]} */
  const span = (at) => [place(event), place(at)].sort((a, b) => a - b);
  const box = document.createElementNS(svg.namespaceURI, "path");
  box.setAttribute("class", "selection");
  svg.onpointermove = (at) => svg.appendChild(box).setAttribute("d", `M${span(at)[0]} 0H${span(at)[1]}V9999H${span(at)[0]}z`);
  document.onpointerup = (at) => {
    [svg.onpointermove, document.onpointerup] = [null, null];
    box.remove();
    const [from, to] = span(at).map((x) => start + ((x - left) / (right - left)) * (end - start));
    if (span(at)[1] - span(at)[0] > 5) zoom(svg, from, to);
  };
}

document.addEventListener("click", async (event) => {
  const target = /** @type {Element} */ (event.target).closest("[data-tab], [data-open], g[data-port], [data-unmap], [data-line], [data-scale]");
  const data = /** @type {HTMLElement | null} */ (target)?.dataset ?? {};
  if (data.tab) await openTab(data.tab);
  if (data.open) await showSystem(Number(data.open), data.found ? Number(data.found) : undefined);
  if (data.line) goToLine(Number(data.line));
  if (data.scale) scaleDiagram(Number(data.scale));
  if (data.unmap && (await ask("unmap", { name: data.unmap }))) await showSystem(state.system);
  if (data.port) {
    for (const line of element("diagram").querySelectorAll(".signal")) {
      line.classList.toggle("picked", line.getAttribute("data-block") === data.block && line.getAttribute("data-port") === data.port);
    }
    await ask("pick", { block: Number(data.block), port: data.port, model: state.model });
    element("picked").querySelector("input")?.select();
  }
});

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form === draftForm) {
    if (!isUnsaved() || (await saveSpec())) await sendDraft(true);
    return;
  }
  const fields = { block: Number(form.dataset.block), port: form.dataset.port, name: new FormData(form).get("name"), model: state.model };
  if (await ask("map", fields)) await showSystem(state.system);
});

// Only another behavior needs other fields. Drawing the form again at each key would take the cursor away.
draftForm.addEventListener("input", (event) => {
  sendDraft(false, /** @type {HTMLInputElement} */ (event.target).name.endsWith(".behavior") ? [] : ["conditions"]);
});
const lint = debounced(() => ask("lint", { file: state.file, text: editor.value }).then(helpAtCursor));
editor.addEventListener("input", () => {
  element("saved").textContent = "Not saved";
  lint();
});
editor.addEventListener("click", helpAtCursor);
editor.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  saveSpec();
});

/** @type {(id: string) => string} */
const valueOf = (id) => /** @type {HTMLInputElement} */ (element(id)).value;
element("search").addEventListener("input", debounced(() => ask("search", { text: valueOf("search") })));
element("topic").addEventListener("input", () => filterHelp(valueOf("topic")));
element("files").addEventListener("change", async () => {
  const file = Number(valueOf("files"));
  if (isUnsaved() && !(await saveSpec())) return;
  state.file = file;
  await loadSpec();
});
element("save").addEventListener("click", saveSpec);
element("reload").addEventListener("click", () => (!isUnsaved() || confirm("Drop your changes?")) && loadSpec());
element("start").addEventListener("click", (event) => run(/** @type {HTMLButtonElement} */ (event.target)));
element("results").addEventListener("pointerdown", dragToZoom);
element("results").addEventListener("dblclick", (event) => {
  const svg = /** @type {Element} */ (event.target).closest("svg");
  if (svg) zoom(svg, -Number.MAX_VALUE, Number.MAX_VALUE);
});
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
openTab("model");
