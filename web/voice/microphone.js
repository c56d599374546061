// The player's own voice, from the device to Opus frames.

import { ENCODING, FRAME, FRAME_SAMPLES, SAMPLE_RATE } from "./format.js";

/** With more frames than this waiting for the encoder, as after the page has hung, further ones are dropped. */
const MOST_QUEUED = 20;
/** Speech has little above this many hertz, and a faster device's would fold back into it. */
const TOP = 12_000;

const BUSY = "The microphone could not be started. Another program may be using it.";
const UNPLUGGED = "The microphone was unplugged or taken away. Connect one, then press the key again.";
/** What to tell the player, by the name of the browser's error. @type {Record<string, string>} */
const refusals = {
  NotAllowedError:
    "The microphone is blocked. Allow it in the site's settings, beside the address bar, then press the key again.",
  NotFoundError: "No microphone was found. Connect one, then press the key again.",
  NotReadableError: BUSY,
  AbortError: BUSY,
};

/**
 * @typedef {object} MicrophoneListener
 * @property {(opus: Uint8Array) => void} frame only ever between `hold(true)` and `hold(false)`
 * @property {(share: number) => void} level how loud that frame was, from 0 to 1
 * @property {() => void} change `state` has changed
 * @property {(words: string) => void} fail the microphone is closed, and the next press asks for it again
 */

/** It asks for the device at the first press, and then keeps it, so that no later press loses its first word. */
export class Microphone {
  /** @type {"closed" | "asking" | "open"} */
  state = "closed";
  #listener;
  /** Aborting it lets go of all that was opened. @type {AbortController | undefined} */
  #opening;
  /** The way to the audio thread. @type {MessagePort | undefined} */
  #port;
  #presses = 0;
  /** The number of the press, or 0 while the key is up. */
  #press = 0;
  /** The press of each frame in the encoder. @type {number[]} */
  #encoding = [];
  #timestamp = 0;

  /** @param {MicrophoneListener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** @param {boolean} held */
  hold(held) {
    if (held === (this.#press !== 0)) return;
    this.#press = held ? ++this.#presses : 0;
    this.#port?.postMessage(this.#press);
    if (!held || this.state !== "closed") return;
    this.#opening = new AbortController();
    const { signal } = this.#opening;
    this.#become("asking");
    this.#open(signal).catch((error) => {
      if (!signal.aborted)
        this.#fail(refusals[error?.name] ?? `The microphone could not be started: ${error?.message}`);
    });
  }

  /** Gives the device back, which puts out the browser's sign that it is in use. */
  close() {
    this.#opening?.abort();
    this.#port = undefined;
    this.#encoding = [];
    this.#become("closed");
  }

  /** @param {AbortSignal} signal */
  async #open(signal) {
    /** @param {() => void} release */
    const atClose = (release) => {
      if (signal.aborted) release();
      signal.throwIfAborted();
      signal.addEventListener("abort", release);
    };
    // It has a context of its own, since the game's stands still while the volume is off.
    const context = new AudioContext();
    atClose(() => context.close());
    const stream = await navigator.mediaDevices.getUserMedia({
      audio: { channelCount: 1, echoCancellation: true, noiseSuppression: true, autoGainControl: true },
    });
    const [track] = stream.getAudioTracks();
    atClose(() => track.stop());
    track.addEventListener("ended", () => this.#fail(UNPLUGGED), { signal });
    await context.audioWorklet.addModule(new URL("worklet.js", import.meta.url));

    const encoder = new AudioEncoder({
      output: (chunk) => this.#emit(chunk),
      error: (error) => this.#fail(`Your voice could not be encoded: ${error.message}`),
    });
    atClose(() => encoder.state !== "closed" && encoder.close());
    encoder.configure(ENCODING);
    const capture = new AudioWorkletNode(context, "voice-capture", {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    });
    capture.port.onmessage = ({ data }) => signal.aborted || this.#encode(encoder, data);
    const filter = new BiquadFilterNode(context, { frequency: Math.min(TOP, 0.45 * context.sampleRate), Q: -3 });
    context.createMediaStreamSource(stream).connect(filter).connect(capture);
    capture.port.postMessage(this.#press);
    this.#port = capture.port;
    this.#become("open");
    await context.resume();
  }

  /**
   * @param {AudioEncoder} encoder
   * @param {{press: number, samples: Float32Array<ArrayBuffer>}} frame
   */
  #encode(encoder, { press, samples }) {
    if (press !== this.#press || encoder.encodeQueueSize > MOST_QUEUED) return;
    this.#listener.level(samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0));
    const audio = new AudioData({
      format: "f32-planar",
      sampleRate: SAMPLE_RATE,
      numberOfChannels: 1,
      numberOfFrames: FRAME_SAMPLES,
      timestamp: this.#timestamp,
      data: samples,
    });
    this.#timestamp += FRAME * 1000;
    this.#encoding.push(press);
    encoder.encode(audio);
    audio.close();
  }

  /** @param {EncodedAudioChunk} chunk */
  #emit(chunk) {
    if (this.#encoding.shift() !== this.#press) return;
    const opus = new Uint8Array(chunk.byteLength);
    chunk.copyTo(opus);
    this.#listener.frame(opus);
  }

  /** @param {string} words */
  #fail(words) {
    this.close();
    this.#listener.fail(words);
  }

  /** @param {Microphone["state"]} state */
  #become(state) {
    if (state === this.state) return;
    this.state = state;
    this.#listener.change();
  }
}
