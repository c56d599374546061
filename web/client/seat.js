// Getting in and out of vehicles: which keys to offer, what they ask of the server, and the ride that it grants.

import { Ride } from "./ride.js";

/** @import { Message } from "./codec.js" */
/** @import { Prompt } from "./prompts.js" */

/** In Board, the first seat that is free. */
const anySeat = 255;
/** A knock of this many metres a second is as loud, and shakes as much, as any can. */
const hardestKnock = 20;

export class Seat {
  /** @type {Ride | undefined} */
  ride;
  /** Where the player sits. */
  place = { vehicle: 0, seat: 0 };
  #session;

  /** @param {import("./world.js").Session} session */
  constructor(session) {
    this.#session = session;
  }

  /** @param {Message} message */
  handle(message) {
    const { life, fleet, stage, sound } = this.#session;
    if (message.type === "Teleport") {
      if (message.vehicle !== this.place.vehicle) sound.play("door");
      if (message.vehicle === 0) this.ride = undefined;
      else if (this.ride) this.ride.place(message);
      else this.ride = new Ride(fleet, message);
      this.place = { vehicle: message.vehicle, seat: message.seat };
    } else if (this.ride && (message.type === "Spawn" || !life.alive)) {
      const pose = stage.pose();
      if (life.death && pose) stage.move(pose, true);
      this.ride = undefined;
      this.place = { vehicle: 0, seat: 0 };
    }
  }

  /**
   * Runs the ride or looks for one, and returns what to tell the player.
   * @param {number} seconds
   * @param {import("./world.js").Controls} controls
   * @returns {Prompt[]}
   */
  frame(seconds, controls) {
    const { life, stage, sound, send } = this.#session;
    const { ride } = this;
    if (!ride) return life.alive && !life.frozen && !life.flying ? this.#board(controls.pressed) : [];
    if (controls.pressed.has("board") && !life.frozen) ride.leave();
    ride.advance(stage.space, controls, seconds);
    for (const message of ride.outbox()) send(message);
    if (ride.impact > 2) {
      sound.play("crash", undefined, ride.impact / hardestKnock);
      stage.shake(ride.impact / hardestKnock);
    }
    return [];
  }

  /**
   * @param {Set<string>} pressed
   * @returns {Prompt[]}
   */
  #board(pressed) {
    const { life, others, fleet, stage, send } = this.#session;
    const position = stage.pose()?.position;
    const vehicle = position && fleet.boardable(position);
    if (!vehicle) return [];
    const name = vehicle.model.label || vehicle.model.name;
    const taken = others.seatsTaken(vehicle.id);
    const free = [...vehicle.model.seats.keys()].filter((seat) => !taken.includes(seat));
    if (free.length === 0) return [{ text: `${name}: full` }];

    const back = free.find((seat) => seat > 0);
    const seat = pressed.has("board") ? anySeat : pressed.has("ride") ? back : undefined;
    if (seat !== undefined) send({ type: "Board", life: life.id, vehicle: vehicle.id, seat });
    if (free[0] !== 0) return [{ action: "board", text: `Ride: ${name}` }];
    return [{ action: "board", text: `Drive: ${name}` }, ...(back ? [{ action: "ride", text: "Ride along" }] : [])];
  }
}
