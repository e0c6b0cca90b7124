// Zooming into the plots of the results.

import { around, element } from "./dom.js";
import { send, showError } from "./server.js";
import { memory, remember } from "./state.js";

const LEAST_DRAG = 5;
const WHOLE_RUN = [-Number.MAX_VALUE, Number.MAX_VALUE];
/**
 * Where the new ends lie, as shares of the plot's width.
 * @type {Record<string, number[]>}
 */
const KEYS = { "+": [0.25, 0.75], "=": [0.25, 0.75], "-": [-0.5, 1.5], ArrowLeft: [-0.5, 0.5], ArrowRight: [0.5, 1.5] };

const results = element("results");
const sheet = element("sheet-of-results");
const figures = () => /** @type {HTMLElement[]} */ ([...results.querySelectorAll("figure[data-id]")]);

/** @type {(figure: HTMLElement, times: number[]) => Promise<void>} */
async function zoom(figure, times) {
  const index = figures().indexOf(figure);
  remember({ zooms: { ...memory().zooms, [index]: times } });
  const { values, error } = await send("zoom", { ...figure.dataset, from: times[0], to: times[1] });
  if (error) showError(error);
  else if (memory().zooms[index] === times) figure.innerHTML = values.plot;
}

/** @type {(figure: HTMLElement, shares: number[]) => Promise<void>} */
function zoomToShares(figure, shares) {
  const axis = /** @type {HTMLElement} */ (figure.querySelector(".plot")).dataset.axis ?? "0 0";
  const [start, end] = axis.split(" ").map(Number);
  return zoom(figure, shares.map((share) => start + share * (end - start)));
}

/**
 * Call this when the results have been replaced. Those of the same run get their zoom and their scroll back.
 * @type {(run: string) => Promise<void>}
 */
export async function adoptPlots(run) {
  if (run !== memory().zoomedRun) remember({ zoomedRun: run, zooms: {}, scroll: 0 });
  const all = figures();
  for (const figure of all) figure.tabIndex = 0;
  for (const [index, times] of Object.entries(memory().zooms)) {
    const figure = all[Number(index)];
    for (let fold = figure.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open = true;
    await zoom(figure, times);
  }
  restoreScroll();
}

export function restoreScroll() {
  sheet.scrollTop = memory().scroll;
}

/** @type {(press: PointerEvent) => void} */
function dragToZoom(press) {
  const figure = around(press, "figure[data-id]");
  const plot = around(press, ".plot");
  const axis = plot?.querySelector(".axis")?.getBoundingClientRect();
  if (!figure || !plot || !axis) return;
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
    const edges = draggedEdges(release);
    if (edges[1] - edges[0] > LEAST_DRAG) zoomToShares(figure, edges.map((x) => (x - axis.left) / axis.width));
  };
}

results.addEventListener("pointerdown", dragToZoom);
results.addEventListener("dblclick", (event) => {
  const figure = around(event, "figure[data-id]");
  if (figure) zoom(figure, WHOLE_RUN);
});
results.addEventListener("keydown", (event) => {
  const figure = around(event, "figure[data-id]");
  if (!figure || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in KEYS) zoomToShares(figure, KEYS[event.key]);
  if (event.key === "0") zoom(figure, WHOLE_RUN);
});
sheet.addEventListener("scroll", () => {
  if (sheet.clientHeight > 0 && results.hasChildNodes()) remember({ scroll: sheet.scrollTop });
});
