// Draws every player in two calls: the nearest in detail, and the rest in outline.

import { add, distance } from "../physics/vector.js";
import { ACTOR_LAYOUT } from "./actor.js";
import { figureGeometry } from "./figure.js";
import { Mesh } from "./gl.js";
import { sees } from "./matrix.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Actor } from "./actor.js" */
/** @import { Matrix } from "./matrix.js" */

const ACTOR_FLOATS = ACTOR_LAYOUT.reduce((sum, floats) => sum + floats);
/** A player just out of sight can still cast a shadow into it. */
const SHADOW_REACH = 3;

/** Players who share a mesh. */
class Troupe {
  #gl;
  #mesh;
  #buffer;
  #array;
  #floats = new Float32Array(0);
  #count = 0;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {boolean} detailed
   */
  constructor(gl, detailed) {
    this.#gl = gl;
    this.#mesh = new Mesh(gl, figureGeometry(detailed));
    this.#buffer = gl.createBuffer();
    this.#array = this.#mesh.bind(this.#buffer, ACTOR_LAYOUT);
  }

  /** @param {Actor[]} actors */
  fill(actors) {
    const gl = this.#gl;
    this.#count = actors.length;
    if (this.#count === 0) return;
    const needed = this.#count * ACTOR_FLOATS;
    if (this.#floats.length < needed) this.#floats = new Float32Array(2 * needed);
    for (const [i, actor] of actors.entries()) actor.write(this.#floats, i * ACTOR_FLOATS);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffer);
    gl.bufferData(gl.ARRAY_BUFFER, this.#floats, gl.STREAM_DRAW, 0, needed);
  }

  draw() {
    if (this.#count > 0) this.#mesh.draw(this.#array, this.#count);
  }
}

export class Crowd {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.near = new Troupe(gl, true);
    this.far = new Troupe(gl, false);
  }

  /**
   * @param {Actor[]} actors
   * @param {{projection: Matrix, eye: Vec3}} camera
   * @param {number} detailed How many go in the near troupe.
   */
  arrange(actors, { projection, eye }, detailed) {
    const r = SHADOW_REACH;
    const inSight = actors
      .filter(({ position }) => sees(projection, { min: add(position, [-r, -r, -r]), max: add(position, [r, r, r]) }))
      .map((actor) => ({ actor, away: distance(actor.position, eye) }))
      .sort((a, b) => a.away - b.away)
      .map(({ actor }) => actor);
    this.near.fill(inSight.slice(0, detailed));
    this.far.fill(inSight.slice(detailed));
  }
}
