// Plays short sounds from their recipes, a bounded number at a time.

import { Channel } from "./mixer.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Mixer } from "./mixer.js" */
/** @import { Layer, Recipe } from "./recipes.js" */

/** With this many playing, a new sound takes the place of the faintest, or is dropped if it would be that. */
const MOST_VOICES = 24;
/** Of one sound, no more than two start within this many seconds. A shotgun's pellets land as one. */
const TOGETHER = 0.02;
const FAINTEST = 0.01;
const SPEED_OF_SOUND = 343;
/** What is left of a layer at its end. */
const DIED_AWAY = 0.004;

export class Voices {
  #mixer;
  /** @type {{recipe: Recipe, channel: Channel, gain: number, start: number, end: number}[]} */
  #playing = [];

  /** @param {Mixer} mixer */
  constructor(mixer) {
    this.#mixer = mixer;
  }

  /**
   * @param {Recipe} recipe
   * @param {Vec3 | null | undefined} position
   * @param {number} strength
   */
  play(recipe, position, strength) {
    const now = this.#mixer.context.currentTime;
    const heard = this.#mixer.hear(position, recipe.reach);
    const gain = heard.gain * strength;
    if (!(gain > FAINTEST)) return;
    // Within its reach a sound is not delayed, so the player's own are prompt though the camera stands back.
    const start = now + 0.005 + Math.max(heard.away - recipe.reach, 0) / SPEED_OF_SOUND;
    this.#playing = this.#playing.filter(({ end }) => end > now);
    const twins = this.#playing.filter((voice) => voice.recipe === recipe && Math.abs(voice.start - start) < TOGETHER);
    if (twins.length >= 2 || !this.#makeRoom(gain, now)) return;

    const channel = new Channel(this.#mixer, { ...heard, gain }, recipe.echo);
    const pitch = 1 + (recipe.vary ?? 0) * (2 * Math.random() - 1);
    const end = Math.max(...recipe.layers.map((layer) => playLayer(channel, layer, start, pitch)));
    channel.end(0.02, end);
    this.#playing.push({ recipe, channel, gain, start, end });
  }

  hush() {
    for (const { channel } of this.#playing.splice(0)) channel.end(0.02);
  }

  /**
   * @param {number} gain
   * @param {number} now
   */
  #makeRoom(gain, now) {
    if (this.#playing.length < MOST_VOICES) return true;
    const left = this.#playing.map(({ gain, start, end }) => gain * Math.min((end - now) / (end - start), 1) ** 2);
    const faintest = Math.min(...left);
    if (faintest >= gain) return false;
    this.#playing.splice(left.indexOf(faintest), 1)[0].channel.end(0.02);
    return true;
  }
}

/**
 * Returns when the layer ends.
 * @type {(channel: Channel, layer: Layer, start: number, pitch: number) => number}
 */
function playLayer(channel, { wave, filter, from, to, seconds, gain, at = 0, attack = 0.001, Q }, start, pitch) {
  const [begin, end] = [start + at, start + at + seconds];
  const source = channel.source(wave, begin);
  const pitched = filter ? source.connect(channel.filter(filter, from, Q)) : source;
  const { frequency } = /** @type {BiquadFilterNode | OscillatorNode} */ (pitched);
  frequency.setValueAtTime(channel.audible(from * pitch), begin);
  frequency.exponentialRampToValueAtTime(channel.audible(to * pitch), end);

  const envelope = channel.gain(0);
  envelope.gain.setValueAtTime(0, begin);
  envelope.gain.linearRampToValueAtTime(gain, begin + attack);
  envelope.gain.exponentialRampToValueAtTime(gain * DIED_AWAY, end);
  envelope.gain.linearRampToValueAtTime(0, end + 0.01);
  pitched.connect(envelope).connect(channel.input);
  return end;
}
