import { Bucket } from "../bridge/bucket.js";
import { cost } from "../bridge/calls.js";
import { ViewFrame } from "../bridge/frame.js";
import { typedKey } from "../bridge/messages.js";
import { keyLabel } from "./keys.js";

/** @import { Message, Messages } from "./codec.js" */

/** Focus can pass from one frame to another with no event in this page, so it is also checked this often. */
const guardInterval = 100;
/** A view that gets the keyboard within this many milliseconds of a click got it by that click. */
const clickWindow = 1000;

/**
 * @typedef {object} ViewsListener
 * @property {(message: Message) => void} send
 * @property {() => void} toggle a view took or gave up the controls
 * @property {() => void} resume the last view gave them up, and not through Escape
 */

/** @typedef {Pick<import("./bindings.js").Bindings, "actions" | "keyOf" | "addEventListener">} Keys */

/**
 * What takes a turn in the focus stack: a view, or a panel of the client's own.
 * @typedef {Pick<ViewFrame, "element" | "holdsKeyboard" | "pressedAt" | "focus" | "blur" | "type" | "reprimand">
 *   & {spec: {name: string, focus: boolean}}} Focusable
 */

/** The open views, and the stack of those that want the keyboard and the pointer. */
export class Views {
  /** Whether a view without focus takes clicks, as on the login screen, where no game lies beneath it. */
  #clickable = false;
  #layer;
  #home;
  #listener;
  /** @type {Map<number, ViewFrame>} */
  #frames = new Map();
  /** @type {Set<Focusable>} */
  #panels = new Set();
  /** @type {Focusable[]} lowest first */
  #stack = [];
  /** @type {Focusable | undefined} */
  #focused;
  #suspended = false;
  /** @type {Keys | undefined} */
  #bindings;
  /** @type {Element | null} what last had the keyboard by right */
  #rightful = null;
  /** @type {Focusable | undefined} a clickable view whose word of a click may still be on its way */
  #suspect;
  // All views together leave a third of the connection's pace to the player's keys.
  #budget = new Bucket(20, 30);

