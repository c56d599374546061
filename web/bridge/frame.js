// Hosts one view in a sandboxed frame. It knows no socket, so any page can use it, together with frame.css.

import { Bucket } from "./bucket.js";
import { Calls, cost, fits } from "./calls.js";
import { maxChatLines, maxTypedKeys, tooFast } from "./messages.js";
import { stack } from "./stack.js";

/** @import { ChatLine, Down } from "./messages.js" */

/**
 * The fields of a ViewOpen message.
 * @typedef {{name: string, title: string, url: string, styles: string, place: string, width: number, height: number,
 *   focus: boolean, chat: boolean, static: boolean}} Spec
 */

/**
 * What a view may ask of the page around it. Sizes and rates have been checked.
 * @typedef {object} Host
 * @property {(id: string, name: string, fields: string) => boolean} act reports whether the action went out
 * @property {(text: string) => boolean} say reports whether the line went out
 * @property {(byEscape: boolean) => void} close
 */

const maxLine = 1024;
const maxHeight = 10_000;
/** A frame is transparent only while its colour scheme is that of the document in it. One with both follows the page. */
const frameSchemes = new Map([
  ["normal", "light"],
  ["light dark", "inherit"],
]);

export class ViewFrame {
  element = document.createElement("section");
  /** When the view last said that it was clicked, by performance.now(). */
  pressedAt = -Infinity;

  #host;
  #calls;
  #title = document.createElement("h2");
  /** @type {HTMLIFrameElement | undefined} */
  #iframe;
  /** @type {MessagePort | undefined} */
  #port;
  #life = new AbortController();
  #restack;
  #sizes;

  // Each document that the frame loads is brought up to date from these.
  /** @type {string | undefined} */
  #content;
  /** @type {ChatLine[]} */
  #lines = [];
  #stylesAtLoad = "";
  /** @type {Down[]} what waits for the document to show its first state */
  #early = [];
  #shown = false;
  #focused = false;
  /** Whether the view may still be acting on an offer of focus that has since been withdrawn. */
  #invited = false;

  /** @type {Record<string, string>} */
  #keys = {};
  #sends = new Bucket(10, 20);
  // A view that exhausts either of these is stopped.
  #messages = new Bucket(500, 1000);
  #thefts = new Bucket(0.2, 3);

  /**
   * @param {HTMLElement} parent
   * @param {Spec} spec
   * @param {Host} host
   */
  constructor(parent, spec, host) {
    this.spec = spec;
    this.#host = host;
    this.#calls = new Calls((id, name, fields) => this.#sends.take(cost(fields)) && host.act(id, name, fields));

    const close = Object.assign(document.createElement("button"), { className: "view-close", ariaLabel: "Close" });
    close.onclick = () => host.close(false);
    const header = document.createElement("header");
    header.append(this.#title, close);
    this.element.className = "view";
    this.element.append(header);
    parent.append(this.element);
    this.#restack = () => stack(parent);
    this.#sizes = new ResizeObserver(this.#restack);
    this.#sizes.observe(this.element);

    addEventListener("message", (event) => this.#greet(event), { signal: this.#life.signal });
    this.#load();
    this.#place();
  }

  /** False once the view has been stopped for misbehaving. A changed URL starts it again. */
  get running() {
    return this.#iframe !== undefined;
  }

  get holdsKeyboard() {
    return document.activeElement === this.#iframe;
  }

  /** @param {Spec} spec */
  update(spec) {
    const before = this.spec;
    this.spec = spec;
    if (spec.url !== before.url) this.#load();
    else if (spec.styles !== before.styles) this.#post({ type: "styles", version: spec.styles });
    if (spec.focus !== before.focus) this.#postState();
    this.#place();
  }

  /** Loads the document again if it has never answered, as when the network was down. */
  retryLoad() {
    if (this.#iframe && !this.#port) this.#load();
  }

  /** @param {string} content */
  setState(content) {
    this.#content = content;
    this.#postState();
  }

  /**
   * @param {string} id
   * @param {{field: string, message: string}[]} errors
   * @param {boolean} [unknown] whether the action may have taken effect all the same
   */
  resolve(id, errors, unknown = false) {
    const byField = Object.fromEntries(errors.map(({ field, message }) => [field, message]));
    this.#calls.finish(id, { ok: errors.length === 0, errors: byField }, unknown);
  }

  /** @param {ChatLine} line */
  chat(line) {
    if (!this.spec.chat) return;
    if (this.#lines.push(line) > maxChatLines) this.#lines.shift();
    this.#post({ type: "chat", line });
  }

  /**
   * Offers the view the keyboard and the pointer. Keys still come to this page for a moment: pass them to type.
   * Moving the focus from here would be quicker, but browsers drop the keys that are already on their way.
   */
  focus(prefill = "") {
    this.#setFocused(true);
    this.#invited = true;
    this.#postOnceShown({ type: "focus", prefill });
  }

  /** @param {string} key as from typedKey */
  type(key) {
    this.#postOnceShown({ type: "typed", key });
  }

  blur() {
    this.#setFocused(false);
    this.#post({ type: "blur" });
  }

  /** Counts a time that the view took the keyboard unasked. */
  reprimand() {
    if (!this.#invited && !this.#thefts.take()) this.#stop("keeps taking the keyboard");
    this.#invited = false;
  }

  destroy() {
    this.#life.abort();
    this.#unload();
    this.#sizes.disconnect();
    this.element.remove();
    this.#restack();
  }

  /** @param {boolean} focused */
  #setFocused(focused) {
    this.#focused = focused;
    this.#early = [];
    this.element.toggleAttribute("data-focused", focused);
    if (this.#iframe) this.#iframe.tabIndex = this.#tabIndex;
  }

  /** An admin page is part of the document around it, and takes the keyboard and the pointer as the rest of that does. */
  get #isPage() {
    return this.spec.place === "page";
  }

  get #tabIndex() {
    return this.#focused || this.#isPage ? 0 : -1;
  }

  #place() {
    const { name, title, place, width, height, focus } = this.spec;
    Object.assign(this.element.dataset, { view: name, place });
    this.element.toggleAttribute("data-modal", focus);
    this.element.role = focus ? "dialog" : null;
    this.element.ariaLabel = this.#title.textContent = title;
    this.#iframe?.setAttribute("title", title || name);
    this.element.style.setProperty("--width", width ? `${width}px` : null);
    this.element.style.setProperty("--height", height ? `${height}px` : null);
    this.#restack();
  }

  // A new element, because a new src would add to the browser's history.
  #load() {
    this.#unload();
    this.#iframe = document.createElement("iframe");
    this.#iframe.setAttribute("sandbox", "allow-scripts allow-forms");
    this.#iframe.tabIndex = this.#tabIndex;
    this.#iframe.src = this.spec.url;
    this.#stylesAtLoad = this.spec.styles;
    this.element.append(this.#iframe);
  }

  #unload() {
    this.#disconnect();
    this.#iframe?.remove();
    this.#iframe = undefined;
  }

  #disconnect() {
    this.#port?.close();
    this.#port = undefined;
    this.#calls.abandon();
    if (this.#shown && this.#focused) this.#early = [{ type: "focus", prefill: "" }];
    this.#shown = false;
    this.element.removeAttribute("data-shown");
  }

  /** @param {string} offence */
  #stop(offence) {
    console.warn(`The view ${this.spec.name} was stopped because it ${offence}.`);
    this.#unload();
    this.#host.close(false);
  }

