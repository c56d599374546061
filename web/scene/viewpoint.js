// What lies between the cameras and the screen: it glides over a change of camera or a correction, and shakes.

import { addScaled, direction, distance, ease, subtract, wrapAngle } from "../physics/vector.js";
import { facing } from "./transform.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { View } from "./matrix.js" */

/** A change of more metres than this is a cut. */
const LONGEST_GLIDE = 20;
const GLIDE_RATE = 8;
/** Radians, at full strength. */
const SHAKE = 0.03;

export class Viewpoint {
  /** What was last shown. @type {View | undefined} */
  view;
  #gliding = false;
  /** How far what is shown lags behind the camera, when `#share` is 1. */
  #lag = { eye: /** @type {Vec3} */ ([0, 0, 0]), yaw: 0, pitch: 0, fieldOfView: 0 };
  #share = 0;
  #shaking = 0;
  #time = 0;

  /** The next view will be reached smoothly. */
  glide() {
    this.#gliding = true;
  }

  /** The next view will be shown as it is. */
  cut() {
    this.#gliding = false;
    this.#share = this.#shaking = 0;
  }

  /** @param {number} strength From 0 to 1. */
  shake(strength) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    this.#shaking = Math.min(1, Math.max(this.#shaking, strength));
  }

  /**
   * @param {View} wanted
   * @param {number} seconds
   * @returns {View}
   */
  show(wanted, seconds) {
    const { yaw, pitch } = facing(wanted.forward);
    if (this.#gliding && this.view) {
      const shown = facing(this.view.forward);
      this.#share = Number(distance(this.view.eye, wanted.eye) <= LONGEST_GLIDE);
      this.#lag = {
        eye: subtract(this.view.eye, wanted.eye),
        yaw: wrapAngle(shown.yaw - yaw),
        pitch: shown.pitch - pitch,
        fieldOfView: this.view.fieldOfView - wanted.fieldOfView,
      };
    }
    this.#gliding = false;
    this.#time += seconds;
    this.#share = ease(this.#share, 0, GLIDE_RATE, seconds);
    this.#shaking = ease(this.#shaking, 0, 6, seconds);
    const [lag, share, shake] = [this.#lag, this.#share, SHAKE * this.#shaking * wanted.fieldOfView];
    this.view = {
      ...wanted,
      eye: addScaled(wanted.eye, lag.eye, share),
      forward: direction(
        yaw + lag.yaw * share + shake * Math.sin(this.#time * 47),
        pitch + lag.pitch * share + shake * Math.sin(this.#time * 61),
      ),
      fieldOfView: Math.max(0.1, wanted.fieldOfView + lag.fieldOfView * share),
    };
    return this.view;
  }
}
