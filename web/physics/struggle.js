// The way out for a vehicle that is wedged or boxed in: when neither forwards nor backwards leads anywhere, it hops.

import { direction, groundDistance } from "./vector.js";

/** @import { Body } from "./chassis.js" */
/** @import { Pedals } from "./handling.js" */
/** @import { Vec3 } from "./vector.js" */

/** Seconds of pushing against something, each way, without getting this many metres. */
const PATIENCE = 0.7;
const PROGRESS = 1.5;
/** Each hop from one place is higher: 1.2, 2 and 3 m. */
const HOPS = [7, 9, 11];
/** For so many seconds of a hop the throttle carries it at this speed, which gets it over an edge. */
const HOP_TIME = 0.7;
const HOP_PACE = 4;

export class Struggle {
  #place;
  #pushed = { ahead: 0, back: 0 };
  #hops = 0;
  #sinceHop = Infinity;

  /** @param {Vec3} place */
  constructor(place) {
    this.#place = place;
  }

  /**
   * @param {Body} body
   * @param {Pedals} pedals
   * @param {boolean} touching Whether the hull touches anything.
   * @param {number} seconds
   */
  step(body, { throttle, handbrake }, touching, seconds) {
    this.#sinceHop += seconds;
    if (groundDistance(body.centre, this.#place) > PROGRESS) {
      this.#place = body.centre;
      this.#pushed = { ahead: 0, back: 0 };
      this.#hops = 0;
    }
    if (throttle === 0 || handbrake) return;
    if (touching) this.#pushed[throttle > 0 ? "ahead" : "back"] += seconds;
    let rise = body.velocity[2];
    if (Math.min(this.#pushed.ahead, this.#pushed.back) > PATIENCE) {
      this.#pushed = { ahead: 0, back: 0 };
      this.#sinceHop = 0;
      rise = HOPS[Math.min(this.#hops++, HOPS.length - 1)];
    }
    if (this.#sinceHop > HOP_TIME) return;
    const [x, y] = direction(body.yaw, 0);
    body.velocity = [HOP_PACE * throttle * x, HOP_PACE * throttle * y, rise];
  }
}
