// Keeps views that share a place from covering each other. They are shifted and never moved in the document,
// which would reload their frames.

const gap = 8;

/**
 * Lines up the views in parent that are not modal: the oldest at its edge, or all of them around the middle.
 * @param {Element} parent
 */
export function stack(parent) {
  /** @type {NodeListOf<HTMLElement>} */
  const all = parent.querySelectorAll(":scope > .view");
  const byPlace = Map.groupBy(all, (view) =>
    view.matches("[data-shown]:not([data-modal], [data-place=full])") ? view.dataset.place : undefined,
  );
  for (const [place, views] of byPlace) {
    const heights = views.map((view) => view.offsetHeight);
    const total = heights.reduce((sum, height) => sum + room(height), -gap);
    let before = 0;
    for (const [i, view] of views.entries()) {
      view.style.setProperty("--shift", place ? `${Math.round(shift(place, before, heights[i], total))}px` : null);
      before += room(heights[i]);
    }
  }
}

/** @param {number} height of a view, which takes no room while it is empty */
const room = (height) => height && height + gap;

/**
 * @param {string} place
 * @param {number} before the room that older views take
 * @param {number} height
 * @param {number} total
 */
function shift(place, before, height, total) {
  if (place.startsWith("top")) return before;
  if (place.startsWith("bottom")) return -before;
  return before + (height - total) / 2;
}