  /** @param {MessageEvent} event */
  #greet({ source, data }) {
    const view = this.#iframe?.contentWindow;
    if (!view || source !== view || data?.type !== "dlmp.ready") return;
    if (!this.#messages.take(50)) return this.#stop("keeps reloading");
    this.#disconnect();
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    port1.onmessage = (event) => this.#port === port1 && this.#receive(event.data);
    // An opaque origin has no name to address.
    view.postMessage({ type: "dlmp.port" }, "*", [port2]);
    if (this.spec.styles !== this.#stylesAtLoad) this.#post({ type: "styles", version: this.spec.styles });
    this.#post({ type: "keys", labels: this.#keys });
    this.#postState();
    for (const line of this.#lines) this.#post({ type: "chat", line });
  }

  /** @param {Record<string, unknown> | null | undefined} message */
  #receive(message) {
    if (!this.#messages.take()) return this.#stop("sends too many messages");
    switch (message?.type) {
      case "shown":
        return this.#show(message.height, message.scheme);
      case "action": {
        const call = Number.isSafeInteger(message.call) ? Number(message.call) : 0;
        return this.#calls.start(message.name, message.fields, (result) =>
          this.#post({ type: "result", call, result }),
        );
      }
      case "say":
        return this.#say(message.text);
      case "focused":
        if (this.#focused && !this.holdsKeyboard) this.#iframe?.contentWindow?.focus();
        return this.#post({ type: "handed" });
      case "pressed":
        this.pressedAt = performance.now();
        return;
      case "escape":
        return this.#focused ? this.#host.close(true) : undefined;
      case "close":
        return this.#host.close(false);
    }
  }

  /**
   * @param {unknown} height
   * @param {unknown} scheme
   */
  #show(height, scheme) {
    if (this.#content === undefined || typeof height !== "number" || !(height >= 0)) return;
    this.element.style.setProperty("--content-height", `${Math.min(Math.ceil(height), maxHeight)}px`);
    if (fits(scheme, 32)) this.#iframe?.style.setProperty("color-scheme", frameSchemes.get(scheme) ?? scheme);
    this.#shown = true;
    this.element.toggleAttribute("data-shown", true);
    this.#restack();
    for (const message of this.#early.splice(0)) this.#post(message);
  }

  /** @param {unknown} text */
  #say(text) {
    if (!this.spec.chat) return;
    const short = fits(text, maxLine);
    if (short && (text === "" || (this.#sends.take() && this.#host.say(text)))) return;
    const problem = short ? tooFast : "That line is too long to send.";
    this.#post({
      type: "chat",
      line: { kind: "error", text: problem, name: "", player: 0, own: false, time: Date.now() },
    });
  }

  /** @param {Record<string, string>} labels the names of the player's keys, by action */
  setKeys(labels) {
    this.#keys = labels;
    this.#post({ type: "keys", labels });
  }

  #postState() {
    if (this.#content === undefined) return;
    const modal = this.spec.focus || this.#isPage;
    this.#post({ type: "state", content: this.#content, static: this.spec.static, modal });
  }

  /** @param {Down} message */
  #postOnceShown(message) {
    if (this.#shown) this.#post(message);
    else if (this.#early.length < maxTypedKeys) this.#early.push(message);
  }

  /** @param {Down} message */
  #post(message) {
    this.#port?.postMessage(message);
  }
}
