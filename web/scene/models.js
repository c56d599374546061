// Draws rigid models. All the copies of one take a call, and one more if it has clear parts.

import { Instances, Mesh } from "./gl.js";
import { TRANSFORM_LAYOUT, writeTransform } from "./transform.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Sculpture } from "./sculpture.js" */
/** @import { Transform } from "./transform.js" */

/** Builds a model when it is first seen. The function itself is the model's identity. @typedef {() => Sculpture} Model */

/**
 * @typedef {object} Dress
 * @property {number[]} [tint] A linear colour for the paints that take one.
 * @property {number} [opacity] Of the clear parts.
 * @property {number} [head] How brightly the headlights burn.
 * @property {number} [brake]
 * @property {number} [char] From 0 to 1, which is burnt out.
 * @property {number} [glow] Light of its own, all over.
 */

/** The transform, then tint and opacity, then head, brake, char and glow. */
const LAYOUT = [...TRANSFORM_LAYOUT, 4, 4];
const WHITE = [1, 1, 1];
/** Beyond this many models, those that are out of sight leave the GPU. */
const MOST_KEPT = 64;

export class Models {
  #gl;
  /** @type {Map<Model, {instances: Instances, solid: Mesh, clear: Mesh, arrays: WebGLVertexArrayObject[]}>} */
  #batches = new Map();
  /** @type {Vec3} */
  #origin = [0, 0, 0];
  /** How many copies the frame has. */
  count = 0;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
  }

  /**
   * Starts a frame.
   * @param {Vec3} origin
   */
  begin(origin) {
    this.#origin = origin;
    this.count = 0;
    for (const [model, { instances, solid, clear, arrays }] of this.#batches) {
      if (instances.count === 0 && this.#batches.size > MOST_KEPT) {
        for (const array of arrays) this.#gl.deleteVertexArray(array);
        for (const part of [instances, solid, clear]) part.dispose();
        this.#batches.delete(model);
      }
      instances.count = 0;
    }
  }

  /**
   * @param {Model} model
   * @param {Transform} transform
   * @param {Dress} [dress]
   */
  add(model, transform, { tint = WHITE, opacity = 1, head = 0, brake = 0, char = 0, glow = 0 } = {}) {
    const { instances } = this.#batches.get(model) ?? this.#load(model);
    const start = instances.add();
    writeTransform(instances.floats, start, transform, this.#origin);
    instances.floats.set([tint[0], tint[1], tint[2], opacity, head, brake, char, glow], start + 12);
    this.count++;
  }

  upload() {
    for (const { instances } of this.#batches.values()) instances.upload();
  }

  /** @param {"solid" | "clear"} part */
  draw(part) {
    for (const batch of this.#batches.values()) {
      batch[part].draw(batch.arrays[part === "solid" ? 0 : 1], batch.instances.count);
    }
  }

  /** @param {Model} model */
  #load(model) {
    const sculpture = model();
    const instances = new Instances(this.#gl, LAYOUT);
    const [solid, clear] = [sculpture.solid, sculpture.clear].map((geometry) => new Mesh(this.#gl, geometry));
    const batch = {
      instances,
      solid,
      clear,
      arrays: [solid, clear].map((mesh) => mesh.bind(instances.buffer, LAYOUT)),
    };
    this.#batches.set(model, batch);
    return batch;
  }
}
