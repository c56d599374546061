// The light and air of a scene, for an hour and a weather. Every shader takes its colours from here.

import { add, addScaled, clamp, dot, normalize, scale } from "../physics/vector.js";

/** @import { Vec3 } from "../physics/vector.js" */

/** Each is from 0 to 1. `wet` is the rain that lies on the ground. @typedef {{cloud: number, rain: number, fog: number, wet: number}} Weather */

/**
 * Colours are linear, and may exceed 1.
 * @typedef {object} Palette
 * @property {Vec3} sunLight What the sun gives, or by night the moon.
 * @property {Vec3} skyLight What falls on a surface that faces up.
 * @property {Vec3} groundLight What falls on a surface that faces down.
 * @property {Vec3} zenith
 * @property {Vec3} horizon Also the colour of fog.
 * @property {Vec3} afterglow Low in the sky on the sun's side, at dawn and dusk.
 */

/**
 * @typedef {object} Air
 * @property {Vec3} toSun Towards what lights the scene, which by night is the moon.
 * @property {Vec3} toShadows The same, held still for a while, so that shadow maps can be kept.
 * @property {Vec3} toNextShadows Where that will be next.
 * @property {number} shadowTurn How far shadows have faded to the next, from 0 to 1.
 * @property {number} shadowStep Hours from one to the next, or 0 while the clock stands still.
 * @property {Vec3} sunAt Where the sun is in the sky. The moon is opposite.
 * @property {number} darkness From 0 by day to 1 at night. Lamps and windows follow it.
 * @property {number} starlight From 0 to 1.
 * @property {number} cloudCover From 0 to 1.
 * @property {number} haze How much of the sky is lost in fog, from 0 to 1.
 * @property {number} rainfall From 0 to 1.
 * @property {number} wetness From 0 to 1.
 * @property {number} visibility Metres at which fog hides everything.
 */

/** @typedef {Palette & Air} Atmosphere */

/** @type {Weather} */
export const CLEAR = { cloud: 60 / 255, rain: 0, fog: 0, wet: 0 };

const SUN_AT_THREE = normalize([-0.55, -0.6, 0.62]);
/** The sun goes from east (+X) to west on a great circle through this, which it passes at about 12:50. */
const SUN_AT_NOON = normalize([0, SUN_AT_THREE[1], SUN_AT_THREE[2]]);
const RADIANS_AN_HOUR = Math.PI / 12;
const NOON = 15 + Math.asin(SUN_AT_THREE[0]) / RADIANS_AN_HOUR;
/** The sun's height at which the moon takes over. Neither gives any light there. */
const CHANGEOVER = -0.05;
/** Light comes from no lower than this, which bounds the length of shadows. */
const LOWEST_LIGHT = 0.14;
const CLEAR_VISIBILITY = 1100;
const LEAST_VISIBILITY = 55;

/** A clear sky by the height of the sun, from night to day. @type {[number, Palette][]} */
const PALETTES = [
  [
    -0.3,
    {
      sunLight: [0.075, 0.105, 0.19],
      skyLight: [0.04, 0.058, 0.12],
      groundLight: [0.035, 0.04, 0.065],
      zenith: [0.002, 0.005, 0.02],
      horizon: [0.016, 0.028, 0.066],
      afterglow: [0, 0, 0],
    },
  ],
  [
    -0.16,
    {
      sunLight: [0.04, 0.055, 0.1],
      skyLight: [0.07, 0.085, 0.18],
      groundLight: [0.055, 0.055, 0.09],
      zenith: [0.006, 0.016, 0.075],
      horizon: [0.06, 0.07, 0.17],
      afterglow: [0.3, 0.08, 0.03],
    },
  ],
  [
    CHANGEOVER,
    {
      sunLight: [0, 0, 0],
      skyLight: [0.18, 0.17, 0.3],
      groundLight: [0.17, 0.12, 0.13],
      zenith: [0.025, 0.055, 0.22],
      horizon: [0.36, 0.23, 0.32],
      afterglow: [0.9, 0.24, 0],
    },
  ],
  [
    0.04,
    {
      sunLight: [0.95, 0.34, 0.1],
      skyLight: [0.25, 0.25, 0.4],
      groundLight: [0.25, 0.18, 0.16],
      zenith: [0.05, 0.12, 0.4],
      horizon: [0.66, 0.42, 0.38],
      afterglow: [0.9, 0.26, 0],
    },
  ],
  [
    0.18,
    {
      sunLight: [1.4, 0.82, 0.38],
      skyLight: [0.32, 0.36, 0.52],
      groundLight: [0.35, 0.27, 0.21],
      zenith: [0.07, 0.21, 0.64],
      horizon: [0.72, 0.66, 0.66],
      afterglow: [0.4, 0.16, 0],
    },
  ],
  [
    0.45,
    {
      sunLight: [1.3, 1.08, 0.78],
      skyLight: [0.36, 0.45, 0.64],
      groundLight: [0.4, 0.34, 0.28],
      zenith: [0.07, 0.26, 0.8],
      horizon: [0.62, 0.79, 0.98],
      afterglow: [0, 0, 0],
    },
  ],
];

