// What the client itself draws over the world: toasts, the banner and the ping.

import { byID, element } from "./dom.js";

const maxToasts = 16;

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
