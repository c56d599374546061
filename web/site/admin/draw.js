// Puts the server's HTML on the page.

import { patchChildren } from "./patch.js";

const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * Rewrites each time in the browser's zone. One marked data-relative says something else, and only gets a tooltip.
 * @param {ParentNode} root
 */
export function localTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const local = moment.format(new Date(time.dateTime));
    if (time.hasAttribute("data-relative")) time.title = local;
    else [time.title, time.textContent] = [time.textContent ?? "", local];
  }
}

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
