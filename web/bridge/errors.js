// Shows an action's errors beside the fields of the form, or beside the button, that sent it.

import { controlsIn } from "./controls.js";

/** @type {Map<Element, {errors: Record<string, string>, undo: (() => void)[]}>} by form or button */
const shown = new Map();
let serial = 0;

/**
 * Replaces the errors of a form or button, and returns the first field that has one.
 * @param {Element} sender
 * @param {Record<string, string>} errors
 */
export function showErrors(sender, errors, announce = true) {
  for (const undo of shown.get(sender)?.undo ?? []) undo();
  shown.delete(sender);
  if (Object.keys(errors).length === 0 || !sender.isConnected) return undefined;

  const isForm = sender instanceof HTMLFormElement;
  const fields = isForm ? controlsIn(sender).filter((field) => field.type !== "hidden" && field.checkVisibility()) : [];
  const slots = [...sender.querySelectorAll("[data-error-for]")];
  /** @param {string} name */
  const slotFor = (name) => slots.find((slot) => slot.getAttribute("data-error-for") === name);
  /** @type {(() => void)[]} */
  const undo = [];

  for (const [name, text] of Object.entries(errors)) {
    const note = Object.assign(document.createElement("span"), { className: "error", textContent: text });
    note.id = `dlmp-error-${++serial}`;
    if (announce) note.role = "alert";
    undo.push(() => note.remove());

    const named = fields.filter((field) => name !== "" && field.name === name);
    for (const field of named) {
      const described = `${field.getAttribute("aria-describedby") ?? ""} ${note.id}`.trim();
      undo.push(override(field, "aria-invalid", "true"), override(field, "aria-describedby", described));
    }
    const last = named.at(-1);
    const slot = slotFor(name) ?? (last ? undefined : slotFor(""));
    if (slot) slot.append(note);
    else if (last) (last.closest("label") ?? last).after(note);
    else if (isForm) sender.appendChild(note);
    else sender.after(note);
  }
  shown.set(sender, { errors, undo });
  return fields.find((field) => field.name !== "" && Object.hasOwn(errors, field.name));
}

/**
 * Runs a patch with the errors out of its way, and then puts them back.
 * @param {() => void} patch
 */
export function keepingErrors(patch) {
  const before = [...shown];
  for (const [sender] of before) showErrors(sender, {});
  patch();
  for (const [sender, { errors }] of before) showErrors(sender, errors, false);
}

/**
 * Sets an attribute, and returns a function that restores it.
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function override(element, name, value) {
  const before = element.getAttribute(name);
  element.setAttribute(name, value);
  return () => (before === null ? element.removeAttribute(name) : element.setAttribute(name, before));
}
