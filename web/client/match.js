// The page on a match server: the join authorisation that it came with, and the way back to the queue.
// Anyone can write a link, so nothing in the fragment is trusted further than this.

import { limits } from "./codec.js";
import { note, noted } from "./settings.js";

/** @import { Messages } from "./codec.js" */
/** @import { Ending } from "./screens.js" */

/**
 * Returns where "Continue" may lead: the site's queue, or a page beneath it. The site itself sends a player on to a game.
 * @param {string} wanted
 * @param {string} queue the site's /ranked, as the server gives it
 */
export function wayBack(wanted, queue) {
  if (!/^https?:\/\//.test(queue) || !URL.canParse(queue)) return "";
  const home = new URL(queue).href;
  const back = URL.canParse(wanted) ? new URL(wanted).href : "";
  return back.startsWith(`${home}/`) ? back : home;
}

/** Reports whether the address holds a join authorisation. */
export const hasJoin = () => new URLSearchParams(location.hash.slice(1)).has("join");

export class MatchVisit {
  /** The key that the server must prove. */
  key = "";
  /** What the player had chosen where they came from, as from exportSettings. */
  settings = "";
  #token = "";
  #queue = "";
  #back;
  #invited = hasJoin();
  #onMatchServer = false;

  /** Takes the authorisation out of the address, so that no history, bookmark or screenshot has it. */
  constructor() {
    const fragment = new URLSearchParams(location.hash.slice(1));
    this.#back = noted("back");
    if (!this.#invited) return;
    history.replaceState(null, "", location.pathname + location.search);
    const [token, key] = [fragment.get("join") ?? "", fragment.get("key") ?? ""];
    if (token.length <= limits.loginToken && /^[\w.-]+$/.test(token) && /^[\w-]{43}$/.test(key)) {
      [this.#token, this.key] = [token, key];
    }
    this.settings = fragment.get("settings") ?? "";
    this.#back = fragment.get("back") ?? "";
    note("back", this.#back); // for after a reload
  }

  /** Whether this visit is, or was meant to be, to a match. */
  get isMatch() {
    return this.#invited || this.#onMatchServer;
  }

  /** It is "" while the site is unknown. */
  get back() {
    return wayBack(this.#back, this.#queue);
  }

  /**
   * Takes the server's description, and returns why not to connect.
   * @param {{match?: string, queue?: string}} server
   * @returns {Ending | undefined}
   */
  meet({ match, queue = "" }) {
    this.#queue = queue;
    this.#onMatchServer = Boolean(match || queue);
    if (this.#invited && !this.#onMatchServer) return { cause: "wrong_server", reason: "" };
    if (this.#onMatchServer && !this.#token) return { cause: "uninvited", reason: "" };
    return undefined;
  }

  /**
   * Returns the authorisation, once, or else why the visit must end. It goes only to a server that asks for one.
   * @param {Messages["LoginRequest"]} request
   * @returns {string | Ending}
   */
  answer({ url, nonce }) {
    const token = this.#token;
    this.#token = "";
    if (nonce) return { cause: "wrong_server", reason: "" };
    [this.#queue, this.#onMatchServer] = [url, true];
    return token || { cause: "uninvited", reason: "" };
  }
}
