// Sends the panel's forms without leaving the page, and shows how each ended.

import { submitOnce } from "../forms.js";
import { ask, reveal, toast } from "./dialogs.js";
import { redraw } from "./draw.js";

/** @typedef {{error?: string, field?: string, message: string, secret?: string}} Answer */

/**
 * Posts a form's fields, with the name and value of the button that was pressed.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 * @returns {Promise<Answer>}
 */
export function send(form, submitter) {
  for (const input of form.querySelectorAll("input")) {
    const limit = Number(input.dataset.maxBytes);
    if ((input.files?.[0]?.size ?? 0) > limit) {
      const message = `The file is larger than ${limit / 2 ** 20} MiB.`;
      return Promise.resolve({ error: "invalid", field: input.name, message });
    }
  }
  const fields = new FormData(form, submitter);
  const text = new URLSearchParams();
  for (const [name, value] of fields) text.append(name, String(value));
  const body = form.enctype === "multipart/form-data" ? fields : text;
  const action = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  return fetch(action, { method: "POST", body, headers: { Accept: "application/json" } })
    .then((response) => response.json())
    .catch(() => ({ error: "unreachable", message: "The site cannot be reached. Check your connection." }));
}

/** @param {HTMLFormElement} form */
function clearError(form) {
  form.querySelector(".error[data-refusal]")?.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-errormessage");
  }
}

let errors = 0;

/**
 * @param {HTMLFormElement} form
 * @param {Answer} refusal
 */
function showError(form, refusal) {
  const field = form.querySelector(`[name="${CSS.escape(refusal.field ?? "")}"]:not([type=hidden])`);
  if (!(field instanceof HTMLElement) || !form.isConnected) {
    toast("danger", refusal.message);
    return;
  }
  const error = Object.assign(document.createElement("p"), {
    className: "error",
    role: "alert",
    id: `error-${++errors}`,
  });
  error.dataset.refusal = "";
  error.textContent = refusal.message;
  (field.closest(".field, fieldset") ?? form).append(error);
  field.ariaInvalid = "true";
  field.setAttribute("aria-errormessage", error.id);
  field.focus();
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function act(form, submitter) {
  const question = submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !(await ask(question, form.dataset.confirmLabel ?? submitter?.textContent ?? "Go on"))) return;
  clearError(form);
  document.getElementById("toast")?.replaceChildren(); // It is about the act before.
  const answer = await send(form, submitter);
  if (answer.error === "confirm_required") {
    const back = new URLSearchParams({ next: location.pathname + location.search });
    if (await ask(answer.message, "Confirm", "primary")) location.assign(`/account/confirm?${back}`);
    return;
  }
  if (answer.error) {
    showError(form, answer);
    return;
  }
  form.closest("details")?.removeAttribute("open");
  if (answer.secret) reveal(answer.message, answer.secret);
  else toast("success", answer.message);
  // The form is no longer in use, so it takes the server's values.
  form.removeAttribute("data-keep");
  form.reset();
  await redraw().catch(() => undefined); // The act is done; a site that has gone since shows at the next one.
}

/** Takes over every form marked data-act, also those that arrive later. */
export function takeOverForms() {
  /** @param {Event} event */
  const formOf = ({ target }) => (target instanceof Element ? target.closest("form[data-act]") : null);
  document.addEventListener("input", (event) => {
    const form = formOf(event);
    if (!(form instanceof HTMLFormElement)) return;
    form.toggleAttribute("data-keep", true);
    clearError(form);
  });
  document.addEventListener("submit", (event) => {
    const form = formOf(event);
    if (!(form instanceof HTMLFormElement)) return;
    event.preventDefault();
    form.toggleAttribute("data-keep", true);
    submitOnce(form, () => act(form, event.submitter));
  });
}
