// Puts one speaker's frames in order and gives each a time to be played. It reads no clock: all times are handed in,
// in milliseconds.

import { FRAME } from "./format.js";

/** How long a frame waits between its arrival and its sound, on a steady network and at the very most. */
const LEAST_DELAY = 60;
export const MOST_DELAY = 400;
/** A frame must be handed out this long before its time, to be decoded. */
const LEAD = 15;
/** The first frame of a speech waits this long for any that it has overtaken. */
const GATHERING = 30;
/** How much of the unevenness is forgotten with each frame: 100 ms in four seconds of speech. */
const RECOVERY = 0.5;
/** A delay that is no longer needed is given up by leaving out one frame in this many. */
const THINNING = 12;
/** A sequence number further ahead than this starts a new speech. */
const WINDOW = MOST_DELAY / FRAME;
/** So does one that is further behind than this time, or follows so long a silence, since a speaker who reconnects may count anew. */
const AMNESIA = 1000;

/** How far one sequence number is ahead of another. Only the low 16 bits count. @type {(a: number, b: number) => number} */
const ahead = (a, b) => ((a - b) << 16) >> 16;

/**
 * A pause in speech and a stall of the network look alike until what follows: only a stall ends in frames that come
 * early. So unevenness is measured as how much quicker a frame came than the slowest of late.
 * @template {{sequence: number}} Frame
 */
export class JitterBuffer {
  /** The frames from the next one on, with holes. There are at most WINDOW + 1. @type {({frame: Frame, arrived: number} | undefined)[]} */
  #waiting = [];
  /** The sequence number of the first of those, and its time. */
  #next = 0;
  #nextAt = -Infinity;
  /** Nothing is handed out before this. */
  #opensAt = -Infinity;
  /** By how many frames the speech may yet begin earlier, with none that has been handed out. */
  #room = 0;
  /** The latest frames that were given up on. @type {number[]} */
  #missed = [];
  /** When the next frame would arrive if it were as slow as the slowest of late. */
  #slowest = 0;
  #unevenness = 0;
  #sinceThinned = 0;

  /** The delay that the network calls for. */
  get delay() {
    return Math.min(MOST_DELAY, LEAST_DELAY + this.#unevenness);
  }

  /** When `take` will have more to give even if nothing else arrives, or undefined when nothing waits. */
  get due() {
    if (this.#waiting.length === 0) return undefined;
    return this.#waiting[0] ? this.#opensAt : this.#nextAt - LEAD;
  }

  /**
   * Call `take` after each.
   * @param {Frame} frame
   * @param {number} now
   */
  push(frame, now) {
    let place = ahead(frame.sequence, this.#next);
    const dry = this.#waiting.length === 0 && this.#nextAt - LEAD < now;
    if (place > WINDOW || place < -AMNESIA / FRAME || (dry && place >= 0) || now - this.#nextAt > AMNESIA) {
      this.#begin(frame.sequence, now);
      place = 0;
    } else if (place < 0 && -place <= this.#room && this.#waiting.length - place <= WINDOW) {
      this.#waiting.unshift(...Array(-place));
      this.#next = frame.sequence;
      this.#room += place;
      this.#slowest += place * FRAME;
      place = 0;
    } else if (place < 0) {
      this.#learnFromLate(frame.sequence, place, now);
      return;
    }
    if (this.#waiting[place]) return;
    this.#waiting[place] = { frame, arrived: now };
    this.#measure(place, now);
  }

  /**
   * Returns the frames that are ready, in order. One whose time is undefined is to be decoded, which keeps the
   * decoder in step, but not played.
   * @param {number} now
   */
  take(now) {
    /** @type {{frame: Frame, at: number | undefined}[]} */
    const ready = [];
    while ((this.due ?? Infinity) <= now) {
      const held = this.#waiting.shift();
      const played = !held || !this.#thins(this.#nextAt - held.arrived);
      if (held) ready.push({ frame: held.frame, at: played ? this.#nextAt : undefined });
      else this.#missed = [...this.#missed.slice(1 - WINDOW), this.#next];
      if (played) this.#nextAt += FRAME;
      this.#next++;
      this.#slowest += FRAME;
      this.#room = 0;
    }
    return ready;
  }

  /**
   * @param {number} sequence
   * @param {number} now
   */
  #begin(sequence, now) {
    const gap = ahead(sequence, this.#next);
    this.#room = gap < 0 || now - this.#nextAt > AMNESIA ? WINDOW : Math.min(gap, WINDOW);
    this.#waiting = [];
    this.#next = sequence;
    this.#nextAt = Math.max(this.#nextAt, now + this.delay);
    this.#opensAt = this.#room > 0 ? now + GATHERING : now;
    this.#slowest = now;
  }

  /**
   * @param {number} place
   * @param {number} now
   */
  #measure(place, now) {
    const quicker = this.#slowest + place * FRAME - now;
    const kept = Math.max(0, Math.min(MOST_DELAY, quicker - RECOVERY));
    this.#slowest += kept - quicker;
    this.#unevenness = Math.max(kept, this.#unevenness - RECOVERY);
  }

  /**
   * A frame that was given up on and came after all makes the rest wait longer. A duplicate says nothing.
   * @param {number} sequence
   * @param {number} place
   * @param {number} now
   */
  #learnFromLate(sequence, place, now) {
    const index = this.#missed.findIndex((missed) => ahead(missed, sequence) === 0);
    if (index < 0) return;
    this.#missed.splice(index, 1);
    this.#measure(place, now);
    const short = now + LEAD - (this.#nextAt + place * FRAME);
    if (short > 0) this.#nextAt += Math.max(0, Math.min(short + FRAME, now + MOST_DELAY - this.#nextAt));
  }

  /**
   * Reports whether the next frame is to be left out, to shorten the delay.
   * @param {number} wait from its arrival to its time
   */
  #thins(wait) {
    const thins = wait > MOST_DELAY || (wait > this.delay + FRAME && this.#sinceThinned >= THINNING);
    this.#sinceThinned = thins ? 1 : this.#sinceThinned + 1;
    return thins;
  }
}
