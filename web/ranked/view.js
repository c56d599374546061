// Keeps an element like the queue's state, and sees to the focus and to screen readers.

import { patchChildren } from "../site/admin/patch.js";
import { lobby } from "./lobby.js";
import { h, secondsUntil } from "./parts.js";
import * as stages from "./stages.js";
import * as words from "./words.js";

/** @import { Queue } from "./queue.js" */

const tick = 250;

export class View {
  #root;
  #queue;
  #closed;
  #screen = h("div.stack", {});
  #spoken = h("p.visually-hidden", { role: "status" });
  /** What the screen is about, and since when by the server's clock. */
  #shown = { subject: "", at: 0 };
  #timer = 0;

  /**
   * @param {HTMLElement} root
   * @param {Queue} queue
   * @param {(action: string, subject: string) => void} press
   * @param {AbortSignal} closed
   */
  constructor(root, queue, press, closed) {
    this.#root = root;
    this.#queue = queue;
    this.#closed = closed;
    root.classList.add("queue");
    root.replaceChildren(this.#screen, this.#spoken);
    /** @param {MouseEvent} event */
    const click = ({ target }) => {
      const button = target instanceof Element && target.closest("[data-do]");
      if (button instanceof HTMLElement) press(button.dataset.do ?? "", button.dataset.subject ?? "");
    };
    root.addEventListener("click", click, { signal: closed });
  }

  draw() {
    clearTimeout(this.#timer);
    if (this.#closed.aborted) return;
    const { refusal, away, problem, feed } = this.#queue;
    const phase = refusal ? "refused" : (feed.state?.phase ?? "connecting");
    const subject = `${phase} ${feed.state?.match?.id}`;
    const fresh = subject !== this.#shown.subject;
    if (fresh) this.#shown = { subject, at: feed.now() };
    const hadFocus = this.#root.contains(document.activeElement);

    const next = h(
      "div",
      {},
      away && h("p.notice.warning", { id: "queue-away", role: "alert" }, words.away),
      problem ? h("p.notice.danger", { id: "queue-problem", role: "alert" }, problem) : undefined,
      ...this.#content(),
    );
    patchChildren(this.#screen, next);
    this.#root.dataset.phase = phase;

    const spoken = [...this.#screen.querySelectorAll("[data-say]")].map((part) => part.textContent).join(". ");
    if (spoken !== this.#spoken.textContent) this.#spoken.textContent = spoken;
    if (fresh && phase === "proposed") this.#focus("[data-do=accept]", "[data-focus]");
    else if (hadFocus && !this.#root.contains(document.activeElement)) this.#focus("[data-focus]", "button:enabled");

    const counts = ["queued", "proposed", "assigned"].includes(phase);
    if (counts || secondsUntil(this.#queue, feed.state?.penalty?.ends_at) > 0) {
      this.#timer = setTimeout(() => this.draw(), tick);
    }
  }

  /**
   * Focuses the first that exists. A frame takes no focus from the game around it, where Space is a jump.
   * @param {string[]} selectors
   */
  #focus(...selectors) {
    const target = selectors.map((selector) => this.#screen.querySelector(selector)).find(Boolean);
    if (target instanceof HTMLElement && (window === top || document.hasFocus())) target.focus();
  }

  #content() {
    const queue = this.#queue;
    const { state } = queue.feed;
    if (queue.refusal) return [stages.refused(queue, queue.refusal)];
    if (!state || !queue.regions) return [stages.connecting()];
    const { phase, match } = state;
    if (phase === "queued") return [stages.searching(queue, state)];
    if (phase === "idle" || !match) return lobby(queue, state, queue.regions);
    if (phase === "proposed") return [stages.proposal(queue, match, this.#shown.at, state.ticket)];
    if (phase === "allocating") return [stages.allocating(queue, match)];
    return [phase === "assigned" ? stages.assigned(queue, match) : stages.settling(queue, match)];
  }
}
