// A timeout that keeps time in a background tab. Browsers wake a hidden page's timers once a second, but only once a
// minute when each was set by the one before. Passing through a message breaks that chain.

export class Timer {
  #channel = new MessageChannel();
  #timeout = 0;
  /** Counts the calls of stop, so that a message which is already on its way is known to be stale. */
  #turn = 0;

  /**
   * Calls back after some milliseconds, in place of whatever it was set to before.
   * @param {number} delay
   * @param {() => void} then
   */
  set(delay, then) {
    this.stop();
    const turn = this.#turn;
    this.#timeout = setTimeout(() => {
      this.#channel.port1.onmessage = ({ data }) => data === this.#turn && then();
      this.#channel.port2.postMessage(turn);
    }, delay);
  }

  stop() {
    this.#turn++;
    clearTimeout(this.#timeout);
  }
}
