import { byID } from "./dom.js";
import { announce, toast } from "./hud.js";
import { LoginForm } from "./login.js";
import { RankedQueue } from "./ranked.js";
import { Views } from "./views.js";
import { Warnings } from "./warnings.js";

/** @import { ActionInfo, Message } from "./codec.js" */

/** The kinds of Notice, by tone. */
const tones = /** @type {const} */ (["info", "error", "announcement"]);

/** Reports whether this browser has the newest features that the overlay uses. */
export const isCapable = () => "groupBy" in Map && CSS.supports("color", "light-dark(red, red)");

/**
 * @typedef {object} OverlayListener
 * @property {(message: Message) => void} send
 * @property {() => void} toggle the overlay may have taken or given up the controls
 * @property {() => void} resume the last view gave them up, and not through Escape
 * @property {() => void} greet there is something to show to a player who has not been admitted
 * @property {() => void} [alert] a ranked match waits for the player's answer
 * @property {(departure: import("./ranked-frame.js").Departure) => void} depart the player's ranked match is ready
 */

/**
 * All that the server lays over the world: the login form, views, the ranked queue, chat lines, notices and warnings.
 * It knows no socket and no game, so /play and the host page of native clients both use it.
 */
export class Overlay {
  login = new LoginForm();
  views;
  ranked;
  #warnings;
  #listener;
  /** The player's id, once admitted. */
  #player = 0;
  #covered = false;

  /** @param {OverlayListener} listener */
  constructor(listener) {
    this.#listener = listener;
    this.views = new Views(byID("views"), byID("world"), {
      ...listener,
      toggle: () => {
        this.ranked.draw();
        listener.toggle();
      },
    });
    this.ranked = new RankedQueue(byID("views"), this.views, { alert() {}, ...listener });
    this.#warnings = new Warnings({
      toggle: () => {
        this.cover(this.#covered);
        listener.toggle();
      },
      acknowledge: (id) => listener.send({ type: "Acknowledge", id }),
    });
    this.views.setClickable(true);
  }

  /** What wants the keyboard and the pointer. Warnings come before views, and views before the game. */
  get holder() {
    if (this.#warnings.isOpen) return "warning";
    return this.views.hasFocus ? "view" : undefined;
  }

  /**
   * Keeps what shows a key told of the player's.
   * @param {import("./views.js").Keys} keys
   */
  showKeys(keys) {
    this.views.showKeys(keys);
    this.ranked.showKeys(keys);
  }

  /**
   * Keeps the keyboard from the views while the client shows something of its own, such as its menu.
   * @param {boolean} covered
   */
  cover(covered) {
    this.#covered = covered;
    this.views.suspend(covered || this.#warnings.isOpen);
  }

  /**
   * Takes a message from the server, and ignores one that is not about the overlay.
   * A LoginRequest needs the device's signature, so it goes to login.show instead, and a Ranked to ranked.offer.
   * @param {Message} message
   */
  handle(message) {
    switch (message.type) {
      case "Admitted":
        this.#player = message.player;
        this.login.hide();
        return this.views.setClickable(false);
      case "ChatLine":
        return this.#tell("chat", message.text, message.name, message.player);
      case "Notice":
        return this.#tell(tones[message.tone] ?? "info", message.text);
      case "Warning":
        return this.#warnings.add(message);
      case "ViewOpen":
        if (!this.#player) this.#listener.greet();
        return this.views.open(message);
      case "ViewState":
        return this.views.setState(message);
      case "ViewResult":
        return this.views.resolve(message);
      case "ViewClose":
        return this.views.close(message.view);
    }
  }

  /**
   * Focuses the view, if any, that an action names.
   * @param {ActionInfo} action
   */
  press({ focuses, prefill }) {
    if (focuses) this.views.focus(focuses, prefill);
  }

  /** Loads again the frames that a drop of the network has left blank. */
  retryLoads() {
    this.views.retryLoads();
    this.login.retryLoad();
    this.ranked.retryLoad();
  }

  /** Takes down all that the session has shown. Another may follow. */
  clear() {
    this.#player = 0;
    this.login.hide();
    this.ranked.clear();
    this.views.closeAll();
    this.views.setClickable(true);
    this.#warnings.clear();
    byID("toasts").replaceChildren();
    byID("banner").hidden = true;
  }

  /**
   * @param {import("../bridge/messages.js").ChatLine["kind"]} kind
   * @param {string} text
   */
  #tell(kind, text, name = "", player = 0) {
    const line = { kind, text, name, player, own: player !== 0 && player === this.#player, time: Date.now() };
    const shown = this.views.chat(line);
    if (kind === "announcement") announce(text);
    else if (!shown) toast(line);
  }
}
