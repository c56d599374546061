// Builds the faceted models of vehicles, weapons and props out of a few kinds of solid.

import { add, addScaled, cross, dot, length, normalize, subtract } from "../physics/vector.js";
import { linearColor } from "./gl.js";
import { basis } from "./matrix.js";
import { locate, transformOf } from "./transform.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Geometry } from "./gl.js" */
/** @import { Turn } from "./transform.js" */

/** Colour and opacity, then tint, gloss, glow and lamp. @typedef {number[]} Paint */

/** Which of an instance's switches lights a surface. */
export const LAMP = { head: 1, brake: 2 };

/**
 * @param {string} color
 * @param {{opacity?: number, tint?: number, gloss?: number, glow?: number, lamp?: number}} [finish] A tint of 1 multiplies the colour by the instance's own.
 * @returns {Paint}
 */
export function paint(color, { opacity = 1, tint = 0, gloss = 0, glow = 0, lamp = 0 } = {}) {
  return [...linearColor(color), opacity, tint, gloss, glow, lamp];
}

/** Position, normal and the two halves of a paint. */
const LAYOUT = [3, 3, 4, 4];
const VERTEX_FLOATS = 14;
const SMALL_PART = 0.28;

export class Sculpture {
  /** @type {Geometry} */
  solid = { vertices: [], indices: [], layout: LAYOUT };
  /** What light passes through. @type {Geometry} */
  clear = { vertices: [], indices: [], layout: LAYOUT };
  #coarse;

  /** @param {boolean} [coarse] For a model that is seen from afar: it leaves out bevels and small parts. */
  constructor(coarse = false) {
    this.#coarse = coarse;
  }

  /**
   * A convex polygon, seen from the side on which its corners run anticlockwise.
   * @param {Paint[]} paints One for each corner, or one for all.
   * @param {Vec3[]} corners
   */
  face(paints, corners) {
    const area = areaOf(corners);
    if (dot(area, area) < 1e-14) return this;
    const normal = normalize(area);
    const { vertices, indices } = paints.some((finish) => finish[3] < 1) ? this.clear : this.solid;
    const first = vertices.length / VERTEX_FLOATS;
    for (const [i, corner] of corners.entries()) vertices.push(...corner, ...normal, ...paints[i % paints.length]);
    for (let i = 2; i < corners.length; i++) indices.push(first, first + i - 1, first + i);
    return this;
  }

  /**
   * A face that is seen from both sides.
   * @param {Paint[]} paints
   * @param {Vec3[]} corners
   */
  sheet(paints, corners) {
    return this.face(paints, corners).face(paints.toReversed(), corners.toReversed());
  }

  /**
   * A skin over rings with equally many points, closed at both ends. The first and the last ring must be convex.
   * @param {Paint | ((edge: number, span: number) => Paint)} paints The ends are edge -1.
   * @param {Vec3[][]} rings
   */
  loft(paints, rings) {
    const last = rings.length - 1;
    const faces = [
      { edge: -1, span: 0, corners: rings[0].toReversed() },
      { edge: -1, span: last - 1, corners: rings[last] },
    ];
    for (let span = 0; span < last; span++) {
      const [from, to] = [rings[span], rings[span + 1]];
      for (let edge = 0; edge < from.length; edge++) {
        const next = (edge + 1) % from.length;
        faces.push({ edge, span, corners: [from[edge], from[next], to[next], to[edge]] });
      }
    }
    // Rings may run either way: the sign of the volume tells which side is out.
    const volume = faces.reduce((sum, { corners }) => sum + dot(areaOf(corners), corners[0]), 0);
    for (const { edge, span, corners } of faces) {
      const finish = typeof paints === "function" ? paints(edge, span) : paints;
      this.face([finish], volume > 0 ? corners : corners.toReversed());
    }
    return this;
  }

  /**
   * @param {Paint} finish
   * @param {Vec3} centre
   * @param {Vec3} size
   * @param {Turn & {cut?: number}} [options] `cut` bevels the edges.
   */
  box(finish, centre, size, { cut: bevel = 0, ...turn } = {}) {
    if (this.#coarse && Math.max(...size) < SMALL_PART) return this;
    const cut = this.#coarse ? 0 : bevel;
    const at = transformOf(centre, turn);
    const [x, y, z] = size.map((side) => side / 2);
    /** @type {(along: number, inset: number) => Vec3[]} */
    const ring = (along, inset) =>
      octagon(x - inset, z - inset, cut - inset * 0.99).map(([across, up]) => locate(at, [across, along, up]));
    const middle = [ring(cut - y, 0), ring(y - cut, 0)];
    return this.loft(finish, cut > 0 ? [ring(-y, cut), ...middle, ring(y, cut)] : middle);
  }

  /**
   * A solid turned about the line between two points.
   * @param {Paint | ((edge: number, span: number) => Paint)} paints
   * @param {[Vec3, Vec3]} line
   * @param {number | number[][]} profile A radius, or pairs of a share of the way along and a radius.
   * @param {number} [facets]
   */
  tube(paints, [from, to], profile, facets = 8) {
    const path = subtract(to, from);
    if (this.#coarse && length(path) < SMALL_PART / 2) return this;
    const sides = this.#coarse ? 4 : facets;
    const { right, up } = basis(normalize(path));
    const stations = typeof profile === "number" ? [0, 1].map((share) => [share, profile]) : profile;
    const rings = stations.map(([share, radius]) =>
      Array.from({ length: sides }, (_, i) => {
        const angle = (2 * Math.PI * (i + 0.5)) / sides;
        const centre = addScaled(from, path, share);
        return addScaled(addScaled(centre, right, radius * Math.cos(angle)), up, radius * Math.sin(angle));
      }),
    );
    return this.loft(paints, rings);
  }

  /**
   * Tubes from each point to the next.
   * @param {Paint} finish
   * @param {Vec3[]} points
   * @param {number} radius
   */
  rail(finish, points, radius) {
    for (let i = 1; i < points.length; i++) {
      const overlap = normalize(subtract(points[i], points[i - 1]));
      const ends = [addScaled(points[i - 1], overlap, -radius / 2), addScaled(points[i], overlap, radius / 2)];
      this.tube(finish, [ends[0], ends[1]], radius, 6);
    }
    return this;
  }
}

/** A polygon's normal, twice as long as its area. @type {(corners: Vec3[]) => Vec3} */
function areaOf([first, ...rest]) {
  const spokes = rest.map((corner) => subtract(corner, first));
  return spokes.slice(1).reduce((sum, spoke, i) => add(sum, cross(spokes[i], spoke)), [0, 0, 0]);
}

/** A rectangle round the origin with its corners cut. @type {(x: number, y: number, cut: number) => number[][]} */
export function octagon(x, y, cut) {
  const half = [
    [x - cut, -y],
    [x, cut - y],
    [x, y - cut],
    [x - cut, y],
  ];
  return [...half, ...half.map(([a, b]) => [-a, -b])];
}
