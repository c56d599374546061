// The light and air of a scene. Every shader takes its colours from here.

import { normalize } from "../physics/vector.js";

/** @import { Vec3 } from "../physics/vector.js" */

/**
 * Colours are linear, and may exceed 1.
 * @typedef {object} Atmosphere
 * @property {Vec3} toSun
 * @property {Vec3} sunLight
 * @property {Vec3} skyLight What falls on a surface that faces up.
 * @property {Vec3} groundLight What falls on a surface that faces down.
 * @property {Vec3} zenith
 * @property {Vec3} horizon Also the colour of fog.
 * @property {number} cloudCover From 0 to 1.
 * @property {number} visibility Metres at which fog hides everything.
 */

/** @type {Atmosphere} */
export const AFTERNOON = {
  toSun: normalize([-0.55, -0.6, 0.62]),
  sunLight: [1.3, 1.08, 0.78],
  skyLight: [0.36, 0.45, 0.64],
  groundLight: [0.4, 0.34, 0.28],
  zenith: [0.07, 0.26, 0.8],
  horizon: [0.62, 0.79, 0.98],
  cloudCover: 0.45,
  visibility: 1100,
};
