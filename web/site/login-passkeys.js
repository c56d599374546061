// The passkey buttons of the login forms, and the recovery codes that come with a new passkey.

import { Problem, post } from "./forms.js";
import { createPasskey, explainPasskeyError, getPasskey, hasPasskeys } from "./passkey.js";

/** Puts the reason in place of the passkey buttons, in a browser that has none. */
export function adaptToBrowser() {
  const usable = hasPasskeys();
  for (const button of document.querySelectorAll("[data-passkey]")) button.toggleAttribute("hidden", !usable);
  if (!usable) document.querySelector("[data-no-passkeys]")?.removeAttribute("hidden");
}

/**
 * For a passkey button, adds the passkey's answer to the form's fields.
 * @param {HTMLButtonElement} button
 * @param {URLSearchParams} body
 * @returns {Promise<Response | undefined>} the site's refusal to begin, if any
 */
export async function runCeremony(button, body) {
  const kind = button.dataset.passkey;
  if (!kind) return undefined;
  body.delete("password");
  const begun = await post(`${button.getAttribute("formaction")}/options`, body);
  if (!begun.ok) return begun;
  const options = await begun.json();
  try {
    body.set("credential", await (kind === "create" ? createPasskey(options) : getPasskey(options)));
  } catch (error) {
    const framed = window.parent !== window;
    const advice = framed ? " If it does not work here, choose Log in, then Other device." : "";
    throw new Problem(explainPasskeyError(error) + advice);
  }
  return undefined;
}

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLButtonElement) || !target.dataset.save) return;
  const list = document.querySelector("[data-codes]");
  if (!(list instanceof HTMLElement)) return;
  const codes = [...list.children].map((item) => item.textContent).join("\n");
  const text = `Recovery codes for ${list.dataset.codes} at ${location.host}\n\n${codes}\n`;
  if (target.dataset.save === "download") {
    const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    Object.assign(document.createElement("a"), { href, download: "recovery-codes.txt" }).click();
    return;
  }
  try {
    await navigator.clipboard.writeText(text);
    target.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(list);
    target.textContent = "Selected: now copy";
  }
});
