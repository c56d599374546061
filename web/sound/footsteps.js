// Tells from how players move when their feet meet or leave the ground, and when they use a door or fall dead.

import { distance, groundDistance } from "../physics/vector.js";
import { AIRBORNE, SPRINTING } from "../scene/flags.js";

/** @import { Vec3 } from "../physics/vector.js" */

/** @typedef {{id: number, position: Vec3, flags: number, dead?: boolean, vehicle?: number}} Body */
/** @typedef {{name: "step" | "jump" | "land" | "door", position: Vec3, strength: number}} Footfall */

/** Metres from one footfall to the next, as the figures' legs swing. */
const WALKING_STEP = 1.2;
const SPRINTING_STEP = 1.6;
/** A longer move between two frames is a teleport. */
const LONGEST_MOVE = 8;
/** A drop of fewer metres than this is only a step. */
const KERB = 0.4;

export class Footsteps {
  /** `top` is the greatest height since the feet left the ground. @type {Map<number, Body & {walked: number, top: number}>} */
  #bodies = new Map();

  /**
   * Returns what was to be heard since the last call.
   * @param {Body[]} bodies
   */
  follow(bodies) {
    /** @type {Footfall[]} */
    const heard = [];
    const known = this.#bodies;
    this.#bodies = new Map();
    for (const { id, position, flags, dead = false, vehicle = 0 } of bodies) {
      const now = {
        id,
        position: /** @type {Vec3} */ ([...position]),
        flags,
        dead,
        vehicle,
        walked: WALKING_STEP / 2,
        top: position[2],
      };
      this.#bodies.set(id, now);
      const before = known.get(id);
      if (!before || distance(before.position, position) > LONGEST_MOVE) continue;
      const wasAirborne = before.flags & AIRBORNE;
      if (dead) {
        if (!before.dead && !before.vehicle) heard.push({ name: "land", position, strength: 1.5 });
      } else if (vehicle || before.vehicle) {
        if (vehicle !== before.vehicle) heard.push({ name: "door", position, strength: 1 });
      } else if (flags & AIRBORNE) {
        now.top = Math.max(before.top, position[2]);
        if (!wasAirborne && position[2] > before.position[2]) heard.push({ name: "jump", position, strength: 1 });
      } else if (wasAirborne && before.top - position[2] > KERB) {
        heard.push({ name: "land", position, strength: Math.min(0.4 + (before.top - position[2]) / 6, 1.5) });
      } else {
        const step = flags & SPRINTING ? SPRINTING_STEP : WALKING_STEP;
        const walked = before.walked + groundDistance(before.position, position);
        now.walked = walked % step;
        if (walked >= step) heard.push({ name: "step", position, strength: step / WALKING_STEP });
      }
    }
    return heard;
  }
}
