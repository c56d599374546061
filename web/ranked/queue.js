// The ranked queue, for the site's page and for the frame inside the game. They differ only in their options.

import { revision } from "../client/codec.js";
import { note, noted } from "../client/settings.js";
import { Api, Refusal } from "./api.js";
import { Feed } from "./feed.js";
import { Regions } from "./regions.js";
import { View } from "./view.js";
import * as words from "./words.js";

/** @import { Assignment, Playlist, Session, Standing, State } from "./types.js" */

/**
 * @typedef {object} Options
 * @property {string} api its origin
 * @property {() => Promise<string>} loginToken gives the site's token for a new session. A {@link Refusal} is shown,
 *   and any other error is followed by another call.
 * @property {(where: {url: string, assignment: Assignment}) => void} play takes the player to the match
 * @property {string} [back] where the match's "Continue" leads
 * @property {(text: string) => void} [attention] is called with words when a proposal waits for an answer, and with "" after
 * @property {(state: State) => void} [onState]
 * @property {string} [site] its origin, given inside the game, where links to it open in a new tab
 * @property {boolean} [native] says that the player's game is not the browser: without a route for browsers the url is ""
 * @property {string[]} [routes] that the game can follow, if they are not the browser's
 * @property {number} [protocolRevision] that the game speaks, if it is not the browser's
 */

/**
 * Draws the queue into an element, and keeps it current until it is closed.
 * @param {HTMLElement} root
 * @param {Options} options
 */
export function mountQueue(root, options) {
  return new Queue(root, options);
}

/** Its public fields are what a {@link View} draws. */
export class Queue {
  /** @type {Playlist[]} */
  playlists = [];
  /** @type {Regions | undefined} */
  regions;
  /** @type {Standing[]} */
  standings = [];
  /** @type {Session | undefined} */
  session;
  /** @type {Refusal | undefined} why the queue is closed to this player */
  refusal;
  away = false;
  /** Why the last command failed. */
  problem = "";
  /** @type {{action: string, subject: string} | undefined} the command under way */
  busy;
  /**
   * The match that was accepted in this tab. Only that tab goes to it unasked, and only once:
   * another would end the connection that the player is playing on.
   */
  accepted = noted("match-accepted");
  /** The match that this tab has gone to. */
  joined = noted("match-joined");
  /** The match whose server has no route for browsers. */
  unreachable = "";

  #closing = new AbortController();
  #routes;
  #api;
  #view;

  /**
   * @param {HTMLElement} root
   * @param {Options} options
   */
  constructor(root, options) {
    const { signal } = this.#closing;
    this.options = options;
    this.#routes = options.routes ?? ["websocket"];
    this.#api = new Api(options.api, options.loginToken, signal);
    this.feed = new Feed(this.#api, {
      prepare: () => this.#prepare(),
      changed: (state, before) => this.#changed(state, before),
      away: (away) => {
        this.away = away;
        this.#view.draw();
        if (!away) this.#goOnce();
      },
    });
    this.#view = new View(root, this, (action, subject) => this.#press(action, subject), signal);
    addEventListener("online", () => this.feed.nudge(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden || this.feed.nudge(), { signal });
    this.#start();
  }

  /** Stops listening. A ticket stays until the API misses its player. */
  close() {
    this.#closing.abort();
  }

  async #start() {
    this.refusal = undefined;
    this.#view.draw();
    try {
      await this.feed.follow(this.#closing.signal);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      [this.refusal, this.away, this.feed.state] = [error, false, undefined];
      this.options.attention?.("");
      this.#view.draw();
    }
  }

