import { BindingList } from "./binding-list.js";
import { byID } from "./dom.js";
import { recall, remember } from "./settings.js";

/**
 * @typedef {object} MenuListener
 * @property {() => void} toggle the menu opened or closed
 * @property {() => void} resume the player clicked their way back to the game
 * @property {() => void} leave
 * @property {(factor: number) => void} sensitivity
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
    this.#offerSensitivity();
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

  #offerSensitivity() {
    const slider = /** @type {HTMLInputElement} */ (byID("sensitivity"));
    const apply = () => {
      byID("sensitivity-value").textContent = `${slider.valueAsNumber.toFixed(1)}×`;
      this.#listener.sensitivity(slider.valueAsNumber);
    };
    slider.valueAsNumber = Number(recall("sensitivity")) || 1;
    slider.oninput = apply;
    slider.onchange = () => remember("sensitivity", slider.value);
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
