// Questions that must be answered before anything else happens.

import { element } from "./dom.js";

/**
 * Gives the value of the button that closes the dialog, or an empty text for Escape.
 * @type {(id: string) => Promise<string>}
 */
export function answerTo(id) {
  const dialog = /** @type {HTMLDialogElement} */ (element(id));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/** @type {(question: string, agreement: string) => Promise<boolean>} */
export async function agrees(question, agreement) {
  element("asked").textContent = question;
  element("agree").textContent = agreement;
  return (await answerTo("question")) === "yes";
}
