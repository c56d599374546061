// Where a rigid thing is, how it is turned and how large it is.

import { add, addScaled, scale } from "../physics/vector.js";

/** @import { Vec3 } from "../physics/vector.js" */

/** Each axis is as long as the thing's own unit. @typedef {{position: Vec3, axes: Vec3[]}} Transform */

/** It is turned by roll about Y, then by pitch about X, then by yaw about Z. @typedef {{yaw?: number, pitch?: number, roll?: number}} Turn */

/** The floats of each attribute that {@link writeTransform} fills. */
export const TRANSFORM_LAYOUT = [4, 4, 4];

/** @type {(position: Vec3, turn?: Turn, size?: number | Vec3) => Transform} */
export function transformOf(position, { yaw = 0, pitch = 0, roll = 0 } = {}, size = 1) {
  const [x, y, z] = typeof size === "number" ? [size, size, size] : size;
  const [sinYaw, cosYaw, sinPitch, cosPitch] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  const [sinRoll, cosRoll] = [Math.sin(roll), Math.cos(roll)];
  /** @type {Vec3} */
  const right = [cosYaw, sinYaw, 0];
  /** @type {Vec3} */
  const up = [sinYaw * sinPitch, -cosYaw * sinPitch, cosPitch];
  return {
    position,
    axes: [
      addScaled(scale(right, x * cosRoll), up, -x * sinRoll),
      [-y * sinYaw * cosPitch, y * cosYaw * cosPitch, y * sinPitch],
      addScaled(scale(up, z * cosRoll), right, z * sinRoll),
    ],
  };
}

/** Where one of a thing's own directions points. @type {(transform: Transform, direction: Vec3) => Vec3} */
const orient = ({ axes }, [x, y, z]) => addScaled(addScaled(scale(axes[0], x), axes[1], y), axes[2], z);

/** Where one of a thing's own points is. @type {(transform: Transform, point: Vec3) => Vec3} */
export const locate = (transform, point) => add(transform.position, orient(transform, point));

/** The transform of a part, given in the axes of its parent. @type {(parent: Transform, part: Transform) => Transform} */
export function nest(parent, { position, axes }) {
  return { position: locate(parent, position), axes: axes.map((axis) => orient(parent, axis)) };
}

/** The turn that points +Y along a direction. @type {(direction: Vec3) => {yaw: number, pitch: number}} */
export const facing = ([x, y, z]) => ({ yaw: Math.atan2(-x, y), pitch: Math.atan2(z, Math.hypot(x, y)) });

/**
 * Writes each axis with one coordinate of the position. The origin is taken off while the numbers are still doubles.
 * @type {(floats: Float32Array, start: number, transform: Transform, origin: Vec3) => void}
 */
export function writeTransform(floats, start, { position, axes }, origin) {
  for (let i = 0; i < 3; i++) {
    floats.set(axes[i], start + 4 * i);
    floats[start + 4 * i + 3] = position[i] - origin[i];
  }
}
