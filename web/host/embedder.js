import { isCapable } from "../client/overlay.js";
import { Invalid, maxMessage, parse, versions } from "./schema.js";

/** Messages that may wait for connect. Together they may be as long as one message. */
const maxWaiting = 256;

/**
 * @typedef {import("../client/codec.js").Message
 *   | {type: "Assignment"} & Pick<import("../ranked/types.js").Assignment, "server_key" | "route" | "token">
 *   | {type: "Ready", version: number}
 *   | {type: "Focus", holder: "game" | "login" | "view" | "warning", view: string}
 *   | {type: "Error", code: "version" | "unsupported" | "invalid" | "overflow" | "login" | "failed", message: string}} Outgoing
 */

/**
 * The page's line to the program around it.
 *
 * That program calls in by running script in this document, which no frame or other page can do: nothing here listens
 * for posted messages. Many web views give their way out to every frame, so what goes out carries a secret.
 */
export class Embedder {
  #listener;
  /** @type {{secret: string, send: (json: string) => void} | undefined} */
  #line;
  #ready = false;
  /** @type {string[]} */
  #waiting = [];
  #waitingSize = 0;
  #dropped = 0;

  /** @param {{start(): void, message(message: import("./schema.js").Incoming): void}} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /**
   * Starts a session, in place of any earlier one. It throws only when it has been given no way to answer.
   * @param {{version?: unknown, secret?: unknown, send?: unknown}} [options]
   */
  connect({ version, secret, send } = {}) {
    if (typeof send !== "function") throw new TypeError("dlmpHost.connect needs send, a function that takes a string.");
    if (typeof secret !== "string" || !/^[\w-]{16,128}$/.test(secret)) {
      throw new TypeError("dlmpHost.connect needs a random secret of 16 to 128 letters, digits, - and _.");
    }
    this.#line = { secret, send: (json) => send(json) };
    this.#ready = false;
    const { oldest, newest } = versions;
    if (typeof version !== "number" || !Number.isInteger(version) || version < oldest || version > newest) {
      return this.fail("version", `This page speaks versions ${oldest} to ${newest} of the host API.`);
    }
    if (!isCapable())
      return this.fail("unsupported", "This web view is too old: it lacks Map.groupBy or light-dark().");
    this.#ready = true;
    this.send({ type: "Ready", version });
    this.#listener.start();
    for (const json of this.#waiting.splice(0)) this.#take(json);
    if (this.#dropped)
      this.fail("overflow", `Too much came before connect, so the last ${this.#dropped} were dropped.`);
    this.#waitingSize = this.#dropped = 0;
  }

  /** @param {unknown} message JSON text, or the value that it stands for */
  receive(message) {
    const json = typeof message === "string" ? message : (JSON.stringify(message) ?? "");
    if (this.#ready) return this.#take(json);
    // After one is dropped so is the rest, which may depend on it.
    if (this.#dropped || this.#waiting.length >= maxWaiting || this.#waitingSize + json.length > maxMessage) {
      this.#dropped++;
      return;
    }
    this.#waiting.push(json);
    this.#waitingSize += json.length;
  }

  /**
   * The message leaves once the page has finished what it is doing, so the embedder may answer at once, or throw.
   * @param {Outgoing} message
   */
  send(message) {
    const line = this.#line;
    if (line) queueMicrotask(() => line.send(JSON.stringify({ ...message, secret: line.secret })));
  }

  /**
   * @param {Extract<Outgoing, {type: "Error"}>["code"]} code
   * @param {string} message
   */
  fail(code, message) {
    this.send({ type: "Error", code, message });
  }

  /** @param {string} json */
  #take(json) {
    try {
      this.#listener.message(parse(json));
    } catch (error) {
      if (error instanceof Invalid) return this.fail("invalid", error.message);
      reportError(error);
      this.fail("failed", String(error));
    }
  }
}
