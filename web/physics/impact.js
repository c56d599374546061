// How a vehicle's body turns and moves among solids without entering one, and what meeting one does to it.

import { axesOf } from "./build.js";
import { Hull } from "./hull.js";
import { deflect } from "./motion.js";
import { SKIN } from "./solid.js";
import { DRIVABLE } from "./suspension.js";
import { add, addScaled, clamp, direction, dot, length, normalize, scale, subtract, UP, wrapAngle } from "./vector.js";

/** @import { Body } from "./chassis.js" */
/** @import { Space } from "./space.js" */
/** @import { Vec3 } from "./vector.js" */

/** It never pitches or rolls further than this, so it cannot end up on its side or its roof. */
export const STEEPEST = 0.95;
const FASTEST_TURN = 6;
const MAX_CONTACTS = 5;
/** The share of the closing speed that comes back, above the speed at which a touch becomes a knock. */
const BOUNCE = 0.18;
const TOUCH_SPEED = 2;
/** The speed along a wall that is lost for each m/s of closing speed. */
const SCRAPE = 0.3;
/** A wall that is met at less than this angle turns the vehicle along itself. */
const GLANCING = 1.15;

/**
 * Turns the body by one step, nudging it clear of what it turns against, or else leaves it unturned.
 * Returns its hull, or null when it does not fit even so.
 * @type {(space: Space, half: Vec3, body: Body, seconds: number) => Hull | null}
 */
export function turn(space, half, body, seconds) {
  for (const rate of /** @type {const} */ (["yawRate", "pitchRate", "rollRate"])) {
    body[rate] = clamp(body[rate], -FASTEST_TURN, FASTEST_TURN);
  }
  const yaw = wrapAngle(body.yaw + body.yawRate * seconds);
  const pitch = clamp(body.pitch + body.pitchRate * seconds, -STEEPEST, STEEPEST);
  const roll = clamp(body.roll + body.rollRate * seconds, -STEEPEST, STEEPEST);
  const swing = length(half) * length([body.yawRate, body.pitchRate, body.rollRate]) * seconds + 0.005;
  for (const angles of [{ yaw, pitch, roll }, { yaw: body.yaw, pitch, roll }, body]) {
    const hull = new Hull(half, axesOf(angles));
    const centre = hull.fit(space, body.centre, swing);
    if (!centre) continue;
    if (angles.yaw !== yaw) body.yawRate = 0;
    if (angles.pitch === body.pitch) body.pitchRate = 0;
    if (angles.roll === body.roll) body.rollRate = 0;
    Object.assign(body, { centre, yaw: angles.yaw, pitch: angles.pitch, roll: angles.roll });
    return hull;
  }
  return null;
}

/**
 * Moves the body by one step, along whatever it meets. Returns the normals of those, and the hardest meeting.
 * @param {Space} space
 * @param {Hull} hull
 * @param {Body} body
 * @param {Vec3} drift A velocity that moves it in this step alone.
 * @param {number} seconds
 */
export function slide(space, hull, body, drift, seconds) {
  /** @type {Vec3[]} */
  const touching = [];
  let hardest = { speed: 0, normal: UP };
  let path = scale(add(body.velocity, drift), seconds);
  while (touching.length < MAX_CONTACTS) {
    const hit = hull.sweep(space, body.centre, path);
    body.centre = addScaled(body.centre, path, hit?.fraction ?? 1);
    if (!hit) break;
    const normal = slipPast(space, hull, body, hit) ?? hit.normal;
    // Faces that are all but parallel make no crease.
    const earlier = touching.filter((other) => dot(other, normal) < 0.99);
    const speed = -dot(body.velocity, normal);
    if (speed > hardest.speed) hardest = { speed, normal };
    // A wall counts as upright, so that one that leans is no way up.
    if (Math.abs(normal[2]) < DRIVABLE) knock(body, normalize([normal[0], normal[1], 0]), [0, 0, 0]);
    if (dot(body.velocity, normal) < 0) body.velocity = deflect(body.velocity, normal, earlier);
    path = scale(path, 1 - hit.fraction);
    if (dot(path, normal) < 0) path = deflect(path, normal, earlier);
    touching.push(normal);
  }
  return { touching, hardest };
}

/**
 * Moves the body round a corner that it only grazed, if there is room, and returns the normal of the side that it now passes.
 * @type {(space: Space, hull: Hull, body: Body, meeting: import("./hull.js").Meeting) => Vec3 | null}
 */
function slipPast(space, hull, body, { graze }) {
  if (!graze) return null;
  const centre = addScaled(body.centre, graze.normal, Math.max(SKIN - graze.gap, 0));
  if (!hull.fit(space, centre, 0)) return null;
  body.centre = centre;
  return graze.normal;
}

/**
 * Bounces the body off something upright that may be moving, and returns the speed at which they closed.
 * @type {(body: Body, normal: Vec3, velocity: Vec3) => number}
 */
export function knock(body, normal, velocity) {
  const relative = subtract(body.velocity, velocity);
  const closing = -dot(relative, normal);
  if (closing <= 0) return 0;
  /** @type {Vec3} */
  const along = [-normal[1], normal[0], 0];
  const scraped = clamp(dot(relative, along), -SCRAPE * closing, SCRAPE * closing);
  const bounce = BOUNCE * Math.max(closing - TOUCH_SPEED, 0);
  body.velocity = addScaled(addScaled(body.velocity, normal, closing + bounce), along, -scraped);

  const forward = direction(body.yaw, 0);
  const leading = scale(forward, Math.sign(dot(relative, forward)));
  const angle = Math.asin(clamp(-dot(leading, normal), -1, 1));
  if (angle > 0 && angle < GLANCING) {
    const way = -Math.sign(dot(leading, along));
    const wanted = Math.min(angle * 9, (Math.abs(dot(relative, along)) + 1) / 3);
    body.yawRate += way * clamp(wanted - way * body.yawRate, 0, 2 * closing);
  }
  return closing;
}
