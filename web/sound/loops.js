// Sounds that last while their cause does: engines, tyres, horns, fires, rain and wind.

import { clamp } from "../physics/vector.js";
import { Channel } from "./mixer.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Mixer } from "./mixer.js" */

/**
 * A vehicle that has a driver.
 * @typedef {object} Engine
 * @property {number} id
 * @property {string} look
 * @property {Vec3} position
 * @property {number} speed Metres a second.
 * @property {number} [revs] From 0 at idle to 1 at the top of a gear.
 * @property {number} [throttle] From 0 to 1.
 * @property {number} [skid] From 0 to 1.
 * @property {boolean} [horn]
 */

/** @typedef {{id: number | string, position?: Vec3}} Cause */

/**
 * @template T
 * @typedef {object} Kind
 * @property {number} most How many may sound at once. The nearest do.
 * @property {number} reach Metres within which it is at its loudest.
 * @property {(channel: Channel, mixer: Mixer, cause: T) => ((cause: T) => void) | undefined} start Wires the sound up,
 *   and returns what makes it follow its cause.
 */

/**
 * The loops of one kind.
 * @template {Cause} T
 */
export class Loops {
  #mixer;
  #kind;
  /** @type {Map<Cause["id"], {channel: Channel, follow?: (cause: T) => void}>} */
  #playing = new Map();

  /**
   * @param {Mixer} mixer
   * @param {Kind<T>} kind
   */
  constructor(mixer, kind) {
    this.#mixer = mixer;
    this.#kind = kind;
  }

