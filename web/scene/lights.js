// The few lights that move or flicker: headlights, fires and flashes.

import { addScaled, direction, distance, raise, scale, subtract } from "../physics/vector.js";
import { smoothstep } from "./atmosphere.js";
import { PROP } from "./flags.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Uniforms } from "./gl.js" */

/**
 * @typedef {object} Light
 * @property {Vec3} position
 * @property {Vec3} color Linear, at its brightest. 1 is about the sun's.
 * @property {number} radius Metres at which it has faded to nothing.
 * @property {Vec3} [beam] The way that it points. Without one it shines all round.
 */

/**
 * What of a frame gives light.
 * @typedef {object} Sources
 * @property {{model: {size: Vec3}, pose: {position: Vec3, yaw: number, pitch: number}, driven: boolean, health: number}[]} [vehicles]
 * @property {{id: number, kind: number, position: Vec3, radius: number}[]} [props]
 * @property {number} time Seconds.
 */

export const MOST_LIGHTS = 8;
/** Each light costs a software renderer about as much as all else that it draws. */
export const MOST_SKETCH_LIGHTS = 3;
/** Metres beyond its radius from which a light is seen. */
const SEEN_FROM = 90;

/**
 * Returns the headlights of driven vehicles, when it is dark, and the light of fires.
 * @param {Sources} sources
 * @param {number} darkness
 * @returns {Light[]}
 */
export function lightsOf({ vehicles = [], props = [], time }, darkness) {
  const headlights = vehicles
    .filter(({ driven, health }) => driven && health > 0 && darkness > 0)
    .map(({ model: { size }, pose: { position, yaw, pitch } }) => ({
      position: addScaled(raise(position, 0.9), direction(yaw, pitch), size[1] / 2),
      color: scale([7, 6.3, 5], darkness),
      radius: 42,
      beam: direction(yaw, pitch - 0.06),
    }));
  const fires = props
    .filter(({ kind }) => kind === PROP.fire)
    .map(({ id, position, radius }) => ({
      position: raise(position, 1.1),
      color: scale([3, 1.1, 0.25], 1 + 0.14 * Math.sin(time * 11 + id) + 0.1 * Math.sin(time * 17.3 + 2 * id)),
      radius: 7 + 2 * radius,
    }));
  return [...headlights, ...fires];
}

/**
 * Packs the lights that matter most for the shaders. One that is about to lose its place fades out first.
 * @param {Light[]} lights
 * @param {{eye: Vec3, origin: Vec3, most: number, strength: number}} options
 * @returns {Uniforms}
 */
export function packLights(lights, { eye, origin, most, strength }) {
  const ranked = lights
    .map((light) => ({ ...light, away: distance(light.position, eye) - light.radius / 2 }))
    .filter(({ away, radius }) => away < SEEN_FROM && radius > 0)
    .sort((a, b) => a.away - b.away);
  const cut = ranked[most]?.away ?? SEEN_FROM;
  const chosen = ranked.slice(0, most);
  /** @type {(part: (light: (typeof chosen)[number], place: number) => Vec3) => number[]} */
  const column = (part) => [...chosen.flatMap(part), ...new Array(3 * (MOST_LIGHTS - chosen.length)).fill(0)];
  return {
    lightCount: chosen.length,
    "lightPlaces[0]": column(({ position }) => subtract(position, origin)),
    "lightColors[0]": column(({ color, away }, place) => {
      const last = place === most - 1 || cut === SEEN_FROM;
      return scale(color, strength * (last ? smoothstep(cut - away, 0, 6) : 1));
    }),
    "lightBeams[0]": column(({ beam }) => beam ?? [0, 0, 0]),
    "lightShapes[0]": column(({ radius, beam }) => [1 / radius ** 2, beam ? 0 : 1, 0]),
  };
}
