// Other vehicles, as a driver meets them. Each is moved by its own client, so here it pushes and is never pushed.

import { addScaled, direction, dot, scale, subtract } from "./vector.js";

/** @import { Model, Stance } from "./build.js" */
/** @import { Vec3 } from "./vector.js" */

/** @typedef {{id: number, model: Model, pose: Stance, velocity: Vec3}} Obstacle */

/** Two that share more than this much of their width, as when one is put on the other, pass through until they are clear. */
const MERGED = 0.8;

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
