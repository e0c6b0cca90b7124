// Shows the tab that the place names, and sets the manners that all tabs share.

import { around, element, onClick } from "./dom.js";
import { showSpec } from "./editor.js";
import { showCases, showResults, watchJobs } from "./jobs.js";
import { showModel } from "./model.js";
import { showError } from "./server.js";
import { followPlace, go, place } from "./state.js";
import { showWizard } from "./wizard.js";

/** @type {Record<string, (looksAgain: boolean) => Promise<unknown>>} */
const TABS = { model: showModel, wizard: showWizard, spec: showSpec, tests: showCases, run: showResults };

/** @type {(looksAgain?: boolean) => Promise<unknown>} */
function showTab(looksAgain = false) {
  const { tab } = place();
  for (const button of document.querySelectorAll("nav button")) {
    const id = button.getAttribute("data-tab") ?? "";
    button.setAttribute("aria-current", String(id === tab));
    element(id).hidden = id !== tab;
  }
  return TABS[tab](looksAgain);
}

// The second click of a double-click would repeat the first, or hit whatever has moved under the pointer.
addEventListener(
  "click",
  (event) => {
    const isDeed = around(event, "button:not([data-scale]), [role=button], g[data-port]") !== null;
    if (isDeed && event.detail > 1) {
      event.preventDefault();
      event.stopPropagation();
    } else if (isDeed) {
      showError();
    }
  },
  { capture: true },
);
addEventListener("input", () => showError());
addEventListener("submit", (event) => {
  if (!around(event, "dialog")) event.preventDefault();
});
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  if (event.repeat && around(event, "button, [role=button], #map")) return event.preventDefault();
  if (!around(event, "[role=button]")) return;
  event.preventDefault();
  event.target?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
});
// Files may have been changed in another program meanwhile.
document.addEventListener("visibilitychange", () => document.hidden || showTab(true));
onClick("[data-tab]", (button) => go({ tab: button.dataset.tab }));

followPlace(showTab);
const isReload = place().model !== "";
showTab(isReload);
watchJobs(() => ["model", "wizard"].includes(place().tab) && showTab());
