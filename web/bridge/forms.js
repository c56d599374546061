// Turns forms and buttons with data-action into actions, and honours data-close and data-reset.

import { close, send } from "./bridge.js";
import { controlsIn, read, release } from "./controls.js";
import { showErrors } from "./errors.js";

/**
 * Sends an action unless the sender awaits a result, shows the errors, and reports whether it succeeded.
 * @param {Element} sender
 * @param {string} action
 * @param {Record<string, unknown>} fields
 */
async function act(sender, action, fields) {
  if (sender.getAttribute("aria-busy") === "true") return false;
  sender.setAttribute("aria-busy", "true");
  const { ok, errors } = await send(action, fields);
  sender.removeAttribute("aria-busy");
  const invalid = showErrors(sender, errors);
  if (document.hasFocus()) invalid?.focus();
  return ok;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function submit(form, submitter) {
  const action = submitter?.getAttribute("data-action") ?? form.getAttribute("data-action");
  if (action !== null) {
    const controls = controlsIn(form);
    /** @type {Record<string, unknown>} */
    const fields = Object.fromEntries(
      [...new FormData(form, submitter)].filter(([, value]) => typeof value === "string"),
    );
    for (const control of controls) {
      if (control.name && control.matches("[type=checkbox]:enabled"))
        fields[control.name] = control.matches(":checked");
    }
    const sent = new Map(controls.map((control) => [control, read(control)]));
    if (!(await act(form, action, fields))) return;

    // What the player has typed since is theirs to keep.
    const unchanged = controls.filter((control) => read(control) === sent.get(control));
    unchanged.forEach(release);
    if (form.hasAttribute("data-reset") && unchanged.length === controls.length)
      HTMLFormElement.prototype.reset.call(form);
  }
  if (form.hasAttribute("data-close") || submitter?.hasAttribute("data-close")) close();
}

/** @param {Element} button */
async function press(button) {
  const action = button.getAttribute("data-action");
  const name = button.getAttribute("name");
  const fields = name ? { [name]: button.getAttribute("value") ?? "" } : {};
  const ok = action === null || (await act(button, action, fields));
  if (ok && button.hasAttribute("data-close")) close();
}

addEventListener("submit", (event) => {
  if (event.defaultPrevented || !(event.target instanceof HTMLFormElement)) return;
  event.preventDefault();
  submit(event.target, event.submitter);
});

addEventListener("click", (event) => {
  if (event.defaultPrevented || !(event.target instanceof Element)) return;
  // The target may be a form, whose fields hide its members of the same names.
  const button = Element.prototype.closest.call(event.target, ":is([data-action], [data-close]):not(form)");
  if (!button) return;
  // In a form, a bare data-close is a way out, and must not submit on the way.
  const submits = button instanceof HTMLButtonElement && button.form && button.type === "submit";
  if (submits && button.hasAttribute("data-action")) return;
  event.preventDefault();
  press(button);
});
