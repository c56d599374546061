import { ViewFrame } from "../bridge/frame.js";
import { element } from "../client/dom.js";

/** @import { Spec } from "../bridge/frame.js" */

/** @typedef {(action: {id: string, name: string, fields: string}) => boolean} Act reports whether it went out */

/** Older entries of the log are forgotten. */
const maxEntries = 100;

/** Stands in for the game's screen: holds one view, and logs what that asks for. */
export class Screen {
  #area;
  #log;
  #act;
  /** @type {ViewFrame | undefined} */
  #frame;
  /** @type {Map<string, {name: string, fields: string}>} by id */
  #pending = new Map();

  /**
   * @param {HTMLElement} area
   * @param {HTMLElement} log
   * @param {Act} act
   */
  constructor(area, log, act) {
    this.#area = area;
    this.#log = log;
    this.#act = act;
    // A view has focus from a click in it until the page around it is used again.
    addEventListener("blur", () => setTimeout(() => this.#frame?.holdsKeyboard && this.#focus()));
    addEventListener(
      "focusin",
      ({ target }) => target instanceof Node && !area.contains(target) && this.#frame?.blur(),
    );
  }

  /** @param {Spec} spec */
  open(spec) {
    if (this.#frame?.spec.name === spec.name) return this.#frame.update(spec);
    this.close();
    this.#frame = new ViewFrame(this.#area, spec, {
      act: (id, name, fields) => {
        const sent = this.#act({ id, name, fields });
        if (sent) this.#pending.set(id, { name, fields });
        return sent;
      },
      say: (text) => {
        this.#chat("chat", "Player", text);
        this.#record(text.startsWith("/") ? "command" : "chat", "", "", text);
        return true;
      },
      close: () => {
        this.#frame?.blur();
        if (this.#frame?.spec.focus) this.#record("dismissed", "", "", "In the game, the view closes now.");
      },
    });
    this.#chat("info", "", "Click here to try the chat.");
    if (spec.focus && document.activeElement === document.body) this.#focus();
  }

  /** @param {string} content */
  setState(content) {
    this.#frame?.setState(content);
  }

  close() {
    this.#frame?.destroy();
    this.#frame = undefined;
    this.#pending.clear();
  }

  /**
   * @param {string} id
   * @param {Record<string, unknown>} form as Lua would get it
   */
  accept(id, form) {
    const action = this.#pending.get(id);
    if (action) this.#record("accepted", "success", action.name, JSON.stringify(form));
  }

  /**
   * @param {string} id
   * @param {{field: string, message: string}[]} errors
   */
  resolve(id, errors) {
    const action = this.#pending.get(id);
    this.#pending.delete(id);
    this.#frame?.resolve(id, errors);
    const reasons = errors.map(({ field, message }) => (field ? `${field}: ${message}` : message));
    if (action && reasons.length > 0) this.#record("refused", "danger", action.name, action.fields, ...reasons);
  }

  #focus() {
    if (!this.#frame?.element.hasAttribute("data-focused")) this.#frame?.focus();
  }

  /**
   * @param {"chat" | "info"} kind
   * @param {string} name
   * @param {string} text
   */
  #chat(kind, name, text) {
    this.#frame?.chat({ kind, name, text, player: name ? 1 : 0, own: name !== "", time: Date.now() });
  }

  /**
   * @param {string} outcome
   * @param {string} tone
   * @param {string} action
   * @param {string[]} lines
   */
  #record(outcome, tone, action, ...lines) {
    const badge = element("span", `badge ${tone}`, outcome);
    this.#log.prepend(
      element("li", "", badge, " ", element("strong", "", action), element("pre", "", lines.join("\n"))),
    );
    this.#log.children[maxEntries]?.remove();
  }
}
