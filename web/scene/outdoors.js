// What night and weather add to a frame: lamps and other lights, the shadows of a moving sun, and rain.
// None of it is drawn on a still, dry day.

import { add, distance, scale, subtract } from "../physics/vector.js";
import { DepthMap } from "./depthmap.js";
import { Program } from "./gl.js";
import { Lamps } from "./lamps.js";
import { lightsOf, MOST_LIGHTS, MOST_SKETCH_LIGHTS, packLights } from "./lights.js";
import { basis, relativeTo } from "./matrix.js";
import { HALO_FRAGMENT, HALO_VERTEX, MOST_HALOS, RAIN_FRAGMENT, RAIN_VERTEX } from "./shaders/weather.js";

/** @import { Placement } from "../physics/placement.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Atmosphere } from "./atmosphere.js" */
/** @import { Uniforms } from "./gl.js" */
/** @import { Light, Sources } from "./lights.js" */
/** @import { View } from "./matrix.js" */
/** @import { Level } from "./quality.js" */

/** @typedef {Sources & {view: View, atmosphere: Atmosphere}} Scene */
/** Draws the scenery into a depth map, unless the one that it holds will do. @typedef {(map: DepthMap, centre: Vec3, forward: Vec3) => void} Refresh */

const TEXTURE_UNITS = { lampMap: 8, nextShadows: 9, shelter: 10 };
/** The same as for the scenery's own shadow map, so that one fades into the other texel for texel. */
const SHADOW_RADIUS = 100;
const SHELTER_RADIUS = 64;
/** Streaks in the heaviest rain. */
const DROPS = { sketch: 1800, full: 4000, fine: 6000 };

/**
 * A software renderer pays for code that it skips, so a sketch compiles in only what the sky needs now.
 * Returns the definitions that say what that is.
 * @type {(level: Level, atmosphere: Atmosphere) => string}
 */
export function variantOf({ shading, shadowSize }, { darkness, wetness, shadowStep }) {
  if (shading !== "sketch") return "";
  const needs = Object.entries({ DARK: darkness > 0, WET: wetness > 0, TURNING: shadowStep > 0 && shadowSize > 0 });
  return needs.map(([name, needed]) => (needed ? `#define ${name}\n` : "")).join("");
}

export class Outdoors {
  #gl;
  #lamps;
  /** The scenery's shadows as they will be next, and what keeps the rain off. Each has one texel until it is needed. */
  #maps;
  /** @type {Program | undefined} */
  #rain;
  /** @type {Program | undefined} */
  #halos;
  #counts = { drops: 0, halos: 0 };

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#lamps = new Lamps(gl, TEXTURE_UNITS.lampMap);
    /** @type {(unit: number, radius: number) => {unit: number, radius: number, size: number, map: DepthMap}} */
    const slot = (unit, radius) => ({ unit, radius, size: 1, map: new DepthMap(gl, { unit, radius, size: 1 }) });
    this.#maps = {
      next: slot(TEXTURE_UNITS.nextShadows, SHADOW_RADIUS),
      shelter: slot(TEXTURE_UNITS.shelter, SHELTER_RADIUS),
    };
  }

  /** @param {Placement[]} placements */
  load(placements) {
    this.#lamps.load(placements);
    for (const { map } of Object.values(this.#maps)) map.forget();
  }

  /**
   * Draws its own depth maps, so it comes before the frame's target is bound. Returns uniforms for every program.
   * @param {Scene} scene
   * @param {{level: Level, origin: Vec3, lights: Light[], refresh: Refresh}} options `lights` are flashes and the like;
   *   headlights and fires are found in the scene.
   * @returns {Uniforms}
   */
  prepare(scene, { level, origin, lights, refresh }) {
    const gl = this.#gl;
    const { eye, forward } = scene.view;
    const { darkness, rainfall, wetness, shadowTurn, toNextShadows } = scene.atmosphere;
    const sketch = level.shading === "sketch";
    gl.enable(gl.POLYGON_OFFSET_FILL);
    if (shadowTurn > 0 && level.shadowSize > 0) {
      const size = Math.min(level.shadowSize, gl.getParameter(gl.MAX_TEXTURE_SIZE));
      refresh(this.#map("next", size), add(eye, scale(forward, SHADOW_RADIUS * 0.4)), scale(toNextShadows, -1));
    }
    if (rainfall > 0 || (wetness > 0 && !sketch)) refresh(this.#map("shelter", sketch ? 128 : 512), eye, [0, 0, -1]);
    gl.disable(gl.POLYGON_OFFSET_FILL);
    if (darkness > 0) this.#lamps.centre(origin);

    const halos = darkness > 0 ? this.#nearestLamps(eye) : [];
    this.#counts = { drops: Math.round(rainfall * DROPS[level.shading]), halos: halos.length };
    const { right, up } = basis(forward);
    const most = sketch ? MOST_SKETCH_LIGHTS : MOST_LIGHTS;
    return {
      ...TEXTURE_UNITS,
      ...packLights([...lights, ...lightsOf(scene, darkness)], { eye, origin, most, strength: 0.3 + 0.7 * darkness }),
      toNextShadowMap: relativeTo(this.#maps.next.map.projection, origin),
      toShelter: relativeTo(this.#maps.shelter.map.projection, origin),
      screenRight: right,
      screenUp: up,
      pixelAngle: (2 * Math.tan(scene.view.fieldOfView / 2)) / gl.drawingBufferHeight,
      "haloPlaces[0]": halos.flatMap(({ position }) => subtract(position, origin)),
      "haloColors[0]": halos.flatMap(({ color }) => color),
    };
  }

  /**
   * Draws the halos of lamps and the rain, over everything opaque.
   * @param {Uniforms} uniforms The frame's, with those from {@link prepare}.
   */
  draw(uniforms) {
    const gl = this.#gl;
    const { drops, halos } = this.#counts;
    if (drops + halos === 0) return;
    gl.bindVertexArray(null);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthMask(false);
    if (halos > 0) {
      this.#halos ??= new Program(gl, HALO_VERTEX, HALO_FRAGMENT);
      this.#halos.use(uniforms);
      gl.drawArrays(gl.TRIANGLES, 0, 6 * halos);
    }
    if (drops > 0) {
      this.#rain ??= new Program(gl, RAIN_VERTEX, RAIN_FRAGMENT);
      this.#rain.use(uniforms);
      gl.drawArrays(gl.TRIANGLES, 0, 3 * drops);
    }
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  /**
   * @param {"next" | "shelter"} name
   * @param {number} size
   */
  #map(name, size) {
    const slot = this.#maps[name];
    if (slot.size !== size) {
      slot.map.dispose();
      slot.size = size;
      slot.map = new DepthMap(this.#gl, slot);
    }
    return slot.map;
  }

  /** @param {Vec3} eye */
  #nearestLamps(eye) {
    return this.#lamps.near
      .map((lamp) => ({ lamp, away: distance(lamp.position, eye) }))
      .sort((a, b) => a.away - b.away)
      .slice(0, MOST_HALOS)
      .map(({ lamp }) => lamp);
  }
}
