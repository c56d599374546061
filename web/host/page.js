import { Overlay } from "../client/overlay.js";
import { Embedder } from "./embedder.js";

/** @import { ActionInfo } from "../client/codec.js" */

/** The server's actions, each with the key that the embedder has bound to it. */
class Keys extends EventTarget {
  /** @type {ActionInfo[]} */
  actions = [];

  /** @param {ActionInfo[]} actions */
  declare(actions) {
    this.actions = actions;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {ActionInfo} action */
  keyOf(action) {
    return action.key;
  }
}

/** The overlay of /play, with an embedder where that has a connection and a game. */
export class HostPage {
  embedder = new Embedder({ start: () => this.#start(), message: (message) => this.#handle(message) });
  #keys = new Keys();
  #suspended = false;
  /** The focus that the embedder last heard of. */
  #told = "";
  #overlay = new Overlay({
    send: (message) => this.embedder.send(message),
    toggle: () => this.#reportFocus(),
    resume: () => {}, // only a browser needs a gesture to take the pointer back
    greet: () => this.#show("login"),
    depart: ({ assignment: { server_key, route, token } }) =>
      this.embedder.send({ type: "Assignment", server_key, route, token }),
  });

  constructor() {
    this.#overlay.showKeys(this.#keys);
  }

  #start() {
    this.#told = "";
    this.#reset();
  }

  #reset() {
    this.#overlay.clear();
    this.#keys.declare([]);
    this.#suspend(false);
    this.#show("empty");
  }

  /** @param {import("./schema.js").Incoming} message */
  #handle(message) {
    switch (message.type) {
      case "LoginRequest":
        this.#show("login");
        return this.#overlay.login.showSigned(
          message,
          (token) => this.embedder.send({ type: "Login", token }),
          () => this.embedder.fail("login", `The login form at ${new URL(message.url).origin} has not loaded.`),
        );
      case "Admitted":
        this.#show("playing");
        return this.#overlay.handle(message);
      case "Ranked":
        return this.#overlay.ranked.offer({ ...message, native: true });
      case "Actions":
        return this.#keys.declare(message.list);
      case "Action": {
        const action = this.#keys.actions.find(({ name }) => name === message.name);
        return action && message.pressed ? this.#overlay.press(action) : undefined;
      }
      case "Suspend":
        return this.#suspend(message.suspended);
      case "Resumed":
        return this.#overlay.retryLoads();
      case "Reset":
        return this.#reset();
      default:
        return this.#overlay.handle(message);
    }
  }

  /** @param {boolean} suspended */
  #suspend(suspended) {
    this.#suspended = suspended;
    document.body.toggleAttribute("data-suspended", suspended);
    this.#overlay.cover(suspended);
    this.#reportFocus();
  }

  /** @param {"empty" | "login" | "playing"} screen */
  #show(screen) {
    document.body.dataset.screen = screen;
    this.#reportFocus();
  }

  get #holder() {
    const holder = this.#overlay.holder;
    if (this.#suspended && holder !== "warning") return "game";
    return holder ?? (document.body.dataset.screen === "login" ? "login" : "game");
  }

  /** Waits for the change to be complete, so that the game never takes the pointer between two of its steps. */
  #reportFocus() {
    queueMicrotask(() => {
      const holder = this.#holder;
      const view = holder === "view" ? this.#overlay.views.topmost : "";
      if (this.#told === `${holder} ${view}`) return;
      this.#told = `${holder} ${view}`;
      this.embedder.send({ type: "Focus", holder, view });
    });
  }
}
