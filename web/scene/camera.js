// The two ways of looking at the world: from behind a player, and from the air.

import { enclose } from "../physics/placement.js";
import { POINT } from "../physics/space.js";
import { add, addScaled, clamp, direction, ease, normalize, raise, scale, subtract } from "../physics/vector.js";

/** @import { Placement } from "../physics/placement.js" */
/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { View } from "./matrix.js" */

/** Large enough to hold the near plane, and small enough to fit wherever a player does. */
const LENS = { radius: 0.26, halfHeight: 0.2 };
const NEAR = 0.12;
const CHEST_HEIGHT = 1;
/** The boom turns about a point this high, which rises with its length so that the player does not hide the view. */
const PIVOT_HEIGHT = 1.5;
const PIVOT_RISE = 0.09;
/** The camera looks down by this much when the player looks level. */
const TILT = 0.13;
const FIELD_OF_VIEW = 1;
const SPRINT_FIELD_OF_VIEW = 1.1;

/** Posts and trunks do not count: a camera that jumped at each would be worse than a moment behind one. @type {(placement: Placement) => boolean} */
export function blocksView({ object, min, max }) {
  return object.material !== "invisible" && Math.max(max[0] - min[0], max[1] - min[1]) > 0.7;
}

/** Follows a player at the end of a boom, which shortens to stay out of walls. */
export class OrbitCamera {
  yaw = 0;
  pitch = 0;
  /** How long the boom is now. */
  boom = 0;
  #wantedBoom = 5.2;
  /** How long it would be with no wall in the way. */
  #easedBoom = this.#wantedBoom;
  #height = 0;
  #fieldOfView = FIELD_OF_VIEW;

  /** @param {{position: Vec3, yaw: number, pitch: number}} pose */
  goBehind({ position, yaw, pitch }) {
    this.yaw = yaw;
    this.pitch = pitch;
    this.boom = this.#wantedBoom;
    this.#height = position[2];
  }

  /** @param {{lookX: number, lookY: number, zoom: number}} controls */
  turn({ lookX, lookY, zoom }) {
    this.yaw -= lookX;
    this.pitch = clamp(this.pitch + lookY, -1.2, 1.3);
    this.#wantedBoom = clamp(this.#wantedBoom * 1.15 ** zoom, 1.8, 14);
  }

  /**
   * @param {Space} space
   * @param {{position: Vec3, sprinting: boolean}} player
   * @param {number} seconds
   * @returns {View}
   */
  follow(space, { position, sprinting }, seconds) {
    /** @type {(from: Vec3, path: Vec3) => number} */
    const free = (from, path) => space.sweep(LENS, from, path, blocksView)?.fraction ?? 1;

    this.#easedBoom = ease(this.#easedBoom, this.#wantedBoom, 10, seconds);
    // The height lags, which smooths stairs and jumps.
    this.#height = clamp(ease(this.#height, position[2], 10, seconds), position[2] - 1, position[2] + 1.5);
    const chest = raise(position, CHEST_HEIGHT);
    const rise = this.#height + PIVOT_HEIGHT + PIVOT_RISE * this.#easedBoom - chest[2];
    const pivot = raise(chest, rise * free(chest, [0, 0, rise]));

    const forward = direction(this.yaw, this.pitch - TILT);
    const boom = Math.min(ease(this.boom, this.#wantedBoom, 5, seconds), this.#easedBoom);
    this.boom = boom * free(pivot, scale(forward, -boom));
    this.#fieldOfView = ease(this.#fieldOfView, sprinting ? SPRINT_FIELD_OF_VIEW : FIELD_OF_VIEW, 5, seconds);
    return { eye: addScaled(pivot, forward, -this.boom), forward, fieldOfView: this.#fieldOfView, near: NEAR };
  }
}

const FLYOVER_RADIUS = 60;
const FLYOVER_HEIGHT = 28;
const FLYOVER_TURN_RATE = 0.03;

/** Circles the first spawn points of a map, above whatever stands in its way. */
export class Flyover {
  #centre;
  #height = FLYOVER_HEIGHT;

  /**
   * @param {Space} space
   * @param {Vec3[]} spawns
   */
  constructor(space, spawns) {
    const near = spawns.filter((spawn) => subtract(spawn, spawns[0]).every((d) => Math.abs(d) < FLYOVER_RADIUS));
    const { min, max } = near.length > 0 ? enclose(near.map((at) => ({ min: at, max: at }))) : space.bounds;
    this.#centre = scale(add(min, max), 0.5);
    const ceiling = 150;
    for (let angle = 0; angle < 2 * Math.PI; angle += 0.05) {
      const above = raise(addScaled(this.#centre, direction(angle, 0), FLYOVER_RADIUS), ceiling);
      const hit = space.sweep(POINT, above, [0, 0, -ceiling], blocksView);
      this.#height = Math.max(this.#height, ceiling * (1 - (hit?.fraction ?? 1)) + 4);
    }
  }

  /**
   * @param {number} time Seconds.
   * @returns {View}
   */
  viewAt(time) {
    const outwards = direction(3.6 + time * FLYOVER_TURN_RATE, 0);
    const eye = raise(addScaled(this.#centre, outwards, FLYOVER_RADIUS), this.#height);
    return { eye, forward: normalize(subtract(raise(this.#centre, 12), eye)), fieldOfView: 0.85, near: 1 };
  }
}
