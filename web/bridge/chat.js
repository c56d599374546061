// Drives a chat view that has no script of its own.
//
// Each line is a copy of the <template> in [data-chat-log], with [data-chat-name] and [data-chat-text] filled in.
// It has data-kind, data-own when this player said it, and data-old once there has been time to read it.
// The field of [data-chat-form] says what is typed in it, and the arrow keys bring earlier lines back.

import { close, onChat, say } from "./bridge.js";
import { listen } from "./channel.js";
import { hasFocus } from "./keyboard.js";
import { isComposing, maxChatLines } from "./messages.js";

const oldAfter = 15_000;
const maxHistory = 50;

/** @type {Element | null} */
let log = null;
let stopFilling = () => {};
/** @type {string[]} what the player has sent, newest first */
let history = [];
/** Which of those the field shows, or -1 for the draft. */
let recalled = -1;
let draft = "";

/** Fills the log after a patch, if that brought a new one. */
export function attachChatLog() {
  const found = document.querySelector("[data-chat-log]");
  if (found === log) return;
  log = found;
  stopFilling();
  if (found) stopFilling = onChat((line) => append(found, line));
}

/**
 * @param {Element} list
 * @param {import("./messages.js").ChatLine} line
 */
function append(list, { kind, name, text, own, time }) {
  const row = list.querySelector("template")?.content.firstElementChild?.cloneNode(true);
  if (!(row instanceof HTMLElement)) throw new Error("[data-chat-log] needs a <template> with one element in it.");
  row.querySelector("[data-chat-name]")?.replaceChildren(name);
  (row.querySelector("[data-chat-text]") ?? row).replaceChildren(text);
  row.dataset.kind = kind;
  row.toggleAttribute("data-own", own);
  setTimeout(() => row.toggleAttribute("data-old", true), time + oldAfter - Date.now());

  const reading = hasFocus() && list.scrollHeight - list.scrollTop - list.clientHeight > 8;
  list.append(row);
  const rows = list.querySelectorAll(":scope > [data-kind]");
  if (rows.length > maxChatLines) rows[0]?.remove();
  if (!reading) list.scrollTop = list.scrollHeight;
}

/** @param {HTMLFormElement} form */
function submit(form) {
  const field = form.querySelector("input");
  if (!field) return;
  const text = field.value.trim();
  field.value = "";
  recalled = -1;
  if (text && text !== "/") {
    say(text);
    history = [text, ...history.filter((earlier) => earlier !== text)].slice(0, maxHistory);
  }
  if (!document.documentElement.hasAttribute("data-modal")) close();
}

/**
 * @param {HTMLInputElement} field
 * @param {number} step 1 for an older line, -1 for a newer one
 */
function recall(field, step) {
  if (recalled < 0) draft = field.value;
  recalled = Math.max(-1, Math.min(history.length - 1, recalled + step));
  field.value = history[recalled] ?? draft;
}

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || !event.target.hasAttribute("data-chat-form")) return;
  event.preventDefault();
  submit(event.target);
});

addEventListener("keydown", (event) => {
  const field = event.target;
  if (!(field instanceof HTMLInputElement) || !field.closest("[data-chat-form]") || isComposing(event)) return;
  if (event.key === "ArrowUp") recall(field, 1);
  else if (event.key === "ArrowDown") recall(field, -1);
  else if (event.key === "PageUp") log?.scrollBy(0, -0.8 * log.clientHeight);
  else if (event.key === "PageDown") log?.scrollBy(0, 0.8 * log.clientHeight);
  // Tab would carry the focus out of a view whose only control this is.
  else if (event.key !== "Tab" || document.querySelectorAll("input, button, select, textarea, a").length > 1) return;
  event.preventDefault();
});

listen(({ type }) => {
  if (type !== "blur") return;
  recalled = -1;
  const field = document.querySelector("[data-chat-form] input");
  if (field instanceof HTMLInputElement) field.value = "";
  log?.scrollTo(0, log.scrollHeight);
});
