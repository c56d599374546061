// What runs on the audio thread, where a slow frame of the game cannot break the sound.

import { FRAME_SAMPLES, SAMPLE_RATE } from "./format.js";
import { Playout } from "./playout.js";
import { Resampler } from "./resampler.js";

/** What an audio worklet has for globals. */
const scope = /** @type {{
  AudioWorkletProcessor: new () => {port: MessagePort},
  registerProcessor(name: string, processor: unknown): void,
  sampleRate: number,
  currentFrame: number,
}} */ (/** @type {unknown} */ (globalThis));

/** Cuts its input into frames. It is told the number of the press, or 0 between presses, and tags each frame with it. */
class Capture extends scope.AudioWorkletProcessor {
  #resampler = new Resampler(scope.sampleRate, SAMPLE_RATE);
  #frame = new Float32Array(FRAME_SAMPLES);
  #filled = 0;
  #press = 0;

  constructor() {
    super();
    this.port.onmessage = ({ data }) => {
      this.#press = data;
      this.#filled = 0;
    };
  }

  /** @param {Float32Array[][]} inputs */
  process([[input]]) {
    if (!input || this.#press === 0) return true;
    for (const sample of this.#resampler.convert(input)) {
      this.#frame[this.#filled++] = sample;
      if (this.#filled < FRAME_SAMPLES) continue;
      this.port.postMessage({ press: this.#press, samples: this.#frame });
      this.#filled = 0;
    }
    return true;
  }
}

/** Plays the pieces that it is sent, until it is sent null. */
class Playback extends scope.AudioWorkletProcessor {
  #playout = new Playout(scope.sampleRate);
  #ended = false;

  constructor() {
    super();
    this.port.onmessage = ({ data }) => {
      if (data) this.#playout.add(data);
      else this.#ended = true;
    };
  }

  /**
   * @param {Float32Array[][]} _inputs
   * @param {Float32Array[][]} outputs
   */
  process(_inputs, [[output]]) {
    this.#playout.fill(output, scope.currentFrame);
    return !this.#ended;
  }
}

scope.registerProcessor("voice-capture", Capture);
scope.registerProcessor("voice-playback", Playback);
