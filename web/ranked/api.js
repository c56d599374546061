// Calls the matchmaking API: keeps a session, and repeats a command under one idempotency key.

/** @import { Session } from "./types.js" */

const requestTimeout = 5000;
const commandAttempts = 4;
const longestPause = 4000;

/** A final no, with words that are fit for a player. Any other error is worth another try. */
export class Refusal extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** The API is there, and asks for time. */
class Busy extends Error {
  /** @param {Response} response */
  constructor(response) {
    super(`The matchmaking API answered ${response.status}.`);
    this.wait = Math.min(Number(response.headers.get("Retry-After")) || 0, 60) * 1000;
  }
}

/**
 * Says how many milliseconds to wait. They are spread, so that the players of a restarted API do not return as one.
 * @param {number} failures so far, in a row
 * @param {unknown} [error] the last
 */
export function backoff(failures, error) {
  const wait = Math.min(250 * 2 ** failures, longestPause) * (0.5 + Math.random() / 2);
  return error instanceof Busy ? Math.max(wait, error.wait) : wait;
}

function newKey() {
  return [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
}

export class Api {
  #base;
  #loginToken;
  #closed;
  /** @type {Promise<Session> | undefined} */
  #session;

  /**
   * @param {string} origin
   * @param {() => Promise<string>} loginToken
   * @param {AbortSignal} closed ends every request
   */
  constructor(origin, loginToken, closed) {
    this.#base = new URL("/api/v1", origin).href;
    this.#loginToken = loginToken;
    this.#closed = closed;
  }

  get socketURL() {
    return `${this.#base.replace(/^http/, "ws")}/socket`;
  }

  /** Returns the session, which is opened if there is none. Callers at one time share it. */
  session() {
    this.#session ??= this.#openSession().catch((error) => {
      this.#session = undefined;
      throw error;
    });
    return this.#session;
  }

  /** @returns {Promise<Session>} */
  async #openSession() {
    const body = { login_token: await this.#loginToken() };
    return this.#send("POST", "/sessions", {}, body).catch((error) => {
      // The token may have expired on its way, or be signed with a key that this process has yet to read.
      throw error.code === "bad_login_token" ? new Error(error.message) : error;
    });
  }

  /**
   * Reads what needs no session.
   * @param {string} path
   */
  catalogue(path) {
    return this.#send("GET", path, {});
  }

  /**
   * Asks once, as the player.
   * @param {string} path
   */
  get(path) {
    return this.#asPlayer("GET", path, {});
  }

  /**
   * Sends a command until it is answered, a few times at most. However many arrive, it takes effect once.
   * @param {"POST" | "DELETE"} method
   * @param {string} path
   * @param {object} [body]
   */
  async command(method, path, body) {
    const headers = { "Idempotency-Key": newKey() };
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#asPlayer(method, path, headers, body);
      } catch (error) {
        const wait = backoff(attempt, error);
        if (error instanceof Refusal || attempt === commandAttempts || wait > longestPause) throw error;
        this.#closed.throwIfAborted();
        await new Promise((resolve) => setTimeout(resolve, wait));
      }
    }
  }

  /**
   * Replaces a session that has ended.
   * @param {string} method
   * @param {string} path
   * @param {Record<string, string>} headers
   * @param {object} [body]
   */
  async #asPlayer(method, path, headers, body) {
    const send = (/** @type {Session} */ { token }) =>
      this.#send(method, path, { ...headers, Authorization: `Bearer ${token}` }, body);
    const used = this.session();
    const session = await used;
    try {
      return await send(session);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "no_session")) throw error;
      if (this.#session === used) this.#session = undefined;
      return send(await this.session());
    }
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {Record<string, string>} headers
   * @param {object} [body]
   * @returns {Promise<any>}
   */
  async #send(method, path, headers, body) {
    const response = await fetch(this.#base + path, {
      method,
      headers: body ? { ...headers, "Content-Type": "application/json" } : headers,
      body: body && JSON.stringify(body),
      credentials: "omit",
      signal: AbortSignal.any([this.#closed, AbortSignal.timeout(requestTimeout)]),
    });
    if (response.status >= 500 || response.status === 429 || response.status === 408) throw new Busy(response);
    const answer = await response.json();
    if (response.ok) return answer;
    // An answer without a code is not the API's, but that of a proxy in front of it.
    throw typeof answer?.code === "string" ? new Refusal(answer.code, String(answer.message)) : new Busy(response);
  }
}
