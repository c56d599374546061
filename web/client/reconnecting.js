// What the page does about a drop, beyond the socket: the notice, and downloads that outlast it.

import { element } from "./dom.js";

/** @import { Connection } from "./connection.js" */

/** The notice that the session is resuming. As a popover it lies above the menu too, and takes no focus. */
export class Reconnecting {
  #notice = Object.assign(element("p", ""), { id: "reconnecting", role: "status", popover: "manual" });

  constructor() {
    document.body.append(this.#notice);
  }

  /** @param {boolean} shown */
  show(shown) {
    this.#notice.togglePopover(shown);
    this.#notice.textContent = shown ? "Reconnecting…" : "";
    document.body.toggleAttribute("data-reconnecting", shown);
  }
}

/**
 * Runs a download, and starts it again whenever the session resumes, since it may have failed or be hanging on the
 * network that was lost. A failure of the network counts only if the server has been heard since.
 * @template T
 * @param {Pick<Connection, "addEventListener" | "ping">} connection
 * @param {(signal: AbortSignal) => Promise<T>} download
 * @returns {Promise<T>}
 */
export function despiteDrops(connection, download) {
  return new Promise((resolve, reject) => {
    const attempt = new AbortController();
    const { signal } = attempt;
    /** @type {(type: string, then: () => void) => void} */
    const on = (type, then) => connection.addEventListener(type, then, { signal });
    on("resume", () => {
      attempt.abort();
      resolve(despiteDrops(connection, download));
    });
    download(signal).then(
      (result) => {
        attempt.abort();
        resolve(result);
      },
      (error) => {
        const fail = () => {
          attempt.abort();
          reject(error);
        };
        if (signal.aborted) return;
        if (!(error instanceof TypeError)) return fail(); // fetch throws that one when the network fails
        on("packet", fail);
        connection.ping();
      },
    );
  });
}
