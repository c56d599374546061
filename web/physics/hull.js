// Collision of a vehicle's body, a box turned any way, with convex objects. Two convex things are apart exactly when
// some axis separates their shadows, and only a few axes need trying.

import { SKIN } from "./solid.js";
import { add, addScaled, cross, dot, length, normalize, scale, subtract, UP } from "./vector.js";

/** @import { Solid } from "./solid.js" */
/** @import { Space } from "./space.js" */
/** @import { Vec3 } from "./vector.js" */

/** @typedef {{normal: Vec3, gap: number}} Side How far the hull is from a solid, along a direction that leads away from it. */

/**
 * @typedef {object} Meeting
 * @property {number} fraction How much of the path was free.
 * @property {Vec3} normal
 * @property {Side} [graze] A side of the solid that the hull all but slipped past, as at a seam in a wall.
 */

const MAX_PUSHES = 4;
/** By how much a hull may catch a corner, beside it and under it, and still only graze it. */
const GRAZE = { beside: 0.2, under: 0.08 };

export class Hull {
  /**
   * @param {Vec3} half Half of its width, length and height.
   * @param {[Vec3, Vec3, Vec3]} axes Its right, forward and up.
   */
  constructor(half, axes) {
    this.half = half;
    this.axes = axes;
  }

  /**
   * How far it extends from its centre in a direction.
   * @param {Vec3} way
   */
  reach(way) {
    const { half, axes } = this;
    return (
      half[0] * Math.abs(dot(way, axes[0])) +
      half[1] * Math.abs(dot(way, axes[1])) +
      half[2] * Math.abs(dot(way, axes[2]))
    );
  }

  /**
   * Finds where it first touches along a path, however thin the thing. What it starts inside is not touched.
   * @param {Space} space
   * @param {Vec3} from
   * @param {Vec3} path
   * @returns {Meeting | null}
   */
  sweep(space, from, path) {
    let first = null;
    for (const solid of this.#near(space, from, path)) {
      const hit = meeting(this.#sides(solid, from), path);
      if (hit && (!first || hit.fraction < first.fraction)) first = hit;
    }
    return first;
  }

  /**
   * Returns the given place if it fits there, or a free one within `most` metres, or null.
   * @param {Space} space
   * @param {Vec3} at
   * @param {number} most
   * @param {boolean} [sinks] Whether the place may be a lower one.
   * @returns {Vec3 | null}
   */
  fit(space, at, most, sinks = true) {
    let place = at;
    let left = most;
    for (let pushes = 0; pushes <= MAX_PUSHES && left >= 0; pushes++) {
      const push = this.#wayOut(space, place, sinks);
      if (!push) return place;
      place = add(place, push);
      left -= length(push);
    }
    return null;
  }

  /**
   * Returns a free place near the given one, above it if need be.
   * @param {Space} space
   * @param {Vec3} at
   */
  makeRoom(space, at) {
    const beside = this.fit(space, at, Infinity, false);
    if (beside) return beside;
    let place = at;
    while (this.#wayOut(space, place, false)) {
      const tops = this.#near(space, place, [0, 0, 0]).map(({ placement }) => placement.max[2]);
      place = [at[0], at[1], Math.min(...tops) + this.reach(UP) + 3 * SKIN];
    }
    return place;
  }

  /**
   * Returns the shortest move out of one solid that it is inside, or null.
   * @param {Space} space
   * @param {Vec3} at
   * @param {boolean} sinks
   */
  #wayOut(space, at, sinks) {
    for (const solid of this.#near(space, at, [0, 0, 0])) {
      const sides = this.#sides(solid, at).filter(({ normal, gap }) => sinks || gap > 0 || normal[2] > -0.1);
      const { normal, gap } = sides.reduce((a, b) => (b.gap > a.gap ? b : a));
      if (gap <= 0) return scale(normal, SKIN - gap);
    }
    return null;
  }

  /**
   * @param {Space} space
   * @param {Vec3} from
   * @param {Vec3} path
   */
  #near(space, from, path) {
    const middle = addScaled(from, path, 0.5);
    /** @type {Vec3} */
    const extent = [this.reach([1, 0, 0]), this.reach([0, 1, 0]), this.reach(UP)];
    for (let i = 0; i < 3; i++) extent[i] += Math.abs(path[i]) / 2 + 2 * SKIN;
    return space.near({ min: subtract(middle, extent), max: add(middle, extent) });
  }

  /**
   * @param {Solid} solid
   * @param {Vec3} at
   */
  #sides(solid, at) {
    const { vertices, faces, edges } = solid.outline;
    const offset = subtract(at, solid.placement.object.position);
    const creases = edges.flatMap((edge) => this.axes.map((axis) => cross(edge, axis)));
    /** @type {Side[]} */
    const sides = [];
    for (const axis of [...faces, ...this.axes, ...creases.filter((v) => dot(v, v) > 1e-6).map(normalize)]) {
      let low = Infinity;
      let high = -Infinity;
      for (const vertex of vertices) {
        low = Math.min(low, dot(axis, vertex));
        high = Math.max(high, dot(axis, vertex));
      }
      const along = dot(axis, offset);
      const reach = this.reach(axis);
      sides.push({ normal: axis, gap: along - reach - high }, { normal: scale(axis, -1), gap: low - along - reach });
    }
    return sides;
  }
}

/**
 * Finds how much of a path is free before every gap has closed.
 * @type {(sides: Side[], path: Vec3) => Meeting | null}
 */
function meeting(sides, path) {
  let enter = -Infinity;
  let leave = 1;
  let last = null;
  for (const { normal, gap } of sides) {
    const approach = -dot(normal, path);
    if (gap <= 0) {
      if (gap > approach) leave = Math.min(leave, gap / approach);
    } else if (approach < 1e-9 || gap - approach >= SKIN) {
      return null;
    } else if ((gap - SKIN) / approach > enter) {
      enter = (gap - SKIN) / approach;
      last = normal;
    }
  }
  if (!last || enter > leave) return null;

  const fraction = Math.max(enter, 0);
  /** @type {Side | undefined} */
  let graze;
  let least = -0.5 * dot(last, path);
  for (const { normal, gap } of sides) {
    const left = gap + dot(normal, path) * fraction;
    const allowed = Math.min(Math.abs(normal[2]) < 0.5 ? GRAZE.beside : GRAZE.under, length(path));
    const detour = Math.max(-dot(normal, path), 0) - 0.25 * left;
    if (left <= -allowed || detour >= least) continue;
    least = detour;
    graze = { normal, gap: left };
  }
  return { fraction, normal: last, graze };
}
