// The broad phase: finds the few things near a place without looking at the rest.

/** @import { Bounds } from "./placement.js" */

const FINEST_CELL = 8;
const GROWTH = 8;

/** Far cells may share a key, which costs a comparison of bounds and no more. @type {(x: number, y: number) => number} */
const keyOf = (x, y) => ((x & 0x7fff) << 15) | (y & 0x7fff);

/**
 * Square cells seen from above, in layers of growing size. A thing goes in the finest layer
 * where it covers at most 4 by 4 cells, so a plain of 200 km costs no more than a crate.
 * @template T
 */
export class Grid {
  /** Cells by key, by cell size. @type {Map<number, Map<number, (Bounds & {item: T, search: number})[]>>} */
  #layers = new Map();
  #searches = 0;

  /**
   * @param {T} item
   * @param {Bounds} bounds
   */
  add(item, { min, max }) {
    let size = FINEST_CELL;
    while (Math.max(max[0] - min[0], max[1] - min[1]) > 3 * size) size *= GROWTH;
    const cells = this.#layers.get(size) ?? new Map();
    this.#layers.set(size, cells);
    const entry = { item, min, max, search: 0 };
    for (let x = Math.floor(min[0] / size); x * size <= max[0]; x++) {
      for (let y = Math.floor(min[1] / size); y * size <= max[1]; y++) {
        const cell = cells.get(keyOf(x, y));
        if (cell) cell.push(entry);
        else cells.set(keyOf(x, y), [entry]);
      }
    }
  }

  /**
   * Returns each item whose bounds overlap the given ones, once.
   * @param {Bounds} bounds
   */
  within(bounds) {
    const { min, max } = bounds;
    const search = ++this.#searches;
    /** @type {T[]} */
    const found = [];
    for (const [size, cells] of this.#layers) {
      for (let x = Math.floor(min[0] / size); x * size <= max[0]; x++) {
        for (let y = Math.floor(min[1] / size); y * size <= max[1]; y++) {
          for (const entry of cells.get(keyOf(x, y)) ?? []) {
            if (entry.search !== search && overlap(entry, bounds)) found.push(entry.item);
            entry.search = search;
          }
        }
      }
    }
    return found;
  }
}

/** @type {(a: Bounds, b: Bounds) => boolean} */
function overlap(a, b) {
  for (let i = 0; i < 3; i++) {
    if (a.min[i] > b.max[i] || a.max[i] < b.min[i]) return false;
  }
  return true;
}
