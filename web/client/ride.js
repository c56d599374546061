// The player in a seat. For a driver it runs the vehicle and the chase camera; for anyone it finds the way out.

import { Chassis } from "../physics/chassis.js";
import { wayOut } from "../physics/doors.js";
import { clamp, groundDistance, length } from "../physics/vector.js";
import { ChaseCamera } from "../scene/chase.js";
import { BRAKING, HORN, SKIDDING } from "../scene/flags.js";

/** @import { Space } from "../physics/space.js" */
/** @import { View } from "../scene/matrix.js" */
/** @import { Messages, VehiclePose } from "./codec.js" */
/** @import { Fleet } from "./fleet.js" */
/** @import { Vehicle } from "./vehicle.js" */

/**
 * @typedef {object} DrivingControls
 * @property {number} forward From -1 to 1.
 * @property {number} right From -1 to 1.
 * @property {boolean} jump The handbrake.
 * @property {boolean} [horn]
 * @property {number} lookX
 * @property {number} lookY
 * @property {number} zoom
 */

/** @typedef {Pick<Messages["Teleport"], "life" | "epoch" | "keepCamera" | "frozen" | "vehicle" | "seat" | "vehiclePose">} Seating */

/** A collision is reported above this speed, and at most once in this many seconds. */
const crashSpeed = 6;
const crashGap = 0.25;
/** The driver gets out below this speed. */
const walkingPace = 1.5;
/** Seconds after which a driver who cannot stop gets out anyway, and after which no answer is taken for a refusal. */
const longestStop = 5;
const longestAnswer = 1;

export class Ride {
  #fleet;
  #seating;
  /** @type {Chassis | undefined} */
  #chassis;
  /** @type {VehiclePose | undefined} */
  #pose;
  /** @type {(Messages["Alight"] | Messages["Crash"])[]} */
  #outbox = [];
  #time = 0;
  #crashedAt = -Infinity;
  /** The hardest collision that waits to be reported. @type {import("../physics/chassis.js").Knock | undefined} */
  #crash;
  /** @type {{since: number, asked: boolean} | undefined} */
  #leaving;

  /** What the driver sees. A passenger has none. @type {View | undefined} */
  view;
  /** The speed of this frame's hardest collision, or 0. */
  impact = 0;

  /**
   * @param {Fleet} fleet
   * @param {Seating} teleport
   */
  constructor(fleet, teleport) {
    this.#fleet = fleet;
    this.#seating = teleport;
    this.camera = new ChaseCamera(teleport.vehiclePose);
  }

  /** The vehicle's id. */
  get vehicle() {
    return this.#seating.vehicle;
  }

  get driving() {
    return this.#seating.seat === 0;
  }

  /** Where the player's feet are and how they are turned, unless the vehicle is not known. */
  get seat() {
    return this.#fleet.seat(this.vehicle, this.#seating.seat);
  }

  /**
   * Starts again from a later Teleport that has a vehicle.
   * @param {Seating} teleport
   */
  place(teleport) {
    if (!teleport.keepCamera) this.camera = new ChaseCamera(teleport.vehiclePose);
    this.#seating = teleport;
    this.#chassis = this.#pose = this.#crash = this.#leaving = this.view = undefined;
  }

  /** Gets out, which a driver does once the brakes have stopped the vehicle. Asking again before then calls it off. */
  leave() {
    if (!this.#leaving) this.#leaving = { since: this.#time, asked: false };
    else if (!this.#leaving.asked) this.#leaving = undefined;
  }

  /**
   * Call it once a frame, after the Fleet's advance.
   * @param {Space} space
   * @param {DrivingControls} controls
   * @param {number} seconds
   */
  advance(space, controls, seconds) {
    this.#time += seconds;
    const vehicle = this.#fleet.get(this.vehicle);
    if (!vehicle) return;
    if (this.driving) {
      this.#drive(space, vehicle, controls, seconds);
      this.camera.turn(controls);
      this.view = this.camera.follow(space, vehicle, seconds);
    }
    this.#getOut(space, vehicle);
  }

  /**
   * Returns the driver's pose as a message, to be sent at the step rate.
   * @param {number} seen
   * @param {number} time
   * @returns {Messages["Drive"] | undefined}
   */
  drive(seen, time) {
    const { life, epoch } = this.#seating;
    return this.#pose && { type: "Drive", life, epoch, pose: this.#pose, seen, time };
  }

  /** Takes the messages that are to be sent at once. */
  outbox() {
    return this.#outbox.splice(0);
  }

  /**
   * @param {Space} space
   * @param {Vehicle} vehicle
   * @param {DrivingControls} controls
   * @param {number} seconds
   */
  #drive(space, vehicle, { forward, right, jump, horn }, seconds) {
    const { frozen, vehiclePose } = this.#seating;
    const stop = this.#leaving !== undefined || vehicle.health === 0;
    const pedals = { throttle: stop ? 0 : clamp(forward, -1, 1), steer: clamp(-right, -1, 1), handbrake: jump, stop };
    // A parked vehicle has settled below the server's pose, and should not leap back up.
    const settled = !frozen && groundDistance(vehicle.pose.position, vehiclePose.position) < 0.001 && vehicle.parked;
    this.#chassis ??= new Chassis(vehicle.model, settled ? vehicle.pose : vehiclePose);
    const chassis = this.#chassis;
    if (frozen) {
      chassis.handling.turnWheel(pedals, 0, seconds);
    } else {
      const range = length(vehicle.model.size) + 4 * vehicle.model.maxSpeed * seconds;
      const others = this.#fleet.near(chassis.stance.position, range, vehicle.id).filter(({ late }) => !late);
      chassis.advance(space, pedals, seconds, others);
    }

    const { steer, braking, skid } = chassis.handling;
    const flags = (braking ? BRAKING : 0) | (skid > 0.3 ? SKIDDING : 0) | (horn ? HORN : 0);
    this.#pose = { ...(frozen ? vehiclePose : chassis.stance), steer, flags };
    const throttle = braking && !jump ? 0 : Math.abs(pedals.throttle);
    vehicle.drive(this.#pose, chassis.velocity, { throttle, skid, free: frozen || chassis.airborne || jump }, seconds);
    this.impact = chassis.knock.speed;
    this.#report(chassis.knock);
  }

  /** @param {import("../physics/chassis.js").Knock} knock */
  #report(knock) {
    if (knock.speed > (this.#crash?.speed ?? crashSpeed)) this.#crash = knock;
    if (!this.#crash || this.#time - this.#crashedAt < crashGap) return;
    const { life, epoch } = this.#seating;
    this.#outbox.push({ type: "Crash", life, epoch, ...this.#crash });
    this.#crash = undefined;
    this.#crashedAt = this.#time;
  }

  /**
   * @param {Space} space
   * @param {Vehicle} vehicle
   */
  #getOut(space, { id, model, pose, velocity }) {
    if (!this.#leaving) return;
    const waited = this.#time - this.#leaving.since;
    if (this.#leaving.asked) {
      if (waited > longestAnswer) this.#leaving = undefined;
      return;
    }
    const moving = length(velocity) > walkingPace || this.#chassis?.airborne;
    if (this.driving && moving && waited < longestStop) return;
    const seat = model.seats[this.#seating.seat] ?? [0, 0, 0];
    const position = wayOut(space, this.#fleet.solidsNear(pose.position, id), model, pose, seat);
    this.#outbox.push({ type: "Alight", life: this.#seating.life, position });
    this.#leaving = { since: this.#time, asked: true };
  }
}