  /**
   * @param {HTMLElement} layer holds the frames
   * @param {HTMLElement} home has the keyboard when no view does
   * @param {ViewsListener} listener
   */
  constructor(layer, home, listener) {
    this.#layer = layer;
    this.#home = home;
    this.#listener = listener;
    addEventListener("keydown", (event) => this.#keyDown(event), { capture: true });
    addEventListener("blur", () => this.#clickable || setTimeout(() => this.#guard()));
    setInterval(() => this.#guard(), guardInterval);
    home.addEventListener("pointerdown", () => {
      if (this.#focused && !this.#focused.spec.focus) this.#dismiss(this.#focused, false);
    });
  }

  /** Whether a view has the controls. */
  get hasFocus() {
    return this.#stack.length > 0;
  }

  /** The name of the view that has the controls, or "". */
  get topmost() {
    return this.#stack.at(-1)?.spec.name ?? "";
  }

  /**
   * Keeps each view told of the keys of its own resource's actions.
   * @param {Keys} bindings
   */
  showKeys(bindings) {
    this.#bindings = bindings;
    bindings.addEventListener("change", () => {
      for (const frame of this.#frames.values()) this.#tellKeys(frame);
    });
  }

  /** @param {ViewFrame} frame */
  #tellKeys(frame) {
    const bindings = this.#bindings;
    if (!bindings) return;
    const prefix = frame.spec.name.replace(/[^.]*$/, "");
    const own = bindings.actions.filter(({ name }) => prefix && name.startsWith(prefix));
    frame.setKeys(Object.fromEntries(own.map((a) => [a.name.slice(prefix.length), keyLabel(bindings.keyOf(a))])));
  }

  /** @param {boolean} clickable */
  setClickable(clickable) {
    this.#clickable = clickable;
    this.#layer.toggleAttribute("data-clickable", clickable);
    if (!clickable && !this.#focused) this.#home.focus();
  }

  /**
   * Keeps the keyboard from every view, while the menu is open.
   * @param {boolean} suspended
   */
  suspend(suspended) {
    if (suspended === this.#suspended) return;
    this.#suspended = suspended;
    this.#restack();
  }

  /** @param {Messages["ViewOpen"]} spec */
  open(spec) {
    let frame = this.#frames.get(spec.view);
    const wasModal = frame?.spec.focus ?? false;
    if (frame) frame.update(spec);
    else frame = this.#create(spec);
    if (spec.focus !== wasModal) this.#setWantsFocus(frame, spec.focus);
  }

  /** @param {Messages["ViewState"]} message */
  setState({ view, content }) {
    this.#frames.get(view)?.setState(content);
  }

  /** @param {Messages["ViewResult"]} message */
  resolve({ view, id, errors }) {
    this.#frames.get(view)?.resolve(id, errors);
  }

  /** @param {number} view */
  close(view) {
    const frame = this.#frames.get(view);
    if (!frame) return;
    const hadFocus = frame === this.#focused;
    this.#remove(view, frame);
    if (hadFocus && !this.hasFocus) this.#listener.resume();
  }

  retryLoads() {
    for (const frame of this.#frames.values()) frame.retryLoad();
  }

  closeAll() {
    for (const [view, frame] of this.#frames) this.#remove(view, frame);
  }

  /**
   * Hands a line to the chat views, and reports whether there are any.
   * @param {import("../bridge/messages.js").ChatLine} line
   */
  chat(line) {
    const takers = [...this.#frames.values()].filter((frame) => frame.spec.chat && frame.running);
    for (const frame of takers) frame.chat(line);
    return takers.length > 0;
  }

  /**
   * Focuses the view of this name, if it is open.
   * @param {string} name
   * @param {string} prefill
   */
  focus(name, prefill) {
    const frame = [...this.#frames.values()].find(({ spec }) => spec.name === name);
    if (frame?.running) this.#setWantsFocus(frame, true, prefill);
  }

  /**
   * Puts a panel on top of the stack. From then on it is kept from taking the keyboard unasked, until it is disowned.
   * @param {Focusable} panel
   */
  raise(panel) {
    this.#panels.add(panel);
    this.#setWantsFocus(panel, true);
  }

  /**
   * @param {Focusable} panel
   * @param {boolean} byEscape
   */
  lower(panel, byEscape) {
    this.#dismiss(panel, byEscape);
  }

  /** @param {Focusable} panel */
  disown(panel) {
    this.#panels.delete(panel);
    this.#setWantsFocus(panel, false);
  }

  /** @param {Focusable} panel */
  holds(panel) {
    return this.#stack.includes(panel);
  }

  /** @param {Messages["ViewOpen"]} spec */
  #create(spec) {
    const { view } = spec;
    /** @type {ViewFrame} */
    const frame = new ViewFrame(this.#layer, spec, {
      act: (id, name, fields) => this.#spend({ type: "ViewAction", view, id, name, fields }),
      say: (text) =>
        this.#spend(text.startsWith("/") ? { type: "Command", line: text.slice(1) } : { type: "Chat", text }),
      close: (byEscape) => this.#dismiss(frame, byEscape),
    });
    this.#frames.set(view, frame);
    this.#tellKeys(frame);
    return frame;
  }

  /** @param {Message} message */
  #spend(message) {
    if (!this.#budget.take(message.type === "ViewAction" ? cost(message.fields) : 1)) return false;
    this.#listener.send(message);
    return true;
  }

  /**
   * Closes a modal view. Any other, and a panel, only loses focus.
   * @param {Focusable} frame
   * @param {boolean} byEscape
   */
  #dismiss(frame, byEscape) {
    if (!this.#stack.includes(frame)) return;
    const entry = [...this.#frames].find(([, open]) => open === frame);
    if (frame.spec.focus && entry) {
      this.#listener.send({ type: "ViewDismiss", view: entry[0] });
      this.#remove(...entry);
    } else {
      this.#setWantsFocus(frame, false);
    }
    if (!byEscape && !this.hasFocus) this.#listener.resume();
  }

  /**
   * @param {number} view
   * @param {ViewFrame} frame
   */
  #remove(view, frame) {
    this.#frames.delete(view);
    this.#setWantsFocus(frame, false);
    frame.destroy();
  }

  /**
   * @param {Focusable} frame
   * @param {boolean} wants
   */
  #setWantsFocus(frame, wants, prefill = "") {
    this.#stack = this.#stack.filter((other) => other !== frame);
    frame.element.style.zIndex = "";
    if (wants) this.#stack.push(frame);
    this.#restack(prefill);
  }

  #restack(prefill = "") {
    for (const [index, frame] of this.#stack.entries()) frame.element.style.zIndex = String(2 * index + 3);
    // The shade lies just under the topmost modal view, and over the login form at level 1.
    const modal = this.#stack.findLastIndex((frame) => frame.spec.focus);
    this.#layer.toggleAttribute("data-shaded", modal >= 0);
    this.#layer.style.setProperty("--shade-level", String(2 * modal + 2));

    const top = this.#suspended ? undefined : this.#stack.at(-1);
    if (top !== this.#focused) {
      this.#focused?.blur();
      this.#focused = top;
      // Keys come to this page until the next view has taken them over.
      this.#home.focus();
      top?.focus(prefill);
    }
    this.#listener.toggle();
  }

  /**
   * Handles a key that came to this page although a view has focus.
   * @param {KeyboardEvent} event
   */
  #keyDown(event) {
    const frame = this.#focused;
    if (!frame || event.isComposing) return;
    const key = event.target instanceof HTMLButtonElement ? undefined : typedKey(event);
    if (event.key !== "Escape" && !key) return;
    event.preventDefault();
    if (event.repeat) return;
    if (key) frame.type(key);
    else this.#dismiss(frame, true);
  }

  /**
   * Takes the keyboard back from a view that helped itself to it. This relies on frames being focused through their
   * windows: an iframe element that was focused itself stays the activeElement when another frame takes over.
   */
  #guard() {
    const active = document.activeElement;
    const holder = [...this.#frames.values(), ...this.#panels].find((frame) => frame.holdsKeyboard);
    const clickable = this.#clickable && !this.#focused;
    const warned = holder === this.#suspect;
    this.#suspect = undefined;
    const clicked = holder && (active === this.#rightful || performance.now() - holder.pressedAt < clickWindow);
    if (!holder || holder === this.#focused || (clickable && clicked)) {
      this.#rightful = active;
      return;
    }
    if (clickable && !warned) {
      this.#suspect = holder;
      return;
    }
    const previous = this.#rightful;
    this.#home.focus();
    if (this.#focused) this.#focused.focus();
    else if (previous instanceof HTMLIFrameElement && previous !== active) previous.contentWindow?.focus();
    holder.reprimand();
  }
}
