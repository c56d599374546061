// The driver's camera. It trails the vehicle, and the mouse swings it round for a look.

import { addScaled, clamp, direction, ease, raise, scale, wrapAngle } from "../physics/vector.js";
import { blocksView } from "./camera.js";

/** @import { Model, Stance } from "../physics/build.js" */
/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { View } from "./matrix.js" */

const LENS = { radius: 0.3, halfHeight: 0.2 };
const NEAR = 0.12;
const TILT = 0.2;
const FIELD_OF_VIEW = 1;
/** At 45 m/s the view is wider by this much, which is most of what makes it feel fast. */
const RUSH = 0.22;
/** Seconds after the mouse stops before the camera swings back, which it does only when going forwards. */
const LINGER = 1.2;

export class ChaseCamera {
  /** The way that it trails, to which the mouse adds its swing. */
  #heading;
  #slope = 0;
  #swing = 0;
  #lift = 0;
  #sinceLook = Infinity;
  #zoom = 1;
  #boom = Infinity;
  #height;
  #rush = 0;

  /** @param {Stance} stance */
  constructor({ position, yaw }) {
    this.#heading = yaw;
    this.#height = position[2];
  }

  get yaw() {
    return wrapAngle(this.#heading + this.#swing);
  }

  get pitch() {
    return this.#slope + this.#lift;
  }

  /** @param {{lookX: number, lookY: number, zoom: number}} controls */
  turn({ lookX, lookY, zoom }) {
    if (lookX !== 0 || lookY !== 0) this.#sinceLook = 0;
    this.#swing = wrapAngle(this.#swing - lookX);
    this.#lift = clamp(this.#lift + lookY, -1, 0.4);
    this.#zoom = clamp(this.#zoom * 1.12 ** zoom, 0.65, 2.2);
  }

  /**
   * @param {Space} space
   * @param {{model: Model, pose: Stance, velocity: Vec3, speed: number}} vehicle
   * @param {number} seconds
   * @returns {View}
   */
  follow(space, vehicle, seconds) {
    const { position } = vehicle.pose;
    const [, length, height] = vehicle.model.size;
    /** @type {(from: Vec3, path: Vec3) => number} */
    const free = (from, path) => space.sweep(LENS, from, path, blocksView)?.fraction ?? 1;
    this.#trail(vehicle, seconds);

    // The height lags, which hides the springs and lets a jump be seen.
    this.#height = clamp(ease(this.#height, position[2], 9, seconds), position[2] - 1, position[2] + 1.5);
    const cabin = raise(position, 0.6 * height);
    const rise = this.#height + height + 0.55 * this.#zoom - cabin[2];
    const pivot = raise(cabin, rise * free(cabin, [0, 0, rise]));

    const forward = direction(this.yaw, this.pitch - TILT);
    const wanted = (2.7 + 0.8 * length + 0.7 * height) * this.#zoom;
    const boom = Math.min(ease(Math.min(this.#boom, wanted), wanted, 3, seconds), wanted);
    this.#boom = boom * free(pivot, scale(forward, -boom));

    return {
      eye: addScaled(pivot, forward, -this.#boom),
      forward,
      fieldOfView: FIELD_OF_VIEW + RUSH * this.#rush,
      near: NEAR,
    };
  }

  /**
   * @param {{pose: Stance, velocity: Vec3, speed: number}} vehicle
   * @param {number} seconds
   */
  #trail({ pose, velocity: [x, y], speed }, seconds) {
    const pace = Math.hypot(x, y);
    // In a drift it looks half way between the nose and the path, so that the road stays in view.
    const slip = speed > 0 ? wrapAngle(Math.atan2(-x, y) - pose.yaw) * Math.min(pace / 20, 0.5) : 0;
    this.#heading += ease(0, wrapAngle(pose.yaw + slip - this.#heading), 3.5 + Math.min(pace / 8, 3), seconds);
    this.#slope = ease(this.#slope, 0.6 * pose.pitch, 3, seconds);
    this.#rush = ease(this.#rush, Math.min(pace / 45, 1), 3, seconds);

    this.#sinceLook += seconds;
    const rate = this.#sinceLook > LINGER ? clamp(speed / 2, 0, 3) : 0;
    this.#swing = ease(this.#swing, 0, rate, seconds);
    this.#lift = ease(this.#lift, 0, rate, seconds);
  }
}
