// A vehicle with no driver. The server leaves it where it was last put, and each client lets it down onto the ground.

import { Chassis } from "./chassis.js";
import { POINT } from "./space.js";
import { raise } from "./vector.js";

/** @import { Model, Stance } from "./build.js" */
/** @import { Space } from "./space.js" */

const PARKED = { throttle: 0, steer: 0, handbrake: false, stop: true };
/** With no ground this near below, it stays in the air. */
const DEEPEST = 25;
/** It rests once it has been on the ground this many seconds, or when the longer time is up. */
const SETTLING = 1;
const LONGEST = 4;

export class Parking {
  #model;
  #place;
  /** @type {Chassis | undefined} */
  #chassis;
  #left = LONGEST;

  /**
   * @param {Model} model
   * @param {Stance} stance
   */
  constructor(model, stance) {
    this.#model = model;
    this.#place = stance;
    /** @type {Stance} */
    this.stance = stance;
  }

  /**
   * Only its height, pitch and roll change, so that every client has it where the server does.
   * @param {Space} space
   * @param {number} seconds
   */
  advance(space, seconds) {
    const { position, yaw } = this.#place;
    if (this.#left <= 0) return;
    if (!this.#chassis && !space.sweep(POINT, raise(position, this.#model.size[2]), [0, 0, -DEEPEST])) {
      this.#left = 0;
      return;
    }
    this.#chassis ??= new Chassis(this.#model, this.#place);
    this.#chassis.advance(space, PARKED, seconds);
    this.#left = Math.min(this.#left, this.#chassis.airborne ? LONGEST : SETTLING) - seconds;
    const {
      position: [, , z],
      pitch,
      roll,
    } = this.#chassis.stance;
    this.stance = { position: [position[0], position[1], z], yaw, pitch, roll };
  }
}
