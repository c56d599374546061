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
const SPRINT_WIDENING = 1.1;
/**
 * With a weapon in hand the boom turns about a point beside the head, the same at every zoom so that the aim holds.
 * Where a wall leaves no room beside the head, it rises by `cramped` to look over it.
 */
const SHOULDER = { side: 0.85, height: 1.72, cramped: 0.5, tilt: 0.02 };

/** @typedef {keyof typeof STANCES} Stance */

/** `boom` is a share of the length that the player chose, and `most` is in metres. */
const STANCES = {
  free: { shoulder: 0, boom: 1, most: Infinity, fieldOfView: FIELD_OF_VIEW },
  armed: { shoulder: 1, boom: 0.72, most: Infinity, fieldOfView: FIELD_OF_VIEW },
  aiming: { shoulder: 1, boom: 0.72, most: 2.9, fieldOfView: 0.68 },
  scoped: { shoulder: 1, boom: 0, most: 0, fieldOfView: 0.22 },
  dead: { shoulder: 0, boom: 1.2, most: 8, fieldOfView: 0.9 },
};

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
  /** From 0, straight behind, to 1, over the shoulder. */
  #shoulder = 0;
  /** How much of the way to the shoulder is free of walls. */
  #room = 1;
  /** Recoil in radians: what the last shots call for, which dies away, and how far the view has followed. */
  #kick = 0;
  #kicked = 0;

  /** @param {{position: Vec3, yaw: number, pitch: number}} pose */
  goBehind({ position, yaw, pitch }) {
    this.yaw = yaw;
    this.pitch = pitch;
    this.boom = this.#easedBoom;
    this.#height = position[2];
  }

  /** @param {{lookX: number, lookY: number, zoom: number}} controls */
  turn({ lookX, lookY, zoom }) {
    // Zoomed in, the picture moves no faster than it does otherwise.
    const rate = Math.min(1, this.#fieldOfView / FIELD_OF_VIEW);
    this.yaw -= lookX * rate;
    this.pitch = clamp(this.pitch + lookY * rate, -1.2, 1.3);
    this.#wantedBoom = clamp(this.#wantedBoom * 1.15 ** zoom, 1.8, 14);
  }

  /**
   * Turns as a flyer does, who can look all but straight up and down.
   * @param {{lookX: number, lookY: number}} controls
   */
  turnFreely({ lookX, lookY }) {
    this.yaw -= lookX;
    this.pitch = clamp(this.pitch + lookY, -1.55, 1.55);
  }

  /**
   * Throws the view up, from where it settles back, and aside, where it stays.
   * @param {number} up
   * @param {number} aside
   */
  kick(up, aside) {
    this.#kick = Math.min(0.12, this.#kick + up);
    this.yaw += aside;
  }

  /**
   * @param {Space} space
   * @param {{position: Vec3, sprinting: boolean, stance?: Stance, reach?: number}} player `reach` multiplies the boom.
   * @param {number} seconds
   * @returns {View}
   */
  follow(space, { position, sprinting, stance = "free", reach = 1 }, seconds) {
    /** @type {(from: Vec3, path: Vec3) => number} */
    const free = (from, path) => space.sweep(LENS, from, path, blocksView)?.fraction ?? 1;
    /** @type {(behind: number, beside: number) => number} */
    const mix = (behind, beside) => behind + (beside - behind) * this.#shoulder;
    const style = STANCES[stance];

    this.#shoulder = ease(this.#shoulder, style.shoulder, 8, seconds);
    const length = Math.min(this.#wantedBoom * style.boom, style.most) * reach;
    this.#easedBoom = ease(this.#easedBoom, length, stance === "dead" ? 2 : 14, seconds);
    // The height lags, which smooths stairs and jumps.
    this.#height = clamp(ease(this.#height, position[2], 10, seconds), position[2] - 1, position[2] + 1.5);
    const chest = raise(position, CHEST_HEIGHT);
    const over = SHOULDER.height + SHOULDER.cramped * (1 - this.#room);
    const rise = this.#height + mix(PIVOT_HEIGHT + PIVOT_RISE * this.#easedBoom, over) - chest[2];
    const head = raise(chest, rise * free(chest, [0, 0, rise]));
    const side = scale(direction(this.yaw - Math.PI / 2, 0), mix(0, SHOULDER.side));
    this.#room = Math.min(ease(this.#room, 1, 6, seconds), free(head, side));
    const pivot = addScaled(head, side, this.#room);

    this.#kicked = ease(this.#kicked, this.#kick, 40, seconds);
    this.#kick = ease(this.#kick, 0, 7, seconds);
    const forward = direction(this.yaw, this.pitch + this.#kicked - mix(TILT, SHOULDER.tilt));
    const boom = Math.min(ease(this.boom, length, 7, seconds), this.#easedBoom);
    this.boom = boom * free(pivot, scale(forward, -boom));
    const fieldOfView = style.fieldOfView * (sprinting ? SPRINT_WIDENING : 1);
    this.#fieldOfView = ease(this.#fieldOfView, fieldOfView, sprinting ? 5 : 14, seconds);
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
