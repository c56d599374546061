// Turns one speaker's decoded frames, each with its time, into an unbroken stream. Times are counted in samples.

/** In seconds: a frame follows the last with no gap if its time is this near, and is left out if it is this late. */
const SNAP = 0.005;
const STALE = 0.2;
/** In seconds: a step in the wave, where a frame is missing, dies away over about this long instead of clicking. */
const SMOOTHING = 0.002;
/** A further frame is dropped. The jitter buffer never sends so many. */
const MOST_QUEUED = 64;

/** `joined` says that it carries on the wave of the frame before it. @typedef {{samples: Float32Array, at: number, joined: boolean}} Piece */

export class Playout {
  #rate;
  #decay;
  /** @type {Piece[]} */
  #queue = [];
  /** @type {Float32Array | undefined} */
  #playing;
  #position = 0;
  #last = 0;
  #step = 0;

  /** @param {number} rate samples a second */
  constructor(rate) {
    this.#rate = rate;
    this.#decay = Math.exp(-1 / (SMOOTHING * rate));
  }

  /** @param {Piece} piece */
  add(piece) {
    if (piece.samples.length > 0 && this.#queue.length < MOST_QUEUED) this.#queue.push(piece);
  }

  /**
   * @param {Float32Array} output
   * @param {number} start the time of its first sample
   */
  fill(output, start) {
    for (let i = 0; i < output.length; i++) {
      if (this.#position >= (this.#playing?.length ?? 0)) this.#advance(start + i);
      this.#step = Math.abs(this.#step) < 1e-6 ? 0 : this.#step * this.#decay;
      this.#last = (this.#playing?.[this.#position++] ?? 0) + this.#step;
      output[i] = this.#last;
    }
  }

  /** @param {number} now */
  #advance(now) {
    let unbroken = this.#playing !== undefined;
    for (; this.#queue[0]?.at < now - STALE * this.#rate; unbroken = false) this.#queue.shift();
    const piece = this.#queue[0]?.at <= now + (unbroken ? SNAP * this.#rate : 0) ? this.#queue.shift() : undefined;
    if (!(unbroken && piece?.joined)) this.#step = this.#last - (piece?.samples[0] ?? 0);
    this.#playing = piece?.samples;
    this.#position = 0;
  }
}
