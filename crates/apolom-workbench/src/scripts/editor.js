// The Spec tab. Each file keeps its own unsaved text, so going to another neither saves nor loses anything.

import { agrees, answerTo } from "./dialogs.js";
import { coalesced, element, field, onClick } from "./dom.js";
import { ask, put, send, showError } from "./server.js";
import { go, memory, place, remember, settle } from "./state.js";
import { onFilesChange } from "./watch.js";

const LINE_HEIGHT = 20;
const editor = /** @type {HTMLTextAreaElement} */ (element("text"));
/** The file whose text is in the editor. It follows the place once that file has been loaded. */
let openFile = "";

/** @type {(file: string, changes: Partial<import("./state.js").Edit>) => void} */
function changeEdit(file, changes) {
  remember({ edits: { ...memory().edits, [file]: { ...memory().edits[file], ...changes } } });
}

/** @type {() => string[]} */
export function unsavedFiles() {
  const edits = Object.entries(memory().edits);
  return edits.filter(([, edit]) => edit.text !== edit.savedText).map(([file]) => file);
}

function showSavedState() {
  const unsaved = unsavedFiles();
  element("saved").textContent = unsaved.length > 0 ? `Not saved: ${unsaved.join(", ")}` : "Saved";
  element("unsaved").hidden = unsaved.length === 0;
}

function showLineNumbers() {
  element("gutter").textContent = editor.value.split("\n").map((_, index) => index + 1).join("\n");
  element("gutter").scrollTop = editor.scrollTop;
}

/** @type {(topic: string) => void} */
function filterHelp(topic) {
  const entries = /** @type {HTMLElement[]} */ ([...element("help").children]);
  const wanted = entries.filter((entry) => entry.dataset.name?.includes(topic.toLowerCase()));
  for (const entry of entries) entry.hidden = wanted.length > 0 && !wanted.includes(entry);
}

function helpAtCursor() {
  const before = editor.value.slice(0, editor.selectionStart);
  const after = editor.value.slice(editor.selectionStart);
  const wordStart = before.slice(-40).match(/\w*$/)?.[0] ?? "";
  const wordEnd = after.match(/^\w*/)?.[0] ?? "";
  const word = wordStart + wordEnd;
  filterHelp(word.length > 2 ? word : field("topic").value);
}

const lint = coalesced(async () => {
  const file = openFile;
  await ask("lint", { file, text: editor.value }, () => file === openFile);
  helpAtCursor();
});

export async function showSpec() {
  const wanted = place().file;
  const versionBefore = memory().edits[wanted]?.version;
  // A file that the project no longer has gives an error, and the first is shown in its place.
  const values = (await ask("load", { file: wanted })) ?? (openFile ? undefined : await ask("load", { file: 0 }));
  editor.readOnly = !values && !openFile;
  if (!values) return;
  openFile = values.file;
  settle({ file: openFile });
  const isUnsaved = unsavedFiles().includes(openFile);
  const isSavedMeanwhile = openFile === wanted && memory().edits[wanted]?.version !== versionBefore;
  if (!isUnsaved && !isSavedMeanwhile) changeEdit(openFile, { text: values.text, savedText: values.text, version: values.version });
  const { text } = memory().edits[openFile];
  if (editor.value !== text) editor.value = text;
  showLineNumbers();
  showSavedState();
  if (isUnsaved) await lint();
}

/** @type {(file: string) => Promise<void>} */
async function dropChanges(file) {
  changeEdit(file, { text: memory().edits[file].savedText });
  showSavedState();
  if (file === openFile) await showSpec();
}

/**
 * Gives whether the file on disk is now what the user wants.
 * @type {(file: string, version?: string) => Promise<boolean>}
 */
async function save(file, version = memory().edits[file].version) {
  const { text } = memory().edits[file];
  const { html, values, error } = await send("save", { file, text, version });
  if (values.conflict) {
    put("versions", html.versions);
    const kept = await answerTo("conflict");
    if (kept === "theirs") await dropChanges(file);
    return kept === "mine" ? save(file, values.conflict) : kept === "theirs";
  }
  if (error) {
    showError(error);
    return false;
  }
  changeEdit(file, { savedText: text, version: values.version });
  if (file === openFile) put("files", html.files);
  showSavedState();
  return true;
}

const saveOpenFile = coalesced(async () => unsavedFiles().includes(openFile) && save(openFile));

/**
 * Asks to save what is not saved. Gives whether to go on with what the button says.
 * @type {(deed: string) => Promise<boolean>}
 */
export async function saveFirst(deed) {
  const unsaved = unsavedFiles();
  if (unsaved.length === 0) return true;
  if (!(await agrees(`Not saved: ${unsaved.join(", ")}.`, `Save and ${deed}`))) return false;
  for (const file of unsaved) {
    if (!(await save(file))) return false;
  }
  return true;
}

/** @type {(line: number) => void} */
function goToLine(line) {
  const lines = editor.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  editor.scrollTo(0, (line - 5) * LINE_HEIGHT);
}

onClick("[data-line]", async ({ dataset }) => {
  if (place().tab !== "spec" || dataset.file !== openFile) await go({ tab: "spec", file: dataset.file });
  goToLine(Number(dataset.line));
});
onClick("#save", saveOpenFile);
onClick("#reload", async () => {
  const isUnsaved = unsavedFiles().includes(openFile);
  if (!isUnsaved || (await agrees(`Drop your changes to ${openFile}?`, "Drop them"))) await dropChanges(openFile);
});
editor.readOnly = true;
editor.addEventListener("input", () => {
  changeEdit(openFile, { text: editor.value });
  showLineNumbers();
  showSavedState();
  lint();
});
editor.addEventListener("scroll", () => (element("gutter").scrollTop = editor.scrollTop));
editor.addEventListener("click", helpAtCursor);
element("spec").addEventListener("keydown", (event) => {
  const isSaveKey = event.key === "s" && (event.ctrlKey || event.metaKey);
  if (!isSaveKey) return;
  event.preventDefault();
  saveOpenFile();
});
element("topic").addEventListener("input", () => filterHelp(field("topic").value));
element("files").addEventListener("change", () => go({ file: field("files").value }));
onFilesChange("spec", () => place().file === openFile && unsavedFiles().length === 0 && showSpec());
addEventListener("beforeunload", (event) => {
  if (unsavedFiles().length > 0) event.preventDefault();
});
showSavedState();
