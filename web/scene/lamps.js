// The light of a map's glowing objects. It is worked out once into a picture of the map from above,
// so that any number of lamps costs a pixel one look-up.

import { distance } from "../physics/vector.js";
import { createTexture, linearColor } from "./gl.js";

/** @import { Placement } from "../physics/placement.js" */
/** @import { Vec3 } from "../physics/vector.js" */

/** @typedef {{position: Vec3, color: number[], size: number}} Lamp */

/** Texels, and metres, across the picture. Its middle is the frame's origin. */
export const LAMP_MAP_SIZE = 512;
/** Metres that a lamp lights to each side. */
const REACH = 13;
const MOST_LAMPS = 1024;
/** An object longer than this many metres is a sign or a wall, and lights nothing. */
const LARGEST_LAMP = 1.5;

export class Lamps {
  #gl;
  #unit;
  /** @type {Lamp[]} */
  #all = [];
  /** The origin that the picture was made for. */
  #pictured = "";
  /** The lamps in the picture. @type {Lamp[]} */
  near = [];

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {number} unit The texture unit that the picture keeps.
   */
  constructor(gl, unit) {
    this.#gl = gl;
    this.#unit = unit;
    createTexture(gl, unit, gl.RGBA16F, LAMP_MAP_SIZE);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, axis, gl.CLAMP_TO_EDGE);
  }

  /** @param {Placement[]} placements */
  load(placements) {
    this.#pictured = "";
    this.#all = placements
      .filter(({ object }) => object.material === "glow" && Math.max(...object.size) <= LARGEST_LAMP)
      .map(({ object }) => ({
        position: object.position,
        color: linearColor(object.color),
        size: Math.max(...object.size),
      }));
  }

  /**
   * Makes sure that the picture is the one for an origin.
   * @param {Vec3} origin
   */
  centre(origin) {
    if (this.#pictured === String(origin)) return;
    this.#pictured = String(origin);
    const edge = LAMP_MAP_SIZE / 2 - REACH - 2;
    this.near = this.#all
      .filter(({ position: [x, y] }) => Math.max(Math.abs(x - origin[0]), Math.abs(y - origin[1])) < edge)
      .sort((a, b) => distance(a.position, origin) - distance(b.position, origin))
      .slice(0, MOST_LAMPS);
    const gl = this.#gl;
    gl.activeTexture(gl.TEXTURE0 + this.#unit);
    const texels = picture(this.near, origin);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, LAMP_MAP_SIZE, LAMP_MAP_SIZE, gl.RGBA, gl.FLOAT, texels);
  }
}

/**
 * Each texel has the sum of the light that reaches it, and the sum of the lamps' heights, weighted by that light.
 * @type {(lamps: Lamp[], origin: Vec3) => Float32Array}
 */
function picture(lamps, origin) {
  const texels = new Float32Array(4 * LAMP_MAP_SIZE * LAMP_MAP_SIZE);
  for (const { position, color } of lamps) {
    const [x, y] = [0, 1].map((axis) => position[axis] - origin[axis] + LAMP_MAP_SIZE / 2 - 0.5);
    const height = (position[2] - origin[2]) * (color[0] + color[1] + color[2]);
    for (let row = Math.ceil(y - REACH); row < y + REACH; row++) {
      for (let column = Math.ceil(x - REACH); column < x + REACH; column++) {
        const square = (column - x) ** 2 + (row - y) ** 2;
        const share = Math.max(1 - square / REACH ** 2, 0) ** 2 / (1 + square / 14);
        const at = 4 * (row * LAMP_MAP_SIZE + column);
        for (let i = 0; i < 3; i++) texels[at + i] += share * color[i];
        texels[at + 3] += share * height;
      }
    }
  }
  return texels;
}
