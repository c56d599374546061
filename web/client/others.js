// The other players in view: their names, how they appear, and where they are to be drawn.

import { addScaled, subtract, wrapAngle } from "../physics/vector.js";
import { Track } from "./track.js";

/** @import { Messages, Pose } from "./codec.js" */

/** @typedef {Omit<Messages["Status"], "type" | "player">} Status */
/** A player as drawn. `seen` is the moment of the pose by the server's clock. @typedef {Pose & Status & {id: number, name: string, seen: number}} Other */

/** How a player appears until the server says otherwise. @type {Status} */
export const plainStatus = { dead: false, weapon: 0, vehicle: 0, seat: 0, group: 0, color: 0 };

/**
 * @param {Pose} from
 * @param {Pose} to
 * @param {number} share
 * @returns {Pose}
 */
function blend(from, to, share) {
  /** @type {(a: number, b: number) => number} */
  const turn = (a, b) => a + wrapAngle(b - a) * share;
  return {
    position: addScaled(from.position, subtract(to.position, from.position), share),
    yaw: turn(from.yaw, to.yaw),
    pitch: turn(from.pitch, to.pitch),
    flags: share < 0.5 ? from.flags : to.flags,
  };
}

export class Others {
  /** Everyone who had a pose, as of the last call of `at`. @type {Other[]} */
  drawn = [];
  /** @type {Map<number, {name: string, status: Status, track: Track<Pose>}>} */
  #players = new Map();
  #interval;

  /** @param {number} interval between the server's steps */
  constructor(interval) {
    this.#interval = interval;
  }

  /**
   * @param {number} id
   * @param {string} name
   */
  enter(id, name) {
    this.#players.set(id, { name, status: plainStatus, track: new Track(this.#interval, blend) });
  }

  /** @param {number} id */
  leave(id) {
    this.#players.delete(id);
  }

  /**
   * @param {number} id
   * @returns {{name: string, status: Status} | undefined}
   */
  get(id) {
    return this.#players.get(id);
  }

  /** @param {number} vehicle */
  seatsTaken(vehicle) {
    return [...this.#players.values()]
      .filter(({ status }) => status.vehicle === vehicle)
      .map(({ status }) => status.seat);
  }

  /**
   * @param {number} id
   * @param {Status} status
   */
  describe(id, status) {
    const player = this.#players.get(id);
    if (!player) return;
    // Playback lags, so the corpse would otherwise stand up before the new life's first pose is due.
    if (player.status.dead && !status.dead) player.track = new Track(this.#interval, blend);
    player.status = status;
  }

  /**
   * @param {Messages["Snapshot"]["players"]} players
   * @param {number} time of the snapshot, by the same clock as now
   * @param {number} now
   * @param {number} stamp the snapshot's time by the server's clock
   */
  record(players, time, now, stamp = time) {
    for (const { player, epoch, age, pose } of players) {
      this.#players.get(player)?.track.add({ time: time - age, stamp: stamp - age, epoch, pose }, now);
    }
  }

  /**
   * Returns everyone who has a pose, as they are to be drawn now.
   * @param {number} now
   */
  at(now) {
    this.drawn = [];
    for (const [id, { name, status, track }] of this.#players) {
      const found = track.at(now);
      if (found) this.drawn.push({ ...status, id, name, seen: found.seen, ...found.pose });
    }
    return this.drawn;
  }
}
