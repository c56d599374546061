// Draws every player in two calls: the nearest in detail, and the rest in outline.

import { add, distance } from "../physics/vector.js";
import { ACTOR_LAYOUT } from "./actor.js";
import { figureGeometry } from "./figure.js";
import { Instances, Mesh } from "./gl.js";
import { sees } from "./matrix.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Actor } from "./actor.js" */
/** @import { Matrix } from "./matrix.js" */

/** A player just out of sight can still cast a shadow into it. */
const SHADOW_REACH = 3;

/** Players who share a mesh. */
class Troupe {
  #mesh;
  #instances;
  #array;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {boolean} detailed
   */
  constructor(gl, detailed) {
    this.#mesh = new Mesh(gl, figureGeometry(detailed));
    this.#instances = new Instances(gl, ACTOR_LAYOUT);
    this.#array = this.#mesh.bind(this.#instances.buffer, ACTOR_LAYOUT);
  }

  /**
   * @param {Actor[]} actors
   * @param {Vec3} origin
   */
  fill(actors, origin) {
    const instances = this.#instances;
    instances.count = 0;
    for (const actor of actors) {
      const start = instances.add();
      actor.write(instances.floats, start, origin);
    }
    instances.upload();
  }

  draw() {
    this.#mesh.draw(this.#array, this.#instances.count);
  }
}

export class Crowd {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.near = new Troupe(gl, true);
    this.far = new Troupe(gl, false);
  }

  /**
   * Returns those in sight, the nearest first.
   * @param {Actor[]} actors
   * @param {{projection: Matrix, eye: Vec3, origin: Vec3}} camera
   * @param {number} detailed How many go in the near troupe.
   */
  arrange(actors, { projection, eye, origin }, detailed) {
    const r = SHADOW_REACH;
    const inSight = actors
      .filter(({ position }) => sees(projection, { min: add(position, [-r, -r, -r]), max: add(position, [r, r, r]) }))
      .map((actor) => ({ actor, away: distance(actor.position, eye) }))
      .sort((a, b) => a.away - b.away)
      .map(({ actor }) => actor);
    this.near.fill(inSight.slice(0, detailed), origin);
    this.far.fill(inSight.slice(detailed), origin);
    return inSight;
  }
}
