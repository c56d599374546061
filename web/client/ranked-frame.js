// Frames the site's ranked queue. The matchmaking session stays in that frame: this page hears only where the player
// stands, and at last where to go.

import { element } from "./dom.js";

/** @import { Assignment } from "../ranked/types.js" */

/**
 * What the frame is told. The device's key and its signature of the visit are in base64url.
 * @typedef {{audience: string, visit: string, device: string, signature: string, revision: number, native: boolean, routes: string[]}} QueueRequest
 */

/** How long the player has waited, in milliseconds, and whether a proposal asks for their answer.
 * @typedef {{phase: string, waited: number, asks: boolean}} Standing */

/** Where the match is for a browser and for any client, and what logs a browser in here again afterwards.
 * @typedef {{url: string, assignment: Assignment, comeback: string}} Departure */

/**
 * @typedef {{type: "dlmp.ready" | "dlmp.escape"} | {type: "dlmp.height", height: number}
 *   | {type: "dlmp.state"} & Standing | {type: "dlmp.assignment"} & Departure} FrameNews
 */

/**
 * @typedef {object} FrameListener
 * @property {(standing: Standing) => void} stand
 * @property {(departure: Departure) => void} depart
 * @property {(byEscape: boolean) => void} close
 */

const maxHeight = 2000;
/** After this many milliseconds without a word from the frame, the player is told that it has not loaded. */
const patience = 10_000;

/** The panel around the frame. It takes its turn in the focus stack as a modal view does. */
export class RankedFrame {
  /** No view has a name without a dot. */
  spec = { name: "ranked", focus: true };
  element = element("section", "view");
  pressedAt = -Infinity;

  #address;
  #request;
  #listener;
  #iframe = element("iframe", "");
  #trouble = element("p", "notice warning", "The queue has not loaded. The site may be down.");
  #life = new AbortController();
  #timer = 0;
  #ready = false;
  #focused = false;

  /**
   * @param {string} url
   * @param {QueueRequest} request
   * @param {FrameListener} listener
   */
  constructor(url, request, listener) {
    this.#address = new URL(url);
    if (!/^https?:$/.test(this.#address.protocol)) throw new Error(`The ranked queue is not a web page: ${url}`);
    this.#address.searchParams.set("audience", request.audience);
    this.#address.searchParams.set("origin", location.origin);
    this.#request = request;
    this.#listener = listener;

    const close = Object.assign(element("button", "view-close"), { type: "button", ariaLabel: "Close" });
    close.onclick = () => listener.close(false);
    const title = element("h2", "", "Ranked play ", element("small", "muted", this.#address.host));
    Object.assign(this.element, { id: "ranked", role: "dialog", ariaLabel: "Ranked play" });
    Object.assign(this.element.dataset, { modal: "", shown: "" });
    this.element.append(element("header", "", title, close), this.#trouble, this.#iframe);
    addEventListener("message", (event) => this.#receive(event), { signal: this.#life.signal });
    this.retryLoad();
  }

  get holdsKeyboard() {
    return document.activeElement === this.#iframe;
  }

  /** Loads the page again if it has never answered. A new element, because a new src would add to the browser's history. */
  retryLoad() {
    if (this.#ready) return;
    const fresh = Object.assign(element("iframe", ""), { title: "Ranked play", src: this.#address.href });
    // It may open the site's pages beside the game, and may not take the game's place.
    fresh.setAttribute("sandbox", "allow-scripts allow-same-origin allow-popups allow-popups-to-escape-sandbox");
    fresh.tabIndex = this.#focused ? 0 : -1;
    this.#iframe.replaceWith(fresh);
    this.#iframe = fresh;
    this.#trouble.hidden = true;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#trouble.removeAttribute("hidden"), patience);
  }

  /** The keyboard stays with this page until the frame can give it back. */
  focus() {
    this.#setFocused(true);
    if (!this.#ready) return;
    this.#iframe.contentWindow?.focus();
    this.#post({ type: "dlmp.focus" });
  }

  blur() {
    this.#setFocused(false);
    if (this.#ready) this.#post({ type: "dlmp.blur" });
  }

  /** A key that was meant for the game must not answer a proposal. */
  type() {}

  /** Losing the keyboard again is all that the site's page needs. */
  reprimand() {}

  destroy() {
    this.#life.abort();
    clearTimeout(this.#timer);
    this.element.remove();
  }

  /** @param {boolean} focused */
  #setFocused(focused) {
    this.#focused = focused;
    this.element.toggleAttribute("data-focused", focused);
    this.#iframe.tabIndex = focused ? 0 : -1;
  }

  /** @param {object} message */
  #post(message) {
    this.#iframe.contentWindow?.postMessage(message, this.#address.origin);
  }

  /** @param {MessageEvent<FrameNews | undefined>} event */
  #receive({ source, origin, data }) {
    if (source !== this.#iframe.contentWindow || origin !== this.#address.origin) return;
    switch (data?.type) {
      case "dlmp.ready":
        clearTimeout(this.#timer);
        this.#ready = this.#trouble.hidden = true;
        this.#post({ type: "dlmp.request", ...this.#request });
        return this.#focused ? this.focus() : undefined;
      case "dlmp.height":
        // A frame that is not drawn measures nothing.
        if (data.height > 0) this.element.style.setProperty("--height", `${Math.min(data.height, maxHeight)}px`);
        return;
      case "dlmp.escape":
        return this.#listener.close(true);
      case "dlmp.state":
        return this.#listener.stand(data);
      case "dlmp.assignment":
        return this.#listener.depart(data);
    }
  }
}
