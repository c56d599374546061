// Four sprung wheels that feel for the ground, and carry, pitch and roll a vehicle's body.

import { POINT } from "./space.js";
import { add, addScaled, dot, normalize, scale } from "./vector.js";

/** @import { Build } from "./build.js" */
/** @import { Body } from "./chassis.js" */
/** @import { Space } from "./space.js" */
/** @import { Vec3 } from "./vector.js" */

/**
 * @typedef {object} Wheel
 * @property {number} side -1 on the left, 1 on the right.
 * @property {number} end -1 at the back, 1 at the front.
 * @property {number} lift How far the ground pushes it up from where it is on a parked vehicle.
 * @property {Vec3} normal Of that ground.
 */

const GRAVITY = 20;
/** The upward part of the normal of the steepest ground that tyres hold, which is 46°. */
export const DRIVABLE = 0.69;

/** For each unit of mass. The body bobs 1.8 times a second. */
const STIFFNESS = 125;
const DAMPING = 13;
/** How far a wheel hangs down before it leaves the ground, which is as far as the body's weight presses it up. */
const DROOP = GRAVITY / STIFFNESS;
/** The share of the clearance that a wheel can rise by. */
const TRAVEL = 0.3;

/**
 * Returns the wheels that touch the ground, or may within a step.
 * @type {(space: Space, build: Build, body: Body, axes: Vec3[], seconds: number) => Wheel[]}
 */
export function feel(space, build, body, [right, forward, up], seconds) {
  const reach = build.height + DROOP + Math.abs(body.velocity[2]) * seconds;
  /** @type {Wheel[]} */
  const wheels = [];
  for (const side of [-1, 1]) {
    for (const end of [-1, 1]) {
      const mount = addScaled(addScaled(body.centre, right, side * build.track), forward, end * build.axle);
      const hit = space.sweep(POINT, mount, scale(up, -reach));
      if (!hit || hit.normal[2] < DRIVABLE) continue;
      wheels.push({ side, end, lift: build.height - hit.fraction * reach, normal: hit.normal });
    }
  }
  return wheels;
}

/** Returns the ground's mean normal and the share of wheels on it, or null. @type {(wheels: Wheel[]) => {normal: Vec3, share: number} | null} */
export function footing(wheels) {
  const normals = wheels.filter(({ lift }) => lift > -DROOP).map(({ normal }) => normal);
  return normals.length > 0 ? { normal: normalize(normals.reduce(add)), share: normals.length / 4 } : null;
}

/**
 * Applies one step of gravity and of the springs, and returns the speed at which the fastest wheel met the ground.
 * @type {(build: Build, body: Body, wheels: Wheel[], up: Vec3, seconds: number) => number}
 */
export function spring(build, body, wheels, up, seconds) {
  /** @type {(wheel: Wheel) => number} */
  const sinking = ({ side, end, normal }) =>
    body.rollRate * side * build.track - body.pitchRate * end * build.axle - dot(body.velocity, normal);
  // The mass sits over the wheels, so what one axle meets does not throw the other.
  /** @type {(wheel: Wheel, impulse: number) => void} */
  const push = ({ side, end, normal }, impulse) => {
    body.velocity = addScaled(body.velocity, normal, impulse);
    body.pitchRate += (impulse * end) / build.axle;
    body.rollRate -= (impulse * side) / build.track;
  };

  const travel = TRAVEL * build.clearance;
  const speeds = wheels.map(sinking);
  body.velocity = addScaled(body.velocity, up, -GRAVITY * seconds);
  wheels.forEach((wheel, i) => {
    if (wheel.lift <= -DROOP) return;
    const force = STIFFNESS * (DROOP + Math.min(wheel.lift, 2 * travel)) + DAMPING * speeds[i];
    push(wheel, (Math.max(force, 0) * seconds) / 4);
  });
  // At the end of its travel a wheel stops dead. It gives nothing back, so a landing does not bounce.
  for (let round = 0; round < 3; round++) {
    for (const wheel of wheels) {
      push(wheel, Math.max(sinking(wheel) - Math.max(travel - wheel.lift, 0) / seconds, 0) / 3);
    }
  }
  return Math.max(0, ...speeds.filter((speed, i) => wheels[i].lift + speed * seconds > -DROOP));
}
