// The console's lines: filtered, bounded, and standing still while the admin reads further up.

import { element } from "../../../client/dom.js";
import { find } from "./elements.js";

/** @typedef {{number?: number, at: string, level: string, message: string, fields?: [string, string][]}} LogLine */

/** How many lines the page holds, and how many more may wait while it stands still. The oldest make way. */
const MAX_LINES = 2000;
const LEVELS = ["debug", "info", "warn", "error"];

const log = find("#log", HTMLElement);
const resume = find("#resume", HTMLButtonElement);
const filter = find("#filter", HTMLInputElement);
const level = find("#level", HTMLSelectElement);
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** @type {HTMLElement[]} */
let waiting = [];
let following = true;

/** @param {LogLine} line */
export function logRow({ at, level, message, fields = [] }) {
  const when = new Date(at);
  const time = Object.assign(element("span", "when", clock.format(when)), { title: when.toLocaleString() });
  const details = fields.flatMap(([name, value]) => [
    " ",
    value.includes("\n")
      ? element("pre", "", value)
      : element("span", "detail", element("span", "muted", `${name}=`), element("bdi", "", value)),
  ]);
  const row = element(
    "div",
    "line",
    time,
    element("span", "level", level),
    element("span", "text", element("bdi", "", message), ...details),
  );
  row.dataset.level = level;
  return row;
}

/**
 * A line that is not the server's log, which no level hides.
 * @param {"command" | "output" | "refusal" | "gap"} kind
 * @param {string} text
 */
export function noteRow(kind, text) {
  return element("pre", `note ${kind}`, text);
}

/** @param {HTMLElement} row */
function applyFilter(row) {
  const rank = LEVELS.indexOf(row.dataset.level ?? "");
  const matches = (row.textContent ?? "").toLowerCase().includes(filter.value.trim().toLowerCase());
  row.hidden = rank >= 0 && (rank < LEVELS.indexOf(level.value) || !matches);
}

/** Adds rows at the end, or keeps them until the admin is back there. @param {HTMLElement[]} rows */
export function add(...rows) {
  waiting = [...waiting, ...rows].slice(-MAX_LINES);
  if (following) {
    for (const row of waiting) applyFilter(row);
    log.append(...waiting.splice(0));
    while (log.childElementCount > MAX_LINES) log.firstElementChild?.remove();
    log.scrollTop = log.scrollHeight;
  }
  resume.hidden = following;
  resume.textContent = waiting.length > 0 ? `Paused: ${waiting.length} new ↓` : "Paused ↓";
  find("#no-lines", HTMLElement).hidden = log.querySelector(":scope > :not([hidden])") !== null;
}

/** Goes to the end, and stays there. */
export function follow() {
  following = true;
  add();
}

function refilter() {
  for (const row of log.children) if (row instanceof HTMLElement) applyFilter(row);
  follow();
}

log.addEventListener("scroll", () => {
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
  if (atEnd === following) return;
  following = atEnd;
  add();
});
new ResizeObserver(() => add()).observe(log);
resume.addEventListener("click", follow);
filter.addEventListener("input", refilter);
level.addEventListener("change", refilter);
find("#clear", HTMLElement).addEventListener("click", () => {
  log.replaceChildren();
  waiting = [];
  follow();
});
