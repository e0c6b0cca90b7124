// Notices changes that other programs make to the project's files.

import { coalesced } from "./dom.js";
import { send } from "./server.js";
import { place } from "./state.js";

const WATCH_MILLISECONDS = 2000;

/**
 * While the tab is in sight, calls `look` with a text that changes whenever a file does. It is empty while the project
 * file has an error.
 * @type {(tab: string, look: (fingerprint: string) => unknown) => void}
 */
export function watchFiles(tab, look) {
  const poll = coalesced(async () => {
    if (document.hidden || place().tab !== tab) return;
    const { values } = await send("fingerprint");
    if (place().tab === tab) await look(values.fingerprint ?? "");
  });
  setInterval(poll, WATCH_MILLISECONDS);
}

/**
 * The first look counts as a change, since the files may have changed before it.
 * @type {(tab: string, redraw: () => unknown) => void}
 */
export function onFilesChange(tab, redraw) {
  /** @type {string | undefined} */
  let known;
  watchFiles(tab, async (fingerprint) => {
    if (fingerprint !== known) await redraw();
    known = fingerprint;
  });
}
