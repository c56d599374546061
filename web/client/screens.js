// The screens that fill the window. The body's data-screen names the one that shows.

import { byID, element } from "./dom.js";
import { rejoinOnce } from "./login.js";

/** For each way that a visit can end: its title, what to say when there is no reason, and its button. */
const endings = {
  quit: ["You left the server", "Come back any time.", "Join again"],
  refused: ["The server refused you", "It gave no reason."],
  kicked: ["You were kicked", "No reason was given.", "Join again"],
  banned: ["You are banned", "No reason was given."],
  timeout: ["Timed out", "The server waited too long for an answer."],
  shutdown: ["The server stopped", "It may be back in a moment."],
  restart: ["The server is restarting", "It will be back in a moment.", "Join now"],
  full: ["The server is full", "Wait for someone to leave."],
  malformed: ["Disconnected", "The server could not read what this page sent."],
  flooding: ["Disconnected", "This page sent too much at once."],
  too_slow: ["Disconnected", "Your connection could not keep up with the server."],
  lost: ["Connection lost", "The server stopped answering. Check your network.", "Reconnect"],
  replaced: ["You are playing elsewhere", "Your account logged in from somewhere else.", "Play here"],
  revoked: ["You were logged out", "This device's login was revoked.", "Log in again"],
  unknown: ["Disconnected", "The server gave no reason."],
  unreachable: ["Could not connect", "The server did not answer. It may be down, or your network may block it."],
  revision: ["Different versions", "", "Reload"],
  unsupported: ["This browser cannot run the game", ""],
  failed: ["Something went wrong", ""],
  finished: ["The match is over", "Continue to see the result."],
  uninvited: ["Join from the queue", "This server is for one ranked match, and a link to it works only once."],
  wrong_server: ["This is not your match", "Another server than your match's answers at this address."],
};

/** The titles that differ on a match server. @type {Partial<Record<keyof typeof endings, string>>} */
const matchTitles = { quit: "You left the match", refused: "You could not join the match" };
const rejoinHint = "If your match is still on, the queue lets you rejoin it. Staying away counts as a loss.";

/** The endings that nobody chose. After any other, the player may want another account, so the login waits for them. */
const accidents = ["lost", "shutdown", "restart", "too_slow"];

/** After a restart the page asks for the server at these intervals, which differ so that players do not return as one. */
const rejoinPause = () => 1000 + 3000 * Math.random();
const rejoinPatience = 120_000;

/** @typedef {{cause: keyof typeof endings, reason: string}} Ending */

const titles = { connecting: "Connecting", login: "", loading: "Loading the world", playing: "" };

/** @param {keyof typeof titles} screen */
export function showScreen(screen) {
  if (document.body.dataset.ended !== undefined) return;
  document.body.dataset.screen = screen;
  byID("screen-title").textContent = titles[screen];
}

/**
 * Shows why the visit ended. Nothing follows it but a reload.
 * @param {Ending} ending
 */
export function showEnding({ cause, reason }) {
  const [title = "", fallback = "", button = "Try again"] = endings[cause];
  const retry = fillScreen(cause, title, reason || fallback);
  retry.textContent = button;
  retry.onclick = () => reloadIfServerIsUp(retry, accidents.includes(cause));
  if (cause === "restart") rejoinWhenReady();
}

/**
 * Shows why the visit to a match ended. A reload could not get in, so the one way on leads back.
 * @param {Ending} ending
 * @param {string} back the address of the queue, or "" if that is unknown
 */
export function showMatchEnding({ cause, reason }, back) {
  const [title = "", fallback = ""] = endings[cause];
  const over = cause === "finished";
  const news = reason.replace(`${title}. `, ""); // The server's words must also do for a client that shows no title.
  const retry = fillScreen(cause, matchTitles[cause] ?? title, news || (cause === "quit" ? "" : fallback));
  if (!over && cause !== "banned") byID("screen-reason").after(element("p", "muted", rejoinHint));
  retry.textContent = over ? "Continue" : back ? "Back to the queue" : "Go back";
  // The match's page is of no more use, so it leaves the history.
  retry.onclick = () => (back ? location.replace(back) : history.back());
}

/**
 * Returns the screen's button.
 * @param {Ending["cause"]} cause
 * @param {string} title
 * @param {string} reason
 */
function fillScreen(cause, title, reason) {
  Object.assign(document.body.dataset, { screen: cause, ended: "" });
  byID("screen-title").textContent = title;
  byID("screen-reason").textContent = reason;
  byID("retry").hidden = false;
  // Not the button, which the Space of a jump would press before the reason is read.
  byID("screen").focus();
  return byID("retry");
}

/**
 * Reloading while the server is down would swap this screen for the browser's error page.
 * @param {HTMLElement} button
 * @param {boolean} rejoin
 */
async function reloadIfServerIsUp(button, rejoin) {
  const note = byID("retry-note");
  note.hidden = true;
  button.ariaDisabled = "true";
  const up = (await askServer()) !== null;
  button.ariaDisabled = null;
  note.hidden = up;
  if (!up) return;
  if (rejoin) rejoinOnce();
  location.reload();
}

/** @returns {Promise<{ready?: boolean} | null>} null if the server does not answer */
function askServer() {
  return fetch("/server.json", { cache: "no-store", signal: AbortSignal.timeout(5000) })
    .then((answer) => (answer.ok ? answer.json() : null))
    .catch(() => null);
}

/** An answer alone is not enough: the old server gives one while it stops, and the new one before it admits anybody. */
async function rejoinWhenReady() {
  const hint = Object.assign(document.createElement("p"), {
    className: "muted",
    textContent: "This page joins again by itself.",
  });
  byID("screen-reason").after(hint);
  for (const deadline = performance.now() + rejoinPatience; performance.now() < deadline; ) {
    await new Promise((resolve) => setTimeout(resolve, rejoinPause()));
    if ((await askServer())?.ready) {
      rejoinOnce();
      location.reload();
      return;
    }
  }
  hint.remove();
  showEnding({ cause: "shutdown", reason: "It has not come back from its restart. Try again later." });
}
