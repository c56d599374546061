// What the two ends of a view's channel agree on. It may change: views use bridge.js.
//
// A view posts "dlmp.ready" to its parent, which answers "dlmp.port" with a MessagePort. The rest goes over that.

/**
 * A line of chat, or a notice from the server.
 * @typedef {object} ChatLine
 * @property {"chat" | "info" | "error" | "announcement"} kind
 * @property {string} text
 * @property {string} name who said it, or "" for a notice
 * @property {number} player their id, or 0
 * @property {boolean} own whether this player said it
 * @property {number} time when it arrived, as from Date.now()
 */

/**
 * The answer to an action.
 * @typedef {object} Result
 * @property {boolean} ok
 * @property {Record<string, string>} errors by field; the key "" is about the action as a whole
 */

/**
 * From the host to the view. After "focus", the host passes keys on as "typed" until the view has answered
 * "focused"; "handed" then says that no more will come.
 * @typedef {{type: "state", content: string, static: boolean, modal: boolean}
 *   | {type: "result", call: number, result: Result}
 *   | {type: "chat", line: ChatLine}
 *   | {type: "keys", labels: Record<string, string>}
 *   | {type: "styles", version: string}
 *   | {type: "focus", prefill: string}
 *   | {type: "typed", key: string}
 *   | {type: "handed" | "blur"}} Down
 */

/**
 * From the view to the host, which trusts none of it.
 * @typedef {{type: "shown", height: number, scheme: string}
 *   | {type: "action", call: number, name: string, fields: string}
 *   | {type: "say", text: string}
 *   | {type: "focused" | "pressed" | "escape" | "close"}} Up
 */

/** Older lines are forgotten. */
export const maxChatLines = 100;
/** Actions of one view that may await their results. More fail at once. */
export const maxPendingActions = 16;
/** Keys that may wait while a view takes over the keyboard. More are dropped. */
export const maxTypedKeys = 256;

export const tooFast = "That was too fast. Wait a moment and try again.";

/**
 * @param {string} message
 * @returns {Result}
 */
export const failure = (message) => ({ ok: false, errors: { "": message } });

/**
 * Returns the character that a key types, or "Enter" or "Backspace". Shortcuts and composition give nothing.
 * @param {KeyboardEvent} event
 */
export function typedKey(event) {
  // Windows reports AltGr as Control and Alt together.
  const shortcut = event.metaKey || (event.ctrlKey && !event.altKey && !event.getModifierState("AltGraph"));
  if (shortcut || isComposing(event)) return undefined;
  return [...event.key].length === 1 || event.key === "Enter" || event.key === "Backspace" ? event.key : undefined;
}

/**
 * Reports whether a key belongs to an input method. Safari marks the one that ends a composition only by its code.
 * @param {KeyboardEvent} event
 */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;
