// Tells the host how tall the view is, and reloads its stylesheets when the host says that they have changed.

import { listen, post } from "./channel.js";

const root = document.documentElement;
let reported = "";

function report() {
  const height = Math.ceil(root.getBoundingClientRect().height);
  const scheme = getComputedStyle(root).colorScheme;
  if (reported === `${height} ${scheme}`) return;
  reported = `${height} ${scheme}`;
  post({ type: "shown", height, scheme });
}

const observer = new ResizeObserver(report);

/** Says that a state has been drawn. It measures at once, since browsers do not observe a frame that is hidden. */
export function drawn() {
  report();
  observer.observe(root);
}

/** @param {string} version */
function reloadStyles(version) {
  const own = document.querySelector("link[data-view-style]") ? "[data-view-style]" : "[rel=stylesheet]";
  for (const old of document.querySelectorAll(`link${own}:not([data-replaced])`)) {
    const fresh = /** @type {HTMLLinkElement} */ (old.cloneNode());
    const url = new URL(fresh.href);
    url.searchParams.set("styles", version);
    fresh.href = url.href;
    // The old sheet stays until the new one is there, so that nothing flashes.
    old.toggleAttribute("data-replaced", true);
    fresh.onload = fresh.onerror = () => old.remove();
    old.after(fresh);
  }
}

listen((message) => {
  if (message.type === "styles") reloadStyles(message.version);
});
