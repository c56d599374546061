// What the client says in the middle of the screen: keys that would do something here, the weapons, and a death.

import { weaponSlots } from "./bindings.js";
import { byID, element } from "./dom.js";
import { keyLabel } from "./keys.js";
import { harms } from "./life.js";

/** A text, and the action whose key stands before it. @typedef {{text: string, action?: string}} Prompt */

/** How long the weapons show after a change, in milliseconds. */
const stripTime = 2500;

const epitaphs = {
  script: "You died",
  shot: "You were shot",
  explosion: "You were blown up",
  fire: "You burned to death",
  fall: "You fell to your death",
  collision: "You died in a collision",
  abyss: "You fell out of the world",
};

export class Prompts {
  #bindings;
  /** What each element shows, so that a frame with no change does not touch the page. @type {Map<string, string>} */
  #shown = new Map();

  /** @param {import("./bindings.js").Bindings} bindings */
  constructor(bindings) {
    this.#bindings = bindings;
    bindings.addEventListener("change", () => this.#shown.clear());
  }

  /** @param {Prompt[]} prompts */
  offer(prompts) {
    this.#fill("prompt", prompts);
  }

  /**
   * @param {import("./life.js").Life} life
   * @param {number} now
   */
  showDeath(life, now) {
    const { death } = life;
    if (document.body.hasAttribute("data-dead") !== Boolean(death)) document.body.toggleAttribute("data-dead");
    if (!death) return;
    const { harm, killerName, respawnAt } = death;
    // The name is isolated, or one in a right-to-left script would reorder the sentence.
    const text = killerName ? `Killed by \u2068${killerName}\u2069` : epitaphs[harms[harm] ?? "script"];
    this.#fill("death-title", [{ text }]);
    const seconds = Math.ceil(((respawnAt ?? 0) - now) / 1000);
    const countdown =
      respawnAt === undefined ? [] : [{ text: seconds > 0 ? `Respawning in ${seconds}` : "Respawning" }];
    this.#fill("death-next", life.mayAskToRespawn(now) ? [{ text: "Respawn", action: "jump" }] : countdown);
  }

  /**
   * Lists the weapons with their keys, for a moment.
   * @param {import("./inventory.js").Inventory} inventory
   */
  showWeapons(inventory) {
    const strip = byID("weapons");
    strip.replaceChildren(
      ...inventory.owned.map((weapon, i) => {
        const item = element(
          "li",
          "",
          ...this.#key(i < weaponSlots ? `weapon_${i + 1}` : ""),
          weapon.label || weapon.name,
        );
        item.ariaCurrent = String(weapon === inventory.held);
        item.toggleAttribute("data-spent", inventory.isSpent(weapon));
        return item;
      }),
    );
    strip.animate({ opacity: [1, 1, 0], offset: [0, 0.85, 1] }, stripTime);
  }

  /** @param {string} action */
  #key(action) {
    const key = this.#bindings.keyFor(action);
    return key ? [element("kbd", "", keyLabel(key))] : [];
  }

  /**
   * @param {string} id
   * @param {Prompt[]} prompts
   */
  #fill(id, prompts) {
    const summary = JSON.stringify(prompts);
    if (this.#shown.get(id) === summary) return;
    this.#shown.set(id, summary);
    byID(id).replaceChildren(
      ...prompts.map(({ text, action }) => {
        const key = action ? this.#key(action) : [];
        return element("span", "", ...key, action && key.length === 0 ? `${text}: bind a key in the menu` : text);
      }),
    );
  }
}
