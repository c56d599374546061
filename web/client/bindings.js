import { recall, remember } from "./settings.js";

/** @import { ActionInfo } from "./codec.js" */

const baseContext = "play";

/** The client's own actions. Their names have no dot, and every server action's has one. */
const builtIn = Object.entries({
  forward: { label: "Walk forward", key: "KeyW" },
  left: { label: "Walk left", key: "KeyA" },
  back: { label: "Walk back", key: "KeyS" },
  right: { label: "Walk right", key: "KeyD" },
  jump: { label: "Jump", key: "Space" },
  sprint: { label: "Sprint", key: "ShiftLeft" },
  look_left: { label: "Look left", key: "ArrowLeft" },
  look_right: { label: "Look right", key: "ArrowRight" },
  look_up: { label: "Look up", key: "ArrowUp" },
  look_down: { label: "Look down", key: "ArrowDown" },
}).map(([name, rest]) => ({ name, context: baseContext, focuses: "", prefill: "", ...rest }));

/** @param {ActionInfo} action */
export const isBuiltIn = (action) => builtIn.includes(action);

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
  /** Topmost first. */
  #contexts = [baseContext];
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
    this.#contexts = [baseContext, ...stack].reverse();
    this.#changed();
  }

  /** @param {ActionInfo} action */
  keyOf(action) {
    return this.#choices(action).keys.get(action.name) ?? action.key;
  }

  /**
   * Returns the action that a key triggers now.
   * @param {string} key
   */
  actionFor(key) {
    return this.#contexts.flatMap((context) => this.claimants(key, context))[0];
  }

  /**
   * Returns the actions of a context that are bound to a key. The first gets it: the player's choices come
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
