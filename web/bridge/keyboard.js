// Takes the keyboard over from the host without losing or reordering a key, and gives it back on Escape.
// The root element has data-focused while the view has it.

import { listen, post } from "./channel.js";
import { isComposing, maxTypedKeys, typedKey } from "./messages.js";

/** @import { Down } from "./messages.js" */

const root = document.documentElement;
const fields = ":is(input:not([type=hidden]), select, textarea):enabled";

/** @type {string[] | undefined} keys typed here while earlier ones may still be coming from the host */
let held;
/** @type {Down[] | undefined} what the host has passed on since an input method began to compose among held keys */
let postponed;
/** Whether a repeating key is one that went down before the view had focus. */
let inherited = false;
/** @type {Element | null} */
let lastActive = null;

export const hasFocus = () => root.hasAttribute("data-focused");

/** Gives up focus at once, without waiting for the host to agree. */
export function loseFocus() {
  if (!hasFocus()) return;
  root.removeAttribute("data-focused");
  held = postponed = undefined;
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/** @param {Element | null} target */
function focusOn(target) {
  window.focus();
  if (target instanceof HTMLElement) target.focus();
}

/** @param {string} prefill */
function takeFocus(prefill) {
  root.toggleAttribute("data-focused", true);
  held = [];
  inherited = true;
  const chat = document.querySelector(`[data-chat-form] ${fields}`);
  focusOn(chat ?? (lastActive?.isConnected ? lastActive : document.querySelector("[autofocus], [data-autofocus]")));
  if (chat instanceof HTMLInputElement && prefill) chat.value = prefill;
  post({ type: "focused" });
}

/** @param {string} key */
function type(key) {
  if (!hasFocus()) return;
  if (!document.activeElement?.matches(fields) && lastActive instanceof HTMLElement) lastActive.focus();
  const field = document.activeElement;
  // Nothing else edits as a key does: within maxlength, with input events, and with undo.
  if (key === "Backspace") document.execCommand("delete");
  else if (key !== "Enter") document.execCommand("insertText", false, key);
  else if (field instanceof HTMLTextAreaElement) document.execCommand("insertLineBreak");
  else if (field instanceof HTMLInputElement) field.form?.requestSubmit();
  else if (field instanceof HTMLButtonElement) field.click();
}

/** @param {Down} message */
function receive(message) {
  if (postponed && (message.type === "typed" || message.type === "handed")) postponed.push(message);
  else if (message.type === "focus") takeFocus(message.prefill);
  else if (message.type === "blur") loseFocus();
  else if (message.type === "typed") {
    // Set aside, since some browsers announce this edit as they do the player's.
    const waiting = held;
    held = undefined;
    type(message.key);
    if (hasFocus()) held = waiting;
    // The host has the keyboard again, as after a click beside a modal view.
    if (!held && hasFocus()) takeFocus("");
  } else if (message.type === "handed") {
    // Word that the host took the keyboard from another view can arrive after this one took it, and undo that here.
    if (hasFocus() && !document.hasFocus()) focusOn(lastActive);
    const keys = held ?? [];
    held = undefined;
    for (const key of keys) type(key);
  }
}

listen(receive);

// The host sees nothing of the pointer over a frame in another process, and must tell a click from a grab of focus.
for (const type of ["pointerdown", "pointerup"]) {
  addEventListener(type, (event) => event.isTrusted && post({ type: "pressed" }), { capture: true });
}

addEventListener("focusin", ({ target }) => {
  if (target instanceof Element) lastActive = target;
});

/** @param {KeyboardEvent} event */
function keyDown(event) {
  if (isComposing(event)) return;
  inherited &&= event.repeat;
  const key = held && typedKey(event);
  if (!inherited && !key && event.key !== "Escape") return;
  event.preventDefault();
  if (inherited) return;
  if (!key) post({ type: "escape" });
  else if (held && held.length < maxTypedKeys) held.push(key);
}

addEventListener("keydown", keyDown, { capture: true });

// Text can also come with no key of its own, as from a dead key or an on-screen keyboard.
addEventListener("beforeinput", (event) => {
  if (!held || event.inputType !== "insertText" || held.length >= maxTypedKeys) return;
  event.preventDefault();
  held.push(...(event.data ?? ""));
});

// A composition cannot be held back, and any edit would break it. So earlier keys wait for its end, when its text is
// taken out of the field again and held behind them.
addEventListener("compositionstart", () => {
  if (held) postponed = [];
});

addEventListener("compositionend", ({ target, data }) => {
  const messages = postponed ?? [];
  postponed = undefined;
  if (held && held.length < maxTypedKeys && takeBack(target, data)) held.push(...data);
  messages.forEach(receive);
});

/**
 * Removes text from before a field's caret, and reports whether it was there.
 * @param {EventTarget | null} field
 * @param {string} text
 */
function takeBack(field, text) {
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return false;
  const end = field.selectionEnd;
  if (end === null || !field.value.endsWith(text, end)) return false;
  field.setRangeText("", end - text.length, end, "end");
  return true;
}
