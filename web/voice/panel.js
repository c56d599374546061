// The menu's page for voice: the switch, the volume, and a mute button for each player.

import { byID, element } from "../client/dom.js";
import { keyLabel } from "../client/keys.js";
import { offerSlider, percentage } from "../client/menu.js";
import { recall, remember } from "../client/settings.js";

export class Panel {
  #switch = /** @type {HTMLSelectElement} */ (byID("voice-choice"));
  #list = byID("voice-players");
  #hearing;
  #earshot;
  /** @type {Map<string, HTMLElement>} */
  #rows = new Map();

  /**
   * @param {import("./hearing.js").Hearing} hearing
   * @param {import("./earshot.js").Earshot} earshot
   * @param {() => void} switched
   */
  constructor(hearing, earshot, switched) {
    this.#hearing = hearing;
    this.#earshot = earshot;
    this.#switch.value = recall("voice") === "off" ? "off" : "on";
    this.#switch.onchange = () => {
      remember("voice", this.#switch.value);
      switched();
    };
    offerSlider("voice-volume", 1, percentage, (share) => {
      hearing.volume = share;
    });
    byID("open-voice").addEventListener("click", () => {
      this.#rows.clear();
      this.#list.replaceChildren();
      this.#listPlayers();
    });
  }

  get enabled() {
    return this.#switch.value === "on";
  }

  /** @param {{offered: boolean, problem: string, keys: {key: string, audience: string}[]}} state */
  show({ offered, problem, keys }) {
    byID("open-voice").hidden = !offered;
    if (byID("voice-problem").textContent !== problem) byID("voice-problem").textContent = problem;
    byID("voice-keys").replaceChildren(
      ...keys.map(({ key, audience }) =>
        key
          ? element("p", "", "Hold ", element("kbd", "", keyLabel(key)), ` to talk ${audience}.`)
          : element("p", "", `To talk ${audience}, choose a key under Key bindings.`),
      ),
    );
    if (byID("menu").matches("[open]") && !byID("menu-voice").hidden) this.#listPlayers();
  }

  /** The last to speak come first. While the page is open rows are only added, so none moves under the pointer. */
  #listPlayers() {
    const { recent, muted, speaking } = this.#hearing;
    const inView = this.#earshot.names.sort((a, b) => a.localeCompare(b));
    for (const name of new Set([...[...recent].reverse(), ...inView, ...muted])) {
      if (!this.#rows.has(name)) this.#addRow(name);
    }
    for (const [name, row] of this.#rows) {
      const speaks = speaking.some((talker) => talker.name === name);
      row.toggleAttribute("data-speaking", speaks);
      row.toggleAttribute("data-muted", muted.has(name));
      const button = /** @type {HTMLElement} */ (row.lastElementChild);
      const verb = muted.has(name) ? "Unmute" : "Mute";
      if (button.textContent !== verb) Object.assign(button, { textContent: verb, ariaLabel: `${verb} ${name}` });
    }
  }

  /** @param {string} name */
  #addRow(name) {
    const button = element("button", "");
    button.type = "button";
    button.onclick = () => this.#hearing.mute(name, !this.#hearing.muted.has(name));
    const row = element("li", "", element("bdi", "", name), button);
    this.#rows.set(name, row);
    this.#list.append(row);
  }
}
