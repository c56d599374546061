// A picture of how far things are along one direction, from which shaders tell light from shade.

import { addScaled, distance, dot, scale } from "../physics/vector.js";
import { createTexture } from "./gl.js";
import { basis, orthographic } from "./matrix.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Matrix } from "./matrix.js" */

/** Metres that a map sees before and behind its centre. */
const DEPTH_RANGE = 250;

export class DepthMap {
  #gl;
  #size;
  #radius;
  #texture;
  #framebuffer;
  /** What the picture was taken of. @type {{centre: Vec3, forward: Vec3} | null} */
  #taken = null;

  /** @type {Matrix} */
  projection;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {{unit: number, size: number, radius: number}} options The texture unit, texels across, and metres to each side.
   */
  constructor(gl, { unit, size, radius }) {
    this.#gl = gl;
    this.#size = size;
    this.#radius = radius;
    /** The width of a texel in metres. */
    this.texel = (2 * radius) / size;
    this.projection = orthographic([0, 0, 0], [0, 0, -1], radius, DEPTH_RANGE);
    this.#texture = createTexture(gl, unit, gl.DEPTH_COMPONENT24, size);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.#framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.#texture, 0);
  }

  /**
   * Reports whether the last picture will still do, for things that stand still.
   * @param {Vec3} centre
   * @param {Vec3} forward
   */
  covers(centre, forward) {
    const taken = this.#taken;
    return (
      taken !== null && distance(taken.centre, centre) < this.#radius / 8 && dot(taken.forward, forward) > 0.999999
    );
  }

  forget() {
    this.#taken = null;
  }

  /**
   * Clears the picture and makes it the target of drawing.
   * @param {Vec3} centre
   * @param {Vec3} forward
   */
  begin(centre, forward) {
    // Moving by whole texels keeps the edges of shadows from crawling.
    const { right, up } = basis(forward);
    let snapped = scale(forward, dot(centre, forward));
    for (const axis of [right, up]) {
      snapped = addScaled(snapped, axis, Math.round(dot(centre, axis) / this.texel) * this.texel);
    }
    this.#taken = { centre, forward };
    this.projection = orthographic(snapped, forward, this.#radius, DEPTH_RANGE);
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    gl.viewport(0, 0, this.#size, this.#size);
    gl.clear(gl.DEPTH_BUFFER_BIT);
  }

  dispose() {
    this.#gl.deleteFramebuffer(this.#framebuffer);
    this.#gl.deleteTexture(this.#texture);
  }
}
