// Warnings from staff. Each covers the game until the player has acknowledged it.

import { element } from "./dom.js";

/** @typedef {import("./codec.js").Messages["Warning"]} Warning */

export class Warnings {
  #text = element("p", "");
  #dialog = element("dialog", "card");
  #listener;
  /** @type {Warning[]} the first is the one that shows */
  #waiting = [];

  /** @param {{toggle(): void, acknowledge(id: number): void}} listener */
  constructor(listener) {
    this.#listener = listener;
    const title = Object.assign(element("h1", "", "A warning from the staff"), { id: "warning-title" });
    const button = Object.assign(element("button", "primary", "I understand"), { type: "button" });
    Object.assign(this.#text, { id: "warning-text", dir: "auto" });
    Object.assign(this.#dialog, { id: "warning", role: "alertdialog", tabIndex: -1 });
    this.#dialog.setAttribute("aria-labelledby", title.id);
    this.#dialog.setAttribute("aria-describedby", this.#text.id);
    this.#dialog.append(element("div", "stack", title, this.#text, button));
    document.body.append(this.#dialog);

    button.onclick = () => {
      const read = this.#waiting.shift();
      if (read) listener.acknowledge(read.id);
      this.#show();
    };
    // Only the button counts as having read it. Browsers close a dialog at Escape, and do not always let a page refuse.
    this.#dialog.oncancel = (event) => event.preventDefault();
    this.#dialog.onclose = () => this.#show();
  }

  get isOpen() {
    return this.#waiting.length > 0;
  }

  /** @param {Warning} warning */
  add(warning) {
    if (this.#waiting.push(warning) === 1) this.#show();
  }

  clear() {
    this.#waiting = [];
    this.#show();
  }

  #show() {
    const [warning] = this.#waiting;
    if (warning) {
      this.#text.textContent = warning.text;
      if (!this.#dialog.open) this.#dialog.showModal();
      // Not the button, which the Space of a jump would press before the warning is read.
      this.#dialog.focus();
    } else {
      this.#dialog.close();
    }
    this.#listener.toggle();
  }
}
