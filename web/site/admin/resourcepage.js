// Hosts a resource's page in the game's own sandboxed frame, and carries its state and actions by way of the site.

import { fits } from "../../bridge/calls.js";
import { ViewFrame } from "../../bridge/frame.js";
import { listen } from "./stream.js";

/**
 * From authsite/link/pages.go. A game server wrote all of it, so it goes into this document only as text.
 * @typedef {{label: string, files: string, styles: string, height: number, static: boolean, content: string}} Frame
 * @typedef {{run: string, version: number, frame?: Frame, problem?: string}} News
 * @typedef {{errors?: {field: string, message: string}[], unknown?: boolean, news?: News, error?: string, message?: string}} Answer
 */

/** A frame that has shown nothing after this many milliseconds is loaded again, so many times. */
const patience = 15_000;
const maxLoads = 3;

const holder = /** @type {HTMLElement} */ (document.getElementById("page"));
const notice = /** @type {HTMLElement} */ (document.getElementById("page-problem"));
const { server = "", page = "", csrf = "", limit = "" } = holder.dataset;
const viewer = { server, page, viewer: crypto.getRandomValues(new BigUint64Array(2)).join("-").padStart(16, "0") };

/** @type {ViewFrame | undefined} */
let frame;
/** @type {News | undefined} the newest that had a frame */
let newest;
/** @type {string | undefined} the id of the last action that may or may not have taken effect */
let doubtful;
let filesPath = "";
let loads = 0;
let watchdog = 0;

/** @param {string} text or "" when all is well. A page that has a problem stays, with what was typed in it. */
function showProblem(text) {
  notice.textContent = text;
  notice.hidden = text === "";
  holder.inert = text !== "";
}

function dropIfBlank() {
  if (frame?.element.hasAttribute("data-shown")) return false;
  clearTimeout(watchdog);
  frame?.destroy();
  frame = undefined;
  return true;
}

/** @param {Frame} next */
function draw(next) {
  const url = `${filesPath}?v=${encodeURIComponent(next.files)}`;
  const { label: title, styles, height, static: isStatic } = next;
  const spec = {
    name: page,
    title,
    url,
    styles,
    place: "page",
    width: 0,
    height,
    focus: false,
    chat: false,
    static: isStatic,
  };
  if (frame?.spec.url !== url) {
    clearTimeout(watchdog);
    watchdog = setTimeout(loadAgain, patience);
  }
  if (frame) frame.update(spec);
  else frame = new ViewFrame(holder, spec, { act, say: () => false, close: showIfStopped });
  frame.setState(next.content);
  document.querySelector(".admin-page h1 > bdi")?.replaceChildren(title);
  showProblem("");
  showIfStopped();
}

function showIfStopped() {
  if (frame && !frame.running) showProblem("This page misbehaved and was stopped. Reload to try again.");
}

function loadAgain() {
  if (!dropIfBlank()) return;
  if (++loads < maxLoads && newest?.frame) draw(newest.frame);
  else showProblem("This page does not load. The browser's console may say why.");
}

/** @param {News} news from the stream or with an action's answer, which may overtake each other */
function take(news) {
  if (news.problem) {
    dropIfBlank();
    showProblem(news.problem);
  } else if (news.frame) {
    if (news.run !== newest?.run || news.version >= newest.version) newest = news;
    if (newest.frame && filesPath) draw(newest.frame);
  }
}

/**
 * @param {string} id
 * @param {string} action
 * @param {string} fields
 * @returns {Promise<Answer>}
 */
async function post(id, action, fields) {
  if (!fits(fields, Number(limit))) {
    return { message: `That is too much to send: the limit is ${Number(limit) >> 10} KiB. Shorten it and try again.` };
  }
  const body = new URLSearchParams({ ...viewer, csrf, id, action, fields });
  try {
    const response = await fetch("/admin/pages/act", { method: "POST", body, headers: { Accept: "application/json" } });
    return { unknown: response.status >= 500, ...(await response.json()) };
  } catch {
    return { unknown: true, message: "The site cannot be reached. Check your connection, and try again." };
  }
}

/** @type {import("../../bridge/frame.js").Host["act"]} */
function act(id, action, fields) {
  post(id, action, fields).then((answer) => {
    if (answer.news) take(answer.news);
    const errors = answer.errors ?? [
      { field: "", message: answer.message ?? "The game server's answer made no sense." },
    ];
    // A second try that is refused, as while the link is down, says nothing of the first. The third needs the same id.
    const unknown = answer.unknown || (id === doubtful && errors.length > 0);
    if (unknown) doubtful = id;
    frame?.resolve(id, errors, unknown);
  });
  return true;
}

listen(`/admin/pages/watch?${new URLSearchParams(viewer)}`, {
  files: (data) => {
    filesPath = JSON.parse(data);
  },
  news: (data) => take(JSON.parse(data)),
});
addEventListener("pagehide", () =>
  navigator.sendBeacon("/admin/pages/close", new URLSearchParams({ ...viewer, csrf })),
);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
