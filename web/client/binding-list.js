/// <reference lib="es2024.collection" />
import { builtInGroups } from "./bindings.js";
import { element } from "./dom.js";
import { keyLabel, mouseButtons } from "./keys.js";

/** @import { ActionInfo } from "./codec.js" */

/** @param {ActionInfo} action */
const labelOf = (action) => action.label || action.name;

/** @param {ActionInfo} action */
function groupOf(action) {
  return builtInGroups.get(action) ?? (action.context === "play" ? "This server" : `This server: ${action.context}`);
}

/** The rows of the key-binding screen. */
export class BindingList {
  #root;
  #bindings;
  /** @type {ActionInfo | undefined} the action that takes the next key */
  #waiting;

  /**
   * @param {HTMLElement} root
   * @param {import("./bindings.js").Bindings} bindings
   */
  constructor(root, bindings) {
    this.#root = root;
    this.#bindings = bindings;
    bindings.addEventListener("change", () => this.#draw());
    addEventListener("keydown", (event) => this.#keyDown(event), { capture: true });
    addEventListener("mousedown", (event) => this.#mouseDown(event), { capture: true });
    root.addEventListener("contextmenu", (event) => event.preventDefault());
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    if (!this.#waiting || !event.code) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.repeat) return;
    if (event.code === "Escape") this.#choose(undefined);
    else this.#choose(event.code === "Backspace" ? "" : event.code);
  }

  /** @param {MouseEvent} event */
  #mouseDown(event) {
    if (!this.#waiting) return;
    // A click anywhere else is a change of mind.
    const onButton = event.target instanceof Element && event.target.matches("[aria-pressed=true]");
    if (onButton) event.preventDefault();
    this.#choose(onButton ? mouseButtons[event.button] : undefined);
  }

  /** @param {string | undefined} key */
  #choose(key) {
    const action = this.#waiting;
    this.#waiting = undefined;
    if (action && key !== undefined) this.#bindings.bind(action, key);
    else this.#draw();
  }

  #draw() {
    const focused = this.#root.querySelector(":focus")?.getAttribute("data-binding");
    const groups = [...Map.groupBy(this.#bindings.actions, groupOf)];
    this.#root.replaceChildren(
      ...groups.flatMap(([title, actions]) => [
        element("h2", "", title),
        element("ul", "", ...actions.map((action) => this.#row(action))),
      ]),
    );
    for (const button of this.#root.querySelectorAll("button")) {
      if (button.dataset.binding !== focused) continue;
      button.focus();
      button.parentElement?.scrollIntoView({ block: "nearest" }); // with the note of a conflict beneath it
    }
  }

  /** @param {ActionInfo} action */
  #row(action) {
    const key = this.#bindings.keyOf(action);
    const waiting = action.name === this.#waiting?.name;
    const shown = waiting ? "Press a key" : keyLabel(key) || "Not bound";
    const button = element("button", "small", shown);
    button.dataset.binding = action.name;
    button.ariaPressed = String(waiting);
    button.ariaLabel = `${labelOf(action)}: ${shown}`;
    button.onclick = () => {
      this.#waiting = action;
      button.focus();
      this.#draw();
    };

    const row = element("li", "", element("span", "", labelOf(action)), button);
    const conflict = this.#conflict(action, key);
    if (conflict) row.append(element("small", "conflict", conflict));
    return row;
  }

  /**
   * @param {ActionInfo} action
   * @param {string} key
   */
  #conflict(action, key) {
    const winners = this.#bindings.winners(key, action.context);
    const losers = this.#bindings.claimants(key, action.context).filter((other) => !winners.includes(other));
    const partner = winners.find((other) => other !== action);
    if (partner && losers.includes(action)) return `Does nothing: ${labelOf(partner)} has this key`;
    if (partner) return `Shares this key with ${labelOf(partner)}`;
    return losers.length > 0 ? `Takes this key from ${losers.map(labelOf).join(", ")}` : "";
  }
}
