// Projections. Matrices are 16 doubles in column order, and only lose precision on their way to the GPU.

import { cross, dot, normalize, scale, UP } from "../physics/vector.js";

/** @import { Bounds } from "../physics/placement.js" */
/** @import { Vec3 } from "../physics/vector.js" */

/** @typedef {number[]} Matrix */

/** @typedef {{eye: Vec3, forward: Vec3, fieldOfView: number, near: number}} View `fieldOfView` is vertical, in radians. */

/** @type {(forward: Vec3) => {right: Vec3, up: Vec3}} */
export function basis(forward) {
  const right = normalize(cross(forward, Math.abs(forward[2]) > 0.9999 ? [0, 1, 0] : UP));
  return { right, up: cross(right, forward) };
}

/** Each row measures along an axis from a point, and adds a constant. @type {(from: Vec3, rows: [Vec3, number][]) => Matrix} */
function fromRows(from, rows) {
  const columns = [0, 1, 2].flatMap((i) => rows.map(([axis]) => axis[i]));
  return [...columns, ...rows.map(([axis, constant]) => constant - dot(axis, from))];
}

/** @type {(view: View, aspect: number, far: number) => Matrix} */
export function perspective({ eye, forward, fieldOfView, near }, aspect, far) {
  const { right, up } = basis(forward);
  const zoom = 1 / Math.tan(fieldOfView / 2);
  return fromRows(eye, [
    [scale(right, zoom / aspect), 0],
    [scale(up, zoom), 0],
    [scale(forward, (far + near) / (far - near)), (-2 * far * near) / (far - near)],
    [forward, 0],
  ]);
}

/**
 * Sees `radius` to each side of a centre, and `depth` before and behind it.
 * @type {(centre: Vec3, forward: Vec3, radius: number, depth: number) => Matrix}
 */
export function orthographic(centre, forward, radius, depth) {
  const { right, up } = basis(forward);
  return fromRows(centre, [
    [scale(right, 1 / radius), 0],
    [scale(up, 1 / radius), 0],
    [scale(forward, 1 / depth), 0],
    [[0, 0, 0], 1],
  ]);
}

/** @type {(m: Matrix, point: Vec3) => number[]} */
export function transform(m, [x, y, z]) {
  return [0, 1, 2, 3].map((i) => m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i]);
}

/** The same projection for points that are measured from an origin. @type {(m: Matrix, origin: Vec3) => Matrix} */
export function relativeTo(m, origin) {
  return [...m.slice(0, 12), ...transform(m, origin)];
}

/** Reports whether any of the bounds may be in sight. @type {(m: Matrix, bounds: Bounds) => boolean} */
export function sees(m, { min, max }) {
  for (let side = 0; side < 6; side++) {
    const row = side >> 1;
    const sign = side & 1 ? 1 : -1;
    let farthest = m[15] + sign * m[12 + row];
    for (let i = 0; i < 3; i++) {
      const weight = m[4 * i + 3] + sign * m[4 * i + row];
      farthest += weight * (weight > 0 ? max[i] : min[i]);
    }
    if (farthest < 0) return false;
  }
  return true;
}
