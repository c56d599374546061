// What an embedder may send to the host page. docs/host-page.md describes it, and a released version never changes.
// Messages that come from the server have the names, fields and limits that they have on the wire.

import { fits } from "../bridge/calls.js";

/** @import { Message } from "../client/codec.js" */

export const versions = { oldest: 1, newest: 1 };
/** The longest message, in UTF-16 units. */
export const maxMessage = 4 << 20;

/**
 * @typedef {Extract<Message, {type: "Admitted" | "Actions" | "Action" | "ChatLine" | "Notice" | "Warning" | `View${"Open" | "State" | "Result" | "Close"}`}>
 *   | {type: "LoginRequest"} & import("../client/login.js").SignedRequest
 *   | {type: "Ranked"} & Omit<import("../client/ranked.js").SignedOffer, "native">
 *   | {type: "Suspend", suspended: boolean}
 *   | {type: "Reset"}
 *   | {type: "Resumed"}} Incoming
 */

/** Says what is wrong with a message. It quotes no value, since one may be a signature. */
export class Invalid extends Error {}

/** Throws unless the value at a path is right. @typedef {(value: unknown, path: string) => void} Check */

/**
 * @param {string} wanted
 * @param {(value: unknown) => boolean} holds
 * @returns {Check}
 */
const rule = (wanted, holds) => (value, path) => {
  if (!holds(value)) throw new Invalid(`${path} must be ${wanted}.`);
};

/** @param {number} limit */
const text = (limit) => rule(`text of at most ${limit} bytes`, (value) => fits(value, limit));

/** @param {number} bits */
const whole = (bits, least = 0) =>
  rule(
    `a whole number from ${least} to ${2 ** bits - 1}`,
    (value) => Number.isInteger(value) && Number(value) >= least && Number(value) < 2 ** bits,
  );

/** @param {number} bytes */
function base64url(bytes) {
  const shape = new RegExp(`^[\\w-]{${Math.ceil((bytes * 4) / 3)}}$`);
  return rule(`${bytes} bytes in base64url without padding`, (value) => typeof value === "string" && shape.test(value));
}

/**
 * @param {string} wanted
 * @param {(url: URL, given: string) => boolean} holds
 */
const address = (wanted, holds) =>
  rule(wanted, (value) => {
    return fits(value, 2048) && URL.canParse(value, location.href) && holds(new URL(value, location.href), value);
  });

/**
 * @param {number} limit
 * @param {Check} item
 * @returns {Check}
 */
const list = (limit, item) => (value, path) => {
  if (!Array.isArray(value) || value.length > limit) throw new Invalid(`${path} must be a list of at most ${limit}.`);
  for (const [index, each] of value.entries()) item(each, `${path}[${index}]`);
};

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {string} name as the embedder gave it */
const quoted = (name) => JSON.stringify(name.slice(0, 40));

/**
 * @param {Record<string, Check>} fields all of which it must have, and no other
 * @returns {Check}
 */
const object = (fields) => (value, path) => {
  if (!isObject(value)) throw new Invalid(`${path} must be an object.`);
  const stranger = Object.keys(value).find((key) => !Object.hasOwn(fields, key));
  if (stranger !== undefined) throw new Invalid(`${path} has no field ${quoted(stranger)}.`);
  for (const [key, check] of Object.entries(fields)) check(value[key], `${path}.${key}`);
};

const flag = rule("true or false", (value) => typeof value === "boolean");
const [id, name, label, line] = [whole(32), text(160), text(256), text(1024)];
const webPage = address("an http or https URL", (_, given) => /^https?:\/\//.test(given));
const routes = ["direct", "websocket", "relay"];
const places = ["center", "full", "top", "bottom", "left", "right"];
places.push("top-left", "top-right", "bottom-left", "bottom-right");

/** @type {Record<Incoming["type"], Record<string, Check>>} */
const messages = {
  LoginRequest: {
    url: webPage,
    nonce: rule(
      "text of 1 to 160 bytes. A match server sends none: answer it yourself, with the join authorisation in Login",
      (value) => value !== "" && fits(value, 160),
    ),
    audience: base64url(32),
    device: base64url(32),
    signature: base64url(64),
    resume: flag,
  },
  Ranked: {
    url: webPage,
    visit: name,
    action: name,
    open: flag,
    audience: base64url(32),
    device: base64url(32),
    signature: base64url(64),
    revision: whole(16, 1),
    routes: rule(
      `a list of one or more of ${routes.join(", ")}, each once`,
      (value) =>
        Array.isArray(value) && value.length > 0 && routes.filter((r) => value.includes(r)).length === value.length,
    ),
  },
  Admitted: { player: whole(32, 1), name },
  Actions: { list: list(512, object({ name, label, context: name, key: name, focuses: name, prefill: name })) },
  Action: { name, pressed: flag },
  ChatLine: { player: id, name, text: line },
  Notice: { tone: whole(8), text: line },
  Warning: { id, text: line },
  ViewOpen: {
    view: id,
    name,
    title: label,
    url: address("a path under /views/", (url) => url.href.startsWith(`${location.origin}/views/`)),
    styles: name,
    place: rule(`one of ${places.join(", ")}`, (value) => places.some((place) => place === value)),
    width: whole(16),
    height: whole(16),
    focus: flag,
    chat: flag,
    static: flag,
  },
  ViewState: { view: id, content: text(256 << 10) },
  ViewResult: { view: id, id: text(64), errors: list(64, object({ field: name, message: line })) },
  ViewClose: { view: id },
  Suspend: { suspended: flag },
  Resumed: {},
  Reset: {},
};

/**
 * Returns the message in a JSON text, or throws Invalid.
 * @param {string} json
 * @returns {Incoming}
 */
export function parse(json) {
  if (json.length > maxMessage) throw new Invalid(`A message must have at most ${maxMessage} characters.`);
  let message;
  try {
    message = JSON.parse(json);
  } catch {
    throw new Invalid("A message must be JSON.");
  }
  const { type, ...fields } = isObject(message) ? message : {};
  if (typeof type !== "string") throw new Invalid("A message must be an object with a type.");
  const shape = Object.entries(messages).find(([known]) => known === type)?.[1];
  if (!shape) throw new Invalid(`No message has the type ${quoted(type)}.`);
  object(shape)(fields, type);
  return message;
}
