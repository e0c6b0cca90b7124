// Which part of the drawing is seen: fitting, zooming and dragging.

import { around, element, onClick } from "./dom.js";
import { memory, place, remember } from "./state.js";

/** @typedef {import("./state.js").View} View */

/** Scales are in pixels for each unit of the model. */
const LARGEST_FITTED_SCALE = 2;
const READABLE_SCALE = 1.1;
const LARGEST_SCALE = 12;
const SMALLEST_SCALE = 0.005;
const LEAST_DRAG = 4;
/** @type {Record<string, number[]>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number>} */
const ZOOM_KEYS = { "+": 1.25, "=": 1.25, "-": 0.8 };

const frame = element("diagram");
const drawing = () => frame.querySelector("svg");

/** @type {(x: number, y: number, scale: number) => View} */
function viewAround(x, y, scale) {
  const width = frame.clientWidth / scale;
  const height = frame.clientHeight / scale;
  return { x: x - width / 2, y: y - height / 2, width, height };
}

/** @type {(view: View) => number} */
const scaleOf = (view) => Math.min(frame.clientWidth / view.width, frame.clientHeight / view.height);

/** @type {(area: View, scale: number) => View} */
const centredOn = (area, scale) => viewAround(area.x + area.width / 2, area.y + area.height / 2, scale);

/** @type {() => View} */
function currentView() {
  const paper = /** @type {SVGRectElement} */ (frame.querySelector(".paper")).getBBox();
  const view = memory().views[place().visit];
  return view ? centredOn(view, scaleOf(view)) : centredOn(paper, Math.min(scaleOf(paper), LARGEST_FITTED_SCALE));
}

function applyView() {
  if (!drawing() || frame.clientWidth === 0) return;
  const { x, y, width, height } = currentView();
  drawing()?.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
}

/** @type {(view: View | undefined) => void} */
function setView(view) {
  remember({ views: { ...memory().views, [place().visit]: view } });
  applyView();
}

/**
 * Keeps still the point that is at these shares of the window's width and height.
 * @type {(factor: number, across?: number, down?: number) => void}
 */
function zoom(factor, across = 0.5, down = 0.5) {
  const view = currentView();
  const scale = Math.min(Math.max(scaleOf(view) * factor, SMALLEST_SCALE), LARGEST_SCALE);
  const { width, height } = viewAround(0, 0, scale);
  setView({ x: view.x + (view.width - width) * across, y: view.y + (view.height - height) * down, width, height });
}

/** @type {(from: View, right: number, down: number) => void} */
function pan(from, right, down) {
  setView({ ...from, x: from.x + right / scaleOf(from), y: from.y + down / scaleOf(from) });
}

/** Shows a new drawing as it was left, or else whole. If that is too small to read, a found block is shown near. */
export function frameDrawing() {
  const found = /** @type {SVGGElement | null} */ (frame.querySelector(".changed"));
  const isNew = !memory().views[place().visit];
  if (found && isNew && scaleOf(currentView()) < READABLE_SCALE) setView(centredOn(found.getBBox(), READABLE_SCALE));
  applyView();
}

/** @type {(press: PointerEvent) => void} */
function drag(press) {
  if (!drawing() || press.button !== 0) return;
  const start = currentView();
  frame.onpointermove = (move) => {
    const right = press.clientX - move.clientX;
    const down = press.clientY - move.clientY;
    if (!frame.hasPointerCapture(move.pointerId) && Math.hypot(right, down) < LEAST_DRAG) return;
    // The click that ends a drag then goes to the frame, and not to what lies under the pointer.
    frame.setPointerCapture(move.pointerId);
    pan(start, right, down);
  };
  addEventListener("pointerup", () => (frame.onpointermove = null), { once: true });
}

/** @type {(event: WheelEvent) => void} */
function wheel(event) {
  if (!drawing()) return;
  event.preventDefault();
  const { left, top, width, height } = frame.getBoundingClientRect();
  const pixels = event.deltaMode === event.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 30;
  zoom(Math.exp(-pixels / 500), (event.clientX - left) / width, (event.clientY - top) / height);
}

/** @type {(event: KeyboardEvent) => void} */
function press(event) {
  if (!drawing() || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in DIRECTIONS) {
    const [right, down] = DIRECTIONS[event.key];
    pan(currentView(), right * 60, down * 60);
  } else if (event.key in ZOOM_KEYS) {
    zoom(ZOOM_KEYS[event.key]);
  } else if (event.key === "0") {
    setView(undefined);
  } else {
    return;
  }
  event.preventDefault();
}

/** @type {(event: FocusEvent) => void} */
function revealFocused(event) {
  const focused = around(event, "g:focus-visible");
  if (!focused) return;
  frame.scrollTo(0, 0);
  const box = focused.getBoundingClientRect();
  const seen = frame.getBoundingClientRect();
  const isSeen = box.right > seen.left && box.left < seen.right && box.bottom > seen.top && box.top < seen.bottom;
  if (!isSeen) pan(currentView(), box.left - seen.left - seen.width / 2, box.top - seen.top - seen.height / 2);
}

frame.addEventListener("pointerdown", drag);
frame.addEventListener("wheel", wheel, { passive: false });
frame.addEventListener("keydown", press);
document.addEventListener("focusin", revealFocused);
new ResizeObserver(applyView).observe(frame);
onClick("[data-scale]", (button) => drawing() && zoom(Number(button.dataset.scale)));
onClick("#fit", () => setView(undefined));
