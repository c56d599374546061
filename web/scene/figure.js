// The body that every player has, built from rounded blocks. It faces +Y, with its feet at the origin.

import { cross, dot, subtract } from "../physics/vector.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Geometry } from "./gl.js" */

/** What a block moves with. A limb's lower half follows its upper half in this list. */
export const BONE = { body: 0, head: 1, thigh: 2, shin: 3, arm: 4, forearm: 5 };

/** Where a block gets its colour. */
export const PAINT = { shirt: 0, skin: 1, hair: 2, trousers: 3, white: 4, black: 5, pack: 6 };

/** Heights of the joints, and how far the shoulders are from the middle. */
export const JOINT = { hip: 0.68, knee: 0.38, neck: 1.2, shoulder: 1.12, elbow: 0.9, shoulderWidth: 0.29 };

/**
 * Bone, paint, centre, size and rounding. A block that is off centre has a mirror image.
 * @typedef {[number, number, Vec3, Vec3, number]} Block
 */

/** @type {Block[]} */
const OUTLINE = [
  [BONE.body, PAINT.shirt, [0, 0, 0.95], [0.46, 0.3, 0.52], 0.08],
  [BONE.head, PAINT.skin, [0, 0.01, 1.43], [0.46, 0.42, 0.44], 0.11],
  [BONE.head, PAINT.hair, [0, -0.01, 1.64], [0.51, 0.48, 0.21], 0.09],
  [BONE.thigh, PAINT.trousers, [0.115, 0, 0.53], [0.19, 0.21, 0.4], 0.06],
  [BONE.shin, PAINT.trousers, [0.115, 0, 0.26], [0.17, 0.185, 0.34], 0.05],
  [BONE.arm, PAINT.shirt, [0.295, 0, 1.03], [0.15, 0.17, 0.32], 0.06],
  [BONE.forearm, PAINT.skin, [0.295, 0, 0.8], [0.12, 0.13, 0.28], 0.05],
];

/** @type {Block[]} */
const DETAILS = [
  [BONE.body, PAINT.trousers, [0, 0, 0.7], [0.43, 0.27, 0.16], 0.05],
  [BONE.body, PAINT.pack, [0, -0.2, 0.97], [0.32, 0.17, 0.36], 0.06],
  [BONE.body, PAINT.white, [0, -0.285, 0.91], [0.2, 0.05, 0.13], 0.02],
  [BONE.body, PAINT.pack, [0.13, 0, 1.06], [0.055, 0.32, 0.32], 0.025],
  [BONE.head, PAINT.hair, [0, -0.125, 1.5], [0.5, 0.27, 0.44], 0.09],
  [BONE.head, PAINT.hair, [0, 0.2, 1.615], [0.36, 0.13, 0.1], 0.04],
  [BONE.head, PAINT.black, [0.095, 0.215, 1.44], [0.055, 0.03, 0.09], 0.014],
  [BONE.head, PAINT.black, [0, 0.215, 1.335], [0.07, 0.02, 0.018], 0.006],
  [BONE.head, PAINT.black, [0.04, 0.215, 1.347], [0.022, 0.02, 0.026], 0.006],
  [BONE.head, PAINT.skin, [0.24, 0.03, 1.42], [0.06, 0.08, 0.11], 0.025],
  [BONE.shin, PAINT.white, [0.115, 0.04, 0.065], [0.19, 0.3, 0.13], 0.045],
];

/**
 * Returns vertices with a position, a normal, and bone, side and paint.
 * @param {boolean} detailed Without detail it is a few plain boxes.
 * @returns {Geometry}
 */
export function figureGeometry(detailed) {
  /** @type {Geometry} */
  const geometry = { vertices: [], indices: [], layout: [3, 3, 3] };
  for (const [bone, paint, [x, y, z], size, rounding] of detailed ? [...OUTLINE, ...DETAILS] : OUTLINE) {
    const { points, triangles } = block(size, detailed ? rounding : 0);
    for (const side of x === 0 ? [1] : [-1, 1]) {
      const first = geometry.vertices.length / 9;
      for (const { at, normal } of points) {
        geometry.vertices.push(at[0] + x * side, at[1] + y, at[2] + z, ...normal, bone, side, paint);
      }
      geometry.indices.push(...triangles.map((index) => first + index));
    }
  }
  return geometry;
}

/**
 * A box with cut edges. Each corner has three points, one on each face that meets there;
 * they keep the face's normal, so the cuts shade as if round.
 * @param {Vec3} size
 * @param {number} rounding
 */
function block(size, rounding) {
  const points = Array.from({ length: 24 }, (_, index) => {
    const signs = [1, 2, 4].map((bit) => (Math.floor(index / 3) & bit ? 1 : -1));
    const face = index % 3;
    const at = /** @type {Vec3} */ (signs.map((sign, i) => sign * (size[i] / 2 - (i === face ? 0 : rounding))));
    return { at, normal: signs.map((sign, i) => (i === face ? sign : 0)) };
  });
  const triangles = polygons(rounding > 0).flatMap((polygon) => {
    const [a, b, c] = polygon.map((index) => points[index].at);
    const [first, ...rest] = dot(cross(subtract(b, a), subtract(c, a)), a) > 0 ? polygon : polygon.reverse();
    return rest.slice(1).flatMap((index, i) => [first, rest[i], index]);
  });
  return { points, triangles };
}

/** The faces of a block, and the cuts between them, as indices of its points. @type {(cut: boolean) => number[][]} */
function polygons(cut) {
  const faces = [];
  const cuts = Array.from({ length: 8 }, (_, corner) => [3 * corner, 3 * corner + 1, 3 * corner + 2]);
  for (let axis = 0; axis < 3; axis++) {
    const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
    const ring = [0, 1 << u, (1 << u) | (1 << v), 1 << v];
    for (const side of [0, 1 << axis]) faces.push(ring.map((corner) => 3 * (corner | side) + axis));
    for (const low of ring) {
      const high = low | (1 << axis);
      cuts.push([3 * low + u, 3 * low + v, 3 * high + v, 3 * high + u]);
    }
  }
  return cut ? [...faces, ...cuts] : faces;
}
