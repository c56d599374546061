// Everyone whom the player hears: who is speaking, from where, and who has been muted on this client.

import { recall, remember } from "../client/settings.js";
import { distance, raise } from "../physics/vector.js";
import { loudness, Speaker } from "./speaker.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Mixer } from "../sound/mixer.js" */
/** @import { Frame } from "./speaker.js" */

/** @typedef {{name: string, channel: number, speaking: boolean, timer: number, speaker?: Speaker}} Talker */

/** A further one takes the place of one who is silent, or is not played. The server sends at most half as many at once. */
const MOST_TALKERS = 16;
/** Beyond these, the oldest name is forgotten. */
const MOST_MUTED = 200;
const MOST_RECENT = 32;
/** In milliseconds: a burst whose last frame is lost is over after the first, and its decoder is kept for the second. */
const BURST_END = 300;
const LINGER = 20_000;
const MOUTH_HEIGHT = 1.6;

function recallMuted() {
  try {
    /** @type {unknown[]} */
    const stored = JSON.parse(recall("muted") ?? "[]");
    return stored.filter((name) => typeof name === "string").slice(-MOST_MUTED);
  } catch (error) {
    console.warn("The saved list of muted players is damaged, so nobody is muted.", error);
    return [];
  }
}

export class Hearing {
  /** Relative to the game's volume. */
  volume = 1;
  /** Names, since a player's id lasts only for one visit. */
  muted = new Set(recallMuted());
  /** The names of the last to have spoken, who can be muted after they have gone out of view. @type {Set<string>} */
  recent = new Set();
  #sound;
  #earshot;
  #changed;
  /** @type {Map<number, Talker>} */
  #talkers = new Map();

  /**
   * @param {import("../sound/sound.js").Sound} sound
   * @param {import("./earshot.js").Earshot} earshot
   * @param {() => void} changed someone has begun or ceased to speak
   */
  constructor(sound, earshot, changed) {
    this.#sound = sound;
    this.#earshot = earshot;
    this.#changed = changed;
  }

  get speaking() {
    return [...this.#talkers.values()].filter(({ speaking }) => speaking);
  }

  /** @param {number} player */
  isSpeaking(player) {
    return this.#talkers.get(player)?.speaking ?? false;
  }

  /** @param {Frame} frame */
  hear(frame) {
    const source = frame.channel === 0 ? this.#earshot.find(frame.speaker) : { name: frame.name, position: undefined };
    if (!source || this.muted.has(source.name)) return;
    const talker = this.#talkers.get(frame.speaker) ?? this.#admit(frame.speaker, source.name);
    if (!talker) return;
    const mixer = this.#sound.speech;
    if (mixer) {
      const heard = this.#place(mixer, source.position, frame.range);
      talker.speaker ??= new Speaker(mixer, heard);
      talker.speaker.hear(frame, heard);
    }
    clearTimeout(talker.timer);
    const remaining = (talker.speaker?.delay ?? 0) + (frame.last ? 0 : BURST_END);
    talker.timer = setTimeout(() => this.#fallSilent(frame.speaker, talker), remaining);
    if (talker.speaking && talker.channel === frame.channel) return;
    Object.assign(talker, { speaking: true, channel: frame.channel });
    this.recent.delete(source.name);
    this.recent = new Set([...this.recent, source.name].slice(-MOST_RECENT));
    this.#changed();
  }

  /**
   * @param {string} name
   * @param {boolean} muted
   */
  mute(name, muted) {
    // Another tab may have changed the list since it was read.
    const others = [...new Set([...recallMuted(), ...this.muted])].filter((known) => known !== name);
    this.muted = new Set((muted ? [...others, name] : others).slice(-MOST_MUTED));
    remember("muted", JSON.stringify([...this.muted]));
    for (const [id, talker] of this.#talkers) if (this.muted.has(talker.name)) this.#dismiss(id);
    this.#changed();
  }

  /** Silences everyone at once. */
  clear() {
    for (const id of this.#talkers.keys()) this.#dismiss(id);
  }

  /**
   * The camera gives a voice its side. The body gives its distance, as it does for the server.
   * @param {Mixer} mixer
   * @param {Vec3 | undefined} position
   * @param {number} range
   */
  #place(mixer, position, range) {
    const heard = mixer.hear(position && raise(position, MOUTH_HEIGHT), range);
    if (!position) return { ...heard, gain: this.volume };
    const { here } = this.#earshot;
    return { ...heard, gain: this.volume * loudness(here ? distance(here, position) : heard.away, range) };
  }

  /**
   * @param {number} id
   * @param {string} name
   */
  #admit(id, name) {
    if (this.#talkers.size >= MOST_TALKERS) {
      const silent = [...this.#talkers].find(([, { speaking }]) => !speaking);
      if (!silent) return undefined;
      this.#dismiss(silent[0]);
    }
    /** @type {Talker} */
    const talker = { name, channel: 0, speaking: false, timer: 0 };
    this.#talkers.set(id, talker);
    return talker;
  }

  /**
   * @param {number} id
   * @param {Talker} talker
   */
  #fallSilent(id, talker) {
    talker.speaking = false;
    talker.timer = setTimeout(() => this.#dismiss(id), LINGER);
    this.#changed();
  }

  /** @param {number} id */
  #dismiss(id) {
    const talker = this.#talkers.get(id);
    clearTimeout(talker?.timer);
    talker?.speaker?.close();
    this.#talkers.delete(id);
  }
}
