// The console: the server's log as it comes, and a command line with history and completion.

import { element } from "../../../client/dom.js";
import { send } from "../acts.js";
import { draw } from "../draw.js";
import { listen } from "../stream.js";
import { find } from "./elements.js";
import { add, follow, logRow, noteRow } from "./log.js";
import { route } from "./server.js";

/** @import { LogLine } from "./log.js" */

const MAX_HISTORY = 100;
const MAX_OFFERS = 30;
/** The pause in typing after which completions are offered. */
const OFFER_MS = 250;
const HISTORY_KEY = "dlmp.console";

const form = find("#command", HTMLFormElement);
const input = find("#command [name=line]", HTMLInputElement);
const offers = find("#completions", HTMLElement);

/** The tab's earlier commands. They end with it, since they may name players. @type {string[]} */
let past = [];
try {
  past = JSON.parse(sessionStorage.getItem(HISTORY_KEY) ?? "[]");
} catch {
  // With storage off, the history lasts as long as the page.
}
let recalled = past.length;
let draft = "";
/** The line that Tab could not extend. Another Tab there leaves the field. */
let tried = "";
let offerTimer = 0;

/** @param {string} line */
function record(line) {
  past = [...past.filter((earlier) => earlier !== line), line].slice(-MAX_HISTORY);
  recalled = past.length;
  try {
    sessionStorage.setItem(HISTORY_KEY, JSON.stringify(past));
  } catch {
    // As above.
  }
}

/** @param {string} line */
function type(line) {
  input.value = line;
  offers.replaceChildren();
}

/** @param {number} step */
function recall(step) {
  if (recalled === past.length) draft = input.value;
  recalled = Math.max(0, Math.min(past.length, recalled + step));
  type(past[recalled] ?? draft);
}

/** Shows what the line may become, and returns that. Nothing is returned once the line has changed. */
async function offer() {
  const line = input.value;
  /** @type {string[]} */
  const lines = await fetch(route("/admin/console/complete", { line }), { headers: { Accept: "application/json" } })
    .then((response) => (response.ok ? response.json() : []))
    .catch(() => []);
  if (input.value !== line) return [];
  const buttons = lines.slice(0, MAX_OFFERS).map((value) => {
    const word = value.slice(line.lastIndexOf(" ") + 1);
    return Object.assign(element("button", "small", element("bdi", "", word)), { type: "button", value });
  });
  offers.replaceChildren(...buttons);
  return lines;
}

async function complete() {
  clearTimeout(offerTimer);
  tried = input.value;
  const lines = await offer();
  const common = [...(lines[0] ?? "")];
  while (!lines.every((line) => line.startsWith(common.join("")))) common.pop();
  if (common.join("").length <= input.value.length) return;
  type(common.join(""));
  await offer();
}

input.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const completes = event.key === "Tab" && !event.shiftKey && input.value !== "" && input.value !== tried;
  if (event.isComposing || !(step || completes)) return;
  event.preventDefault();
  if (step) recall(step);
  else complete();
});

input.addEventListener("input", () => {
  tried = "";
  clearTimeout(offerTimer);
  if (input.value === "") offers.replaceChildren();
  else offerTimer = setTimeout(offer, OFFER_MS);
});

offers.addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("button") : null;
  if (!button) return;
  type(button.value);
  input.focus();
  offer();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const line = input.value.trim();
  if (line === "") return;
  const sent = send(form);
  clearTimeout(offerTimer);
  record(line);
  type("");
  tried = "";
  follow();
  add(noteRow("command", line));
  const answer = await sent;
  await catchUp();
  add(noteRow(answer.error ? "refusal" : "output", answer.message || "Done."));
  find("#answer", HTMLElement).textContent = answer.message;
});

/** @typedef {{lines?: (LogLine & {number: number})[] | null, skipped?: boolean}} Log */

/** The number of the last line shown. */
let after = 0;
/** The lines that were shown ahead of the stream, which has yet to bring them. @type {Set<number>} */
const early = new Set();

/**
 * @param {LogLine[]} lines
 * @param {boolean} [skipped]
 */
function show(lines, skipped) {
  if (lines.length === 0) return;
  after = lines.at(-1)?.number ?? after;
  add(...(skipped ? [noteRow("gap", "Some lines are missing here.")] : []), ...lines.map(logRow));
}

/** Shows what has been logged up to now. The stream would bring it up to a second later. */
async function catchUp() {
  /** @type {Log} */
  const log = await fetch(route("/admin/console/log", { after: String(after) }), {
    headers: { Accept: "application/json" },
  })
    .then((response) => response.json())
    .catch(() => ({}));
  const lines = (log.lines ?? []).filter(({ number }) => number > after);
  for (const { number } of lines) early.add(number);
  show(lines, log.skipped);
}

listen(() => route("/admin/console/events", { after: String(after) }), {
  reach: (content) => draw(find("#reach", HTMLElement), content),
  log: (data) => {
    /** @type {Log} */
    const log = JSON.parse(data);
    const lines = (log.lines ?? []).filter(({ number }) => !early.delete(number));
    if (lines.length > 0) early.clear();
    show(lines, log.skipped);
  },
});
