// Decides whose value a control shows: the player's once they have touched it, and otherwise the server's.

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/** @type {WeakSet<Control>} */
const touched = new WeakSet();
/** @type {WeakSet<Control>} touched controls for which the server has since given another value */
const overruled = new WeakSet();

/**
 * @param {ParentNode} parent
 * @returns {Control[]}
 */
export function controlsIn(parent) {
  const all =
    parent instanceof HTMLFormElement
      ? Reflect.get(HTMLFormElement.prototype, "elements", parent)
      : parent.querySelectorAll("*");
  return [...all].filter(isControl);
}

/**
 * @param {unknown} element
 * @returns {element is Control}
 */
const isControl = (element) =>
  (element instanceof HTMLInputElement && element.type !== "file") ||
  element instanceof HTMLSelectElement ||
  element instanceof HTMLTextAreaElement;

/**
 * @param {Control} control
 * @returns {control is HTMLInputElement & {type: "checkbox" | "radio"}}
 */
const isCheckable = (control) => control.type === "checkbox" || control.type === "radio";

/**
 * Returns what a control shows or, with fromServer, what its HTML says, in a form that write takes.
 * @param {Control} control
 */
export function read(control, fromServer = false) {
  if (control instanceof HTMLSelectElement) {
    const chosen = [...control.options].filter((option) => (fromServer ? option.defaultSelected : option.selected));
    return JSON.stringify(chosen.map((option) => option.value));
  }
  if (isCheckable(control)) return String(fromServer ? control.defaultChecked : control.checked);
  return fromServer ? control.defaultValue : control.value;
}

/**
 * @param {Control} control
 * @param {string} value
 */
function write(control, value) {
  // Even the same value would end a composition and move the caret.
  if (read(control) === value) return;
  if (control instanceof HTMLSelectElement) {
    const chosen = JSON.parse(value);
    for (const option of control.options) option.selected = chosen.includes(option.value);
  } else if (isCheckable(control)) {
    control.checked = value === "true";
  } else {
    control.value = value;
  }
}

/**
 * Runs a patch of the HTML under root, and then gives each control the value that it is due.
 * @param {Element} root
 * @param {() => void} patch
 */
export function keepingInput(root, patch) {
  const before = controlsIn(root).map((control) => ({ control, shown: read(control), served: read(control, true) }));
  patch();
  for (const { control, shown, served } of before) {
    const changed = read(control, true) !== served;
    if (touched.has(control)) {
      write(control, shown);
      if (changed) overruled.add(control);
    } else if (changed) {
      write(control, read(control, true));
    }
  }
}

/**
 * Lets a control follow the server again, once the server has accepted what it holds.
 * @param {Control} control
 */
export function release(control) {
  touched.delete(control);
  if (overruled.delete(control)) write(control, read(control, true));
}

/** @param {Event} event */
function touch({ target }) {
  if (!isControl(target)) return;
  /** @param {Control} other */
  const inGroup = (other) => other.type === "radio" && other.name === target.name && other.form === target.form;
  for (const control of target.type === "radio" ? controlsIn(document).filter(inGroup) : [target]) touched.add(control);
}

addEventListener("input", touch, { capture: true });
addEventListener("reset", ({ target }) => {
  if (target instanceof HTMLFormElement) controlsIn(target).forEach(release);
});
