// How a player's body gets past what is in its way: along walls, up slopes and over steps.

import { addScaled, cross, dot, groundDistance, normalize, raise, scale, UP } from "./vector.js";

/** @import { Probe } from "./solid.js" */
/** @import { Surroundings } from "./space.js" */
/** @import { Vec3 } from "./vector.js" */

/**
 * @typedef {object} Motion
 * @property {Vec3} centre The middle of the body.
 * @property {Vec3} velocity
 * @property {Vec3 | null} floor The normal of what the body stands on; null in the air.
 */

/** @type {Probe} */
export const BODY = { radius: 0.34, halfHeight: 0.88 };

/** Reaches the floor at the foot of a steep slope that the body leans on. @type {Probe} */
const SOLES = { radius: BODY.radius - 0.03, halfHeight: BODY.halfHeight };

const STEP_HEIGHT = 0.45;
/** A jump that falls short of a ledge by this much still makes it. */
const LEDGE_HEIGHT = 0.2;
/** The upward part of the normal of the steepest floor. */
const WALKABLE = Math.cos((50 * Math.PI) / 180);
const MAX_CONTACTS = 5;

/**
 * Moves a body that stands on a floor. It keeps to the ground down slopes and steps.
 * @type {(space: Surroundings, start: Motion, seconds: number) => Motion}
 */
export function walk(space, start, seconds) {
  const slid = slideOnFloor(space, start, seconds);
  const stepped = slid.blocked ? stepOver(space, start, seconds, STEP_HEIGHT) : null;
  if (stepped && getsFarther(start, stepped, slid)) return stepped;
  return settle(space, slid, STEP_HEIGHT) ?? { ...slid, velocity: alongFloor(slid.velocity, UP), floor: null };
}

/**
 * Moves a body through the air, until it lands.
 * @type {(space: Surroundings, start: Motion, seconds: number) => Motion}
 */
export function fly(space, start, seconds) {
  let { centre, velocity } = start;
  let left = seconds;
  /** @type {Vec3[]} */
  const walls = [];
  while (walls.length < MAX_CONTACTS) {
    const hit = space.sweep(BODY, centre, scale(velocity, left));
    centre = addScaled(centre, velocity, left * (hit?.fraction ?? 1));
    if (!hit) break;
    left *= 1 - hit.fraction;
    if (hit.normal[2] >= WALKABLE) return walk(space, { centre, velocity, floor: hit.normal }, left);
    velocity = deflect(velocity, hit.normal, walls);
    walls.push(hit.normal);
  }
  const flown = { centre, velocity, floor: null };
  const stepped = walls.length > 0 && start.velocity[2] <= 0 ? stepOver(space, start, seconds, LEDGE_HEIGHT) : null;
  return stepped && getsFarther(start, stepped, flown) ? stepped : flown;
}

/** @type {(start: Motion, a: Motion, b: Motion) => boolean} */
function getsFarther(start, a, b) {
  return groundDistance(start.centre, a.centre) > groundDistance(start.centre, b.centre) + 1e-6;
}

/** Keeps the speed over the ground, and climbs or sinks with the floor. @type {(velocity: Vec3, floor: Vec3) => Vec3} */
function alongFloor([x, y], floor) {
  return [x, y, -(x * floor[0] + y * floor[1]) / floor[2]];
}

/**
 * Takes from a velocity what goes into a wall. Between two walls it follows their crease, and three stop it.
 * @type {(velocity: Vec3, wall: Vec3, earlier: Vec3[]) => Vec3}
 */
export function deflect(velocity, wall, earlier) {
  const along = addScaled(velocity, wall, -dot(velocity, wall));
  const second = earlier.find((other) => dot(along, other) < -1e-9);
  if (!second) return along;
  const crease = normalize(cross(wall, second));
  const between = scale(crease, dot(velocity, crease));
  return earlier.some((other) => dot(between, other) < -1e-9) ? [0, 0, 0] : between;
}

/** @type {(space: Surroundings, start: Motion, seconds: number) => Motion & {blocked: boolean}} */
function slideOnFloor(space, start, seconds) {
  let { centre } = start;
  let floor = start.floor ?? UP;
  let velocity = alongFloor(start.velocity, floor);
  let left = seconds;
  /** @type {Vec3[]} */
  const walls = [];
  for (let contacts = 0; contacts < MAX_CONTACTS; contacts++) {
    const hit = space.sweep(BODY, centre, scale(velocity, left));
    centre = addScaled(centre, velocity, left * (hit?.fraction ?? 1));
    if (!hit) break;
    left *= 1 - hit.fraction;
    if (hit.normal[2] >= WALKABLE) {
      floor = hit.normal;
    } else {
      // The wall counts as upright where it meets the floor, so that one that leans is no way up.
      const wall = normalize(addScaled(hit.normal, floor, -hit.normal[2] / floor[2]));
      velocity = deflect(alongFloor(velocity, UP), wall, walls);
      walls.push(wall);
    }
    velocity = alongFloor(velocity, floor);
  }
  return { centre, velocity, floor, blocked: walls.length > 0 };
}

/** Tries the move again from higher up. @type {(space: Surroundings, start: Motion, seconds: number, height: number) => Motion | null} */
function stepOver(space, start, seconds, height) {
  const lift = height * (space.sweep(BODY, start.centre, [0, 0, height])?.fraction ?? 1);
  const slid = slideOnFloor(space, { ...start, centre: raise(start.centre, lift), floor: UP }, seconds);
  return settle(space, slid, lift);
}

/** Lowers a body onto a floor within reach. @type {(space: Surroundings, motion: Motion, reach: number) => Motion | null} */
function settle(space, motion, reach) {
  const hit = space.sweep(BODY, motion.centre, [0, 0, -reach]);
  if (!hit) return null;
  const centre = raise(motion.centre, -reach * hit.fraction);
  const floor = hit.normal[2] >= WALKABLE ? hit.normal : space.sweep(SOLES, centre, [0, 0, -0.01])?.normal;
  return floor && floor[2] >= WALKABLE ? { centre, velocity: alongFloor(motion.velocity, floor), floor } : null;
}
