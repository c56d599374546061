// What the queue keeps across a reload. A browser may refuse storage to a frame, and then nothing is kept.

/** @typedef {"localStorage" | "sessionStorage"} Place */

/**
 * @param {Place} place
 * @param {string} name
 */
export function recall(place, name) {
  try {
    return JSON.parse(globalThis[place].getItem(`dlmp.ranked.${name}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {Place} place
 * @param {string} name
 * @param {unknown} value
 */
export function remember(place, name, value) {
  try {
    globalThis[place].setItem(`dlmp.ranked.${name}`, JSON.stringify(value));
  } catch {
    // The caller has it until the page goes.
  }
}
