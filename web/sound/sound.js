// All that the game sounds like, and all that web/client imports from this folder.
// Everything is synthesised. Until it is unlocked, in a hidden tab, and in a browser with no audio, it does nothing.
// Voice chat alone brings its own sound to the mixer, and goes on in a hidden tab.

import { clamp } from "../physics/vector.js";
import { Footsteps } from "./footsteps.js";
import { ENGINE, FIRE, HORN, Loops, RAIN, SKID, WIND } from "./loops.js";
import { Mixer } from "./mixer.js";
import { SHOTS, SOUNDS } from "./recipes.js";
import { Voices } from "./voices.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Weather } from "../scene/atmosphere.js" */
/** @import { Body } from "./footsteps.js" */
/** @import { Engine } from "./loops.js" */

/** @typedef {keyof typeof SOUNDS} Name */

const MOST_STRENGTH = 1.5;
/** Tyres that slip less than this are quiet. */
const LEAST_SKID = 0.05;

/** @param {Mixer} mixer */
function assemble(mixer) {
  return {
    mixer,
    voices: new Voices(mixer),
    footsteps: new Footsteps(),
    loops: {
      engines: new Loops(mixer, ENGINE),
      skids: new Loops(mixer, SKID),
      horns: new Loops(mixer, HORN),
      fires: new Loops(mixer, FIRE),
      rain: new Loops(mixer, RAIN),
      wind: new Loops(mixer, WIND),
    },
  };
}

export class Sound {
  #open;
  /** Undefined until it is unlocked, and null where there is no audio. @type {ReturnType<typeof assemble> | null | undefined} */
  #parts;
  #volume = 0.7;
  #wet = false;
  #expectsSpeech = false;

  /** @param {() => AudioContext} [open] */
  constructor(open = () => new AudioContext()) {
    this.#open = open;
  }

  /** Browsers let sound begin only from a click or a key. Call it from each. */
  unlock() {
    if (this.#parts === undefined) {
      try {
        this.#parts = assemble(new Mixer(this.#open(), this.#volume ** 2));
        document.addEventListener("visibilitychange", () => this.#settle());
      } catch {
        this.#parts = null; // The game is played in silence.
      }
    }
    this.#settle();
  }

  /** @param {number} volume From 0 to 1. */
  setVolume(volume) {
    if (Number.isNaN(volume)) return;
    this.#volume = clamp(volume, 0, 1);
    this.#parts?.mixer.setGain(this.#volume ** 2);
    this.#settle();
  }

  /** @param {boolean} expected While it is, the device runs in a hidden tab too. */
  expectSpeech(expected) {
    if (expected === this.#expectsSpeech) return;
    this.#expectsSpeech = expected;
    this.#settle();
  }

  /** The mixer, while speech that is given to it would be heard. */
  get speech() {
    const mixer = this.#parts?.mixer;
    return this.#awake && mixer?.context.state === "running" ? mixer : undefined;
  }

  /** @type {(eye: Vec3, forward: Vec3) => void} */
  listen(eye, forward) {
    this.#parts?.mixer.listen(eye, forward);
  }

  /**
   * @param {Name} name
   * @param {Vec3 | null} [position] None for the player's own.
   * @param {number} [strength] 1 is the usual.
   */
  play(name, position, strength = 1) {
    if (Object.hasOwn(SOUNDS, name)) this.#live?.voices.play(SOUNDS[name], position, Math.min(strength, MOST_STRENGTH));
  }

  /**
   * @param {string} look The weapon's. One that is not known sounds like a pistol.
   * @param {Vec3 | null} [position] None for the player's own.
   */
  shot(look, position) {
    const known = /** @type {keyof typeof SHOTS} */ (Object.hasOwn(SHOTS, look) ? look : "pistol");
    this.#live?.voices.play(SHOTS[known], position, 1);
  }

  /** @param {Body[]} bodies Every player whose moves are to be heard, each frame. */
  footsteps(bodies) {
    for (const { name, position, strength } of this.#live?.footsteps.follow(bodies) ?? []) {
      this.play(name === "step" && this.#wet ? "splash" : name, position, strength);
    }
  }

  /** @param {Engine[]} engines Every vehicle that has a driver, each frame. */
  engines(engines) {
    const loops = this.#live?.loops;
    loops?.engines.update(engines);
    loops?.skids.update(engines.filter(({ skid = 0 }) => skid > LEAST_SKID));
    loops?.horns.update(engines.filter(({ horn }) => horn));
  }

  /** @param {{id: number | string, position: Vec3}[]} fires Everything that burns, each frame. */
  fires(fires) {
    this.#live?.loops.fires.update(fires);
  }

  /**
   * Rain and wind, each frame.
   * @param {{weather: Weather}} sky
   * @param {boolean} [sheltered] In a vehicle or under a roof.
   */
  ambience({ weather: { cloud, rain, wet } }, sheltered = false) {
    const loops = this.#live?.loops;
    this.#wet = wet > 0.4 && !sheltered;
    loops?.rain.update(rain > 0 ? [{ id: "rain", strength: rain, sheltered }] : []);
    loops?.wind.update([{ id: "wind", strength: 0.08 + 0.22 * cloud * cloud + 0.7 * rain ** 3, sheltered }]);
  }

  /** Ends everything that is playing. Loops begin again when they are next asked for. */
  hush() {
    if (!this.#parts) return;
    this.#parts.voices.hush();
    this.#parts.footsteps.follow([]);
    for (const loops of Object.values(this.#parts.loops)) loops.update([]);
  }

  get #wanted() {
    return !document.hidden && this.#volume > 0;
  }

  get #awake() {
    return this.#wanted || (this.#expectsSpeech && this.#volume > 0);
  }

  /** Nothing is given to a context that stands still, which would play it all at once when it ran again. */
  get #live() {
    return this.#wanted && this.#parts?.mixer.context.state === "running" ? this.#parts : null;
  }

  /** Stops the device while nobody listens, and starts it again. A refusal is tried again at the next gesture. */
  #settle() {
    const context = this.#parts?.mixer.context;
    if (!context) return;
    if (!this.#wanted) this.hush();
    (this.#awake ? context.resume() : context.suspend()).catch(() => {});
  }
}
