// Draws every sprite of a frame in one call, from the farthest to the nearest.

import { addScaled, clamp, cross, dot, normalize, scale, subtract } from "../physics/vector.js";
import { Instances, Mesh } from "./gl.js";
import { basis } from "./matrix.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { View } from "./matrix.js" */

/**
 * It faces the eye, unless it has `along`, about which it then turns, or `across` too, which fixes it.
 * @typedef {object} Sprite
 * @property {number} shape
 * @property {Vec3} position
 * @property {number} size Its radius, or half its width.
 * @property {number[]} color Linear.
 * @property {number} opacity
 * @property {number} [glow] From 0, lit by the sky, to 1, which shines by itself.
 * @property {number} [seed]
 * @property {number} [spin]
 * @property {Vec3} [along] From its middle to one end.
 * @property {Vec3} [across] From its middle to one side.
 */

const LAYOUT = [4, 4, 4, 4, 1];
const SQUARE = { vertices: [-1, -1, 1, -1, 1, 1, -1, 1], indices: [0, 1, 2, 0, 2, 3, 2, 1, 0, 3, 2, 0], layout: [2] };
/** The farthest beyond this many are left out. */
const MOST_SPRITES = 2500;

export class Sprites {
  #mesh;
  #instances;
  #array;
  /** @type {Sprite[]} */
  #added = [];

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#mesh = new Mesh(gl, SQUARE);
    this.#instances = new Instances(gl, LAYOUT);
    this.#array = this.#mesh.bind(this.#instances.buffer, LAYOUT);
  }

  get count() {
    return this.#instances.count;
  }

  /** @param {Sprite} sprite */
  add(sprite) {
    if (sprite.opacity > 0.004 && sprite.size > 0) this.#added.push(sprite);
  }

  /**
   * Takes the sprites that were added since the last time.
   * @param {View} view
   * @param {Vec3} origin
   */
  upload({ eye, forward }, origin) {
    const instances = this.#instances;
    instances.count = 0;
    if (this.#added.length === 0) return;
    const { right, up } = basis(forward);
    const sorted = this.#added
      .map((sprite) => ({ sprite, depth: dot(subtract(sprite.position, eye), forward) }))
      .filter(({ sprite, depth }) => depth > 0 || sprite.along)
      .sort((a, b) => b.depth - a.depth)
      .slice(-MOST_SPRITES);
    this.#added = [];

    // What lies on a surface is under all that floats.
    for (const fixed of [true, false]) {
      for (const { sprite, depth } of sorted) {
        if ((sprite.across !== undefined) !== fixed) continue;
        const { shape, position, size, color, glow = 0, seed = 0, spin = 0 } = sprite;
        const [sin, cos] = [size * Math.sin(spin), size * Math.cos(spin)];
        const along = sprite.along ?? addScaled(scale(up, cos), right, -sin);
        const across =
          sprite.across ??
          (sprite.along
            ? scale(normalize(cross(along, subtract(eye, position))), size)
            : addScaled(scale(right, cos), up, sin));
        // One that would fill the screen fades, which also spares a slow machine from filling it many times.
        const opacity = sprite.opacity * (sprite.along ? 1 : clamp(depth / size - 1.2, 0, 1));
        if (opacity === 0) continue;
        const nearer = fixed ? 0.03 + 0.004 * Math.abs(depth) : 0.6 * size;
        const start = instances.add();
        instances.floats.set(
          [...subtract(position, origin), shape, ...across, seed, ...along, nearer, ...color, opacity, glow],
          start,
        );
      }
    }
    instances.upload();
  }

  draw() {
    this.#mesh.draw(this.#array, this.count);
  }
}
