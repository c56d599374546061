// Puts the server's HTML on the page.

import { localTimes } from "../times.js";
import { patchChildren } from "./patch.js";

/**
 * Makes an element's content like this HTML.
 * @param {Element} element
 * @param {string} html
 */
export function draw(element, html) {
  const next = document.createElement("template");
  next.innerHTML = html;
  localTimes(next.content);
  patchChildren(element, next.content);
}

/** Fetches the page again and shows what has changed. If the admin may no longer see it, the browser goes where it leads. */
export async function redraw() {
  const response = await fetch(location.href, { headers: { Accept: "text/html" } });
  const next = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".admin");
  const current = document.querySelector(".admin");
  if (!next || !current || response.redirected) {
    location.assign(response.url);
    return;
  }
  localTimes(next);
  patchChildren(current, next);
}