/** @type {(value: number, from: number, to: number) => number} */
export function smoothstep(value, from, to) {
  const share = clamp((value - from) / (to - from), 0, 1);
  return share * share * (3 - 2 * share);
}

/** @type {(a: Vec3, b: Vec3, share: number) => Vec3} */
const mix = (a, b, share) => addScaled(scale(a, 1 - share), b, share);

/** @type {(color: Vec3) => number} */
const brightness = (color) => dot(color, [0.25, 0.65, 0.1]);

/** @type {(hours: number) => Vec3} */
function sunAt(hours) {
  const angle = (hours - NOON) * RADIANS_AN_HOUR;
  return addScaled([-Math.sin(angle), 0, 0], SUN_AT_NOON, Math.cos(angle));
}

/** @type {(height: number) => Palette} */
function clearPalette(height) {
  const above = PALETTES.findIndex(([at]) => at > height);
  if (above <= 0) return PALETTES[above === 0 ? 0 : PALETTES.length - 1][1];
  const [[low, from], [high, to]] = [PALETTES[above - 1], PALETTES[above]];
  const names = /** @type {(keyof Palette)[]} */ (Object.keys(from));
  const mixed = names.map((name) => [name, mix(from[name], to[name], (height - low) / (high - low))]);
  return /** @type {Palette} */ (Object.fromEntries(mixed));
}

/**
 * Cloud spreads the sun's light over the whole sky and takes its colour. Rain dims it, though less at night, when
 * there is little to spare.
 * @type {(clear: Palette, overcast: number, haze: number, gloom: number) => Palette}
 */
function clouded(clear, overcast, haze, gloom) {
  /** @type {(color: Vec3, level: number) => Vec3} */
  const grey = (color, level) => {
    const hue = mix(scale(color, 1 / brightness(color)), [0.94, 1, 1.12], 0.85);
    return mix(color, scale(hue, level * (1 - gloom)), overcast);
  };
  const spread = brightness(add(clear.skyLight, scale(clear.sunLight, 0.2)));
  const horizon = grey(clear.horizon, brightness(clear.horizon) * 0.8 + 0.008);
  return {
    sunLight: scale(clear.sunLight, 1 - 0.94 * overcast),
    skyLight: grey(clear.skyLight, spread * 1.1 + 0.025),
    groundLight: grey(clear.groundLight, brightness(clear.groundLight) * 0.85 + 0.02),
    zenith: mix(grey(clear.zenith, brightness(horizon) * 0.75), horizon, haze),
    horizon,
    afterglow: scale(clear.afterglow, 1 - 0.85 * overcast),
  };
}

/**
 * @param {number} hours Since midnight.
 * @param {Weather} weather
 * @param {number} [shadowStep] Hours for which shadows keep one direction. With 0 they follow the light exactly.
 * @returns {Atmosphere}
 */
export function atmosphereAt(hours, { cloud, rain, fog, wet }, shadowStep = 0) {
  const sun = sunAt(hours);
  /** @type {(at: number) => Vec3} */
  const toLight = (at) => {
    const [x, y, z] = scale(sunAt(at), sun[2] > CHANGEOVER ? 1 : -1);
    return normalize([x, y, Math.max(z, LOWEST_LIGHT)]);
  };
  const held = shadowStep > 0 ? Math.floor(hours / shadowStep) * shadowStep : hours;
  const night = 1 - smoothstep(sun[2], -0.14, 0.14);
  const haze = smoothstep(fog, 0.1, 0.8);
  const overcast = Math.max(smoothstep(cloud, 0.35, 1), 0.95 * haze);
  const gloom = 0.6 * rain * rain * (1 - 0.8 * night);
  return {
    ...clouded(clearPalette(sun[2]), overcast, haze, gloom),
    toSun: toLight(hours),
    toShadows: toLight(held),
    toNextShadows: toLight(held + shadowStep),
    shadowTurn: shadowStep > 0 ? (hours - held) / shadowStep : 0,
    shadowStep,
    sunAt: sun,
    darkness: Math.max(night, 0.35 * smoothstep(rain, 0.7, 1)),
    starlight: (1 - smoothstep(sun[2], -0.26, -0.06)) * (1 - overcast),
    cloudCover:
      cloud < CLEAR.cloud ? (0.45 * cloud) / CLEAR.cloud : 0.45 + (0.55 * (cloud - CLEAR.cloud)) / (1 - CLEAR.cloud),
    haze,
    rainfall: rain,
    wetness: wet,
    visibility: 1 / (1 / CLEAR_VISIBILITY + fog ** 1.5 * (1 / LEAST_VISIBILITY - 1 / CLEAR_VISIBILITY)),
  };
}

/** The sky of a server that has said nothing about it. */
export const AFTERNOON = atmosphereAt(15, CLEAR);
