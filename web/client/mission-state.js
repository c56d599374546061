// What the server has said of missions, and what that comes to at a given moment. It draws and plays nothing.

/** @import { Message, Messages } from "./codec.js" */

export const PHASE = { lobby: 1, intro: 2, countdown: 3, running: 4, finished: 5 };
export const TARGET = { checkpoint: 0, finish: 1, area: 2 };
const EVENT = { checkpoint: 3, finish: 4 };

/** Milliseconds for which GO shows, and for which an area counts as held after it last scored. */
const goTime = 900;
const heldTime = 1400;
const counted = 3;

/** Something that has just happened to the player. @typedef {{kind: "checkpoint" | "finish", time: number}} Cue */

/**
 * The player's own mission at one moment.
 * @typedef {Messages["Missions"]["own"] & {
 *   game: string, players: number, call: string, timer: number, left: number, over: boolean, holding: boolean
 * }} Moment `call` is "ready", a count, "GO" or empty. `timer` and `left` are milliseconds since GO and until the end.
 */

export class MissionState {
  /** @type {Messages["Missions"] | undefined} */
  #latest;
  #sequence = 0;
  #scoredAt = -Infinity;
  #clock;

  /** @param {Pick<import("./clock.js").Clock, "toLocal">} clock */
  constructor(clock) {
    this.#clock = clock;
  }

  /**
   * @param {Message} message
   * @param {number} player
   * @param {number} now
   * @returns {Cue | undefined}
   */
  handle(message, player, now) {
    if (message.type === "Missions") {
      const [before, { own }] = [this.#latest?.own, message];
      if (before?.session === own.session && own.progress > before.progress) this.#scoredAt = now;
      this.#latest = message;
    }
    if (message.type !== "MissionEvent" || message.sequence <= this.#sequence) return undefined;
    this.#sequence = message.sequence;
    if (message.player !== player) return undefined;
    if (message.kind === EVENT.finish) return { kind: "finish", time: message.time };
    // An area scores every second, which would be a flash every second.
    const holding = this.#latest?.own.targets[0]?.kind === TARGET.area;
    return message.kind === EVENT.checkpoint && !holding ? { kind: "checkpoint", time: message.time } : undefined;
  }

  /**
   * Returns a definition's session, unless it is idle.
   * @param {string} game
   */
  sessionOf(game) {
    return this.#latest?.sessions.find((session) => session.game === game);
  }

  /**
   * Returns nothing until the player's mission has left its lobby. The count and the timer go by the server's clock
   * and not by when a phase was heard of, so every client shows them together.
   * @param {number} now
   * @returns {Moment | undefined}
   */
  at(now) {
    const own = this.#latest?.own;
    const session = this.#latest?.sessions.find(({ session }) => session === own?.session);
    if (!own || !session || session.phase < PHASE.intro) return undefined;
    const since = now - this.#clock.toLocal(session.go, now);
    const count = Math.ceil(-since / 1000);
    const over = session.phase === PHASE.finished;
    return {
      ...own,
      game: session.game,
      players: Math.max(session.players, own.place),
      call: count > counted ? "ready" : count > 0 ? String(count) : since < goTime && !over ? "GO" : "",
      timer: own.finished ? own.time : Math.max(0, since),
      left: session.phase === PHASE.running ? Math.max(0, this.#clock.toLocal(session.ends, now) - now) : Infinity,
      over,
      holding: now - this.#scoredAt < heldTime,
      targets: own.finished || over ? [] : own.targets,
    };
  }
}
