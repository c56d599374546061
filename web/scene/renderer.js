// Draws a frame: the depth maps, then players, models, scenery and sky, then all that is translucent.
// It owns everything on the GPU, so a lost context is mended by making a new renderer.

import { addScaled, clamp, scale } from "../physics/vector.js";
import { Crowd } from "./crowd.js";
import { DepthMap } from "./depthmap.js";
import { createTexture, LazyProgram, Program } from "./gl.js";
import { basis, relativeTo } from "./matrix.js";
import { Outdoors, variantOf } from "./outdoors.js";
import { Scenery } from "./scenery.js";
import { FIGURE_FRAGMENT, FIGURE_VERTEX } from "./shaders/figure.js";
import { NOISE_SIZE } from "./shaders/light.js";
import { MODEL_FRAGMENT, MODEL_VERTEX, SKETCH_MODEL } from "./shaders/model.js";
import { SCENERY_FRAGMENT, SCENERY_VERTEX } from "./shaders/scenery.js";
import { SKETCH_FIGURE, SKETCH_SCENERY, SKETCH_SKY } from "./shaders/sketch.js";
import { SKY_FRAGMENT, SKY_VERTEX } from "./shaders/sky.js";
import { SPRITE_FRAGMENT, SPRITE_VERTEX } from "./shaders/sprite.js";
import { Showing } from "./showing.js";
import { Target } from "./target.js";

/** @import { Placement } from "../physics/placement.js" */
/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Actor } from "./actor.js" */
/** @import { Atmosphere } from "./atmosphere.js" */
/** @import { Effects } from "./effects.js" */
/** @import { Uniforms } from "./gl.js" */
/** @import { Matrix, View } from "./matrix.js" */
/** @import { Prop } from "./props.js" */
/** @import { Level } from "./quality.js" */
/** @import { DrawnVehicle } from "./vehicles.js" */

/**
 * @typedef {object} Frame
 * @property {View} view
 * @property {Matrix} projection
 * @property {number} aspect Width over height.
 * @property {Atmosphere} atmosphere
 * @property {Actor[]} actors
 * @property {DrawnVehicle[]} [vehicles]
 * @property {Prop[]} [props]
 * @property {Placement[]} [previews] Objects that are no part of the map yet, and may move in each frame.
 * @property {Effects} [effects]
 * @property {Space} [space] Finds the ground under vehicles and props. Without it each stands on level ground.
 * @property {number} time Seconds, for water and clouds.
 */

const TEXTURE_UNITS = { noiseMap: 0, sceneryShadows: 1, figureShadows: 2, overhead: 3 };
const SCENERY_SHADOW_RADIUS = 100;
const FIGURE_SHADOW_RADIUS = 22;
/** Shaders measure from a point on a grid this coarse near the eye, which keeps 32 bits precise far from the map's origin. */
const ORIGIN_GRID = 256;
const DEPTH_ONLY = "void main() {}";

/**
 * Makes the parts that differ between levels of quality.
 * @param {WebGL2RenderingContext} gl
 * @param {Level} level
 * @param {string} variant
 */
function equip(gl, { shading, samples, shadowSize }, variant) {
  const fine = shading === "fine";
  const options = `#define ${shading.toUpperCase()}\n#define SHADOW_SIZE ${shadowSize}\n${variant}`;
  const [scenery, figure, model, sky] =
    shading === "sketch"
      ? [SKETCH_SCENERY, SKETCH_FIGURE, SKETCH_MODEL, SKETCH_SKY]
      : [SCENERY_FRAGMENT, FIGURE_FRAGMENT, MODEL_FRAGMENT, SKY_FRAGMENT];
  const size = clamp(shadowSize, 2, gl.getParameter(gl.MAX_TEXTURE_SIZE));
  return {
    target: new Target(gl, samples),
    scenery: new Program(gl, SCENERY_VERTEX, options + scenery),
    figures: new Program(gl, FIGURE_VERTEX, options + figure),
    models: new LazyProgram(gl, MODEL_VERTEX, options + model),
    sky: new Program(gl, SKY_VERTEX, options + sky),
    sceneryShadows: new DepthMap(gl, { unit: TEXTURE_UNITS.sceneryShadows, size, radius: SCENERY_SHADOW_RADIUS }),
    figureShadows: new DepthMap(gl, {
      unit: TEXTURE_UNITS.figureShadows,
      size: size / 2,
      radius: FIGURE_SHADOW_RADIUS,
    }),
    overhead: new DepthMap(gl, { unit: TEXTURE_UNITS.overhead, size: fine ? 1024 : 1, radius: SCENERY_SHADOW_RADIUS }),
  };
}

