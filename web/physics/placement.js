// Where a map's object stands in the world.

import { add, scale, subtract } from "./vector.js";

/** @import { Vec3 } from "./vector.js" */

/**
 * An object as the canonical map document has it.
 * @typedef {object} MapObject
 * @property {string} id
 * @property {string} shape
 * @property {Vec3} position
 * @property {Vec3} size
 * @property {Vec3} rotation Degrees.
 * @property {string} color
 * @property {string} material
 * @property {boolean} solid
 */

/** @typedef {{min: Vec3, max: Vec3}} Bounds */

/**
 * An object with its own X, Y and Z in world space, each as long as the object, and its bounds.
 * @typedef {Bounds & {object: MapObject, axes: [Vec3, Vec3, Vec3]}} Placement
 */

/** Anything thinner would have no usable normals. */
const MIN_SIZE = 0.001;

/**
 * Returns the right, forward and up of something that is turned about Y, then X, then Z.
 * @type {(radians: Vec3) => [Vec3, Vec3, Vec3]}
 */
export function turnedAxes(radians) {
  const [sx, sy, sz] = radians.map(Math.sin);
  const [cx, cy, cz] = radians.map(Math.cos);
  return [
    [cz * cy - sz * sx * sy, sz * cy + cz * sx * sy, -cx * sy],
    [-sz * cx, cz * cx, sx],
    [cz * sy + sz * sx * cy, sz * sy - cz * sx * cy, cx * cy],
  ];
}

/** @type {(object: MapObject) => Placement} */
export function placementOf(object) {
  const turned = turnedAxes(scale(object.rotation, Math.PI / 180));
  const [x, y, z] = turned.map((axis, i) => scale(axis, Math.max(object.size[i], MIN_SIZE)));
  /** @type {(i: number) => number} */
  const reach = (i) => (Math.abs(x[i]) + Math.abs(y[i]) + Math.abs(z[i])) / 2;
  /** @type {Vec3} */
  const half = [reach(0), reach(1), reach(2)];
  return { object, axes: [x, y, z], min: subtract(object.position, half), max: add(object.position, half) };
}

/** The smallest bounds that hold all the given ones. @type {(all: Bounds[]) => Bounds} */
export function enclose(all) {
  /** @type {Bounds} */
  const bounds = { min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] };
  for (const { min, max } of all) {
    for (let i = 0; i < 3; i++) {
      bounds.min[i] = Math.min(bounds.min[i], min[i]);
      bounds.max[i] = Math.max(bounds.max[i], max[i]);
    }
  }
  return bounds;
}
