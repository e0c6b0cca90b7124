// Small helps for finding elements and pacing work.

/** @type {(id: string) => HTMLElement} */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const field = (id) => /** @type {HTMLInputElement} */ (element(id));

/** @type {(event: Event, selector: string) => HTMLElement | null} */
export const around = (event, selector) => /** @type {Element} */ (event.target).closest(selector);

/** @type {(selector: string, handle: (target: HTMLElement) => unknown) => void} */
export function onClick(selector, handle) {
  document.addEventListener("click", (event) => {
    const target = around(event, selector);
    if (target) handle(target);
  });
}

/**
 * Calls that come while the work is under way make it run once more, when it has ended.
 * @type {(work: () => Promise<unknown>) => () => Promise<void>}
 */
export function coalesced(work) {
  /** @type {Promise<void> | undefined} */
  let underWay;
  let isWanted = false;
  const repeat = async () => {
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      underWay = undefined;
    }
  };
  return () => {
    isWanted = true;
    underWay ??= repeat();
    return underWay;
  };
}

let isWriting = false;

/**
 * Does work that changes a file, unless other such work is under way. So an impatient second press does nothing.
 * @type {(work: () => Promise<unknown>) => Promise<void>}
 */
export async function alone(work) {
  if (isWriting) return;
  isWriting = true;
  try {
    await work();
  } finally {
    isWriting = false;
  }
}