  /** @param {T[]} causes All that there are now. */
  update(causes) {
    const { most, reach, start } = this.#kind;
    const nearest = causes
      .map((cause) => ({ cause, heard: this.#mixer.hear(cause.position, reach) }))
      .filter(({ heard }) => heard.gain > 0)
      .sort((a, b) => a.heard.away - b.heard.away)
      .slice(0, most);
    for (const [id, { channel }] of this.#playing) {
      if (nearest.some(({ cause }) => cause.id === id)) continue;
      channel.end(0.25);
      this.#playing.delete(id);
    }
    for (const { cause, heard } of nearest) {
      let loop = this.#playing.get(cause.id);
      if (!loop) {
        const channel = new Channel(this.#mixer, { ...heard, gain: 0 });
        loop = { channel, follow: start(channel, this.#mixer, cause) };
        this.#playing.set(cause.id, loop);
      }
      loop.channel.move(heard);
      loop.follow?.(cause);
    }
  }
}

/** By the vehicle's look: hertz at idle and at the top of a gear, the strength of each harmonic, and the horn's pitch. */
const MOTORS = new Map([
  ["car", { idle: 21, top: 72, harmonics: [0.3, 1, 0.3, 0.7, 0.2, 0.45, 0.1, 0.3, 0.1, 0.2, 0, 0.12], horn: 410 }],
  ["sports", { idle: 28, top: 112, harmonics: [0.4, 0.8, 1, 0.7, 0.4, 0.8, 0.3, 0.4, 0.4, 0.2, 0.2, 0.3], horn: 490 }],
  ["truck", { idle: 14, top: 42, harmonics: [0.6, 0.6, 1, 0.6, 0.5, 0.8, 0.4, 0.4, 0.6, 0.3, 0.3, 0.4], horn: 220 }],
  [
    "buggy",
    {
      idle: 26,
      top: 95,
      harmonics: [1, 0.8, 0.7, 0.6, 0.55, 0.5, 0.45, 0.4, 0.35, 0.3, 0.3, 0.25],
      horn: 560,
    },
  ],
]);

/** @type {(look: string) => NonNullable<ReturnType<typeof MOTORS.get>>} */
const motorOf = (look) => MOTORS.get(look) ?? motorOf("car");

/**
 * Makes a parameter waver.
 * @type {(channel: Channel, parameter: AudioParam, hertz: number, depth: number) => void}
 */
function waver(channel, parameter, hertz, depth) {
  channel.tone("sine", hertz).connect(channel.gain(depth)).connect(parameter);
}

/**
 * Plays filtered noise into a channel, and returns its gain.
 * @type {(channel: Channel, wave: "noise" | "crackle", filter: BiquadFilterNode, gain: number) => AudioParam}
 */
function wash(channel, wave, filter, gain) {
  const level = channel.gain(gain);
  channel.source(wave).connect(filter).connect(level).connect(channel.input);
  return level.gain;
}

/** The revs set the pitch, the throttle makes it louder and brighter, and speed adds the road. @type {Kind<Engine>} */
export const ENGINE = {
  most: 5,
  reach: 8,
  start(channel, mixer, { look }) {
    const { idle, top, harmonics } = motorOf(look);
    const motor = channel.tone(harmonics, idle);
    const muffler = channel.filter("lowpass", 300, 2);
    const level = channel.gain(0);
    motor.connect(muffler).connect(level).connect(channel.input);
    waver(channel, motor.detune, 7.3, 22);
    const road = wash(channel, "noise", channel.filter("bandpass", 500, 0.6), 0);
    return ({ speed, revs = 0, throttle = 0 }) => {
      const load = clamp(throttle, 0, 1);
      const hertz = idle + (top - idle) * clamp(0.9 * revs + 0.1 * load, 0, 1);
      mixer.glide(motor.frequency, hertz, 0.07);
      mixer.glide(muffler.frequency, 150 + hertz * (4 + 9 * load), 0.08);
      mixer.glide(level.gain, 0.09 + (0.04 * hertz) / top + 0.09 * load, 0.08);
      mixer.glide(road, 0.22 * Math.min(Math.abs(speed) / 40, 1));
    };
  },
};

/** @type {Kind<Engine>} */
export const SKID = {
  most: 3,
  reach: 8,
  start(channel, mixer) {
    const squeal = channel.tone([1, 0.4, 0.2], 900);
    const level = channel.gain(0);
    squeal.connect(level).connect(channel.input);
    waver(channel, squeal.detune, 9, 35);
    waver(channel, squeal.detune, 31, 45);
    const scrub = wash(channel, "noise", channel.filter("bandpass", 1300, 2), 0);
    return ({ skid = 0 }) => {
      const share = Math.min(skid, 1);
      mixer.glide(squeal.frequency, 820 + 260 * share, 0.1);
      mixer.glide(level.gain, 0.09 * share * share);
      mixer.glide(scrub, 0.4 * share);
    };
  },
};

/** Two notes, a third apart. @type {Kind<Engine>} */
export const HORN = {
  most: 3,
  reach: 14,
  start(channel, _, { look }) {
    const bell = channel.filter("lowpass", 2600, 4);
    bell.connect(channel.gain(0.13)).connect(channel.input);
    for (const interval of [1, 1.25]) channel.tone("sawtooth", motorOf(look).horn * interval).connect(bell);
    return undefined;
  },
};

/** @type {Kind<Cause>} */
export const FIRE = {
  most: 3,
  reach: 5,
  start(channel) {
    waver(channel, wash(channel, "noise", channel.filter("lowpass", 320), 0.5), 2.3, 0.15);
    wash(channel, "crackle", channel.filter("highpass", 1100), 0.35);
    return undefined;
  },
};

/** @typedef {Cause & {strength: number, sheltered: boolean}} Fall `strength` is from 0 to 1. */

/** A hiss, and drops that stand out of it. Shelter leaves their drumming. @type {Kind<Fall>} */
export const RAIN = {
  most: 1,
  reach: 1,
  start(channel, mixer) {
    const [spray, surface] = [channel.filter("bandpass", 3000, 0.4), channel.filter("bandpass", 2500, 1)];
    const hiss = wash(channel, "noise", spray, 0);
    const drops = wash(channel, "crackle", surface, 0);
    return ({ strength, sheltered }) => {
      mixer.glide(hiss, 0.11 * strength, 0.3);
      mixer.glide(drops, 0.3 * Math.sqrt(strength), 0.3);
      mixer.glide(spray.frequency, sheltered ? 450 : 3000, 0.1);
      mixer.glide(surface.frequency, sheltered ? 600 : 2500, 0.1);
    };
  },
};

/** Gusts are two slow waves that seldom agree. @type {Kind<Fall>} */
export const WIND = {
  most: 1,
  reach: 1,
  start(channel, mixer) {
    const howl = channel.filter("bandpass", 300, 2);
    const gusts = channel.gain(1);
    const level = channel.gain(0);
    channel.source("noise").connect(howl).connect(gusts).connect(level).connect(channel.input);
    waver(channel, howl.detune, 0.13, 600);
    waver(channel, gusts.gain, 0.21, 0.45);
    return ({ strength, sheltered }) => {
      mixer.glide(level.gain, (sheltered ? 0.2 : 0.5) * strength, 0.4);
      mixer.glide(howl.frequency, 260 + 220 * strength, 0.4);
    };
  },
};
