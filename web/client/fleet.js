// The vehicles in view, and the questions that the rest of the client asks about them.

import { pointOn } from "../physics/build.js";
import { POINT } from "../physics/space.js";
import { addScaled, clamp, distance, dot, length, subtract } from "../physics/vector.js";
import { Vehicle } from "./vehicle.js";

/** @import { Stance } from "../physics/build.js" */
/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Message, Messages, ModelInfo } from "./codec.js" */

/** The server's reach for getting in, beyond half the length, less a margin for a pose that is on its way. */
const reach = 2.5;
/** A walker meets nothing farther than this in one frame. */
const stride = 4;

export class Fleet {
  #interval;
  /** @type {Map<number, ModelInfo>} */
  #models = new Map();
  /** @type {Map<number, Vehicle>} */
  #vehicles = new Map();
  /** The vehicle that each driver in view drives. @type {Map<number, number>} */
  #drivers = new Map();
  /** The server's clock minus ours. */
  #offset = 0;
  /** @type {{space: Space, now: number} | undefined} */
  #lastFrame;

  /** @param {number} interval between the server's steps, in milliseconds */
  constructor(interval) {
    this.#interval = interval;
  }

  get vehicles() {
    return [...this.#vehicles.values()];
  }

  /** @param {number} id */
  get(id) {
    return this.#vehicles.get(id);
  }

  /**
   * Takes Models, Vehicle, Gone, Status and Leave, and ignores the rest.
   * @param {Message} message
   */
  receive(message) {
    if (message.type === "Models") {
      this.#models = new Map(message.list.map((model) => [model.id, model]));
    } else if (message.type === "Vehicle") {
      const model = this.#models.get(message.model);
      if (!model) return;
      const vehicle = this.#vehicles.get(message.id) ?? new Vehicle(message, model);
      vehicle.describe(message, model);
      this.#vehicles.set(message.id, vehicle);
    } else if (message.type === "Gone") {
      this.#vehicles.delete(message.id);
    } else if (message.type === "Status" && message.vehicle !== 0 && message.seat === 0) {
      this.#drivers.set(message.player, message.vehicle);
    } else if (message.type === "Status" || message.type === "Leave") {
      this.#drivers.delete(message.player);
    }
  }

  /**
   * @param {Pick<Messages["Snapshot"], "time" | "vehicles">} snapshot
   * @param {number} time of the snapshot, by the same clock as now
   * @param {number} now
   */
  record(snapshot, time, now) {
    this.#offset = snapshot.time - time;
    for (const { vehicle, epoch, age, pose } of snapshot.vehicles) {
      const sample = { time: time - age, stamp: snapshot.time - age, epoch, pose };
      this.#vehicles.get(vehicle)?.record(sample, now, this.#interval);
    }
  }

  /**
   * Moves every vehicle to where it is drawn now. Call it once a frame, before the Ride's advance.
   * @param {Space} space
   * @param {number} now
   */
  advance(space, now) {
    const last = this.#lastFrame ?? { space, now };
    this.#lastFrame = { space, now };
    const driven = new Set(this.#drivers.values());
    for (const vehicle of this.#vehicles.values()) {
      if (space !== last.space) vehicle.unsettle();
      vehicle.driven = driven.has(vehicle.id);
      vehicle.advance(space, now, (now + this.#offset) >>> 0, Math.max(now - last.now, 0) / 1000);
    }
  }

  /**
   * Returns where an occupant's feet are, and how they are turned.
   * @param {number} id
   * @param {number} seat
   * @returns {Stance | undefined}
   */
  seat(id, seat) {
    const vehicle = this.#vehicles.get(id);
    if (!vehicle) return undefined;
    const { yaw, pitch, roll } = vehicle.pose;
    return { position: pointOn(vehicle.pose, vehicle.model.seats[seat] ?? [0, 0, 0]), yaw, pitch, roll };
  }

  /**
   * Returns those of which any part may be within a range.
   * @param {Vec3} position
   * @param {number} range
   * @param {number} [except]
   */
  near(position, range, except) {
    return this.vehicles.filter(
      ({ id, model, pose }) => id !== except && distance(pose.position, position) < range + length(model.size),
    );
  }

  /**
   * Returns what a walker there may bump into.
   * @param {Vec3} position
   * @param {number} [except]
   */
  solidsNear(position, except) {
    return this.near(position, stride, except).map(({ solid }) => solid);
  }

  /**
   * Finds the first vehicle along a path, as it is drawn.
   * @param {Vec3} origin
   * @param {Vec3} path
   * @param {number} [except]
   */
  trace(origin, path, except) {
    let first = null;
    for (const vehicle of this.#vehicles.values()) {
      const { id, model, pose, seen } = vehicle;
      const share = clamp(dot(subtract(pose.position, origin), path) / (dot(path, path) || 1), 0, 1);
      if (id === except || distance(addScaled(origin, path, share), pose.position) > length(model.size)) continue;
      const hit = vehicle.solid.sweep(POINT, origin, path);
      if (hit && (!first || hit.fraction < first.fraction)) {
        first = { vehicle: id, fraction: hit.fraction, normal: hit.normal, seen };
      }
    }
    return first;
  }

  /**
   * Returns the nearest vehicle that someone standing there could ask to get into.
   * @param {Vec3} position
   */
  boardable(position) {
    /** @type {(vehicle: Vehicle) => number} */
    const gap = ({ model, pose }) => distance(pose.position, position) - model.size[1] / 2;
    const open = this.vehicles.filter((vehicle) => vehicle.health > 0 && !vehicle.locked && gap(vehicle) < reach);
    return open.sort((a, b) => gap(a) - gap(b)).at(0);
  }
}
