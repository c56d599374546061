// The ranked queue over the game. Its frame is loaded when the player first asks, and then stays, hidden, while they
// play on. A badge says how the search goes. A proposal comes into sight and takes no key or click: one that was meant
// for the game could decline it, and earn a penalty.

import { stack } from "../bridge/stack.js";
import { clock } from "../ranked/words.js";
import { element } from "./dom.js";
import { keyLabel } from "./keys.js";
import { RankedFrame } from "./ranked-frame.js";

/** @import { Departure, QueueRequest, Standing } from "./ranked-frame.js" */
/** @import { Keys, Views } from "./views.js" */

/** A Ranked message with the device's answer. @typedef {{url: string, action: string, open: boolean} & QueueRequest} SignedOffer */

/** The badge's words in each phase that has one. */
const badges = new Map([
  ["queued", "Finding a match"],
  ["proposed", "Waiting for the others"],
  ["allocating", "Starting your match"],
  ["assigned", "Your match is on"],
]);

export class RankedQueue {
  #layer;
  #views;
  #listener;
  /** @type {Keys | undefined} */
  #keys;
  /** @type {SignedOffer | undefined} */
  #offer;
  /** @type {RankedFrame | undefined} */
  #frame;
  #standing = { phase: "", asks: false, since: 0 };
  #words = Object.assign(element("span", ""), { role: "status" });
  #clock = Object.assign(element("span", ""), { role: "timer" });
  #key = element("kbd", "");
  #badge = element("button", "", this.#words, this.#clock, this.#key);
  #perch = element("div", "view", this.#badge);
  #answer = element("button", "primary ranked-answer");
  #ticker = 0;
  #title = document.title;

  /**
   * @param {HTMLElement} layer
   * @param {Views} views
   * @param {{alert(): void, depart(departure: Departure): void}} listener
   */
  constructor(layer, views, listener) {
    this.#layer = layer;
    this.#views = views;
    this.#listener = listener;
    this.#perch.id = "ranked-badge";
    this.#perch.dataset.place = "top-right";
    for (const button of [this.#badge, this.#answer]) {
      Object.assign(button, { type: "button", tabIndex: -1, onclick: () => this.open() });
    }
  }

  /** @param {Keys} keys */
  showKeys(keys) {
    this.#keys = keys;
    keys.addEventListener("change", () => this.draw());
  }

  /** @param {SignedOffer} offer */
  offer(offer) {
    if (offer.url !== this.#offer?.url || offer.visit !== this.#offer.visit) this.clear();
    this.#offer = offer;
    if (offer.open) this.open();
  }

  /** Gives the queue the controls, if the server has offered one. */
  open() {
    if (!this.#offer) return;
    this.#frame?.retryLoad();
    this.#frame ??= this.#load(this.#offer);
    this.#views.raise(this.#frame);
  }

  retryLoad() {
    this.#frame?.retryLoad();
  }

  /** Takes the queue down. A ticket stays until the site misses its player. */
  clear() {
    const frame = this.#frame;
    this.#frame = this.#offer = undefined;
    if (!frame) return;
    this.#stand({ phase: "", waited: 0, asks: false });
    this.#views.disown(frame);
    frame.destroy();
  }

  /** Call it whenever the focus stack has changed. */
  draw() {
    const frame = this.#frame;
    const { phase, asks, since } = this.#standing;
    const open = frame !== undefined && this.#views.holds(frame);
    const action = this.#keys?.actions.find(({ name }) => name === this.#offer?.action);
    const key = action ? keyLabel(this.#keys?.keyOf(action) ?? "") : "";
    if (frame) frame.element.dataset.shows = open ? "open" : asks ? "proposal" : "nothing";
    const answer = key ? `Press ${key} to answer` : "Click to answer";
    if (this.#answer.textContent !== answer) this.#answer.textContent = answer;

    const words = open || asks ? undefined : badges.get(phase);
    if (this.#words.textContent !== (words ?? "")) this.#words.textContent = words ?? "";
    this.#clock.textContent = phase === "queued" ? clock(Math.floor((performance.now() - since) / 1000)) : "";
    this.#key.textContent = key;
    clearTimeout(this.#ticker);
    if (words && phase === "queued") this.#ticker = setTimeout(() => this.draw(), 500);
    if (Boolean(words) === this.#perch.isConnected) return;
    this.#perch.dataset.shown = "";
    // As the oldest of its corner, it stays put while the others come and go.
    if (words) this.#layer.prepend(this.#perch);
    else this.#perch.remove();
    stack(this.#layer);
  }

  /** @param {SignedOffer} offer */
  #load({ url, audience, visit, device, signature, revision, native, routes }) {
    /** @type {RankedFrame} */
    const frame = new RankedFrame(
      url,
      { audience, visit, device, signature, revision, native, routes },
      {
        stand: (standing) => this.#stand(standing),
        close: (byEscape) => this.#views.lower(frame, byEscape),
        depart: (departure) => {
          this.#views.lower(frame, true);
          this.#listener.depart(departure);
        },
      },
    );
    frame.element.append(this.#answer);
    this.#layer.append(frame.element);
    return frame;
  }

  /** @param {Standing} standing */
  #stand({ phase, waited, asks }) {
    if (asks && !this.#standing.asks) this.#listener.alert();
    this.#standing = { phase, asks, since: performance.now() - waited };
    document.title = asks ? `Match found · ${this.#title}` : this.#title;
    this.draw();
  }
}
