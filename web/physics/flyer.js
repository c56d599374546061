// Free flight, which nothing stops.

import { add, addScaled, clamp, direction, length, raise, scale, subtract } from "./vector.js";

/** @import { Vec3 } from "./vector.js" */

/** Metres a second. The server allows a quarter more than the faster. */
const SPEED = 12;
const FAST_SPEED = 60;
/** How quickly the velocity follows the keys, so that a tap moves only a little. */
const RESPONSE = 9;
/** Short of the largest coordinate that the wire takes. */
const BOUND = 99_000;

export class Flyer {
  /** @type {Vec3} */
  #velocity = [0, 0, 0];

  /** @param {Vec3} position Of the feet. */
  constructor(position) {
    this.position = position;
  }

  /**
   * Covers the same path at any frame rate.
   * @param {{yaw: number, pitch: number}} look
   * @param {{forward: number, right: number, jump: boolean, sink?: boolean, sprint: boolean}} keys
   * @param {number} seconds
   */
  advance({ yaw, pitch }, { forward, right, jump, sink = false, sprint }, seconds) {
    const level = addScaled(scale(direction(yaw, pitch), forward), direction(yaw - Math.PI / 2, 0), right);
    const way = raise(level, Number(jump) - Number(sink));
    const wanted = scale(way, (sprint ? FAST_SPEED : SPEED) / Math.max(length(way), 1));
    const gap = subtract(this.#velocity, wanted);
    const left = Math.exp(-RESPONSE * seconds);
    const moved = add(this.position, addScaled(scale(wanted, seconds), gap, (1 - left) / RESPONSE));
    this.position = /** @type {Vec3} */ (moved.map((value) => clamp(value, -BOUND, BOUND)));
    this.#velocity = addScaled(wanted, gap, left);
  }
}
