// What voice draws over the world: who is speaking, whether the player is, and why they cannot.

import { byID, element } from "../client/dom.js";

/** How long a notice stays up, in milliseconds. */
const NOTICE_TIME = 9000;

/** @type {(name: string, channel: string) => HTMLElement[]} */
const describe = (name, channel) => [
  element("bdi", "", name),
  ...(channel ? [element("bdi", "channel", channel)] : []),
];

export class Marks {
  #own = byID("voice-own");
  #notice = byID("voice-notice");
  #timer = 0;

  /**
   * @param {{name: string, channel: string}[]} speakers
   * @param {{live: boolean, channel: string} | undefined} own not live while the microphone is being asked for
   */
  show(speakers, own) {
    byID("voice-speakers").replaceChildren(
      ...speakers.map(({ name, channel }) => element("li", "", ...describe(name, channel))),
    );
    this.#own.hidden = !own;
    this.#own.toggleAttribute("data-live", own?.live ?? false);
    this.#own.replaceChildren(
      ...(own ? describe(own.live ? "You are talking" : "Waiting for the microphone", own.channel) : []),
    );
    if (!own?.live) this.showLevel(0);
  }

  /** @param {number} share of the loudest that the microphone can give */
  showLevel(share) {
    this.#own.style.setProperty("--level", Math.min(1, Math.sqrt(share)).toFixed(2));
  }

  /** @param {string} words none take the last notice away */
  tell(words) {
    clearTimeout(this.#timer);
    this.#notice.textContent = words;
    if (words) this.#timer = setTimeout(() => this.tell(""), NOTICE_TIME);
  }
}
