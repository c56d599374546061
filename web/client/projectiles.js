// Rockets and the like in flight, the player's own and others'. Every client flies them by the same formula.

import { addScaled, distance, normalize, raise, scale, subtract } from "../physics/vector.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { WeaponInfo } from "./codec.js" */

/** @typedef {{player: number, shot: number, weapon: WeaponInfo, origin: Vec3, way: Vec3}} Launch */
/** `flown` is in seconds. @typedef {Launch & {left: number, flown: number, position: Vec3}} Flight */

/** An arc is followed in straight pieces of this many seconds. */
const piece = 0.05;
/** With more in the air, the oldest is forgotten. */
const maxFlights = 128;

/** @type {(launch: Launch, seconds: number) => Vec3} */
const placeAt = ({ weapon, origin, way }, seconds) =>
  raise(addScaled(origin, way, weapon.speed * seconds), (-weapon.gravity * seconds ** 2) / 2);

/** @type {(flight: Flight) => Vec3} */
export const velocityOf = ({ weapon, way, flown }) => raise(scale(way, weapon.speed), -weapon.gravity * flown);

export class Projectiles {
  /** @type {Flight[]} */
  flights = [];

  /**
   * @param {Launch} launch
   * @param {number} now in milliseconds
   */
  launch(launch, now) {
    this.flights = [...this.flights, { ...launch, left: now, flown: 0, position: launch.origin }].slice(-maxFlights);
  }

  /**
   * @param {number} player
   * @param {number} shot
   */
  end(player, shot) {
    this.flights = this.flights.filter((flight) => flight.player !== player || flight.shot !== shot);
  }

  /**
   * Flies each on, and removes and returns those that met something or reached their range.
   * @param {number} now
   * @param {(flight: Flight, way: Vec3, range: number) => import("./trace.js").Impact} ahead traces from its position
   */
  advance(now, ahead) {
    const ended = this.flights.filter((flight) => {
      const lifetime = flight.weapon.range / flight.weapon.speed;
      const due = Math.min(lifetime, (now - flight.left) / 1000);
      while (flight.flown < due) {
        const until = Math.min(due, flight.flown + piece);
        const next = placeAt(flight, until);
        const length = distance(flight.position, next);
        const { end, struck } = ahead(flight, normalize(subtract(next, flight.position)), length);
        flight.flown = struck
          ? flight.flown + ((until - flight.flown) * distance(flight.position, end)) / length
          : until;
        flight.position = end;
        if (struck) return true;
      }
      return due === lifetime;
    });
    this.flights = this.flights.filter((flight) => !ended.includes(flight));
    return ended;
  }
}
