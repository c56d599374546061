// Where the player told the server that they were, and whether a shot hit them there. Times are in milliseconds of
// the clock that Move messages carry, which wraps at 32 bits.

import { addScaled, groundDistance, subtract } from "../physics/vector.js";
import { body, clearShot } from "./trace.js";

/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */

const kept = 3000;
/** The server moves a player before they hear of it, so this near to a jump they may have been on either side. */
const jumpDoubt = 500;
/** How far from the body, in metres, a shot may end and still have hit. */
const tolerance = 0.6;

export class History {
  /** @type {{time: number, position: Vec3, jump: boolean}[]} */
  #entries = [];

  clear() {
    this.#entries = [];
  }

  /**
   * @param {number} time
   * @param {Vec3} position
   * @param {boolean} jump the server put the player there
   */
  add(time, position, jump = false) {
    const last = this.#entries.at(-1);
    this.#entries.push({ time: last && ((time - last.time) | 0) < 0 ? last.time : time, position, jump });
    while (this.#entries.length > 2 && ((time - this.#entries[1].time) | 0) > kept) this.#entries.shift();
  }

  /**
   * Returns where the feet may have been at a moment: one place, and more around a jump.
   * @param {number} time
   * @returns {Vec3[]}
   */
  at(time) {
    const entries = this.#entries;
    if (entries.length === 0) return [];
    const next = entries.findIndex((entry) => ((entry.time - time) | 0) > 0);
    const from = entries[next < 0 ? entries.length - 1 : Math.max(0, next - 1)];
    const to = entries[next] ?? from;
    const sides = entries.flatMap((entry, i) => {
      const near = entry === to || Math.abs((entry.time - time) | 0) <= jumpDoubt;
      return entry.jump && near && i > 0 ? [entries[i - 1].position, entry.position] : [];
    });
    const share = to === from || to.jump ? 0 : ((time - from.time) | 0) / ((to.time - from.time) | 0);
    return [addScaled(from.position, subtract(to.position, from.position), share), ...sides];
  }

  /**
   * Returns the bits of a Confirm: which ends of a shot reached the player.
   * @param {{rewind: number, origin: Vec3, ends: Vec3[]}} shot
   * @param {Space} space
   */
  hits({ rewind, origin, ends }, space) {
    const places = this.at(rewind);
    return ends.reduce((bits, end, i) => {
      const hit = places.some((feet) => gap(end, feet) <= tolerance) && clearShot(space, origin, end);
      return hit ? bits | (1 << i) : bits;
    }, 0);
  }
}

/** How far a point is from a body. @type {(point: Vec3, feet: Vec3) => number} */
function gap(point, feet) {
  const outside = Math.max(0, groundDistance(point, feet) - body.radius);
  return Math.hypot(outside, Math.max(0, feet[2] - point[2], point[2] - feet[2] - body.height));
}
