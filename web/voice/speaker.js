// Another player's voice, from Opus frames to the mixer. The frames' arrival drives it, so it plays in a background tab.

import { clamp } from "../physics/vector.js";
import { Channel } from "../sound/mixer.js";
import { DECODING, FRAME, FRAME_SAMPLES, SAMPLE_RATE } from "./format.js";
import { JitterBuffer } from "./jitter.js";
import { Resampler } from "./resampler.js";

/** @import { Heard, Mixer } from "../sound/mixer.js" */
/** @typedef {import("./packets.js").Packets["VoiceHeard"]} Frame */

/** With this many frames in the decoder, further ones are dropped. */
const MOST_DECODING = 32;
/** After a frame that is not Opus, the speaker is not decoded for this many milliseconds. */
const PENALTY = 500;
/** A voice is at its loudest within this share of its range. */
const NEAR = 0.1;

/**
 * The gain of a voice, which fades to nothing where the server stops sending it.
 * @type {(away: number, range: number) => number}
 */
export const loudness = (away, range) => (range > 0 ? clamp((1 - away / range) / (1 - NEAR), 0, 1) ** 1.5 : 0);

/** @type {WeakMap<BaseAudioContext, Promise<void>>} */
const worklets = new WeakMap();

/** @param {BaseAudioContext} context */
async function openPlayback(context) {
  const loaded = worklets.get(context) ?? context.audioWorklet.addModule(new URL("worklet.js", import.meta.url));
  worklets.set(context, loaded);
  await loaded.catch((error) => {
    worklets.delete(context);
    throw error;
  });
  return new AudioWorkletNode(context, "voice-playback", { numberOfInputs: 0, outputChannelCount: [1] });
}

export class Speaker {
  #context;
  #channel;
  #playback;
  #resampler;
  /** @type {JitterBuffer<Frame>} */
  #buffer = new JitterBuffer();
  #timer = 0;
  /** @type {AudioDecoder | undefined} */
  #decoder;
  #failedAt = -Infinity;
  /** When each frame in the decoder is to be played. @type {{sequence: number, at: number | undefined}[]} */
  #decoding = [];
  #timestamp = 0;
  /** The sequence number that would carry on the wave. */
  #follower = -1;

  /**
   * @param {Mixer} mixer
   * @param {Heard} heard
   */
  constructor(mixer, heard) {
    this.#context = mixer.context;
    this.#channel = new Channel(mixer, heard);
    this.#resampler = new Resampler(SAMPLE_RATE, mixer.context.sampleRate);
    this.#playback = openPlayback(mixer.context).then(
      (node) => {
        node.connect(this.#channel.input);
        return node.port;
      },
      (error) => console.warn("A voice cannot be played.", error),
    );
  }

  /** How many milliseconds the sound is behind its frames. */
  get delay() {
    return this.#buffer.delay;
  }

  /**
   * @param {Frame} frame
   * @param {Heard} heard
   */
  hear(frame, heard) {
    this.#channel.move(heard);
    this.#buffer.push(frame, this.#now);
    this.#drain();
  }

  close() {
    clearTimeout(this.#timer);
    if (this.#decoder?.state === "configured") this.#decoder.close();
    this.#playback.then((port) => port?.postMessage(null));
    this.#channel.close();
  }

  /** By the clock of the sound card, so that the jitter buffer makes up for its drift too. */
  get #now() {
    return 1000 * this.#context.currentTime;
  }

  #drain() {
    for (const { frame, at } of this.#buffer.take(this.#now)) this.#decode(frame, at);
    clearTimeout(this.#timer);
    const { due } = this.#buffer;
    if (due !== undefined) this.#timer = setTimeout(() => this.#drain(), Math.max(FRAME / 4, due - this.#now));
  }

  /**
   * @param {Frame} frame
   * @param {number | undefined} at
   */
  #decode({ sequence, opus }, at) {
    if (opus.length === 0 || this.#now - this.#failedAt < PENALTY || this.#decoding.length >= MOST_DECODING) return;
    if (this.#decoder?.state !== "configured") {
      this.#decoding = [];
      this.#decoder = new AudioDecoder({
        output: (audio) => this.#play(audio),
        error: () => {
          this.#failedAt = this.#now;
          this.#decoding = [];
        },
      });
      this.#decoder.configure(DECODING);
    }
    this.#decoding.push({ sequence, at });
    this.#decoder.decode(new EncodedAudioChunk({ type: "key", timestamp: this.#timestamp, data: opus }));
    this.#timestamp += FRAME * 1000;
  }

  /** @param {AudioData} audio */
  #play(audio) {
    // A packet can hold up to 120 ms, which would let its sender put the listener ever further behind.
    const decoded = new Float32Array(Math.min(audio.numberOfFrames, FRAME_SAMPLES));
    audio.copyTo(decoded, { planeIndex: 0, format: "f32-planar", frameCount: decoded.length });
    audio.close();
    const { sequence = 0, at } = this.#decoding.shift() ?? {};
    if (at === undefined) return;
    const samples = this.#resampler.convert(decoded);
    const piece = { samples, at: (at / 1000) * this.#context.sampleRate, joined: sequence === this.#follower };
    this.#follower = (sequence + 1) & 0xffff;
    this.#playback.then((port) => port?.postMessage(piece, [samples.buffer]));
  }
}
