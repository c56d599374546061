// Chooses how much work a frame may be.

import { recall } from "../client/settings.js";

/**
 * @typedef {object} Level
 * @property {number} pixels The most that the drawing buffer may have.
 * @property {number} samples Per pixel, for antialiasing; 0 turns it off.
 * @property {number} shadowSize Texels along the side of the scenery's shadow map. A sketch may have 0, for no shadows.
 * @property {"sketch" | "full" | "fine"} shading Full adds materials and clouds; fine adds soft shadows and shaded corners.
 * @property {number} detailedFigures How many of the nearest players get the full mesh and a shadow.
 */

/** @typedef {"auto" | "low" | "high"} Setting */

/** @type {Level[]} */
const LEVELS = [
  { pixels: 100_000, samples: 0, shadowSize: 0, shading: "sketch", detailedFigures: 4 },
  { pixels: 400_000, samples: 0, shadowSize: 1024, shading: "sketch", detailedFigures: 12 },
  { pixels: 920_000, samples: 2, shadowSize: 2048, shading: "full", detailedFigures: 32 },
  { pixels: 2_100_000, samples: 4, shadowSize: 2048, shading: "fine", detailedFigures: 64 },
  { pixels: 5_200_000, samples: 4, shadowSize: 4096, shading: "fine", detailedFigures: 128 },
];
const LOW = 1;
const HIGH = LEVELS.length - 1;

/** A screen that is held to 30 frames a second to save power does not count as slow. */
const SLOW_FRAME = 1 / 28;
const FAST_FRAME = 1 / 55;
/** Frames are judged together, at least this many seconds and this many frames at a time. */
const PERIOD = 1;
const PERIOD_FRAMES = 4;

/** @returns {Setting} */
export function storedSetting() {
  const stored = recall("quality");
  return stored === "low" || stored === "high" ? stored : "auto";
}

export class Quality {
  /** @type {Setting} */
  setting = "auto";
  #automatic;
  #best;
  /** @type {number[]} */
  #frames = [];
  #elapsed = 0;
  #fastPeriods = 0;
  /** Fast periods needed to go up. It doubles with each fall, so that the level comes to rest. */
  #patience = 2;

  /** @param {boolean} software Whether the processor does the drawing. */
  constructor(software) {
    this.#best = software ? LOW : HIGH;
    this.#automatic = software ? 0 : HIGH;
  }

  get level() {
    return LEVELS[{ auto: this.#automatic, low: LOW, high: HIGH }[this.setting] ?? this.#automatic];
  }

  /** @param {number} seconds How long the last frame took. */
  observe(seconds) {
    if (this.setting !== "auto" || seconds <= 0) return;
    this.#frames.push(seconds);
    this.#elapsed += seconds;
    if (this.#elapsed < PERIOD || this.#frames.length < PERIOD_FRAMES) return;

    // The median overlooks a single long frame, such as one that loads a map or follows a hidden tab.
    const typical = this.#frames.sort((a, b) => a - b)[this.#frames.length >> 1];
    this.#frames = [];
    this.#elapsed = 0;
    this.#fastPeriods = typical < FAST_FRAME ? this.#fastPeriods + 1 : 0;
    if (typical > SLOW_FRAME && this.#automatic > 0) {
      this.#automatic--;
      this.#patience *= 2;
    } else if (this.#fastPeriods >= this.#patience && this.#automatic < this.#best) {
      this.#automatic++;
      this.#fastPeriods = 0;
    }
  }
}