  async #prepare() {
    if (!this.regions) {
      const [{ playlists }, { regions }] = await Promise.all([
        this.#api.catalogue("/playlists"),
        this.#api.catalogue("/regions"),
      ]);
      this.playlists = playlists;
      this.regions = new Regions(regions, this.#routes.includes("relay"), () => this.#view.draw());
    }
    if (this.standings.length === 0) this.standings = (await this.#api.get("/ratings")).ratings;
    this.session = await this.#api.session();
  }

  /**
   * @param {State} state
   * @param {State | undefined} before
   */
  #changed(state, before) {
    const { phase, match } = state;
    if (phase !== before?.phase || match?.id !== before.match?.id) [this.busy, this.problem] = [undefined, ""];
    if (before && (match?.status === "finished" || state.ticket?.id !== before.ticket?.id)) this.#readStandings();
    if (waitsForAnswer(state) !== waitsForAnswer(before)) {
      this.options.attention?.(waitsForAnswer(state) ? "Match found" : "");
    }
    this.options.onState?.(state);
    this.#view.draw();
    this.#goOnce();
  }

  #goOnce() {
    const { phase, match } = this.feed.state ?? {};
    if (phase === "assigned" && this.accepted === match?.id && this.joined !== match.id) this.#press("join", "");
  }

  async #readStandings() {
    try {
      this.standings = (await this.#api.get("/ratings")).ratings;
    } catch {
      this.standings = []; // Rather none than old ones. The next connection reads them.
    }
    this.#view.draw();
  }

  /**
   * @param {string} action
   * @param {string} subject
   */
  async #press(action, subject) {
    if (action === "retry") return this.#start();
    if (action === "region") this.regions?.toggle(subject);
    else if (!this.busy) await this.#run(action, subject);
    this.#view.draw();
  }

  /**
   * @param {string} action
   * @param {string} subject
   */
  async #run(action, subject) {
    const busy = { action, subject };
    [this.busy, this.problem] = [busy, ""];
    this.#view.draw();
    try {
      await this.#command(action, subject);
    } catch (error) {
      // A refusal mostly means that the state has moved on. The newer one then says more than the refusal would.
      if (error instanceof Refusal) await this.feed.take(this.#api.get("/state")).catch(() => this.feed.nudge());
      if (this.busy === busy) this.problem = error instanceof Refusal ? error.message : words.unanswered;
    }
    if (this.busy === busy) this.busy = undefined;
  }

  /**
   * @param {string} action
   * @param {string} subject
   */
  async #command(action, subject) {
    const { ticket, match } = this.feed.state ?? {};
    const playlist = this.playlists.find(({ id }) => id === subject);
    if (action === "find" && playlist && this.regions) {
      await this.regions.ready;
      const body = { playlist: playlist.id, latencies: this.regions.latencies(playlist), routes: this.#routes };
      await this.feed.take(this.#api.command("POST", "/tickets", body));
    } else if (action === "cancel" && ticket) {
      await this.feed.take(this.#api.command("DELETE", `/tickets/${ticket.id}`));
    } else if (action === "join" && match) {
      await this.#join(match.id);
    } else if (match && (action === "accept" || action === "decline")) {
      this.accepted = action === "accept" ? match.id : "";
      note("match-accepted", this.accepted);
      await this.feed.take(this.#api.command("POST", `/matches/${match.id}/${action}`));
    }
  }

  /** @param {string} match */
  async #join(match) {
    const body = { protocol_revision: this.options.protocolRevision ?? revision };
    /** @type {Assignment} */
    const assignment = await this.#api.command("POST", `/matches/${match}/join`, body);
    this.joined = match;
    note("match-joined", match);
    const origin = /^ws(s?:\/\/.+)/.exec(assignment.route.websocket ?? "")?.[1];
    if (!origin && !this.options.native) {
      this.unreachable = match;
      return;
    }
    const fragment = new URLSearchParams({ join: assignment.token, key: assignment.server_key });
    if (this.options.back) fragment.set("back", this.options.back);
    this.options.play({ url: origin ? `http${origin}/play#${fragment}` : "", assignment });
  }
}

/** @param {State | undefined} state */
function waitsForAnswer(state) {
  return state?.phase === "proposed" && !state.match?.answer;
}
