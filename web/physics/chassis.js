// A vehicle: turns what its driver wants into where it is, in fixed steps.
// The same pedals in the same steps give the same path at every frame rate.

import { axesOf, buildOf } from "./build.js";
import { Handling } from "./handling.js";
import { Hull } from "./hull.js";
import { STEEPEST, slide, turn } from "./impact.js";
import { Struggle } from "./struggle.js";
import { feel, footing, spring } from "./suspension.js";
import { overlap, PARTING_SPEED, Traffic } from "./traffic.js";
import {
  add,
  addScaled,
  clamp,
  cross,
  dot,
  ease,
  length,
  normalize,
  scale,
  subtract,
  UP,
  wrapAngle,
} from "./vector.js";

/** @import { Model, Stance } from "./build.js" */
/** @import { Pedals } from "./handling.js" */
/** @import { Space } from "./space.js" */
/** @import { Obstacle } from "./traffic.js" */
/** @import { Vec3 } from "./vector.js" */

/**
 * @typedef {object} Body
 * @property {Vec3} centre Of the hull.
 * @property {Vec3} velocity
 * @property {number} yaw
 * @property {number} pitch
 * @property {number} roll Grows as the right side sinks.
 * @property {number} yawRate
 * @property {number} pitchRate
 * @property {number} rollRate
 */

/** A collision: how fast the two closed, and the vehicle that it met or 0. @typedef {{speed: number, other: number}} Knock */

const STEP = 1 / 120;
const LONGEST_FRAME = 1;
const FALL_SPEED = 50;
/** The springs take this much of the speed of a landing. */
const SOFT_LANDING = 12;
/** How hard the body is tipped by each m/s² of braking or cornering, in radians a second squared. */
const LEAN = { pitch: 0.2, roll: 0.42 };
/** How hard a hull that rests on a slope is turned to lie along it, for each radian between them. */
const TIPPING = 50;

export class Chassis {
  #model;
  #build;
  /** @type {Body} */
  #body;
  /** One step ago. Frames fall between steps, and show a blend. @type {Body} */
  #previous;
  #unspent = 0;
  /** What the hull touched in the last step. @type {Vec3[]} */
  #touching = [];
  #struggle;
  #traffic;
  /** The hardest collision of this frame. @type {Knock} */
  knock = { speed: 0, other: 0 };
  airborne = false;

