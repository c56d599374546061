// Runs on the pages of /account and /reset. All but passkeys works without it.

import { takeOverForms } from "./account-forms.js";
import { localTimes } from "./times.js";

/** Fits what the server has drawn to this browser. */
function adapt() {
  for (const element of document.querySelectorAll("[data-needs-script]")) element.removeAttribute("hidden");
  localTimes(document);
}

/** @param {HTMLElement} source a list, or one piece of text */
const linesOf = (source) => [...source.childNodes].map((node) => node.textContent).join("\n");

/**
 * @param {HTMLElement} button
 * @param {HTMLElement} source
 */
async function copy(button, source) {
  button.dataset.label ??= button.textContent ?? "";
  button.ariaLive = "polite";
  try {
    await navigator.clipboard.writeText(linesOf(source));
    button.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(source);
    button.textContent = "Selected: copy it now";
  }
  setTimeout(() => {
    button.textContent = button.dataset.label ?? "";
  }, 3000);
}

/**
 * @param {HTMLElement} button
 * @param {HTMLElement} source
 */
function download(button, source) {
  const text = `${button.dataset.heading} (${location.origin})\n\n${linesOf(source)}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: `${location.hostname}-${source.id}.txt` }).click();
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  const source = document.getElementById(target.dataset.copy ?? target.dataset.download ?? "");
  if (source) (target.dataset.copy ? copy : download)(target, source);
  if (target.matches("[data-back]")) history.back();
  if (target instanceof HTMLInputElement && target.matches("[data-reveal]")) {
    target.form?.querySelector("[name=password]")?.setAttribute("type", target.checked ? "text" : "password");
  }
});

// A reload or a bookmark must not repeat what the last form did.
if (new URLSearchParams(location.search).has("done")) history.replaceState(null, "", location.pathname);

adapt();
takeOverForms(adapt);
