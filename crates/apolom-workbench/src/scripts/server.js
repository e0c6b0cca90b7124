// Asks the server, and puts the HTML that comes back in place.

import { element } from "./dom.js";
import { token } from "./state.js";

/** @typedef {{ html: Record<string, string>, values: Record<string, string>, error?: string }} Reply */

const NO_ANSWER = "The workbench does not answer. Is it still running?";

/**
 * How many requests of each kind have been sent.
 * @type {Map<string, number>}
 */
const counts = new Map();

/** @type {(action: string, fields?: object) => Promise<Reply>} */
export function send(action, fields = {}) {
  const request = { method: "POST", headers: { "x-apolom-token": token }, body: JSON.stringify({ action, ...fields }) };
  return fetch("/api", request)
    .then((response) => response.json())
    .catch(() => ({ html: {}, values: {}, error: NO_ANSWER }));
}

/** @type {(message?: string) => void} */
export function showError(message) {
  element("error").textContent = message ?? "";
  element("error").hidden = !message;
}

/**
 * A selector that finds the element again after its part of the page is replaced.
 * @type {(focused: Element) => string}
 */
function selectorFor(focused) {
  const names = ["id", "name", "data-open", "data-block", "data-port"].filter((name) => focused.hasAttribute(name));
  if (focused.matches("[type=checkbox]")) names.push("value");
  return focused.localName + names.map((name) => `[${name}="${CSS.escape(focused.getAttribute(name) ?? "")}"]`).join("");
}

/**
 * Keeps the keyboard's place.
 * @type {(id: string, html: string) => void}
 */
export function put(id, html) {
  const part = element(id);
  const focused = document.activeElement;
  const hadFocus = focused !== null && focused !== part && part.contains(focused);
  part.innerHTML = html;
  if (!hadFocus) return;
  const successor = /** @type {HTMLElement | null} */ (part.querySelector(selectorFor(focused)));
  (successor ?? part).focus({ preventScroll: true });
  if (focused instanceof HTMLInputElement && successor instanceof HTMLInputElement && focused.selectionStart !== null) {
    successor.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
}

/**
 * Gives nothing if the request failed, or a later one of its kind has been sent.
 * @param {string} action
 * @param {object} fields
 * @param {(id: string) => boolean} isWanted Which parts of the page to replace.
 * @returns {Promise<Record<string, string> | undefined>}
 */
export async function ask(action, fields = {}, isWanted = () => true) {
  const count = (counts.get(action) ?? 0) + 1;
  counts.set(action, count);
  const reply = await send(action, fields);
  if (counts.get(action) !== count) return undefined;
  if (reply.error) showError(reply.error);
  for (const [id, html] of Object.entries(reply.html)) {
    if (isWanted(id)) put(id, html);
  }
  return reply.error ? undefined : reply.values;
}
