// What a driver's keys do: the engine, the brakes, the steering and the tyres, in the plane of the ground.

import { clamp, ease } from "./vector.js";

/** @import { Build, Model } from "./build.js" */

/**
 * @typedef {object} Pedals
 * @property {number} throttle From -1 to 1. Against the way of travel it brakes, and then drives the other way.
 * @property {number} steer From -1 to 1, to the left.
 * @property {boolean} handbrake
 * @property {boolean} [stop] Brakes whichever way it goes, and holds it.
 */

/** Speeds ahead and to the right, and the rate of turning left. @typedef {{ahead: number, aside: number, turning: number}} Travel */

/** The front wheels' angle at full lock. */
const LOCK = 0.62;
/** The shares of full lock by which the wheel turns in a second: at a crawl, at 30 m/s, and back to the middle. */
const STEER_RATE = { slow: 7, fast: 4.2, back: 9 };
const YAW_RESPONSE = 14;
/** How fast the nose comes round to the way of travel, for each radian between them. */
const ALIGNMENT = 2.6;
/** How much faster than its path the nose turns in a full drift, in radians a second. */
const DRIFT_TURN = 2.5;
/** The share of the speed that sliding tyres scrub off sideways which they give back ahead. */
const CARRY = 0.55;
/** Full lock asks for all the model's grip. The tyres have this much, so that only the handbrake or a knock makes them slide. */
const TYRE_RESERVE = 1.2;
/** The share of the engine's pull that is gone at top speed. */
const FADE = 0.75;
/** Seconds at a standstill between braking and driving off the other way. */
const GEAR_CHANGE = 0.2;

export class Handling {
  #model;
  #axle;
  /** How far the steering wheel is turned, from -1 to 1. */
  #wheel = 0;
  /** How far the back has let go, from 0 to 1. */
  #drift = 0;
  #sinceBraking = Infinity;

  braking = false;
  /** How hard the tyres slide, from 0 to 1. */
  skid = 0;
  /** The angle to draw the front wheels at. */
  steer = 0;

  /**
   * @param {Model} model
   * @param {Build} build
   */
  constructor(model, { axle }) {
    this.#model = model;
    this.#axle = axle;
  }

  /**
   * Turns the steering wheel. A key is all or nothing, so the wheel takes a moment to follow, and a tap is a nudge.
   * @param {Pedals} pedals
   * @param {number} speed
   * @param {number} seconds
   */
  turnWheel({ steer }, speed, seconds) {
    const haste = Math.min(speed / 30, 1);
    const away = (steer - this.#wheel) * this.#wheel >= 0;
    const most = (away ? STEER_RATE.slow + (STEER_RATE.fast - STEER_RATE.slow) * haste : STEER_RATE.back) * seconds;
    this.#wheel += clamp(steer - this.#wheel, -most, most);
    this.steer = this.#wheel * LOCK * (1 - 0.6 * haste);
    this.braking = false;
    this.skid = 0;
  }

  /**
   * Returns the travel after one step on the ground.
   * @param {Travel} travel
   * @param {Pedals} pedals
   * @param {{traction: number, slope: number, blocked: boolean}} ground `slope` is the sine of the climb ahead.
   * @param {number} seconds
   * @returns {Travel}
   */
  roll({ ahead, aside, turning }, pedals, { traction, slope, blocked }, seconds) {
    const speed = Math.hypot(ahead, aside);
    // It turns about the back axle, so the middle moves sideways without any sliding.
    const sliding = aside + turning * this.#axle;
    const slip = Math.atan2(-sliding, Math.max(Math.abs(ahead), 2)) * (ahead < 0 ? -0.3 : 1);
    this.#loosen(pedals, speed, slip, seconds);

    const most = this.#model.grip * TYRE_RESERVE * (1 - 0.1 * this.#drift) * traction * seconds;
    const held = aside - clamp(sliding, -most, most);
    // Tyres that grip turn the velocity and keep its size.
    const carried = Math.sqrt(Math.max(speed ** 2 - held ** 2, 0)) - Math.abs(ahead);
    const scrubbed = Math.max(carried, 0) * (1 - CARRY) * Math.min(Math.abs(slip) * 4, 1);
    const kept = ahead + Math.sign(ahead) * (carried - scrubbed);
    const driven = this.#drive(kept, speed, pedals, traction, slope, seconds);

    // Nose to a wall it can still be steered away, as if it were creeping.
    const way = blocked && speed < 3 && pedals.throttle !== 0 ? 3 * Math.sign(pedals.throttle) : ahead;
    const wanted = this.#wheel * this.#turnRate(way, speed) + ALIGNMENT * slip * Math.min(speed / 6, 1);
    const locked = this.braking && speed > 8 ? 0.35 : 0;
    this.skid = clamp(Math.max((Math.abs(sliding) - 1.5) / 6, pedals.handbrake ? speed / 15 : locked), 0, 1);
    return { ahead: driven, aside: held, turning: ease(turning, wanted, YAW_RESPONSE * traction, seconds) };
  }

  /**
   * The handbrake starts a drift. Power and steering into the bend draw it out, and anything else ends it.
   * @param {Pedals} pedals
   * @param {number} speed
   * @param {number} slip
   * @param {number} seconds
   */
  #loosen({ throttle, steer, handbrake }, speed, slip, seconds) {
    const drawnOut = throttle > 0 && steer * slip < 0;
    const rate = handbrake ? 9 : drawnOut ? 0.9 : 7;
    this.#drift = ease(this.#drift, handbrake && speed > 3 ? 1 : 0, rate, seconds);
  }

