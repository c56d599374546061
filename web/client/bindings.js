import { recall, remember } from "./settings.js";

/** @import { ActionInfo } from "./codec.js" */

const baseContext = "play";
/** The context that the client itself lays over play while the player flies. */
const flightContext = "free flight";

/** How many weapons have a key of their own. */
export const weaponSlots = 6;

/** The client's own actions as name, label and key, by group. Their names have no dot, and every server action's has one. */
const groups = {
  Movement: [
    ["forward", "Walk or drive forward", "KeyW"],
    ["left", "Walk or steer left", "KeyA"],
    ["back", "Walk back, brake or reverse", "KeyS"],
    ["right", "Walk or steer right", "KeyD"],
    ["jump", "Jump, handbrake or respawn", "Space"],
    ["sprint", "Sprint", "ShiftLeft"],
    ["look_left", "Look left", "ArrowLeft"],
    ["look_right", "Look right", "ArrowRight"],
    ["look_up", "Look up", "ArrowUp"],
    ["look_down", "Look down", "ArrowDown"],
  ],
  Weapons: [
    ["fire", "Fire", "MouseLeft"],
    ["fire_too", "Fire (second key)", "KeyC"],
    ["aim", "Aim", "MouseRight"],
    ["aim_too", "Aim (second key)", "KeyZ"],
    ["reload", "Reload", "KeyR"],
    ["next_weapon", "Next weapon", "KeyQ"],
    ["holster", "Put the weapon away", "KeyX"],
    ...Array.from({ length: weaponSlots }, (_, i) => [`weapon_${i + 1}`, `Weapon ${i + 1}`, `Digit${i + 1}`]),
  ],
  Vehicles: [
    ["board", "Get in or out", "KeyF"],
    ["ride", "Get in as a passenger", "KeyG"],
    ["horn", "Horn", "KeyH"],
  ],
  Flight: [["sink", "Fly down", "KeyC", flightContext]],
};

/** The group of each of the client's own actions. @type {Map<ActionInfo, string>} */
export const builtInGroups = new Map(
  Object.entries(groups).flatMap(([group, actions]) =>
    actions.map(([name, label, key, context = baseContext]) => [
      { name, label, key, context, focuses: "", prefill: "" },
      group,
    ]),
  ),
);
const builtIn = [...builtInGroups.keys()];

/** @param {ActionInfo} action */
export const isBuiltIn = (action) => builtInGroups.has(action);

/** The keys that a player chose, by action. An empty key leaves an action unbound. */
class Choices {
  /** @type {Map<string, string>} */
  keys = new Map();
  #setting;

  /** @param {string} setting */
  constructor(setting) {
    this.#setting = setting;
    try {
      for (const [name, key] of Object.entries(JSON.parse(recall(setting) ?? "{}"))) {
        if (typeof key === "string") this.keys.set(name, key);
      }
    } catch (error) {
      console.warn("The saved key bindings are damaged, so the suggested keys apply.", error);
    }
  }

  save() {
    remember(this.#setting, JSON.stringify(Object.fromEntries(this.keys)));
  }
}

/** Which key does what. It sends "change" whenever that may have changed. */
export class Bindings extends EventTarget {
  /** @type {ActionInfo[]} */
  actions = builtIn;
  /** The server's contexts, lowest first. @type {string[]} */
  #stack = [];
  #flying = false;
  #everywhere = new Choices("keys");
  #here;

  /** @param {string} serverKey */
  constructor(serverKey) {
    super();
    this.#here = new Choices(`keys.${serverKey}`);
  }

  /** @param {ActionInfo[]} actions */
  declare(actions) {
    this.actions = [...builtIn, ...actions];
    this.#changed();
  }

  /** @param {string[]} stack the contexts above play, lowest first */
  setContexts(stack) {
    this.#stack = stack;
    this.#changed();
  }

  /** @param {boolean} flying */
  setFlying(flying) {
    if (flying === this.#flying) return;
    this.#flying = flying;
    this.#changed();
  }

  /** Topmost first. */
  get #contexts() {
    return [baseContext, ...(this.#flying ? [flightContext] : []), ...this.#stack].reverse();
  }

  /** @param {ActionInfo} action */
  keyOf(action) {
    return this.#choices(action).keys.get(action.name) ?? action.key;
  }

  /**
   * Returns the key that triggers an action now, or "" when none does.
   * @param {string} name
   */
  keyFor(name) {
    const action = this.actions.find((known) => known.name === name);
    return action && this.actionsFor(this.keyOf(action)).includes(action) ? this.keyOf(action) : "";
  }

  /**
   * Returns every action that a key triggers now, in the topmost context that has any.
   * @param {string} key
   */
  actionsFor(key) {
    return this.#contexts.map((context) => this.winners(key, context)).find((found) => found.length > 0) ?? [];
  }

  /**
   * Returns the claimants that get a key. That is the first alone, except that a key which the client suggests for
   * weapons or vehicles also goes to the server's action: not every server has either, and its own keys must work.
   * @param {string} key
   * @param {string} context
   */
  winners(key, context) {
    const [first, ...rest] = this.claimants(key, context);
    if (!first) return [];
    const shares = (builtInGroups.get(first) ?? "Movement") !== "Movement" && !this.#everywhere.keys.has(first.name);
    return [first, ...(shares ? rest.slice(0, 1) : [])];
  }

  /**
   * Returns the actions of a context that are bound to a key. The player's choices come
   * before suggestions, and otherwise the order is that of the list.
   * @param {string} key
   * @param {string} context
   */
  claimants(key, context) {
    /** @param {ActionInfo} action */
    const rank = (action) => Number(this.#choices(action).keys.has(action.name));
    return this.actions
      .filter((action) => key !== "" && action.context === context && this.keyOf(action) === key)
      .sort((a, b) => rank(b) - rank(a));
  }

  /**
   * @param {ActionInfo} action
   * @param {string} key
   */
  bind(action, key) {
    const choices = this.#choices(action);
    choices.keys.set(action.name, key);
    choices.save();
    this.#changed();
  }

  reset() {
    for (const choices of [this.#everywhere, this.#here]) {
      choices.keys.clear();
      choices.save();
    }
    this.#changed();
  }

  /** @param {ActionInfo} action */
  #choices(action) {
    return isBuiltIn(action) ? this.#everywhere : this.#here;
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
