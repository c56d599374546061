// The other players in view, drawn a little in the past so that there are always two poses to move between.

/** @import { Pose } from "./codec.js" */
/** @typedef {{time: number, epoch: number, pose: Pose}} Sample */

/** Times are in milliseconds. */
const maxDelay = 1000;
const margin = 10;
/** A longer gap between poses is a player who stood still, and says nothing about the network. */
const restGap = 600;
/** How much of the delay that a late pose called for is forgotten with each millisecond. */
const recovery = 0.02;
/** By how much playback may run slow or fast while the delay changes. */
const slowDown = 0.25;
const speedUp = 0.05;
/** Older samples are dropped, as in a background tab, where nothing is drawn. */
const maxSamples = 64;

/** One player's poses. Each has a delay of their own, since each has their own connection and rate of updates. */
class Track {
  /** @type {Sample[]} */
  #samples = [];
  #interval;
  #delay;
  #needed;
  /** @type {number | undefined} */
  #drawnAt;

  /**
   * @param {string} name
   * @param {number} interval between the server's steps
   */
  constructor(name, interval) {
    this.name = name;
    this.#interval = interval;
    this.#delay = this.#needed = 2 * interval;
  }

  /**
   * @param {Sample} sample
   * @param {number} now
   */
  add(sample, now) {
    const last = this.#samples.at(-1);
    if (last) {
      const gap = sample.time - last.time;
      if (gap <= 0) {
        Object.assign(last, sample, { time: last.time });
        return;
      }
      const rested = gap > restGap;
      if (rested) this.#samples.push({ ...last, time: sample.time - this.#interval });
      // Until now, playback could go no further than the previous pose.
      const starved = now - (rested ? sample.time - this.#interval : last.time) + margin;
      this.#needed = Math.min(maxDelay, Math.max(starved, this.#needed - gap * recovery));
    }
    this.#samples.push(sample);
    this.#samples.splice(0, this.#samples.length - maxSamples);
  }

  /**
   * @param {number} now
   * @returns {Pose | undefined}
   */
  at(now) {
    const elapsed = Math.max(0, now - (this.#drawnAt ?? now));
    this.#drawnAt = now;
    this.#delay += Math.max(-elapsed * speedUp, Math.min(elapsed * slowDown, this.#needed - this.#delay));
    const time = now - this.#delay;

    while ((this.#samples[1]?.time ?? Infinity) <= time) this.#samples.shift();
    const [from, to] = this.#samples;
    if (!from || !to || to.epoch !== from.epoch || time <= from.time) return from?.pose;
    return blend(from.pose, to.pose, (time - from.time) / (to.time - from.time));
  }
}

/**
 * @param {Pose} from
 * @param {Pose} to
 * @param {number} share
 * @returns {Pose}
 */
function blend(from, to, share) {
  /** @param {0 | 1 | 2} axis */
  const along = (axis) => from.position[axis] + (to.position[axis] - from.position[axis]) * share;
  /** @type {(a: number, b: number) => number} */
  const turn = (a, b) => a + Math.atan2(Math.sin(b - a), Math.cos(b - a)) * share;
  return {
    position: [along(0), along(1), along(2)],
    yaw: turn(from.yaw, to.yaw),
    pitch: turn(from.pitch, to.pitch),
    flags: share < 0.5 ? from.flags : to.flags,
  };
}

export class Others {
  /** @type {Map<number, Track>} */
  #tracks = new Map();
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
    this.#tracks.set(id, new Track(name, this.#interval));
  }

  /** @param {number} id */
  leave(id) {
    this.#tracks.delete(id);
  }

  /**
   * @param {import("./codec.js").Messages["Snapshot"]["players"]} players
   * @param {number} time of the snapshot, by the same clock as now
   * @param {number} now
   */
  record(players, time, now) {
    for (const { player, epoch, age, pose } of players) {
      this.#tracks.get(player)?.add({ time: time - age, epoch, pose }, now);
    }
  }

  /**
   * Returns everyone who has a pose, as they are to be drawn now.
   * @param {number} now
   */
  at(now) {
    const drawn = [];
    for (const [id, track] of this.#tracks) {
      const pose = track.at(now);
      if (pose) drawn.push({ id, name: track.name, ...pose });
    }
    return drawn;
  }
}
