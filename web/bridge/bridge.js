// The API of a view's own scripts:
//
//   import { onState, send } from "/assets/bridge/bridge.js";
//
// Importing it also tells the game that the view is ready, reports the view's height, and forwards Escape.

import { drawn } from "./appearance.js";
import { guarded, listen, post } from "./channel.js";
import { loseFocus } from "./keyboard.js";
import { failure, maxChatLines, maxPendingActions, tooFast } from "./messages.js";

/** @typedef {import("./messages.js").ChatLine} ChatLine */
/** @typedef {import("./messages.js").Result} Result */

/**
 * Passes values on to listeners. One that comes late first gets the newest values that it missed.
 * @template T
 */
class Feed {
  /** @type {T[]} */
  #recent = [];
  /** @type {Set<(value: T) => void>} */
  #listeners = new Set();
  #kept;

  /** @param {number} kept */
  constructor(kept) {
    this.#kept = kept;
  }

  /** @param {T} value */
  publish(value) {
    if (this.#recent.push(value) > this.#kept) this.#recent.shift();
    for (const listener of [...this.#listeners]) guarded(() => listener(value));
  }

  /** @param {(value: T) => void} listener */
  subscribe(listener) {
    this.#listeners.add(listener);
    for (const value of this.#recent) guarded(() => listener(value));
    return () => void this.#listeners.delete(listener);
  }
}

/** @type {Feed<unknown>} */
const states = new Feed(1);
/** @type {Feed<ChatLine>} */
const lines = new Feed(maxChatLines);
/** @type {Map<number, (result: Result) => void>} */
const pending = new Map();
let calls = 0;

listen((message) => {
  if (message.type === "state") {
    document.documentElement.toggleAttribute("data-modal", message.modal);
    states.publish(message.static ? JSON.parse(message.content) : message.content);
    drawn();
  } else if (message.type === "chat") {
    lines.publish(message.line);
  } else if (message.type === "result") {
    pending.get(message.call)?.(message.result);
    pending.delete(message.call);
  }
});

/**
 * Calls listener with the view's state, at once if there is one, and whenever it changes. A bundle's state is
 * the value that the server set. Any other view's is its HTML, which is already in the document.
 * @template [State=unknown]
 * @param {(state: State) => void} listener
 * @returns {() => void} stops the calls
 */
export function onState(listener) {
  return states.subscribe((state) => listener(/** @type {State} */ (state)));
}

/**
 * Sends one of the actions that the view's manifest declares. A refusal, by the server or for size, rate or time,
 * is a result with errors and not a rejection.
 * @param {string} action
 * @param {Record<string, unknown>} [fields]
 * @returns {Promise<Result>}
 */
export function send(action, fields = {}) {
  return new Promise((resolve) => {
    if (pending.size >= maxPendingActions) return resolve(failure(tooFast));
    post({ type: "action", call: ++calls, name: action, fields: JSON.stringify(fields) });
    pending.set(calls, resolve);
  });
}

/** Gives the controls back to the game, as Escape does: a view declared with focus closes, and any other stays open. */
export function close() {
  loseFocus();
  post({ type: "close" });
}

/**
 * Calls listener with each chat line and notice, starting with up to 100 earlier ones. Only a chat view gets any.
 * @param {(line: ChatLine) => void} listener
 * @returns {() => void} stops the calls
 */
export function onChat(listener) {
  return lines.subscribe(listener);
}

/**
 * Says a line in chat or, when it starts with a slash, runs it as a command. Only a chat view is heard.
 * A line that is too long or comes too fast is answered with an error line.
 * @param {string} text
 */
export function say(text) {
  post({ type: "say", text });
}
