// A player on foot: turns what they want into where they are, in fixed steps.

import { BODY, fly, walk } from "./motion.js";
import { addScaled, clamp, ease, length, raise, scale, subtract, wrapAngle } from "./vector.js";

/** @import { Motion } from "./motion.js" */
/** @import { Space } from "./space.js" */
/** @import { Vec3 } from "./vector.js" */

/** @typedef {{x: number, y: number, jump: boolean, sprint: boolean}} Intent `x` and `y` are a direction in the world. */

const STEP = 1 / 120;
/** A longer frame is cut to this many seconds, so that catching up cannot make the next one longer still. */
const LONGEST_FRAME = 1;

const WALK_SPEED = 4.5;
const SPRINT_SPEED = 8;
const FALL_SPEED = 50;
const GROUND_ACCELERATION = 42;
const AIR_ACCELERATION = 15;
const TURN_RATE = 14;
const GRAVITY = 22;
const JUMP_HEIGHT = 1.25;
/** The second term makes up for gravity acting before each step rather than during it. */
const JUMP_SPEED = Math.sqrt(2 * GRAVITY * JUMP_HEIGHT) + (GRAVITY * STEP) / 2;
/** A jump may be pressed this many seconds after leaving the ground, or before reaching it. */
const JUMP_GRACE = 0.13;
/** This far below everything solid, the walker has left the world. */
const ABYSS = 30;

export class Walker {
  /** @type {Motion} */
  #motion;
  #home;
  /** The centre one step ago. Frames fall between steps, and show a blend. */
  #previous;
  #unspent = 0;
  #sinceSupport = 0;
  #sinceJumpPress = Infinity;
  #jumpHeld = false;

  /** The way the body faces, which follows the way it goes. */
  yaw;
  sprinting = false;

  /**
   * @param {Vec3} feet Also where the walker returns after falling out of the world.
   * @param {number} yaw
   */
  constructor(feet, yaw) {
    this.#home = raise(feet, BODY.halfHeight);
    this.#previous = this.#home;
    this.#motion = { centre: this.#home, velocity: [0, 0, 0], floor: null };
    this.yaw = yaw;
  }

  /** The place of the feet. */
  get position() {
    const path = subtract(this.#motion.centre, this.#previous);
    return raise(addScaled(this.#previous, path, this.#unspent / STEP), -BODY.halfHeight);
  }

  get airborne() {
    return this.#sinceSupport > 4 * STEP;
  }

  /**
   * @param {Space} space
   * @param {Intent} intent
   * @param {number} seconds
   */
  advance(space, intent, seconds) {
    if (intent.jump && !this.#jumpHeld) this.#sinceJumpPress = 0;
    this.#jumpHeld = intent.jump;
    this.#unspent += clamp(seconds, 0, LONGEST_FRAME);
    // The allowance keeps rounding from putting a step off to the next frame.
    for (; this.#unspent > STEP - 1e-9; this.#unspent -= STEP) this.#step(space, intent);
  }

  /**
   * @param {Space} space
   * @param {Intent} intent
   */
  #step(space, intent) {
    if (this.#motion.centre[2] < Math.min(space.bounds.min[2], this.#home[2]) - ABYSS) {
      this.#motion = { centre: this.#home, velocity: [0, 0, 0], floor: null };
    }
    const centre = space.makeRoom(BODY, this.#motion.centre);
    this.#previous = centre;
    const start = { centre, velocity: this.#steer(intent), floor: this.#motion.floor };
    if (this.#sinceJumpPress < JUMP_GRACE && this.#sinceSupport < JUMP_GRACE) {
      start.velocity[2] = JUMP_SPEED + Math.max(0, start.velocity[2]) / 2;
      start.floor = null;
      this.#sinceJumpPress = Infinity;
      this.#sinceSupport = Infinity;
    }
    if (!start.floor) start.velocity[2] = Math.max(start.velocity[2] - GRAVITY * STEP, -FALL_SPEED);
    this.#motion = (start.floor ? walk : fly)(space, start, STEP);

    // Wedged between steep faces there is no floor, yet the walker must be able to jump out.
    const wedged = start.velocity[2] < -0.1 && Math.abs(this.#motion.velocity[2]) < 0.01;
    this.#sinceSupport = this.#motion.floor || wedged ? 0 : this.#sinceSupport + STEP;
    this.#sinceJumpPress += STEP;
  }

  /**
   * Turns the body, and returns its velocity after one step of acceleration.
   * @param {Intent} intent
   */
  #steer({ x, y, sprint }) {
    const { velocity, floor } = this.#motion;
    const effort = Math.hypot(x, y);
    this.sprinting = sprint && effort > 0;
    if (effort > 0) {
      this.yaw = wrapAngle(this.yaw + ease(0, wrapAngle(Math.atan2(-x, y) - this.yaw), TURN_RATE, STEP));
    }
    const wanted = scale([x, y, 0], (sprint ? SPRINT_SPEED : WALK_SPEED) / Math.max(effort, 1));
    const change = subtract(wanted, [velocity[0], velocity[1], 0]);
    const most = (floor ? GROUND_ACCELERATION : AIR_ACCELERATION) * STEP;
    return addScaled(velocity, change, most / Math.max(length(change), most));
  }
}