  /**
   * @param {Model} model
   * @param {Stance} stance
   */
  constructor(model, { position, yaw, pitch, roll }) {
    this.#model = model;
    this.#build = buildOf(model);
    this.handling = new Handling(model, this.#build);
    const angles = {
      yaw,
      pitch: clamp(wrapAngle(pitch), -STEEPEST, STEEPEST),
      roll: clamp(wrapAngle(roll), -STEEPEST, STEEPEST),
    };
    const centre = addScaled(position, axesOf(angles)[2], this.#build.height);
    this.#body = { centre, ...angles, velocity: [0, 0, 0], yawRate: 0, pitchRate: 0, rollRate: 0 };
    this.#previous = { ...this.#body };
    this.#struggle = new Struggle(centre);
    this.#traffic = new Traffic(model);
  }

  /** @returns {Stance} */
  get stance() {
    const [from, to, share] = [this.#previous, this.#body, this.#unspent / STEP];
    /** @type {(angle: "yaw" | "pitch" | "roll") => number} */
    const blend = (angle) => from[angle] + wrapAngle(to[angle] - from[angle]) * share;
    const centre = addScaled(from.centre, subtract(to.centre, from.centre), share);
    return this.#stanceOf({ centre, yaw: blend("yaw"), pitch: blend("pitch"), roll: blend("roll") });
  }

  get velocity() {
    return this.#body.velocity;
  }

  /**
   * @param {Space} space
   * @param {Pedals} pedals
   * @param {number} seconds
   * @param {Obstacle[]} [others] The vehicles nearby, as they are at the end of this frame.
   */
  advance(space, pedals, seconds, others = []) {
    this.knock = { speed: 0, other: 0 };
    this.#unspent += clamp(seconds, 0, LONGEST_FRAME);
    // The allowance keeps rounding from putting a step off to the next frame.
    while (this.#unspent > STEP - 1e-9) {
      this.#unspent -= STEP;
      this.#previous = { ...this.#body };
      this.#step(space, pedals, others);
    }
  }

  /** @param {Pick<Body, "centre" | "yaw" | "pitch" | "roll">} body */
  #stanceOf({ centre, yaw, pitch, roll }) {
    return { position: addScaled(centre, axesOf({ yaw, pitch, roll })[2], -this.#build.height), yaw, pitch, roll };
  }

  /**
   * @param {Space} space
   * @param {Pedals} pedals
   * @param {Obstacle[]} others
   */
  #step(space, pedals, others) {
    const body = this.#body;
    const { speedLimit } = this.#build;
    const hull = turn(space, this.#build.half, body, STEP);
    if (!hull) {
      // It was put inside something, and leaves at a speed that the server accepts.
      const way = subtract(new Hull(this.#build.half, axesOf(body)).makeRoom(space, body.centre), body.centre);
      body.centre = addScaled(
        body.centre,
        way,
        Math.min(1, (Math.min(2 * PARTING_SPEED, speedLimit) * STEP) / length(way)),
      );
      body.velocity = [0, 0, 0];
      return;
    }
    this.#propel(space, pedals, hull.axes);
    this.#struggle.step(body, pedals, this.#touching.length > 0, STEP);
    const parting = this.#meet(others);
    body.velocity = limit(body.velocity, speedLimit);
    const { touching, hardest } = slide(
      space,
      hull,
      body,
      subtract(limit(add(body.velocity, parting), speedLimit), body.velocity),
      STEP,
    );
    this.#touching = touching;
    this.#report(hardest.normal[2] > 0.7 ? hardest.speed - SOFT_LANDING : hardest.speed, 0);
  }

  /**
   * Applies gravity, the springs and the tyres.
   * @param {Space} space
   * @param {Pedals} pedals
   * @param {Vec3[]} axes
   */
  #propel(space, pedals, axes) {
    const body = this.#body;
    const wheels = feel(space, this.#build, body, axes, STEP);
    // Beached on its belly, it still crawls.
    const resting = this.#touching.find((normal) => normal[2] > 0.5);
    const ground = footing(wheels) ?? (resting && { normal: resting, share: 0.25 });
    this.airborne = !ground;
    this.handling.turnWheel(pedals, length(body.velocity), STEP);
    // On the ground gravity only presses: what a slope does to the speed is for the tyres to say.
    this.#report(spring(this.#build, body, wheels, ground?.normal ?? UP, STEP) - SOFT_LANDING, 0);
    if (!ground) {
      this.#glide(pedals, axes[1]);
      return;
    }

    const right = normalize(cross(axes[1], ground.normal));
    const forward = cross(ground.normal, right);
    const before = { ahead: dot(body.velocity, forward), aside: dot(body.velocity, right), turning: body.yawRate };
    const blocked = this.#touching.some((normal) => dot(normal, forward) * pedals.throttle < -0.3);
    const traction = Math.min(0.35 + ground.share, 1);
    const after = this.handling.roll(before, pedals, { traction, slope: forward[2], blocked }, STEP);
    const [ahead, aside] = [after.ahead - before.ahead, after.aside - before.aside];
    body.velocity = addScaled(addScaled(body.velocity, forward, ahead), right, aside);
    body.yawRate = after.turning;
    const topHeavy = (ground.share * 20) / Math.max(this.#model.grip, this.#model.acceleration, 10);
    body.pitchRate = ease(body.pitchRate, 0, 4 * (1 - ground.share), STEP) + ahead * LEAN.pitch * topHeavy;
    body.rollRate = ease(body.rollRate, 0, 4 * (1 - ground.share), STEP) - aside * LEAN.roll * topHeavy;
    if (resting) {
      // Where the hull bears the weight the wheels cannot level it, so it tips towards that ground by itself.
      body.pitchRate -= TIPPING * dot(resting, axes[1]) * STEP;
      body.rollRate += TIPPING * dot(resting, axes[0]) * STEP;
    }
  }

  /**
   * In the air it levels its wings and lets its nose follow its path a little, so that it lands on its wheels.
   * @param {Pedals} pedals
   * @param {Vec3} forward
   */
  #glide({ steer }, forward) {
    const body = this.#body;
    const [x, y, z] = body.velocity;
    const path = clamp((0.6 * z * (x * forward[0] + y * forward[1])) / (x * x + y * y + 25), -0.3, 0.5);
    body.pitchRate = ease(body.pitchRate, 3 * (path - body.pitch), 8, STEP);
    body.rollRate = ease(body.rollRate, -3 * body.roll, 8, STEP);
    body.yawRate = ease(body.yawRate, 0.5 * steer, 3, STEP);
  }

  /**
   * Bounces off other vehicles, and returns a velocity that parts it from those that it is still in.
   * @param {Obstacle[]} others
   */
  #meet(others) {
    const body = this.#body;
    /** @type {Vec3} */
    let parting = [0, 0, 0];
    this.#traffic.advance(STEP);
    for (const other of others) {
      const next = this.#stanceOf({ ...body, centre: addScaled(body.centre, body.velocity, STEP) });
      const met = overlap(this.#model, next, other, this.#unspent);
      if (!met) continue;
      const meeting = this.#traffic.meet(body, other, met, STEP);
      this.#report(meeting.speed, other.id);
      parting = addScaled(parting, met.normal, meeting.parting);
    }
    return parting;
  }

  /**
   * @param {number} speed
   * @param {number} other
   */
  #report(speed, other) {
    if (speed > this.knock.speed) this.knock = { speed, other };
  }
}

/** Keeps a velocity within what the server allows. @type {(velocity: Vec3, most: number) => Vec3} */
function limit([x, y, z], most) {
  return addScaled(scale([x, y, 0], most / Math.max(Math.hypot(x, y), most)), UP, clamp(z, -FALL_SPEED, most));
}
