import { Others } from "./others.js";

/** @import { Messages } from "./codec.js" */

/** A longer frame, as after a spell in the background, counts as this many seconds. */
const maxFrame = 0.25;

/**
 * Fetches a map, and checks that it is the one that the server named.
 * @param {string} hash
 */
export async function fetchMap(hash) {
  if (!/^[0-9a-f]{64}$/.test(hash)) throw new Error("its name is not a SHA-256");
  const answer = await fetch(`/maps/${hash}.json`);
  if (!answer.ok) throw new Error(`the server answered with status ${answer.status}`);
  const bytes = await answer.arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  if (Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") !== hash) {
    throw new Error("it was damaged on the way");
  }
  return JSON.parse(new TextDecoder().decode(bytes));
}

/** Runs the stage: feeds it the controls and the other players, and tells the server where this one is. */
export class World {
  #stage;
  #connection;
  #input;
  #interval;
  /** @type {{life: number, epoch: number} | undefined} */
  #alive;
  #seen = 0;
  #moveDue = 0;
  #request = 0;

  /**
   * @param {import("../scene/stage.js").Stage} stage
   * @param {import("./connection.js").Connection} connection
   * @param {import("./input.js").Input} input
   * @param {number} stepRate
   */
  constructor(stage, connection, input, stepRate) {
    this.#stage = stage;
    this.#connection = connection;
    this.#input = input;
    this.#interval = 1000 / Math.max(1, stepRate);
    this.others = new Others(this.#interval);
  }

  /**
   * @param {Messages["Admitted"]} player
   * @param {Messages["Spawn" | "Teleport"]} placement
   */
  place({ player, name }, { life, epoch, pose }) {
    this.#alive = { life, epoch };
    this.#stage.place(player, name, pose);
  }

  despawn() {
    this.#alive = undefined;
    this.#stage.remove();
  }

  /** @param {Messages["Snapshot"]} snapshot */
  record({ step, time, players }) {
    const now = performance.now();
    this.#seen = step;
    this.others.record(players, this.#connection.clock.toLocal(time, now), now);
  }

  /**
   * Draws frames until stop is called or one fails.
   * @param {(error: unknown) => void} onError
   */
  run(onError) {
    this.stop();
    /** @type {number | undefined} */
    let before;
    /** @param {number} now */
    const frame = (now) => {
      this.#request = requestAnimationFrame(frame);
      try {
        this.#frame(now, Math.min(maxFrame, (now - (before ?? now)) / 1000));
      } catch (error) {
        this.stop();
        onError(error);
      }
      before = now;
    };
    this.#request = requestAnimationFrame(frame);
  }

  stop() {
    cancelAnimationFrame(this.#request);
  }

  /**
   * @param {number} now
   * @param {number} seconds
   */
  #frame(now, seconds) {
    this.#stage.frame(seconds, this.#input.controls(seconds), this.others.at(now));
    const pose = this.#alive && now >= this.#moveDue && this.#stage.pose();
    if (!pose || !this.#alive) return;
    // The beat is kept across frames that do not divide the step, but missed beats are not made up for.
    this.#moveDue = Math.max(this.#moveDue, now - this.#interval / 2) + this.#interval;
    this.#connection.send({ type: "Move", ...this.#alive, pose, seen: this.#seen, time: now >>> 0 });
  }
}
