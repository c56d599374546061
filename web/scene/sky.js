// The time of day and the weather, as the server last told them and as they have run on since.

import { ease } from "../physics/vector.js";
import { AFTERNOON, atmosphereAt, CLEAR, smoothstep } from "./atmosphere.js";

/** @import { Messages } from "../client/codec.js" */
/** @import { Weather } from "./atmosphere.js" */

/** Shadows keep a direction for this many hours of the sky's, and at least this many real seconds. */
const SHADOW_HOURS = 1 / 40;
const SHADOW_SECONDS = 1;
/** Seconds that the sky takes to turn to a time that was set. */
const SWEEP = 1;
/** The share of the way that the ground goes in a second. */
const SOAKING = 1 / 5;
const DRYING = 1 / 25;

/** The same time between -12 and 12 hours. @type {(hours: number) => number} */
const shortWay = (hours) => hours - 24 * Math.round(hours / 24);

/** @type {(rain: number) => number} */
const soaked = (rain) => Math.min(2 * rain, 1);

export class Sky {
  /** What to draw, as of the last {@link advance}. */
  atmosphere = AFTERNOON;
  #now;
  /** The last message, when it came, and the weather then. @type {{sky: Omit<Messages["Sky"], "type">, at: number, from: Weather} | null} */
  #told = null;
  #wet = 0;
  #advancedAt = 0;
  /** Hours by which the drawn sky was off when the time was set, and the seconds left to make that up. */
  #sweep = { hours: 0, left: 0 };

  /**
   * The sky runs by a clock, not by frames, which stop in a background tab.
   * @param {() => number} [now] Steady milliseconds.
   */
  constructor(now = () => performance.now()) {
    this.#now = now;
  }

  /**
   * Takes a message as it arrives. The first holds at once, and later ones are blended to.
   * @param {Omit<Messages["Sky"], "type">} sky
   */
  set(sky) {
    const at = this.#now();
    if (!this.#told) {
      this.#told = { sky: { ...sky, blend: 0 }, at, from: CLEAR };
      this.#wet = soaked(sky.rain / 255);
      this.#advancedAt = at;
      return;
    }
    const drawn = this.#drawnHours;
    this.#told = { sky, at, from: this.weather };
    const hours = shortWay(drawn - this.hours);
    // A message about the weather repeats the time, give or take the network's delay.
    const repeated = Math.abs(hours) <= (Math.abs(sky.rate) + 1) / 3600;
    this.#sweep = { hours, left: repeated ? 0 : SWEEP };
  }

  /** The time of day, from 0 to 24. */
  get hours() {
    if (!this.#told) return 15;
    const { sky, at } = this.#told;
    const hours = (sky.clock + (this.#now() - at) * sky.rate) / 3_600_000;
    return hours - 24 * Math.floor(hours / 24);
  }

  /** @returns {Weather} */
  get weather() {
    if (!this.#told) return CLEAR;
    const { sky, at, from } = this.#told;
    const share = sky.blend > 0 ? smoothstep(this.#now() - at, 0, sky.blend) : 1;
    /** @type {(part: "cloud" | "rain" | "fog") => number} */
    const blended = (part) => from[part] * (1 - share) + (sky[part] / 255) * share;
    return { cloud: blended("cloud"), rain: blended("rain"), fog: blended("fog"), wet: this.#wet };
  }

  /** @param {number} seconds Since the last frame. */
  advance(seconds) {
    if (!this.#told) return;
    const now = this.#now();
    const { weather } = this;
    const wet = soaked(weather.rain);
    this.#wet = ease(this.#wet, wet, wet > this.#wet ? SOAKING : DRYING, (now - this.#advancedAt) / 1000);
    if (wet === 0 && this.#wet < 0.01) this.#wet = 0;
    this.#advancedAt = now;
    this.#sweep.left = Math.max(this.#sweep.left - seconds, 0);

    const rate = Math.abs(this.#told.sky.rate);
    const shadowStep = rate > 0 ? Math.max(SHADOW_HOURS, (rate * SHADOW_SECONDS) / 3600) : 0;
    this.atmosphere = atmosphereAt(this.#drawnHours, { ...weather, wet: this.#wet }, shadowStep);
  }

  get #drawnHours() {
    return this.hours + this.#sweep.hours * smoothstep(this.#sweep.left, 0, SWEEP);
  }
}
