// Draws a map's objects: instances of a few meshes, in batches that can be skipped when out of sight.

import { enclose } from "../physics/placement.js";
import { SHAPES } from "../physics/shapes.js";
import { createBuffer, linearColor, Mesh } from "./gl.js";
import { sees } from "./matrix.js";
import { MATERIALS } from "./shaders/materials.js";

/** @import { Bounds, Placement } from "../physics/placement.js" */
/** @import { Shape } from "../physics/shapes.js" */
/** @import { Geometry } from "./gl.js" */
/** @import { Matrix } from "./matrix.js" */

/** Three axes, each with one coordinate of the position, then colour and material. */
const INSTANCE_LAYOUT = [4, 4, 4, 4];
const INSTANCE_FLOATS = 16;
const BATCH_SIZE = 32;
const MOST_BATCHES_OF_A_SHAPE = 256;

export class Scenery {
  #gl;
  #meshes;
  /** @type {(Bounds & {mesh: Mesh, buffer: WebGLBuffer, array: WebGLVertexArrayObject, count: number})[]} */
  #batches = [];

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#meshes = Object.entries(SHAPES).map(([name, shape]) => ({ name, mesh: new Mesh(gl, geometryOf(shape)) }));
  }

  /** @param {Placement[]} placements */
  load(placements) {
    const gl = this.#gl;
    for (const { buffer, array } of this.#batches) {
      gl.deleteVertexArray(array);
      gl.deleteBuffer(buffer);
    }
    this.#batches = [];
    // Ground lies in layers under everything else. Drawn last and from the top down, most of it is never shaded.
    const visible = placements.filter(({ object }) => object.material !== "invisible");
    for (const group of [visible.filter((placement) => !isGround(placement)), visible.filter(isGround)]) {
      for (const { name, mesh } of this.#meshes) {
        const alike = group.filter(({ object }) => object.shape === name);
        for (const batch of divide(alike, Math.max(BATCH_SIZE, alike.length / MOST_BATCHES_OF_A_SHAPE))) {
          const buffer = createBuffer(gl, gl.ARRAY_BUFFER, pack(batch.sort((a, b) => b.max[2] - a.max[2])));
          const array = mesh.bind(buffer, INSTANCE_LAYOUT);
          this.#batches.push({ ...enclose(batch), mesh, buffer, array, count: batch.length });
        }
      }
    }
  }

  /** @param {Matrix} projection */
  draw(projection) {
    for (const batch of this.#batches) {
      if (sees(projection, batch)) batch.mesh.draw(batch.array, batch.count);
    }
  }
}

/** @type {(placement: Placement) => boolean} */
function isGround({ min, max }) {
  return (max[0] - min[0]) * (max[1] - min[1]) > 600;
}

/**
 * Cuts a group into strips from west to east, and each strip into parts from south to north.
 * @type {(group: Placement[], most: number) => Placement[][]}
 */
function divide(group, most) {
  const cuts = Math.ceil(Math.sqrt(group.length / most));
  /** @type {(whole: Placement[], axis: number) => Placement[][]} */
  const cut = (whole, axis) => {
    const sorted = whole.map((item) => ({ item, at: item.object.position[axis] })).sort((a, b) => a.at - b.at);
    const size = Math.ceil(whole.length / cuts);
    const parts = Array.from({ length: cuts }, (_, i) => sorted.slice(i * size, (i + 1) * size));
    return parts.filter((part) => part.length > 0).map((part) => part.map(({ item }) => item));
  };
  return cut(group, 0).flatMap((strip) => cut(strip, 1));
}

/** @type {(batch: Placement[]) => Float32Array} */
function pack(batch) {
  const floats = new Float32Array(batch.length * INSTANCE_FLOATS);
  batch.forEach(({ object, axes }, i) => {
    const start = i * INSTANCE_FLOATS;
    axes.forEach((axis, j) => {
      floats.set(axis, start + 4 * j);
      floats[start + 4 * j + 3] = object.position[j];
    });
    floats.set(linearColor(object.color), start + 12);
    floats[start + 15] = MATERIALS.indexOf(object.material);
  });
  return floats;
}

/** @type {(shape: Shape) => Geometry} */
function geometryOf({ faces }) {
  /** @type {Geometry} */
  const geometry = { vertices: [], indices: [], layout: [3, 3] };
  let first = 0;
  for (const { corners, normal } of faces) {
    for (const corner of corners) geometry.vertices.push(...corner, ...normal);
    for (let i = 2; i < corners.length; i++) geometry.indices.push(first, first + i - 1, first + i);
    first += corners.length;
  }
  return geometry;
}
