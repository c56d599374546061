/** The waits before each further try at a map, in milliseconds. */
const RETRIES = [200, 1000];

/**
 * Follows the maps that the server names. It fetches one at a time, and then the latest, so a stream of edits
 * neither piles up requests nor keeps every map from arriving.
 */
export class MapLoader {
  #hooks;
  #fetch;
  /** @type {string | undefined} undefined once stopped */
  #wanted;
  #busy = false;
  /** How many maps have been named, and the same as of the one that is shown. */
  #named = 0;
  #shown = 0;

  /**
   * @param {{show: (map: any) => void, fail: (error: unknown) => void}} hooks `show` gets null when there is no map.
   * @param {(hash: string) => Promise<unknown>} fetch
   */
  constructor(hooks, fetch) {
    this.#hooks = hooks;
    this.#fetch = fetch;
  }

  /** Returns a test of whether the map that is named now, or a later one, has been shown. */
  mark() {
    const named = this.#named;
    return () => this.#shown >= named;
  }

  /** @param {string} hash "" for no map */
  want(hash) {
    this.#wanted = hash;
    this.#named++;
    if (!this.#busy) this.#follow();
  }

  stop() {
    this.#wanted = undefined;
  }

  async #follow() {
    this.#busy = true;
    for (let failures = 0; this.#wanted !== undefined && this.#shown < this.#named; ) {
      const [hash, named] = [this.#wanted, this.#named];
      try {
        const map = hash ? await this.#fetch(hash) : null;
        if (this.#wanted === undefined) break;
        this.#shown = named;
        failures = 0;
        this.#hooks.show(map);
      } catch (error) {
        if (this.#wanted !== hash) continue;
        const wait = RETRIES[failures++];
        if (wait === undefined || this.#shown === named) {
          this.stop();
          this.#hooks.fail(error);
        } else await new Promise((resume) => setTimeout(resume, wait));
      }
    }
    this.#busy = false;
  }
}
