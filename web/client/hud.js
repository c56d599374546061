// What the client itself draws over the world: toasts, the banner, the ping and the hint of keys.

import { isBuiltIn } from "./bindings.js";
import { byID, element } from "./dom.js";
import { keyLabel } from "./keys.js";

const maxToasts = 16;
const maxHintedActions = 6;

/**
 * Returns the milliseconds that a text stays up.
 * @param {string} text
 */
const readingTime = (text) => Math.min(20_000, 6000 + 50 * text.length);

/** @param {import("../bridge/messages.js").ChatLine} line */
export function toast({ kind, name, text }) {
  const toasts = byID("toasts");
  const note = element("p", "", element("bdi", "", text));
  if (name) note.prepend(element("bdi", "name", name), " ");
  note.dataset.kind = kind;
  toasts.append(note);
  if (toasts.childElementCount > maxToasts) toasts.firstElementChild?.remove();
  setTimeout(() => note.remove(), readingTime(text));
}

let bannerTimer = 0;

/** @param {string} text */
export function announce(text) {
  const banner = byID("banner");
  banner.textContent = text;
  banner.hidden = false;
  clearTimeout(bannerTimer);
  bannerTimer = setTimeout(() => banner.setAttribute("hidden", ""), readingTime(text));
}

/** @param {number} milliseconds */
export function showPing(milliseconds) {
  const ping = byID("ping");
  ping.textContent = `${milliseconds} ms`;
  ping.dataset.signal = milliseconds < 80 ? "good" : milliseconds < 200 ? "fair" : "poor";
  ping.hidden = false;
}

/**
 * Lists the keys that work now.
 * @param {import("./bindings.js").Bindings} bindings
 */
export function showKeyHint(bindings) {
  const working = bindings.actions.filter((action) => bindings.actionFor(bindings.keyOf(action)) === action);
  /** @type {(label: string, names: string[]) => HTMLElement[]} */
  const row = (label, names) => {
    const keys = working
      .filter((action) => names.includes(action.name))
      .map((action) => element("kbd", "", keyLabel(bindings.keyOf(action))));
    return keys.length > 0 ? [element("li", "", element("span", "", label), ...keys)] : [];
  };
  const declared = working.filter((action) => !isBuiltIn(action)).slice(0, maxHintedActions);
  byID("key-hint").replaceChildren(
    ...row("Walk", ["forward", "left", "back", "right"]),
    ...row("Jump", ["jump"]),
    ...row("Sprint", ["sprint"]),
    ...declared.flatMap((action) => row(action.label || action.name, [action.name])),
  );
}

/** Once the hint has faded, it no longer lingers each time that the pointer is locked. */
export function retireKeyHintOnceRead() {
  byID("key-hint").ontransitionend = () => document.body.toggleAttribute("data-experienced", true);
}
