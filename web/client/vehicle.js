// One vehicle in view, as it is drawn and heard now: played back a little in the past while another player drives it,
// let down onto the ground while nobody does, and where the Ride puts it while this player does.

import { solidOf } from "../physics/build.js";
import { Parking } from "../physics/parking.js";
import {
  addScaled,
  clamp,
  direction,
  distance,
  dot,
  ease,
  length,
  scale,
  subtract,
  wrapAngle,
} from "../physics/vector.js";
import { BRAKING, HORN, SKIDDING } from "../scene/flags.js";
import { Gearbox } from "./gearbox.js";
import { Track } from "./track.js";

/** @import { Solid } from "../physics/solid.js" */
/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Messages, ModelInfo, VehiclePose } from "./codec.js" */

/** One whose track plays slower than this is late, if it goes fast enough for that to matter. */
const lateTempo = 0.88;
const lateSpeed = 5;

/** What the driver's own client knows, and others work out. @typedef {{throttle: number, skid: number, free: boolean}} Effort */

export class Vehicle {
  /** @type {Track<VehiclePose> | undefined} */
  #track;
  /** @type {Parking | undefined} */
  #parking;
  #gearbox = new Gearbox();
  /** @type {{pose: VehiclePose, solid: Solid} | undefined} */
  #box;
  #epoch;
  /** The newest pose that the server gave. */
  #latest;
  /** Whether this client's Ride moved it in the last frame. */
  #ours = false;
  /** How fast its track has been playing. */
  #tempo = 1;

  color = 0;
  /** The share that is left. A wreck has none. */
  health = 1;
  locked = false;
  driven = false;
  /** @type {Vec3} */
  velocity = [0, 0, 0];
  /** Along its nose, and so below 0 in reverse. */
  speed = 0;
  /** The moment of its pose, by the server's clock. */
  seen = 0;
  /** For sound, each from 0 to 1. */
  revs = 0;
  load = 0;
  skid = 0;
  horn = false;

  /**
   * @param {Messages["Vehicle"]} message
   * @param {ModelInfo} model
   */
  constructor({ id, epoch, pose }, model) {
    this.id = id;
    this.model = model;
    this.#epoch = epoch;
    this.#latest = pose;
    this.pose = pose;
  }

  /** Whether it is drawn where it has settled, which may be below the server's pose. */
  get parked() {
    return this.#parking !== undefined;
  }

  /** Whether it only seems to have slowed, because its driver's poses are late. Nobody should crash into that. */
  get late() {
    return this.#track !== undefined && this.#tempo < lateTempo && length(this.velocity) > lateSpeed;
  }

