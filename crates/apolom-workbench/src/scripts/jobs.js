// Starting, watching and stopping runs and searches. The server keeps them, so a reload loses nothing.

import { around, coalesced, element, onClick } from "./dom.js";
import { saveFirst } from "./editor.js";
import { adoptPlots, restoreScroll } from "./plots.js";
import { ask, put, send, showError } from "./server.js";
import { go, place } from "./state.js";

const TICK_MILLISECONDS = 250;
/** While nothing runs, verdicts in sight are checked for staleness at every so many ticks. */
const IDLE_TICKS = 8;

/** Which outcomes are on the page, as the server names them. */
const shown = { results: "", finds: "" };
/**
 * What was last put into the parts that every answer has.
 * @type {Record<string, string>}
 */
const latestHtml = {};
let isStarting = false;
let isBusy = false;
/** @type {() => void} */
let afterJob = () => {};

export const refresh = coalesced(async () => {
  const { html, values, error } = await send("status", shown);
  if (error) return showError(error);
  for (const [id, text] of Object.entries(html)) {
    if (id in shown || latestHtml[id] !== text) put(id, text);
    latestHtml[id] = text;
  }
  const hasEnded = isBusy && values.busy !== "true";
  isBusy = values.busy === "true";
  element("busy").hidden = !isBusy;
  /** @type {HTMLButtonElement} */ (element("start")).disabled = isBusy;
  Object.assign(shown, { results: values.results, finds: values.finds });
  if ("results" in html) await adoptPlots(values.results);
  if (hasEnded) afterJob();
});

export async function showResults() {
  await refresh();
  restoreScroll();
}

export const showCases = () => Promise.all([ask("cases"), refresh()]);

/** @type {(deed: string, tab: string, action: string, fields: object) => Promise<void>} */
async function startJob(deed, tab, action, fields) {
  if (isStarting || !(await saveFirst(deed))) return;
  isStarting = true;
  const ended = send(action, fields);
  await go({ tab });
  const { error } = await ended;
  isStarting = false;
  await refresh();
  const outcome = element(tab === "run" ? "results" : "finds");
  if (error && outcome.textContent !== error) showError(error);
  if (tab === "tests") outcome.scrollIntoView();
}

/**
 * `onEnd` is called when a job has left new logs.
 * @type {(onEnd: () => void) => void}
 */
export function watchJobs(onEnd) {
  afterJob = onEnd;
  let ticks = 0;
  setInterval(() => {
    ticks += 1;
    const showsVerdicts = !document.hidden && ["run", "tests"].includes(place().tab);
    if (isBusy || isStarting || (showsVerdicts && ticks % IDLE_TICKS === 0)) refresh();
  }, TICK_MILLISECONDS);
  refresh();
}

onClick("#start", () => startJob("run", "run", "run", {}));
onClick("[data-run]", (button) => startJob("run", "run", "run", { cases: [button.dataset.run] }));
onClick("#stop", () => ask("stop"));
onClick("#add-finds", async () => (await ask("add_finds")) && showCases());
element("declared").addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (around(event, "form"));
  startJob("search", "tests", "search_inputs", { name: form.dataset.search, goal: new FormData(form).get("goal") });
});