  /**
   * The rate of turning at full lock, which the wheels' angle limits at a crawl and the grip at speed.
   * @param {number} way The speed ahead.
   * @param {number} speed
   */
  #turnRate(way, speed) {
    const rolling = (Math.abs(way) * Math.tan(LOCK)) / (2 * this.#axle);
    const gripping = this.#model.grip / Math.max(speed, 0.1);
    const drifting = this.#drift * DRIFT_TURN * Math.min(speed / 7, 1);
    return (way < -0.5 || (way < 0 && speed < 3) ? -1 : 1) * (Math.min(rolling, gripping, 2.4) + drifting);
  }

  /**
   * Returns the speed ahead after one step of the engine, the hill and the brakes.
   * @param {number} ahead
   * @param {number} speed
   * @param {Pedals} pedals
   * @param {number} traction
   * @param {number} slope
   * @param {number} seconds
   */
  #drive(ahead, speed, { throttle, handbrake, stop }, traction, slope, seconds) {
    const { maxSpeed, acceleration, grip } = this.#model;
    const against = throttle * ahead < 0 && Math.abs(ahead) > 0.05;
    this.#sinceBraking = against && speed > 3 ? 0 : this.#sinceBraking + (against ? 0 : seconds);
    const footbrake = stop || against || (throttle < 0 && this.#sinceBraking < GEAR_CHANGE);
    this.braking = footbrake || handbrake;

    /** @type {(from: number, rate: number) => number} */
    const slow = (from, rate) => from - clamp(from, -rate * seconds, rate * seconds);
    if (footbrake) return slow(ahead, Math.max(grip, acceleration) * traction * (stop ? 1 : Math.abs(throttle)));
    if (handbrake && (throttle <= 0 || speed < 5)) return slow(ahead, 0.5 * grip * traction);

    // A hill takes less than it would in life, so that every engine climbs whatever its tyres hold.
    const hill = -slope * Math.min(7, acceleration) * seconds;
    if (throttle === 0) return Math.abs(ahead) < 1 ? slow(ahead, 4) : slow(ahead + hill, 1.6 + 0.05 * speed);
    if (handbrake) return slow(ahead + hill, 0.15 * grip * traction);
    const top = throttle > 0 ? maxSpeed : Math.min(0.4 * maxSpeed, 12);
    if (speed > top + 1e-6) return slow(ahead, Math.min((speed - top) / seconds, 3));
    const pull = throttle * acceleration * (1 - FADE * (speed / top) ** 2) * traction * seconds;
    return ahead + clamp(pull + hill, speed - top - (throttle > 0 ? 1 : 0), top - speed + (throttle < 0 ? 1 : 0));
  }
}
