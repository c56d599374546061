import { BindingList } from "./binding-list.js";
import { byID } from "./dom.js";
import { recall, remember } from "./settings.js";

/**
 * @typedef {object} MenuListener
 * @property {() => void} toggle the menu opened or closed
 * @property {() => void} resume the player clicked their way back to the game
 * @property {() => void} leave
 * @property {(factor: number) => void} sensitivity
 * @property {(share: number) => void} volume
 * @property {(quality: "auto" | "low" | "high") => void} quality
 */

/** The pages that the first one leads to. */
const pages = /** @type {const} */ (["keys", "voice"]);
/** @typedef {"main" | (typeof pages)[number]} Page */

/** @param {number} share */
export const percentage = (share) => (share > 0 ? `${Math.round(share * 100)}%` : "Off");

/**
 * @param {string} name of the slider and the stored setting
 * @param {number} usual
 * @param {(value: number) => string} describe
 * @param {(value: number) => void} use
 */
export function offerSlider(name, usual, describe, use) {
  const slider = /** @type {HTMLInputElement} */ (byID(name));
  const apply = () => {
    byID(`${name}-value`).textContent = describe(slider.valueAsNumber);
    use(slider.valueAsNumber);
  };
  const stored = Number.parseFloat(recall(name) ?? "");
  slider.valueAsNumber = Number.isFinite(stored) ? stored : usual;
  slider.oninput = apply;
  slider.onchange = () => remember(name, slider.value);
  apply();
}

export class Menu {
  #dialog = /** @type {HTMLDialogElement} */ (byID("menu"));
  #listener;
  /** @type {Page} */
  #page = "main";

  /**
   * @param {import("./bindings.js").Bindings} bindings
   * @param {MenuListener} listener
   */
  constructor(bindings, listener) {
    this.#listener = listener;
    new BindingList(byID("bindings"), bindings);

    const resume = () => {
      this.close();
      listener.resume();
    };
    byID("open-menu").onclick = () => this.open();
    byID("resume").onclick = resume;
    byID("leave").onclick = () => listener.leave();
    for (const page of pages) {
      byID(`open-${page}`).onclick = () => this.#turnTo(page);
      byID(`close-${page}`).onclick = () => this.#turnTo("main");
    }
    byID("reset-keys").onclick = () => bindings.reset();
    // The sections fill the dialog, so only its backdrop has the dialog itself as a target.
    this.#dialog.onmousedown = (event) => event.target === this.#dialog && resume();
    this.#dialog.onclose = () => listener.toggle();
    this.#dialog.onkeydown = (event) => {
      if (event.code !== "Escape") return;
      event.preventDefault();
      if (event.repeat) return;
      if (this.#page === "main") this.close();
      else this.#turnTo("main");
    };
    offerSlider("sensitivity", 1, (factor) => `${factor.toFixed(1)}×`, listener.sensitivity);
    offerSlider("volume", 0.7, percentage, listener.volume);
    this.#offerQuality();
  }

  get isOpen() {
    return this.#dialog.open;
  }

  open() {
    if (this.isOpen) return;
    this.#turnTo("main");
    this.#dialog.showModal();
    this.#listener.toggle();
  }

  close() {
    this.#dialog.close();
    this.#listener.toggle();
  }

  /** @param {Page} page */
  #turnTo(page) {
    for (const name of ["main", ...pages]) byID(`menu-${name}`).hidden = name !== page;
    if (page !== this.#page) byID(page === "main" ? `open-${this.#page}` : `close-${page}`).focus();
    this.#page = page;
  }

  #offerQuality() {
    const select = /** @type {HTMLSelectElement} */ (byID("quality"));
    select.value = recall("quality") ?? "";
    select.value ||= "auto";
    select.onchange = () => {
      remember("quality", select.value);
      this.#listener.quality(/** @type {"auto" | "low" | "high"} */ (select.value));
    };
  }
}
