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

export class Menu {
  #dialog = /** @type {HTMLDialogElement} */ (byID("menu"));
  #listener;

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
    byID("open-keys").onclick = () => this.#showKeys(true);
    byID("close-keys").onclick = () => this.#showKeys(false);
    byID("reset-keys").onclick = () => bindings.reset();
    // The sections fill the dialog, so only its backdrop has the dialog itself as a target.
    this.#dialog.onmousedown = (event) => event.target === this.#dialog && resume();
    this.#dialog.onclose = () => listener.toggle();
    this.#dialog.onkeydown = (event) => {
      if (event.code !== "Escape") return;
      event.preventDefault();
      if (event.repeat) return;
      if (byID("menu-keys").hidden) this.close();
      else this.#showKeys(false);
    };
    this.#offerSlider("sensitivity", 1, (factor) => `${factor.toFixed(1)}×`);
    this.#offerSlider("volume", 0.7, (share) => (share > 0 ? `${Math.round(share * 100)}%` : "Off"));
    this.#offerQuality();
  }

  get isOpen() {
    return this.#dialog.open;
  }

  open() {
    if (this.isOpen) return;
    this.#showKeys(false);
    this.#dialog.showModal();
    this.#listener.toggle();
  }

  close() {
    this.#dialog.close();
    this.#listener.toggle();
  }

  /** @param {boolean} shown */
  #showKeys(shown) {
    byID("menu-main").hidden = shown;
    byID("menu-keys").hidden = !shown;
    byID(shown ? "close-keys" : "open-keys").focus();
  }

  /**
   * @param {"sensitivity" | "volume"} name of the slider, the stored setting and the listener's method
   * @param {number} usual
   * @param {(value: number) => string} describe
   */
  #offerSlider(name, usual, describe) {
    const slider = /** @type {HTMLInputElement} */ (byID(name));
    const apply = () => {
      byID(`${name}-value`).textContent = describe(slider.valueAsNumber);
      this.#listener[name](slider.valueAsNumber);
    };
    const stored = Number.parseFloat(recall(name) ?? "");
    slider.valueAsNumber = Number.isFinite(stored) ? stored : usual;
    slider.oninput = apply;
    slider.onchange = () => remember(name, slider.value);
    apply();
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
