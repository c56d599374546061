// The poses of something that another client moves, played back a little in the past so that there are always two
// to move between. It never guesses ahead: a shot is judged against where its target really was.

/**
 * @template Pose
 * @typedef {object} Sample
 * @property {number} time By the page's clock.
 * @property {number} stamp The same moment by the server's.
 * @property {number} epoch
 * @property {Pose} pose
 */

/** Times are in milliseconds. This one leaves room for a shot's journey within the second that the server rewinds. */
const maxDelay = 400;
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

/**
 * Each has a delay of its own, since each mover has their own connection and rate of updates.
 * @template Pose
 */
export class Track {
  /** @type {Sample<Pose>[]} */
  #samples = [];
  #interval;
  #blend;
  #delay;
  #needed;
  /** @type {number | undefined} */
  #drawnAt;

  /**
   * @param {number} interval between the server's steps
   * @param {(from: Pose, to: Pose, share: number) => Pose} blend
   */
  constructor(interval, blend) {
    this.#interval = interval;
    this.#blend = blend;
    this.#delay = this.#needed = 2 * interval;
  }

  /**
   * @param {Sample<Pose>} sample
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
      if (rested) {
        this.#samples.push({ ...last, time: sample.time - this.#interval, stamp: sample.stamp - this.#interval });
      }
      // Until now, playback could go no further than the previous pose.
      const starved = now - (rested ? sample.time - this.#interval : last.time) + margin;
      this.#needed = Math.min(maxDelay, Math.max(starved, this.#needed - gap * recovery));
    }
    this.#samples.push(sample);
    this.#samples.splice(0, this.#samples.length - maxSamples);
  }

  /**
   * Returns the pose to draw now, and the moment at which it was true by the server's clock.
   * @param {number} now
   * @returns {{pose: Pose, seen: number} | undefined}
   */
  at(now) {
    const elapsed = Math.max(0, now - (this.#drawnAt ?? now));
    this.#drawnAt = now;
    this.#delay += Math.max(-elapsed * speedUp, Math.min(elapsed * slowDown, this.#needed - this.#delay));
    const time = now - this.#delay;

    while ((this.#samples[1]?.time ?? Infinity) <= time) this.#samples.shift();
    const [from, to] = this.#samples;
    if (!from) return undefined;
    const since = time - from.time;
    if (!to || to.epoch !== from.epoch || since <= 0) {
      // A pose that is held for want of the next keeps its own moment, until it is clear that the mover is at rest.
      return { pose: from.pose, seen: (from.stamp + Math.max(0, since - restGap)) >>> 0 };
    }
    const share = since / (to.time - from.time);
    const seen = (from.stamp + ((to.stamp - from.stamp) | 0) * share) >>> 0;
    return { pose: this.#blend(from.pose, to.pose, share), seen };
  }
}
