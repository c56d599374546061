import { failure, maxPendingActions, tooFast } from "./messages.js";

/** @import { Result } from "./messages.js" */

/** The protocol's limits, in bytes. */
const maxName = 160;
const maxFields = 16 << 10;
/** An action fails after this many milliseconds without a result, which outlasts a drop that is resumed. */
const patience = 40_000;

/**
 * Reports whether a value is a string of at most limit bytes.
 * @param {unknown} value
 * @param {number} limit
 * @returns {value is string}
 */
export const fits = (value, limit) =>
  typeof value === "string" && value.length <= limit && new TextEncoder().encode(value).length <= limit;

/**
 * Returns the tokens that an action costs: one, and one more for each 2 KiB, so that a rate bounds bytes as well.
 * @param {string} fields
 */
export const cost = (fields) => 1 + (new TextEncoder().encode(fields).length >> 11);

/** @param {string} json */
function isObject(json) {
  try {
    return JSON.parse(json) !== null && json.startsWith("{");
  } catch {
    return false;
  }
}

/** One view's actions on their way to the server. Each gets exactly one result. */
export class Calls {
  #send;
  /** @type {Map<string, {name: string, fields: string, answer: (result: Result) => void, timer: number}>} by id */
  #pending = new Map();
  /** @type {{id: string, name: string, fields: string} | undefined} the last action whose outcome is unknown */
  #unanswered;

  /** @param {(id: string, name: string, fields: string) => boolean} send reports whether the action went out */
  constructor(send) {
    this.#send = send;
  }

  /**
   * @param {unknown} name
   * @param {unknown} fields
   * @param {(result: Result) => void} answer
   */
  start(name, fields, answer) {
    if (!fits(name, maxName)) return answer(failure(`An action's name must be text of at most ${maxName} bytes.`));
    if (!fits(fields, maxFields)) return answer(failure("That is too much to send. Shorten it and try again."));
    if (!isObject(fields)) return answer(failure("An action's fields must be an object."));

    // The server may have carried out an action whose result never came. The same id makes the retry harmless.
    const retried = this.#unanswered?.name === name && this.#unanswered.fields === fields && this.#unanswered.id;
    const id = retried || crypto.getRandomValues(new BigUint64Array(2)).join("-");
    if (this.#pending.size >= maxPendingActions || !this.#send(id, name, fields)) return answer(failure(tooFast));
    if (retried) this.#unanswered = undefined;
    const timer = setTimeout(() => this.finish(id, failure("The server has not answered. Try again."), true), patience);
    this.#pending.set(id, { name, fields, answer, timer });
  }

  /**
   * @param {string} id
   * @param {Result} result
   * @param {boolean} unknown whether the action may have taken effect all the same
   */
  finish(id, result, unknown) {
    const call = this.#pending.get(id);
    if (call && unknown) this.#unanswered = { id, name: call.name, fields: call.fields };
    this.#pending.delete(id);
    clearTimeout(call?.timer);
    call?.answer(result);
  }

  abandon() {
    for (const { timer } of this.#pending.values()) clearTimeout(timer);
    this.#pending.clear();
  }
}
