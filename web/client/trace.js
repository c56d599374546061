// What a shot meets on its way, and which way it leaves.

import { POINT } from "../physics/space.js";
import { addScaled, distance, dot, groundDistance, normalize, raise, scale, subtract } from "../physics/vector.js";
import { basis } from "../scene/matrix.js";

/** @import { Placement } from "../physics/placement.js" */
/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */

/**
 * Where a shot ended, and in whom.
 * @typedef {object} Impact
 * @property {Vec3} end
 * @property {number} player
 * @property {number} vehicle
 * @property {number} seen When that target was where it is drawn, by the server's clock.
 * @property {boolean} struck False when the shot ran out of range.
 * @property {Vec3} [normal] Of the surface that it met.
 */

/** A living player on foot, as drawn. @typedef {{id: number, position: Vec3, seen: number}} Body */

/**
 * @typedef {object} Targets
 * @property {Space} space
 * @property {Body[]} bodies
 * @property {(origin: Vec3, path: Vec3) => {vehicle: number, fraction: number, normal: Vec3, seen: number} | null} vehicleOn
 */

/** The upright cylinder that a shot must meet, and the height at which shots leave it. */
export const body = { radius: 0.4, height: 1.8, chest: 1.45 };

/** Each end of a shot may be this far inside a wall, as when its target leans on one. */
const wallMargin = 0.1;
/** A blow lands on whoever is nearest within this angle of the aim, in radians. */
const swingAngle = 0.9;

/** @type {(placement: Placement) => boolean} */
const stopsShots = ({ object }) => object.material !== "invisible";

/** Reports whether nothing of the map lies between two points. @type {(space: Space, from: Vec3, to: Vec3) => boolean} */
export function clearShot(space, from, to) {
  const way = normalize(subtract(to, from));
  const between = distance(from, to) - 2 * wallMargin;
  return between <= 0 || !space.sweep(POINT, addScaled(from, way, wallMargin), scale(way, between), stopsShots);
}

/**
 * Returns how far along a ray it enters a body: 0 from inside, and Infinity when it misses.
 * @type {(origin: Vec3, way: Vec3, feet: Vec3) => number}
 */
function entry(origin, way, feet) {
  const [x, y, z] = subtract(origin, feet);
  const level = way[0] ** 2 + way[1] ** 2;
  const outside = x * x + y * y - body.radius ** 2;
  let [enter, leave] = [0, Infinity];
  if (level > 1e-12) {
    const middle = -(x * way[0] + y * way[1]) / level;
    const halfSquared = middle ** 2 - outside / level;
    if (halfSquared < 0) return Infinity;
    [enter, leave] = [Math.max(0, middle - Math.sqrt(halfSquared)), middle + Math.sqrt(halfSquared)];
  } else if (outside > 0) return Infinity;
  if (Math.abs(way[2]) > 1e-12) {
    const caps = [-z / way[2], (body.height - z) / way[2]];
    [enter, leave] = [Math.max(enter, Math.min(...caps)), Math.min(leave, Math.max(...caps))];
  } else if (z < 0 || z > body.height) return Infinity;
  return enter <= leave ? enter : Infinity;
}

/**
 * Follows a ray to the first thing that stops it.
 * @param {Targets | null} targets null for empty air
 * @param {Vec3} origin
 * @param {Vec3} way of length 1
 * @param {number} range
 * @returns {Impact}
 */
export function trace(targets, origin, way, range) {
  const wall = targets?.space.sweep(POINT, origin, scale(way, range), stopsShots);
  const nobody = { player: 0, vehicle: 0, seen: 0 };
  let first = { ...nobody, away: range * (wall?.fraction ?? 1), normal: wall?.normal };
  const car = targets?.vehicleOn(origin, scale(way, first.away));
  if (car)
    first = { ...nobody, away: first.away * car.fraction, normal: car.normal, vehicle: car.vehicle, seen: car.seen };
  for (const { id, position, seen } of targets?.bodies ?? []) {
    const away = entry(origin, way, position);
    if (away < first.away) first = { ...nobody, away, normal: scale(way, -1), player: id, seen };
  }
  const { away, ...target } = first;
  return { end: addScaled(origin, way, away), ...target, struck: away < range };
}

/**
 * Returns the point that the middle of the view is on, and the way to it from the shooter's chest.
 * @param {Targets} targets
 * @param {{eye: Vec3, forward: Vec3}} view
 * @param {Vec3} chest
 * @param {number} range
 */
export function aim(targets, { eye, forward }, chest, range) {
  // What lies between the camera and the shooter is behind them, and no target.
  const abreast = addScaled(eye, forward, Math.max(0, dot(subtract(chest, eye), forward)));
  const point = trace(targets, abreast, forward, range).end;
  const path = subtract(point, chest);
  return { point, way: dot(path, forward) > 0.3 ? normalize(path) : forward };
}

/**
 * Returns the way of a blow: at the nearest body that is within reach and roughly ahead, or else as aimed.
 * @param {Body[]} bodies
 * @param {Vec3} chest
 * @param {Vec3} way
 * @param {number} reach
 */
export function swing(bodies, chest, way, reach) {
  const ahead = normalize([way[0], way[1], 0]);
  const [nearest] = bodies
    .map(({ position }) => ({ position, to: normalize(subtract(raise(position, 1.2), chest)) }))
    .filter(({ position, to }) => entry(chest, to, position) < reach)
    .filter(({ to }) => dot(ahead, normalize([to[0], to[1], 0])) > Math.cos(swingAngle))
    .sort((a, b) => groundDistance(a.position, chest) - groundDistance(b.position, chest));
  return nearest?.to ?? way;
}

/**
 * Returns a way that strays from the given one by at most an angle, and mostly by less.
 * @param {Vec3} way
 * @param {number} angle
 * @param {() => number} random
 */
export function stray(way, angle, random) {
  const { right, up } = basis(way);
  const [off, around] = [Math.tan(angle * random() ** 0.7), 2 * Math.PI * random()];
  return normalize(addScaled(addScaled(way, right, off * Math.cos(around)), up, off * Math.sin(around)));
}
