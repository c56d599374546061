// Runs in the ranked queue that a game client frames. It speaks only to the origin that the site has checked against
// the game server's registered origins, and tells it nothing of the matchmaking session.

import { Refusal } from "../ranked/api.js";
import { mountQueue } from "../ranked/queue.js";

/** @import { FrameNews, QueueRequest } from "../client/ranked-frame.js" */

/** A roster takes a moment to reach the site, so a player who has just joined is asked after this many times. */
const rosterTries = 6;
const requestTimeout = 5000;
/** For how many milliseconds "Decline" is dead once the queue has opened: it may lie under the second half of a double click. */
const declineDelay = 700;

const parentOrigin = document.documentElement.dataset.parent ?? "";
const root = /** @type {HTMLElement} */ (document.getElementById("queue"));
let started = false;
/** Whether the focus is still to be put on the first screen's main button. */
let arriving = false;
let focusedAt = -Infinity;

/** @param {FrameNews} message */
function tellParent(message) {
  if (window.parent !== window) window.parent.postMessage(message, parentOrigin);
}

/**
 * Posts the device's proof, which never goes into a URL.
 * @param {string} path
 * @param {QueueRequest} request
 */
async function prove(path, { audience, visit, device, signature }) {
  const response = await fetch(`${location.pathname}/${path}`, {
    method: "POST",
    body: new URLSearchParams({ audience, visit, device, signature }),
    headers: { Accept: "application/json" },
    credentials: "omit",
    signal: AbortSignal.timeout(requestTimeout),
  });
  if (response.status >= 500 || response.status === 429) throw new Error(`The site answered ${response.status}.`);
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.error, answer.message);
  return answer;
}

/** @param {QueueRequest} request */
async function loginToken(request) {
  for (let tries = 1; ; tries++) {
    try {
      return (await prove("token", request)).token;
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "not_playing" || tries === rosterTries) throw error;
      await new Promise((resolve) => setTimeout(resolve, 250 * tries));
    }
  }
}

/** @param {QueueRequest} request */
function start(request) {
  started = true;
  const { native, revision, routes } = request;
  mountQueue(root, {
    api: root.dataset.api ?? "",
    back: root.dataset.back,
    site: location.origin,
    protocolRevision: revision,
    native,
    routes,
    loginToken: () => loginToken(request),
    async play({ url, assignment }) {
      // Without it the player has to log in again after the match, which is no reason to miss the match.
      const { comeback = "" } = native ? {} : await prove("comeback", request).catch(() => ({}));
      tellParent({ type: "dlmp.assignment", url, assignment, comeback });
    },
    onState({ phase, time, ticket, match }) {
      const waited = Date.parse(time) - Date.parse(ticket?.queued_at ?? time);
      tellParent({ type: "dlmp.state", phase, waited, asks: phase === "proposed" && !match?.answer });
    },
  });
}

/** Never "Cancel" or "Decline": the player's hand is on the game's keys. */
function focusMain() {
  const main = root.querySelector("[data-do=accept], [data-do=join], [data-do=find]:enabled, [data-do=retry]");
  arriving = !main && [undefined, "connecting"].includes(root.dataset.phase);
  const target = main ?? root.querySelector("[data-focus]");
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}

addEventListener("message", ({ source, origin, data }) => {
  if (source !== window.parent || origin !== parentOrigin) return;
  if (data?.type === "dlmp.request" && !started) start(data);
  else if (data?.type === "dlmp.blur") document.documentElement.toggleAttribute("data-focused", false);
  else if (data?.type === "dlmp.focus") {
    if (!document.documentElement.hasAttribute("data-focused")) focusedAt = performance.now();
    document.documentElement.toggleAttribute("data-focused", true);
    window.focus();
    focusMain();
  }
});

new MutationObserver(() => {
  if (arriving && document.hasFocus()) focusMain();
  if (root.dataset.phase === "refused") tellParent({ type: "dlmp.state", phase: "refused", waited: 0, asks: false });
}).observe(root, { attributeFilter: ["data-phase"] });

addEventListener("keydown", (event) => {
  // A key that is held from the game, such as the Space of a jump, presses nothing here.
  if (event.repeat && [" ", "Enter"].includes(event.key)) event.preventDefault();
  else if (event.key === "Escape" && !event.repeat) tellParent({ type: "dlmp.escape" });
});

/** @param {MouseEvent} event */
function holdDecline(event) {
  const declines = event.target instanceof Element && event.target.closest("[data-do=decline]");
  if (declines && performance.now() - focusedAt < declineDelay) event.stopPropagation();
}

addEventListener("click", holdDecline, { capture: true });

function reportHeight() {
  tellParent({ type: "dlmp.height", height: Math.ceil(document.body.getBoundingClientRect().height) });
}

tellParent({ type: "dlmp.ready" });
new ResizeObserver(reportHeight).observe(document.body);
