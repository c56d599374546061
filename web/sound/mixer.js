// The end of every sound's way: its place round the listener, the echo, the limiter and the volume.

import { clamp, cross, dot, length, normalize, subtract, UP } from "../physics/vector.js";

/** @import { Vec3 } from "../physics/vector.js" */

/** How a source comes across. `pan` is from -1 for left to 1, and `cutoff` in hertz. @typedef {{gain: number, pan: number, cutoff: number, away: number}} Heard */

/** A source is silent from this many times its reach. */
const HORIZON = 16;
const NOISE_SECONDS = 3;
const OPEN = 18_000;

/** What each parameter was last sent towards. @type {WeakMap<AudioParam, number>} */
const targets = new WeakMap();

export class Mixer {
  /** @type {Vec3} */
  #ear = [0, 0, 0];
  /** @type {Vec3} */
  #forward = [0, 1, 0];
  /** @type {Vec3} */
  #right = [1, 0, 0];
  #volume;

  /**
   * @param {AudioContext} context
   * @param {number} gain
   */
  constructor(context, gain) {
    this.context = context;
    /** Looped noises that every sound is cut from. */
    this.noises = { noise: fill(context, () => 2 * Math.random() - 1), crackle: fill(context, crackling(context)) };
    this.#volume = new GainNode(context, { gain });

    // The compressor is too slow for the front of a bang, so a curve that never reaches 1 follows it.
    /** Where sounds go. */
    this.input = new DynamicsCompressorNode(context, {
      threshold: -9,
      knee: 4,
      ratio: 12,
      attack: 0.002,
      release: 0.15,
    });
    const curve = Float32Array.from({ length: 1025 }, (_, i) => 0.97 * Math.tanh(4 * (i / 512 - 1)));
    this.input
      .connect(new GainNode(context, { gain: 1 / 4 }))
      .connect(new WaveShaperNode(context, { curve }))
      .connect(this.#volume)
      .connect(context.destination);

    /** Where loud sounds also go, to come back off the walls. */
    this.echo = new BiquadFilterNode(context, { frequency: 1500, Q: -3 });
    for (const [delayTime, gain, pan] of [
      [0.09, 0.5, -0.5],
      [0.16, 0.36, 0.5],
      [0.27, 0.2, -0.2],
      [0.41, 0.1, 0.3],
    ]) {
      this.echo
        .connect(new DelayNode(context, { delayTime }))
        .connect(new GainNode(context, { gain }))
        .connect(new StereoPannerNode(context, { pan }))
        .connect(this.input);
    }
  }

  /** @param {number} gain */
  setGain(gain) {
    this.glide(this.#volume.gain, gain, 0.02);
  }

  /** @type {(ear: Vec3, forward: Vec3) => void} */
  listen(ear, forward) {
    this.#ear = ear;
    this.#forward = forward;
    this.#right = normalize(cross(forward, UP));
  }

  /**
   * What is far off or behind is duller as well as quieter. What is nowhere real is silent.
   * @param {Vec3 | null | undefined} position None for a sound in the listener's head.
   * @param {number} reach Metres within which it is at its loudest.
   * @returns {Heard}
   */
  hear(position, reach) {
    if (!position) return { gain: 1, pan: 0, cutoff: OPEN, away: 0 };
    const offset = subtract(position, this.#ear);
    const away = length(offset);
    const far = away / (HORIZON * reach);
    if (!(far < 1)) return { gain: 0, pan: 0, cutoff: OPEN, away };
    const near = Math.max(away, 1.5);
    const behind = Math.max(-dot(offset, this.#forward) / near, 0);
    return {
      gain: Math.min(reach / away, 1) * (1 - far * far),
      pan: (0.85 * dot(offset, this.#right)) / near,
      cutoff: (OPEN * (1 - 0.65 * behind)) / (1 + away / 25),
      away,
    };
  }

  /**
   * Moves a parameter without a click. Asking again for about the same value schedules nothing.
   * @param {AudioParam} parameter
   * @param {number} value
   * @param {number} [seconds] In which it goes two thirds of the way.
   */
  glide(parameter, value, seconds = 0.05) {
    const before = targets.get(parameter);
    if (!Number.isFinite(value) || (before !== undefined && Math.abs(value - before) <= 0.004 * Math.abs(value)))
      return;
    targets.set(parameter, value);
    parameter.setTargetAtTime(value, this.context.currentTime, seconds);
  }
}

/** A sound's own way into the mixer, and the sources that play into it. */
export class Channel {
  #mixer;
  #gain;
  #panner;
  /** @type {AudioScheduledSourceNode[]} */
  #sources = [];

  /**
   * @param {Mixer} mixer
   * @param {Heard} heard
   * @param {number} [echo] The share that comes back off the walls.
   */
  constructor(mixer, { gain, pan, cutoff }, echo = 0) {
    const { context } = mixer;
    this.#mixer = mixer;
    this.context = context;
    this.input = this.filter("lowpass", cutoff, -3);
    this.#gain = new GainNode(context, { gain });
    this.#panner = new StereoPannerNode(context, { pan });
    this.input.connect(this.#gain).connect(this.#panner).connect(mixer.input);
    if (echo > 0) this.#gain.connect(new GainNode(context, { gain: echo })).connect(mixer.echo);
  }

  /**
   * Starts an oscillator, or a noise from some point in its loop.
   * @param {OscillatorType | "noise" | "crackle" | number[]} wave A list is the strength of each harmonic.
   * @param {number} [at]
   */
  source(wave, at = 0) {
    const { context } = this;
    let source;
    if (wave === "noise" || wave === "crackle") {
      source = new AudioBufferSourceNode(context, { buffer: this.#mixer.noises[wave], loop: true });
      source.start(at, Math.random() * NOISE_SECONDS);
    } else {
      const shape = Array.isArray(wave)
        ? { periodicWave: new PeriodicWave(context, { imag: [0, ...wave] }) }
        : { type: wave };
      source = new OscillatorNode(context, shape);
      source.start(at);
    }
    this.#sources.push(source);
    return source;
  }

  /**
   * @param {OscillatorType | number[]} wave
   * @param {number} hertz
   */
  tone(wave, hertz) {
    const oscillator = /** @type {OscillatorNode} */ (this.source(wave));
    oscillator.frequency.value = hertz;
    return oscillator;
  }

  /** @type {(type: BiquadFilterType, hertz: number, Q?: number) => BiquadFilterNode} */
  filter(type, hertz, Q = 0.7) {
    return new BiquadFilterNode(this.context, { type, frequency: this.audible(hertz), Q });
  }

  /** @param {number} gain */
  gain(gain) {
    return new GainNode(this.context, { gain });
  }

  /** The nearest frequency that the device can play. @param {number} hertz */
  audible(hertz) {
    return clamp(hertz, 10, 0.45 * this.context.sampleRate);
  }

  /** @param {Heard} heard */
  move({ gain, pan, cutoff }) {
    this.#mixer.glide(this.#gain.gain, gain);
    this.#mixer.glide(this.#panner.pan, pan);
    this.#mixer.glide(this.input.frequency, this.audible(cutoff));
  }

  /**
   * Fades out and lets go of everything.
   * @param {number} seconds
   * @param {number} [from] When the fade begins.
   */
  end(seconds, from = this.context.currentTime) {
    this.#gain.gain.setTargetAtTime(0, from, seconds / 6);
    for (const source of this.#sources) source.stop(from + seconds);
    this.#sources[0].onended = () => this.#gain.disconnect();
  }

  /** Ends at once a channel that has no source of its own. */
  close() {
    this.#panner.disconnect();
  }
}

/** @type {(context: BaseAudioContext, next: () => number) => AudioBuffer} */
function fill(context, next) {
  const buffer = context.createBuffer(1, NOISE_SECONDS * context.sampleRate, context.sampleRate);
  const samples = buffer.getChannelData(0);
  for (let i = 0; i < samples.length; i++) samples[i] = next();
  return buffer;
}

/** About fifty ticks a second, most of them faint. @type {(context: BaseAudioContext) => () => number} */
function crackling({ sampleRate }) {
  let level = 0;
  return () => {
    level = Math.random() < 50 / sampleRate ? Math.max(level, Math.random() ** 3) : level * (1 - 500 / sampleRate);
    return level < 1e-4 ? 0 : level * (2 * Math.random() - 1);
  };
}
