/** A token bucket, which starts full. */
export class Bucket {
  #rate;
  #burst;
  #tokens;
  #filledAt = performance.now();

  /**
   * @param {number} rate tokens a second
   * @param {number} burst
   */
  constructor(rate, burst) {
    this.#rate = rate;
    this.#tokens = this.#burst = burst;
  }

  /** Takes tokens if there are enough, and reports whether there were. */
  take(count = 1) {
    const now = performance.now();
    this.#tokens = Math.min(this.#burst, this.#tokens + ((now - this.#filledAt) * this.#rate) / 1000);
    this.#filledAt = now;
    if (this.#tokens < count) return false;
    this.#tokens -= count;
    return true;
  }
}
