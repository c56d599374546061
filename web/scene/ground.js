// Finds the ground under a thing, for the patches of shade and light that lie on it.

import { POINT } from "../physics/space.js";
import { addScaled, cross, dot, normalize, raise, scale, UP } from "../physics/vector.js";

/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */

/** `near` falls from 1, for a thing that stands on it, to 0 for one that is far above. @typedef {{position: Vec3, normal: Vec3, near: number}} Ground */

/** The search starts this far above a thing, and ends this far below. */
const ABOVE = 0.5;
const BELOW = 4;

/** @type {(position: Vec3, space?: Space) => Ground} */
export function groundUnder(position, space) {
  if (!space) return { position, normal: UP, near: 1 };
  const hit = space.sweep(POINT, raise(position, ABOVE), [0, 0, -ABOVE - BELOW]);
  const drop = hit ? hit.fraction * (ABOVE + BELOW) - ABOVE : BELOW;
  return { position: raise(position, -drop), normal: hit?.normal ?? UP, near: Math.min(1 - drop / BELOW, 1) };
}

/**
 * The place and sides of a sprite that lies on the ground.
 * @param {Ground} ground
 * @param {number} width Half of it.
 * @param {number} [length] Half of it.
 * @param {Vec3} [heading] The way that its length points.
 */
export function lyingOn({ position, normal }, width, length = width, heading = [0, 1, 0]) {
  const forward = normalize(addScaled(heading, normal, -dot(heading, normal)));
  return {
    position: raise(position, 0.02),
    size: width,
    along: scale(forward, length),
    across: scale(cross(forward, normal), width),
  };
}
