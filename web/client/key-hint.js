// The list of the keys that work now, in the corner of the screen.

import { isBuiltIn } from "./bindings.js";
import { byID, element } from "./dom.js";
import { keyLabel } from "./keys.js";

const maxHintedActions = 6;
const teachingTime = 10_000;

/** A line of the key hint: its label, then the actions whose keys it shows. @typedef {string[]} Hint */

const steering = ["forward", "left", "back", "right"];
/** What the player can do in each place. @satisfies {Record<string, Hint[]>} */
const placeHints = {
  walking: [
    ["Walk", ...steering],
    ["Jump", "jump"],
    ["Sprint", "sprint"],
  ],
  driving: [
    ["Drive", ...steering],
    ["Handbrake", "jump"],
    ["Horn", "horn"],
    ["Get out", "board"],
  ],
  racing: [
    ["Drive", ...steering],
    ["Handbrake", "jump"],
    ["Horn", "horn"],
  ],
  riding: [["Get out", "board"]],
  flying: [
    ["Fly", ...steering],
    ["Up, down", "jump", "sink"],
    ["Faster", "sprint"],
  ],
  dead: [],
};
/** @type {Hint[]} */
const weaponHints = [
  ["Fire", "fire", "fire_too"],
  ["Aim", "aim", "aim_too"],
  ["Reload", "reload"],
  ["Next weapon", "next_weapon"],
];

export class KeyHint {
  #bindings;
  /** @type {keyof typeof placeHints} */
  #place = "walking";
  #armed = false;
  /** The names of the actions that talk, and of those that are of use now. @type {[string[], string[]]} */
  #talk = [[], []];
  #taught = new Set(["walking false"]);

  /** @param {import("./bindings.js").Bindings} bindings */
  constructor(bindings) {
    this.#bindings = bindings;
    bindings.addEventListener("change", () => this.#draw());
    // Once the hint has faded, it no longer lingers each time that the pointer is locked.
    byID("key-hint").ontransitionend = () => document.body.toggleAttribute("data-experienced", true);
    this.#draw();
  }

  /**
   * @param {keyof typeof placeHints} place
   * @param {boolean} armed
   */
  show(place, armed) {
    if (place === this.#place && armed === this.#armed) return;
    [this.#place, this.#armed] = [place, armed];
    this.#draw();
    // Keys that the player has not yet been shown bring a faded hint back for a while.
    const situation = `${place} ${armed && place !== "driving"}`;
    if (place !== "dead" && !this.#taught.has(situation))
      byID("key-hint").animate({ opacity: [1, 1], offset: [0, 0.9] }, teachingTime);
    this.#taught.add(situation);
  }

  /**
   * A key that talks is listed however many others there are, and only while it is of use.
   * @param {{action: string}[]} all
   * @param {{action: string}[]} usable
   */
  setTalkKeys(all, usable) {
    const before = String(this.#talk);
    this.#talk = [all.map(({ action }) => action), usable.map(({ action }) => action)];
    if (String(this.#talk) !== before) this.#draw();
  }

  #draw() {
    const bindings = this.#bindings;
    const [talking, usable] = this.#talk;
    const bound = bindings.actions.filter((action) => !isBuiltIn(action) && bindings.keyFor(action.name));
    const declared = bound.filter(({ name }) => !talking.includes(name));
    declared.sort((a, b) => Number(a.context === "play") - Number(b.context === "play"));
    const hints = [
      ...placeHints[this.#place],
      ...(this.#armed && ["walking", "riding"].includes(this.#place) ? weaponHints : []),
      ...declared
        .slice(0, this.#place === "flying" ? 0 : maxHintedActions)
        .concat(bound.filter(({ name }) => usable.includes(name)))
        .map(({ label, name }) => [label || name, name]),
    ];
    byID("key-hint").replaceChildren(
      ...hints.flatMap(([label, ...names]) => {
        const keys = names.map((name) => bindings.keyFor(name)).filter(Boolean);
        const shown = keys.map((key) => element("kbd", "", keyLabel(key)));
        return keys.length > 0 ? [element("li", "", element("span", "", label), ...shown)] : [];
      }),
    );
  }
}
