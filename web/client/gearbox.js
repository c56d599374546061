// The numbers that an engine's sound needs. Gears are only heard: they change nothing in how a vehicle drives.

import { clamp, ease } from "../physics/vector.js";

/** The share of top speed at which each gear runs out. */
const gears = [0.22, 0.42, 0.62, 0.82, 1.04];
/** A gear is kept until the one below has this much left, so that the box does not hunt. */
const overlap = 0.85;

export class Gearbox {
  #gear = 0;
  /** From 0 at idle to 1. */
  revs = 0;
  /** How hard the engine pulls, from 0 to 1. */
  load = 0;

  /**
   * @param {number} pace The share of top speed.
   * @param {number} throttle From 0 to 1.
   * @param {boolean} free Whether the wheels hold nothing back, as in the air or on the starting grid.
   * @param {number} seconds
   */
  advance(pace, throttle, free, seconds) {
    while (this.#gear < gears.length - 1 && pace > gears[this.#gear]) this.#gear++;
    while (this.#gear > 0 && pace < overlap * gears[this.#gear - 1]) this.#gear--;
    const geared = clamp(pace / gears[this.#gear], 0.15 * throttle, 1);
    this.revs = ease(this.revs, free ? throttle : geared, free ? 4 : 14, seconds);
    this.load = ease(this.load, throttle, 8, seconds);
  }
}
