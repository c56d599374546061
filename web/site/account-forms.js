// Sends the account's forms without leaving the page, so that a refusal keeps what was typed.

import { submitOnce } from "./forms.js";
import { createPasskey, explainPasskeyError, getPasskey } from "./passkey.js";

/** @typedef {{error: string, field?: string, message: string}} Refusal */

/**
 * @param {string} url
 * @param {URLSearchParams} body
 * @returns {Promise<any>} the site's JSON, or a page of new recovery codes as {page}
 */
async function post(url, body) {
  try {
    const response = await fetch(url, { method: "POST", body, headers: { Accept: "application/json" } });
    if (!response.ok || !response.headers.get("Content-Type")?.startsWith("text/html")) return await response.json();
    return { page: new DOMParser().parseFromString(await response.text(), "text/html") };
  } catch {
    return { error: "unreachable", message: "The site cannot be reached. Check your connection and try again." };
  }
}

/**
 * A passkey's form first gets its options from the address beneath its own.
 * @param {HTMLFormElement} form
 */
async function send(form) {
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  if (form.dataset.passkey) {
    const options = await post(`${form.action}/options`, body);
    if (options.error) return options;
    try {
      body.set("credential", await (form.dataset.passkey === "create" ? createPasskey(options) : getPasskey(options)));
    } catch (error) {
      return { error: "passkey", message: explainPasskeyError(error) };
    }
  }
  return post(form.action, body);
}

function clearRefusals() {
  for (const old of document.querySelectorAll("main :is(.error, .notice.danger)")) old.remove();
  for (const field of document.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-errormessage");
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {Refusal} refusal
 */
function showRefusal(form, refusal) {
  const note = Object.assign(document.createElement("p"), {
    id: "refusal",
    role: "alert",
    textContent: refusal.message,
  });
  const field = form.elements.namedItem(refusal.field ?? "");
  if (field instanceof HTMLInputElement && field.type !== "hidden") {
    note.className = "error";
    field.closest(".field")?.append(note);
    field.ariaInvalid = "true";
    field.setAttribute("aria-errormessage", note.id);
    field.focus();
    field.select();
  } else {
    note.className = "notice danger";
    // The form of a list's row is only its button.
    if (form.parentElement instanceof HTMLLIElement) form.after(note);
    else form.prepend(note);
  }
  note.scrollIntoView({ block: "nearest" });
}

/** @param {string} next */
function goOn(next) {
  document.querySelector("[data-before-sent]")?.remove();
  document.querySelector("[data-after-sent]")?.removeAttribute("hidden");
  location.replace(next);
}

/** @param {Document} page */
function show(page) {
  document.title = page.title;
  document.querySelector("main")?.replaceChildren(...(page.querySelector("main")?.childNodes ?? []));
  scrollTo(0, 0);
  document.querySelector("h1")?.focus({ preventScroll: true });
}

/** @param {() => void} onShown called after an answer has replaced the page's content */
export function takeOverForms(onShown) {
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || !form.matches("[data-account]")) return;
    event.preventDefault();
    if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
    submitOnce(form, async () => {
      clearRefusals();
      const answer = await send(form);
      if (answer.page) {
        show(answer.page);
        onShown();
      } else if (["confirm_required", "not_logged_in", "link_used"].includes(answer.error)) {
        location.reload(); // The page itself leads through the right form and back, or says that its link is spent.
      } else if (answer.error) {
        showRefusal(form, answer);
      } else {
        goOn(answer.next);
      }
    });
  });
}
