// What follows from a vehicle model's few numbers, and where a vehicle is for those who meet it.

import { placementOf, turnedAxes } from "./placement.js";
import { Solid } from "./solid.js";
import { addScaled, clamp, scale } from "./vector.js";

/** @import { Vec3 } from "./vector.js" */

/** @typedef {{size: Vec3, maxSpeed: number, acceleration: number, grip: number}} Model */

/** `position` is the middle of the footprint. @typedef {{position: Vec3, yaw: number, pitch: number, roll: number}} Stance */

/**
 * @typedef {object} Build
 * @property {Vec3} half Half the size of the hull, which is the model's box less the clearance.
 * @property {number} clearance The height under the hull, which is the highest step that the wheels can mount.
 * @property {number} height Of the hull's centre.
 * @property {number} axle From the centre to each axle.
 * @property {number} track From the centre to each side's wheels.
 * @property {number} speedLimit What nothing may push it past. The server allows 1.25 times the top speed.
 */

/** @type {(model: Model) => Build} */
export function buildOf({ size: [width, length, height], maxSpeed }) {
  const clearance = Math.min(clamp(0.2 + 0.14 * height, 0.4, 0.46), height / 2);
  return {
    half: [width / 2, length / 2, (height - clearance) / 2],
    clearance,
    height: (height + clearance) / 2,
    axle: 0.34 * length,
    track: 0.44 * width,
    speedLimit: 1.15 * maxSpeed,
  };
}

/** Its right, forward and up. @type {(stance: Omit<Stance, "position">) => [Vec3, Vec3, Vec3]} */
export const axesOf = ({ yaw, pitch, roll }) => turnedAxes([pitch, roll, yaw]);

/** Where a point in a vehicle's own axes is in the world. @type {(stance: Stance, point: Vec3) => Vec3} */
export const pointOn = (stance, point) =>
  axesOf(stance).reduce((at, axis, i) => addScaled(at, axis, point[i]), stance.position);

/** The model's whole box, which stops walkers and shots. @type {(model: Model, stance: Stance) => Solid} */
export function solidOf({ size }, stance) {
  const position = pointOn(stance, [0, 0, size[2] / 2]);
  const rotation = scale([stance.pitch, stance.roll, stance.yaw], 180 / Math.PI);
  return new Solid(
    placementOf({ id: "", shape: "box", position, size, rotation, color: "", material: "", solid: true }),
  );
}
