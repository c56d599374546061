// Runs on the admin page: keeps the list of players live, and sends kicks without leaving the page.

import { post, submitOnce } from "./forms.js";
import { patchChildren } from "./patch.js";

const RETRY_MS = 2000;
const TOAST_MS = 6000;

const servers = /** @type {HTMLElement} */ (document.getElementById("servers"));
const stream = /** @type {HTMLElement} */ (document.getElementById("stream"));
const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));

/** @type {EventSource | undefined} */
let events;

/** @param {boolean} live */
function showStream(live) {
  const label = live ? "Live" : "Reconnecting…";
  if (stream.textContent === label) return;
  stream.hidden = false;
  stream.className = live ? "badge success" : "badge warning";
  stream.textContent = label;
  servers.classList.toggle("stale", !live);
}

function listen() {
  events?.close();
  const source = new EventSource("/admin/events");
  events = source;
  source.addEventListener("servers", (event) => {
    const next = document.createElement("template");
    next.innerHTML = event.data;
    patchChildren(servers, next.content);
    showStream(true);
  });
  source.addEventListener("error", () => {
    showStream(false);
    // The browser redials after a lost connection, but gives up after a refusal.
    if (source.readyState === EventSource.CLOSED) recover();
  });
}

/** Reloads if the login has ended, which leads to the login page, and otherwise listens again. */
async function recover() {
  const answer = await fetch("/admin", { method: "HEAD" }).catch(() => undefined);
  if (answer?.redirected || answer?.status === 403) location.reload();
  else setTimeout(listen, RETRY_MS);
}

/**
 * @param {"success" | "danger"} tone
 * @param {string} message
 */
function showToast(tone, message) {
  const notice = document.createElement("p");
  notice.className = `notice ${tone}`;
  notice.textContent = message;
  toast.replaceChildren(notice);
  setTimeout(() => notice.remove(), TOAST_MS);
}

/** @param {HTMLFormElement} form */
async function kick(form) {
  /** @type {{error?: string, field?: string, message: string}} */
  const answer = await post(form, "application/json")
    .then((response) => response.json())
    .catch(() => ({ error: "unreachable", message: "The site cannot be reached. Check your connection." }));
  if (answer.field === "reason" && form.isConnected) showReasonError(form, answer.message);
  else showToast(answer.error ? "danger" : "success", answer.message);
}

/**
 * @param {HTMLFormElement} form
 * @param {string} message empty to clear the error
 */
function showReasonError(form, message) {
  const reason = /** @type {HTMLInputElement} */ (form.querySelector("[name=reason]"));
  const error = /** @type {HTMLElement} */ (form.querySelector(".error"));
  error.textContent = message;
  reason.ariaInvalid = message ? "true" : null;
  reason.focus();
}

servers.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement && target.form) showReasonError(target.form, "");
});

servers.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  event.preventDefault();
  submitOnce(form, () => kick(form));
});

// A page kept for the Back button must not hold one of the browser's few connections.
window.addEventListener("pagehide", () => events?.close());
window.addEventListener("pageshow", (event) => {
  if (event.persisted) listen();
});
listen();
