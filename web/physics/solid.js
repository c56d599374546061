// Collision of an upright cylinder with one convex object. The object's planes are pushed out
// by the cylinder's extent, which turns the question into one about a point.

import { SHAPES } from "./shapes.js";
import { addScaled, cross, direction, dot, normalize, scale, UP } from "./vector.js";

/** @import { Placement } from "./placement.js" */
/** @import { Vec3 } from "./vector.js" */

/** An upright cylinder round a point. With both at 0 it is that point. @typedef {{radius: number, halfHeight: number}} Probe */

/** @typedef {{fraction: number, normal: Vec3, solid: Solid}} Hit `fraction` is how much of the path was free. */

/** @typedef {{normal: Vec3, offset: number, level: number}} Plane `level` is the normal's length seen from above. */

/** Corners measured from the object's position, and directions, in the world. @typedef {{vertices: Vec3[], faces: Vec3[], edges: Vec3[]}} Outline */

/** The gap that a sweep leaves, so that rounding never puts the next one inside. */
export const SKIN = 0.001;

/** Shapes with more edge directions than this are round enough without bevels along their edges. */
const MAX_BEVELLED_EDGES = 20;

const COMPASS = Array.from({ length: 8 }, (_, i) => direction((i * Math.PI) / 8, 0));

export class Solid {
  /** Worked out on first contact, since most of a large map is never touched. @type {Plane[] | undefined} */
  #planes;
  /** @type {Outline | undefined} */
  #outline;

  /** @param {Placement} placement */
  constructor(placement) {
    this.placement = placement;
  }

  get outline() {
    this.#outline ??= outlineOf(this.placement);
    return this.#outline;
  }

  /**
   * Finds where a moving probe first touches. A probe that starts inside touches nothing.
   * @param {Probe} probe
   * @param {Vec3} from
   * @param {Vec3} path
   * @returns {Hit | null}
   */
  sweep(probe, from, path) {
    this.#planes ??= planesOf(this);
    let enter = -Infinity;
    let leave = 1;
    let normal = null;
    for (const plane of this.#planes) {
      const gap = gapTo(plane, probe, from);
      const approach = -dot(plane.normal, path);
      if (gap <= 0) {
        if (gap > approach) leave = Math.min(leave, gap / approach);
      } else if (approach < 1e-9 || gap - approach >= SKIN) {
        return null;
      } else if ((gap - SKIN) / approach > enter) {
        enter = (gap - SKIN) / approach;
        normal = plane.normal;
      }
    }
    return normal && enter <= leave ? { fraction: Math.max(enter, 0), normal, solid: this } : null;
  }

  /**
   * Returns the shortest move that takes a probe out, or null when it is outside.
   * @param {Probe} probe
   * @param {Vec3} at
   * @returns {Vec3 | null}
   */
  wayOut(probe, at) {
    this.#planes ??= planesOf(this);
    let nearest = -Infinity;
    let normal = UP;
    for (const plane of this.#planes) {
      const gap = gapTo(plane, probe, at);
      if (gap > 0) return null;
      // Downwards is never the way: whoever is sunk in a floor belongs on top of it.
      if (gap > nearest && plane.normal[2] > -0.1) {
        nearest = gap;
        normal = plane.normal;
      }
    }
    return scale(normal, SKIN - nearest);
  }
}

/** @type {(plane: Plane, probe: Probe, at: Vec3) => number} */
function gapTo({ normal, offset, level }, probe, at) {
  return dot(normal, at) - offset - probe.radius * level - probe.halfHeight * Math.abs(normal[2]);
}

/** @type {(placement: Placement) => Outline} */
function outlineOf({ object, axes: [x, y, z] }) {
  const shape = SHAPES[object.shape];
  /** @type {(v: Vec3, a: Vec3, b: Vec3, c: Vec3) => Vec3} */
  const combine = (v, a, b, c) => addScaled(addScaled(scale(a, v[0]), b, v[1]), c, v[2]);
  return {
    vertices: shape.vertices.map((vertex) => combine(vertex, x, y, z)),
    faces: shape.faces.map((face) => normalize(combine(face.normal, cross(y, z), cross(z, x), cross(x, y)))),
    edges: shape.edges.length > MAX_BEVELLED_EDGES ? [] : shape.edges.map((e) => normalize(combine(e, x, y, z))),
  };
}

/**
 * Returns the planes of the faces, and bevels. Without bevels, pushed-out faces would meet far beyond a sharp edge.
 * @type {(solid: Solid) => Plane[]}
 */
function planesOf({ placement: { object }, outline: { vertices, faces, edges } }) {
  const bevels = [UP, ...COMPASS, ...edges.flatMap((edge) => [UP, ...COMPASS].map((other) => cross(edge, other)))]
    .filter((bevel) => dot(bevel, bevel) > 1e-8)
    .flatMap((bevel) => [bevel, scale(bevel, -1)]);

  /** @type {Plane[]} */
  const planes = [];
  for (const normal of [...faces, ...bevels].map(normalize)) {
    if (planes.some((plane) => dot(plane.normal, normal) > 1 - 1e-12)) continue;
    const offset = dot(normal, object.position) + Math.max(...vertices.map((vertex) => dot(normal, vertex)));
    planes.push({ normal, offset, level: Math.hypot(normal[0], normal[1]) });
  }
  return planes;
}
