// The one owner of what the page remembers. The place is in the browser's history, so Back returns to it. The rest is
// kept over a reload.

/**
 * @typedef {object} Place
 * @property {string} tab
 * @property {string} model The version of the model that the indices are valid for.
 * @property {number} system
 * @property {string} path That of the system.
 * @property {number | undefined} found The block to mark.
 * @property {{ block: number, port: string } | undefined} picked
 * @property {number} visit Tells one opening of a system from another, since each has its own view.
 * @property {string | number} file The spec in the editor.
 */

/** @typedef {{ x: number, y: number, width: number, height: number }} View */
/** @typedef {{ text: string, savedText: string, version: string }} Edit */

/**
 * @typedef {object} Memory
 * @property {Record<number, View | undefined>} views By visit. A drawing without one is fitted to the window.
 * @property {Record<string, Edit>} edits By file.
 * @property {Record<string, unknown>} draft The wizard's form.
 * @property {string | number} target The file that the wizard adds to.
 * @property {string} search
 * @property {string} plottedCase
 * @property {string} zoomedRun The run that `zooms` and `scroll` belong to.
 * @property {Record<number, number[]>} zooms The times that a plot of the results shows, by its number.
 * @property {number} scroll
 */

export const token = new URLSearchParams(location.search).get("token") ?? "";

/** @type {Place} */
let currentPlace = history.state ?? { tab: "model", model: "", system: 0, path: "", visit: 0, file: 0 };

/** @type {Memory} */
let currentMemory = {
  views: {},
  edits: {},
  draft: {},
  target: 0,
  search: "",
  plottedCase: "",
  zoomedRun: "",
  zooms: {},
  scroll: 0,
  ...JSON.parse(sessionStorage.getItem(token) ?? "{}"),
};

/** @type {() => Promise<unknown>} */
let showPlace = () => Promise.resolve();

/** @type {() => Readonly<Place>} */
export const place = () => currentPlace;

/** @type {() => Readonly<Memory>} */
export const memory = () => currentMemory;

/** @type {(changes: Partial<Memory>) => void} */
export function remember(changes) {
  currentMemory = { ...currentMemory, ...changes };
}

/**
 * Corrects the place, with no step for Back to undo.
 * @type {(changes: Partial<Place>) => void}
 */
export function settle(changes) {
  currentPlace = { ...currentPlace, ...changes };
  history.replaceState(currentPlace, "");
}

/** @type {(changes: Partial<Place>) => Promise<unknown>} */
export function go(changes) {
  const next = { ...currentPlace, ...changes };
  if (JSON.stringify(next) !== JSON.stringify(currentPlace)) history.pushState(next, "", location.search);
  currentPlace = next;
  return showPlace();
}

/** @type {(show: () => Promise<unknown>) => void} */
export function followPlace(show) {
  showPlace = show;
  settle({});
  addEventListener("popstate", (event) => {
    // A link within a report makes a step that has no place yet.
    settle(event.state ? { found: undefined, picked: undefined, ...event.state } : {});
    if (event.state) showPlace();
  });
  addEventListener("pagehide", () => sessionStorage.setItem(token, JSON.stringify(currentMemory)));
}