  /** Its box, which stops walkers and shots. */
  get solid() {
    if (this.#box?.pose !== this.pose) this.#box = { pose: this.pose, solid: solidOf(this.model, this.pose) };
    return this.#box.solid;
  }

  /**
   * @param {Messages["Vehicle"]} message
   * @param {ModelInfo} model
   */
  describe({ color, health, locked, epoch, pose }, model) {
    Object.assign(this, { model, color, locked, health: clamp(health / Math.max(model.health, 1), 0, 1) });
    if (epoch !== this.#epoch) this.#track = undefined;
    // News of its health or its lock must not make it drop again.
    if (epoch !== this.#epoch || distance(pose.position, this.#latest.position) > 0.01) this.#parking = undefined;
    this.#epoch = epoch;
    this.#latest = pose;
  }

  /**
   * @param {import("./track.js").Sample<VehiclePose>} sample
   * @param {number} now
   * @param {number} interval
   */
  record(sample, now, interval) {
    if (this.#ours) return;
    if (sample.epoch !== this.#epoch) this.#track = undefined;
    this.#track ??= new Track(interval, blend);
    this.#track.add(sample, now);
    this.#parking = undefined;
    this.#epoch = sample.epoch;
    this.#latest = sample.pose;
  }

  /** Makes it find the ground again. */
  unsettle() {
    this.#parking = undefined;
  }

  /**
   * Puts it where the player has driven it. That holds for one frame.
   * @param {VehiclePose} pose
   * @param {Vec3} velocity
   * @param {Effort} effort
   * @param {number} seconds
   */
  drive(pose, velocity, effort, seconds) {
    this.#ours = true;
    this.#track = this.#parking = undefined;
    this.#latest = pose;
    this.#show(pose, velocity);
    this.#sound(effort, seconds);
  }

  /**
   * @param {Space} space
   * @param {number} now
   * @param {number} serverNow
   * @param {number} seconds
   */
  advance(space, now, serverNow, seconds) {
    if (this.#ours) {
      this.#ours = false;
      return;
    }
    const before = { pose: this.pose, speed: Math.abs(this.speed) };
    const played = this.#track?.at(now);
    if (played && (this.driven || played.pose !== before.pose)) {
      this.#play(played, seconds);
    } else {
      this.#track = undefined;
      this.#parking ??= new Parking(this.model, this.#latest);
      if (!this.driven) this.#parking.advance(space, Math.min(seconds, 0.1));
      const { stance } = this.#parking;
      const still = this.pose.position === stance.position && this.pose.flags === 0;
      this.#show(still ? this.pose : { ...stance, steer: this.#latest.steer, flags: 0 }, [0, 0, 0]);
      this.seen = serverNow;
    }
    const { flags } = this.pose;
    const pulling = !(flags & BRAKING) && Math.abs(this.speed) > Math.max(before.speed - 0.8 * seconds, 0.5);
    this.#sound({ throttle: pulling ? 1 : 0, skid: flags & SKIDDING ? 0.7 : 0, free: false }, seconds);
  }

  /**
   * Shows a pose of its track, and works out how fast it goes. While it is late, it keeps the velocity that it had.
   * @param {{pose: VehiclePose, seen: number}} played
   * @param {number} seconds
   */
  #play({ pose, seen }, seconds) {
    if (seconds === 0) return;
    const wasLate = this.late;
    this.#tempo = ease(this.#tempo, clamp(((seen - this.seen) | 0) / 1000 / seconds, 0, 1.2), 20, seconds);
    this.seen = seen;
    const velocity = scale(subtract(pose.position, this.pose.position), 1 / seconds);
    // Faster than it can go, it was put there.
    const jumped = Math.hypot(velocity[0], velocity[1]) > 2 * this.model.maxSpeed;
    this.#show(pose, wasLate || this.late ? this.velocity : jumped ? [0, 0, 0] : velocity);
  }

  /**
   * @param {VehiclePose} pose
   * @param {Vec3} velocity
   */
  #show(pose, velocity) {
    this.pose = pose;
    this.velocity = velocity;
    this.speed = dot(velocity, direction(pose.yaw, pose.pitch));
    this.horn = (pose.flags & HORN) !== 0;
  }

  /**
   * @param {Effort} effort
   * @param {number} seconds
   */
  #sound({ throttle, skid, free }, seconds) {
    this.#gearbox.advance(Math.abs(this.speed) / this.model.maxSpeed, throttle, free, seconds);
    Object.assign(this, { revs: this.#gearbox.revs, load: this.#gearbox.load, skid });
  }
}

/** @type {(from: VehiclePose, to: VehiclePose, share: number) => VehiclePose} */
function blend(from, to, share) {
  /** @type {(angle: "yaw" | "pitch" | "roll" | "steer") => number} */
  const turn = (angle) => from[angle] + wrapAngle(to[angle] - from[angle]) * share;
  return {
    position: addScaled(from.position, subtract(to.position, from.position), share),
    yaw: turn("yaw"),
    pitch: turn("pitch"),
    roll: turn("roll"),
    steer: turn("steer"),
    flags: share < 0.5 ? from.flags : to.flags,
  };
}