export class Renderer {
  #gl;
  #level;
  #variant = "";
  #kit;
  #outdoors;
  #scenery;
  #previews;
  #crowd;
  #showing;
  #sceneryDepth;
  #figureDepth;
  #modelDepth;
  #sprites;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Level} level
   */
  constructor(gl, level) {
    this.#gl = gl;
    this.#level = level;
    this.#kit = equip(gl, level, this.#variant);
    this.#outdoors = new Outdoors(gl);
    this.#scenery = new Scenery(gl);
    this.#previews = new Scenery(gl);
    this.#crowd = new Crowd(gl);
    this.#showing = new Showing(gl);
    this.#sceneryDepth = new Program(gl, SCENERY_VERTEX, DEPTH_ONLY);
    this.#figureDepth = new Program(gl, FIGURE_VERTEX, DEPTH_ONLY);
    this.#modelDepth = new LazyProgram(gl, MODEL_VERTEX, DEPTH_ONLY);
    this.#sprites = new LazyProgram(gl, SPRITE_VERTEX, SPRITE_FRAGMENT);
    createTexture(gl, TEXTURE_UNITS.noiseMap, gl.R8, NOISE_SIZE);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, NOISE_SIZE, NOISE_SIZE, gl.RED, gl.UNSIGNED_BYTE, noise());
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.CULL_FACE);
    gl.depthFunc(gl.LEQUAL);
    gl.polygonOffset(1.5, 2);
  }

  /** @param {Placement[]} placements */
  load(placements) {
    this.#scenery.load(placements);
    this.#outdoors.load(placements);
    this.#kit.sceneryShadows.forget();
    this.#kit.overhead.forget();
  }

  /**
   * @param {Level} level
   * @param {string} variant The definitions that suit the shaders to the hour and the weather.
   */
  setLevel(level, variant = this.#variant) {
    if (level === this.#level && variant === this.#variant) return;
    for (const part of Object.values(this.#kit)) part.dispose();
    this.#level = level;
    this.#variant = variant;
    this.#kit = equip(this.#gl, level, variant);
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { view, projection } = frame;
    const gl = this.#gl;
    this.setLevel(this.#level, variantOf(this.#level, frame.atmosphere));
    const kit = this.#kit;
    const origin = /** @type {Vec3} */ (view.eye.map((value) => Math.round(value / ORIGIN_GRID) * ORIGIN_GRID));
    const actors = this.#crowd.arrange(
      frame.actors,
      { projection, eye: view.eye, origin },
      this.#level.detailedFigures,
    );
    this.#showing.gather(frame, actors, origin);
    const { models, lights } = this.#showing;
    if (this.#level.shadowSize > 0) this.#drawDepthMaps(frame, origin);

    const outdoors = this.#outdoors.prepare(frame, {
      level: this.#level,
      origin,
      lights,
      refresh: (map, centre, forward) => this.#refresh(map, centre, forward, origin),
    });
    const uniforms = { ...this.#uniforms(frame, origin), ...outdoors };
    kit.target.begin();
    kit.figures.use(uniforms);
    this.#crowd.near.draw();
    this.#crowd.far.draw();
    if (models.count > 0) {
      kit.models.use(uniforms);
      models.draw("solid");
    }
    kit.scenery.use(uniforms);
    if (frame.previews?.length) {
      this.#previews.load(frame.previews);
      this.#previews.draw(projection);
    }
    this.#scenery.draw(projection);
    kit.sky.use(uniforms);
    gl.bindVertexArray(null);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    this.#drawTranslucent(uniforms);
    this.#outdoors.draw(uniforms);
    kit.target.finish();
  }

  /** @param {Uniforms} uniforms */
  #drawTranslucent(uniforms) {
    const gl = this.#gl;
    const { models, sprites } = this.#showing;
    if (models.count + sprites.count === 0) return;
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthMask(false);
    if (models.count > 0) {
      this.#kit.models.use(uniforms);
      models.draw("clear");
    }
    if (sprites.count > 0) {
      this.#sprites.use(uniforms);
      sprites.draw();
    }
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  /**
   * Scenery stands still, so its maps are kept until the camera has gone some way or the sun has moved.
   * @param {Frame} frame
   * @param {Vec3} origin
   */
  #drawDepthMaps({ view, atmosphere }, origin) {
    const gl = this.#gl;
    const { sceneryShadows, figureShadows, overhead } = this.#kit;
    const sunwise = scale(atmosphere.toShadows, -1);
    const ahead = addScaled(view.eye, view.forward, SCENERY_SHADOW_RADIUS * 0.4);
    gl.enable(gl.POLYGON_OFFSET_FILL);
    this.#refresh(sceneryShadows, ahead, sunwise, origin);
    if (this.#level.shading === "fine") this.#refresh(overhead, ahead, [0, 0, -1], origin);
    figureShadows.begin(addScaled(view.eye, view.forward, FIGURE_SHADOW_RADIUS * 0.6), sunwise);
    const projection = relativeTo(figureShadows.projection, origin);
    this.#figureDepth.use({ projection });
    this.#crowd.near.draw();
    if (this.#showing.models.count > 0) {
      this.#modelDepth.use({ projection });
      this.#showing.models.draw("solid");
    }
    gl.disable(gl.POLYGON_OFFSET_FILL);
  }

  /**
   * @param {DepthMap} map
   * @param {Vec3} centre
   * @param {Vec3} forward
   * @param {Vec3} origin
   */
  #refresh(map, centre, forward, origin) {
    if (map.covers(centre, forward)) return;
    map.begin(centre, forward);
    this.#sceneryDepth.use({ origin, projection: relativeTo(map.projection, origin) });
    this.#scenery.draw(map.projection);
  }

  /**
   * @param {Frame} frame
   * @param {Vec3} origin
   * @returns {Uniforms}
   */
  #uniforms({ view, projection, aspect, atmosphere, time }, origin) {
    const { sceneryShadows, figureShadows, overhead } = this.#kit;
    const { right, up } = basis(view.forward);
    const spread = Math.tan(view.fieldOfView / 2);
    return {
      ...atmosphere,
      ...TEXTURE_UNITS,
      time,
      origin,
      eye: addScaled(view.eye, origin, -1),
      projection: relativeTo(projection, origin),
      viewForward: view.forward,
      viewRight: scale(right, spread * aspect),
      viewUp: scale(up, spread),
      toSceneryShadows: relativeTo(sceneryShadows.projection, origin),
      toFigureShadows: relativeTo(figureShadows.projection, origin),
      toOverhead: relativeTo(overhead.projection, origin),
      sceneryTexel: sceneryShadows.texel,
      figureTexel: figureShadows.texel,
    };
  }
}

/** Random bytes, the same for every player. */
function noise() {
  let state = 1;
  return Uint8Array.from({ length: NOISE_SIZE * NOISE_SIZE }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return state >>> 24;
  });
}
