// A player on foot: turns what they want into where they are, in fixed steps.

import { BODY, fly, walk } from "./motion.js";
import { addScaled, clamp, dot, ease, length, normalize, raise, scale, subtract, wrapAngle } from "./vector.js";

/** @import { Motion } from "./motion.js" */
/** @import { Solid } from "./solid.js" */
/** @import { Space } from "./space.js" */
/** @import { Vec3 } from "./vector.js" */

/**
 * @typedef {object} Intent
 * @property {number} x With `y`, a direction in the world.
 * @property {number} y
 * @property {boolean} jump
 * @property {boolean} sprint
 * @property {number} [face] The yaw to turn to, in place of the way that the body goes.
 * @property {number} [pace] The share of full speed, up to 1.
 */

const STEP = 1 / 120;
/** A longer frame is cut to this many seconds, so that catching up cannot make the next one longer still. */
const LONGEST_FRAME = 1;

const WALK_SPEED = 4.5;
const SPRINT_SPEED = 8;
const FALL_SPEED = 50;
const GROUND_ACCELERATION = 42;
const AIR_ACCELERATION = 15;
const TURN_RATE = 14;
const FACE_RATE = 30;
const GRAVITY = 22;
const JUMP_HEIGHT = 1.25;
/** The second term makes up for gravity acting before each step rather than during it. */
const JUMP_SPEED = Math.sqrt(2 * GRAVITY * JUMP_HEIGHT) + (GRAVITY * STEP) / 2;
/** A jump may be pressed this many seconds after leaving the ground, or before reaching it. */
const JUMP_GRACE = 0.13;
/** How fast a vehicle moves the body out of its way. It replaces walking, and stays under the server's 10 m/s. */
const SHOVE_SPEED = 9;

export class Walker {
  /** @type {Motion} */
  #motion;
  /** The centre one step ago. Frames fall between steps, and show a blend. */
  #previous;
  #unspent = 0;
  #sinceSupport = 0;
  #sinceJumpPress = Infinity;
  #jumpHeld = false;

  /** The way the body faces, which follows the way it goes unless the intent names another. */
  yaw;
  sprinting = false;

  /**
   * @param {Vec3} feet
   * @param {number} yaw
   */
  constructor(feet, yaw) {
    this.#previous = raise(feet, BODY.halfHeight);
    this.#motion = { centre: this.#previous, velocity: [0, 0, 0], floor: null };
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
   * @param {Solid[]} [vehicles] Those nearby, where they are now.
   */
  advance(space, intent, seconds, vehicles = []) {
    if (intent.jump && !this.#jumpHeld) this.#sinceJumpPress = 0;
    this.#jumpHeld = intent.jump;
    this.#unspent += clamp(seconds, 0, LONGEST_FRAME);
    // The allowance keeps rounding from putting a step off to the next frame.
    for (; this.#unspent > STEP - 1e-9; this.#unspent -= STEP) this.#step(space, intent, vehicles);
  }

  /**
   * @param {Space} space
   * @param {Intent} intent
   * @param {Solid[]} vehicles
   */
  #step(space, intent, vehicles) {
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
    const shove = shoveOf(vehicles, centre);
    if (shove) start.velocity = [shove[0], shove[1], start.velocity[2]];
    this.#motion = (start.floor ? walk : fly)(space.with(vehicles), start, STEP);

    // Wedged between steep faces there is no floor, yet the walker must be able to jump out.
    const wedged = start.velocity[2] < -0.1 && Math.abs(this.#motion.velocity[2]) < 0.01;
    this.#sinceSupport = this.#motion.floor || wedged ? 0 : this.#sinceSupport + STEP;
    this.#sinceJumpPress += STEP;
  }

  /**
   * Turns the body, and returns its velocity after one step of acceleration.
   * @param {Intent} intent
   */
  #steer({ x, y, sprint, face, pace = 1 }) {
    const { velocity, floor } = this.#motion;
    const effort = Math.hypot(x, y);
    this.sprinting = sprint && effort > 0;
    if (face !== undefined) {
      this.yaw = wrapAngle(this.yaw + ease(0, wrapAngle(face - this.yaw), FACE_RATE, STEP));
    } else if (effort > 0) {
      this.yaw = wrapAngle(this.yaw + ease(0, wrapAngle(Math.atan2(-x, y) - this.yaw), TURN_RATE, STEP));
    }
    const wanted = scale([x, y, 0], ((sprint ? SPRINT_SPEED : WALK_SPEED) * clamp(pace, 0, 1)) / Math.max(effort, 1));
    const change = subtract(wanted, [velocity[0], velocity[1], 0]);
    const most = (floor ? GROUND_ACCELERATION : AIR_ACCELERATION) * STEP;
    return addScaled(velocity, change, most / Math.max(length(change), most));
  }
}

/**
 * Returns the velocity that takes a body out of a vehicle which has moved into it, or null when none has.
 * @type {(vehicles: Solid[], centre: Vec3) => Vec3 | null}
 */
function shoveOf(vehicles, centre) {
  const vehicle = vehicles.find((solid) => solid.wayOut(BODY, centre));
  if (!vehicle) return null;
  const { object, axes } = vehicle.placement;
  const offset = subtract(centre, object.position);
  const [nearest] = [0, 1]
    .map((i) => {
      const axis = normalize([axes[i][0], axes[i][1], 0]);
      const along = dot(offset, axis);
      return { way: scale(axis, along < 0 ? -1 : 1), depth: object.size[i] / 2 + BODY.radius - Math.abs(along) };
    })
    .sort((a, b) => a.depth - b.depth);
  return scale(nearest.way, clamp(nearest.depth / STEP, 1, SHOVE_SPEED));
}
