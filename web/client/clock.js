const keptSamples = 8;

/** Relates the server's clock, which wraps at 32 bits of milliseconds, to the page's. */
export class Clock {
  /** @type {{roundTrip: number, offset: number}[]} */
  #samples = [];
  /** @type {number | undefined} the server's clock minus ours */
  #offset;

  /**
   * @param {{echo: number, time: number}} pong
   * @param {number} now
   */
  measure({ echo, time }, now) {
    const roundTrip = Math.max(0, (now - echo) | 0);
    this.#samples = [...this.#samples, { roundTrip, offset: time + roundTrip / 2 - now }].slice(-keptSamples);
    // The quickest exchange waited least in queues, so its two halves are the most alike.
    this.#offset = this.#samples.reduce((best, next) => (next.roundTrip < best.roundTrip ? next : best)).offset;
  }

  /** The median of the recent round trips, in milliseconds. */
  get roundTrip() {
    const sorted = this.#samples.map((sample) => sample.roundTrip).sort((a, b) => a - b);
    return sorted[(sorted.length - 1) >> 1] ?? 0;
  }

  /**
   * Returns what our clock read when the server's read serverTime.
   * @param {number} serverTime
   * @param {number} now
   */
  toLocal(serverTime, now) {
    this.#offset ??= serverTime - now;
    return now + ((serverTime - this.#offset - now) | 0);
  }
}
