// Keeps the player's state current: over a WebSocket, and by asking while there is none.

import { backoff, Refusal } from "./api.js";

/** @import { Api } from "./api.js" */
/** @import { State } from "./types.js" */

/** A socket that has been quiet is asked for the state, and is taken for dead if that has no answer by the next check. */
const checkInterval = 5000;
/** How many checks count as quiet. A player with a ticket has a proposal to miss; any other can wait for the API's beat. */
const quietChecks = { idle: 8, otherwise: 2 };

/**
 * @typedef {object} Listener
 * @property {() => Promise<void>} prepare runs before each connection, and fails as a request does
 * @property {(state: State, before: State | undefined) => void} changed
 * @property {(away: boolean) => void} away
 */

export class Feed {
  /** @type {State | undefined} */
  state;
  #api;
  #listener;
  /** The server's clock less this browser's. */
  #skew = 0;
  /** Cuts short a pause, or tries the socket. */
  #nudge = () => {};

  /**
   * @param {Api} api
   * @param {Listener} listener
   */
  constructor(api, listener) {
    this.#api = api;
    this.#listener = listener;
  }

  /** The server's time, in milliseconds. */
  now() {
    return Date.now() + this.#skew;
  }

  /** Checks the state at once, as after the computer has slept. */
  nudge() {
    this.#nudge();
  }

  /**
   * Applies the state that a request answers with.
   * @param {Promise<State>} request just sent
   */
  async take(request) {
    const held = this.state?.revision;
    this.#apply(await request, held);
  }

  /**
   * Keeps the newer of two states. An answer that is older than what was held when it was asked for
   * has not been overtaken: the record has gone back, as after a restore, and the answer is the truth.
   * @param {State} state
   * @param {number} [held]
   */
  #apply(state, held = 0) {
    const before = this.state;
    if (before && state.revision < before.revision && state.revision >= held) return;
    this.#skew = Date.parse(state.time) - Date.now();
    if (state.revision === before?.revision) return;
    this.state = state;
    this.#listener.changed(state, before);
  }

  /**
   * Follows the state until the signal, and throws the {@link Refusal} that ends it sooner.
   * @param {AbortSignal} closed
   */
  async follow(closed) {
    for (let failures = 0; !closed.aborted; failures++) {
      /** @type {unknown} */
      let failure;
      try {
        await this.#listener.prepare();
        await this.take(this.#api.get("/state"));
        this.#listener.away(false);
        if (await this.#listen((await this.#api.session()).token, closed)) failures = 0;
      } catch (error) {
        if (closed.aborted) return;
        if (error instanceof Refusal) throw error;
        this.#listener.away(true);
        failure = error;
      }
      await new Promise((resolve) => {
        this.#nudge = () => resolve(undefined);
        setTimeout(resolve, backoff(failures, failure));
      });
    }
  }

  /**
   * Resolves when the socket has ended, with whether it ever worked. Why it ended is for the next request to find out.
   * @param {string} session
   * @param {AbortSignal} closed
   * @returns {Promise<boolean>}
   */
  #listen(session, closed) {
    closed.throwIfAborted();
    return new Promise((resolve) => {
      const socket = new WebSocket(this.#api.socketURL);
      let [worked, quiet, asked] = [false, 0, false];
      /** @type {number | undefined} */
      let held;
      /** @param {object} message */
      const ask = (message) => {
        held = this.state?.revision;
        if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ ...message, revision: held }));
      };
      const resync = () => ask({ type: "resync" });
      const end = () => {
        clearInterval(watch);
        closed.removeEventListener("abort", end);
        socket.onmessage = socket.onclose = null;
        socket.close();
        resolve(worked);
      };
      const watch = setInterval(() => {
        if (asked) return end();
        asked = ++quiet >= quietChecks[this.state?.phase === "idle" && worked ? "idle" : "otherwise"];
        if (asked) resync();
      }, checkInterval);
      closed.addEventListener("abort", end);
      this.#nudge = resync;
      socket.onopen = () => ask({ type: "hello", session });
      socket.onclose = end;
      socket.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if (message.type === "error") return end();
        [worked, quiet, asked] = [true, 0, false];
        // A push may have been under way when we asked, so only a request can show that the record has gone back.
        if (message.type === "state" && message.state.revision < (held ?? 0)) end();
        else if (message.type === "state") this.#apply(message.state);
        else if (message.type === "current" && message.revision > (this.state?.revision ?? -1)) resync();
      };
    });
  }
}
