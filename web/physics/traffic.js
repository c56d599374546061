// Other vehicles, as a driver meets them. Each is moved by its own client, so here it is never pushed:
// this one takes its share of a crash, and trusts the other's driver to take the rest.

import { knock } from "./impact.js";
import { addScaled, clamp, direction, dot, scale, subtract } from "./vector.js";

/** @import { Model, Stance } from "./build.js" */
/** @import { Body } from "./chassis.js" */
/** @import { Vec3 } from "./vector.js" */

/** @typedef {{id: number, model: Model, pose: Stance, velocity: Vec3, driven?: boolean}} Obstacle */

/** Two that share more than this much of their width, as when one is put on the other, pass through until they are clear. */
const MERGED = 0.8;
/** How fast a vehicle leaves another, or an object, that it finds itself in. */
export const PARTING_SPEED = 4;
/** Below this closing speed, two lean on each other and do not crash. */
const LEANING_SPEED = 2;
/** For this many seconds after a crash the other is still drawn as it moved before, and must not hit again. */
const AFTERMATH = 0.5;
/** How far the two may overlap meanwhile. With none, the driver who was hit would never see them meet. */
const CRUSH = 0.7;

export class Traffic {
  #model;
  #time = 0;
  /** When it last crashed with each driven vehicle, and how fast it then went on towards it. @type {Map<number, {at: number, onward: number}>} */
  #crashes = new Map();

  /** @param {Model} model */
  constructor(model) {
    this.#model = model;
  }

  /** @param {number} seconds */
  advance(seconds) {
    this.#time += seconds;
    for (const [id, { at }] of this.#crashes) if (this.#time - at > AFTERMATH) this.#crashes.delete(id);
  }

  /**
   * Bounces the body off another that it overlaps. Returns the speed of the collision, if it is a new one,
   * and the speed at which the body is to be moved out in this step alone.
   * @param {Body} body
   * @param {Obstacle} other
   * @param {{normal: Vec3, depth: number}} met
   * @param {number} seconds
   */
  meet(body, other, { normal, depth }, seconds) {
    const approach = subtract(other.velocity, body.velocity);
    const closing = Math.max(dot(approach, normal), 0);
    const crash = this.#crashes.get(other.id);
    if (crash) {
      // An engine that pushes against the other must not gather speed on the spot for a second crash.
      const most = Math.max(crash.onward, -dot(other.velocity, normal), 0);
      body.velocity = addScaled(body.velocity, normal, Math.max(-dot(body.velocity, normal) - most, 0));
      return { speed: 0, parting: clamp((depth - CRUSH) / seconds, 0, closing + PARTING_SPEED) };
    }
    if (!other.driven || closing < LEANING_SPEED) {
      knock(body, normal, other.velocity);
      return { speed: closing, parting: clamp(depth / seconds - closing, -closing, PARTING_SPEED) };
    }
    // It meets a wall that moves as their common centre of mass does, which keeps the momentum of the two.
    const share = massOf(other.model) / (massOf(other.model) + massOf(this.#model));
    knock(body, normal, addScaled(body.velocity, approach, share));
    this.#crashes.set(other.id, { at: this.#time, onward: -dot(body.velocity, normal) });
    return { speed: closing, parting: 0 };
  }
}

/** @type {(model: Model) => number} */
const massOf = ({ size }) => size[0] * size[1] * size[2];

/**
 * Returns the shortest level way out of another vehicle, or null when they do not meet.
 * Vehicles never climb each other.
 * @param {Model} model
 * @param {Stance} stance
 * @param {Obstacle} other
 * @param {number} before How many seconds before the other was at its pose.
 * @returns {{normal: Vec3, depth: number} | null}
 */
export function overlap(model, stance, other, before) {
  const offset = subtract(stance.position, addScaled(other.pose.position, other.velocity, -before));
  if (offset[2] > 0.9 * other.model.size[2] || -offset[2] > 0.9 * model.size[2]) return null;
  const halves = [...halvesOf(model, stance.yaw), ...halvesOf(other.model, other.pose.yaw)];
  let nearest = null;
  for (const { axis } of halves) {
    const along = dot(offset, axis);
    const depth = halves.reduce((sum, half) => sum + half.size * Math.abs(dot(half.axis, axis)), -Math.abs(along));
    if (depth <= 0) return null;
    if (!nearest || depth < nearest.depth) nearest = { normal: scale(axis, along < 0 ? -1 : 1), depth };
  }
  return nearest && nearest.depth < (MERGED * (model.size[0] + other.model.size[0])) / 2 ? nearest : null;
}

/** @type {(model: Model, yaw: number) => {axis: Vec3, size: number}[]} */
const halvesOf = ({ size }, yaw) => [
  { axis: direction(yaw - Math.PI / 2, 0), size: size[0] / 2 },
  { axis: direction(yaw, 0), size: size[1] / 2 },
];
