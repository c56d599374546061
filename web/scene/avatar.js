// The local player on the stage: their body on foot, in a seat or dead, and the camera that goes with each.

import { Flyer } from "../physics/flyer.js";
import { clamp, direction, ease, groundDistance, raise, subtract, wrapAngle } from "../physics/vector.js";
import { Walker } from "../physics/walker.js";
import { Actor } from "./actor.js";
import { AIMING, AIRBORNE, SPRINTING } from "./flags.js";
import { facing } from "./transform.js";

/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { OrbitCamera, Stance } from "./camera.js" */
/** @import { Controls, Pose } from "./stage.js" */
/** @import { View } from "./matrix.js" */

/**
 * What the rest of the client knows of the player in a frame.
 * @typedef {object} Self
 * @property {import("./actor.js").Appearance} [appearance]
 * @property {Stance} [stance]
 * @property {boolean} [facesAim] The body faces where the camera does, and strafes.
 * @property {boolean} [frozen]
 * @property {boolean} [flying] The player moves freely, and sees from their own eyes.
 * @property {Vec3} [killer] Where the camera of a dead player turns.
 * @property {{view?: View, seat?: {position: Vec3, yaw: number}}} [ride] Stands in for the walker. A driver's has a view.
 * @property {Parameters<Walker["advance"]>[3]} [obstacles] What is solid besides the map.
 */

/** With the camera nearer than this, the player would fill the screen and is not drawn. */
const CLOSEST_BOOM = 0.75;
/** The share of walking speed that is left while looking down the sights. */
const AIMING_PACE = 0.65;
/** A passenger's camera follows a point this far below the roof, from this many times as far as on foot. */
const BELOW_ROOF = 0.9;
const PASSENGER_REACH = 1.6;
const EYE_HEIGHT = 1.65;

export class Avatar {
  #camera;
  #walker;
  /** Stands in for the walker in flight. @type {Flyer | undefined} */
  #flyer;
  /** @type {Self} */
  #self = {};
  /** The way the player's seat faced in the last frame. @type {number | undefined} */
  #seatYaw;
  /** A dead player who looks around takes the camera off their killer. */
  #looked = 0;

  /**
   * @param {number} id
   * @param {Pose} pose
   * @param {OrbitCamera} camera
   */
  constructor(id, pose, camera) {
    this.actor = new Actor(id, pose);
    this.#camera = camera;
    this.#walker = new Walker(pose.position, pose.yaw);
  }

  /**
   * Puts the body elsewhere within a life.
   * @param {Pose} pose
   */
  moveTo({ position, yaw }) {
    this.#walker = new Walker(position, yaw);
    this.#flyer = undefined;
    this.#self = {};
    this.#seatYaw = undefined;
  }

  /** @returns {Pose} */
  get pose() {
    const { ride, facesAim } = this.#self;
    const aiming = facesAim ? AIMING : 0;
    const { yaw: looking, pitch } = this.#camera;
    if (ride?.seat) return { position: ride.seat.position, yaw: wrapAngle(looking), pitch, flags: aiming };
    if (this.#flyer) return { position: this.#flyer.position, yaw: wrapAngle(looking), pitch, flags: AIRBORNE };
    const { position, yaw, airborne, sprinting } = this.#walker;
    const flags = (airborne ? AIRBORNE : 0) | (sprinting ? SPRINTING : 0) | aiming;
    return { position, yaw, pitch, flags };
  }

  get visible() {
    if (this.#flyer) return false;
    return this.#self.ride?.view !== undefined || this.#camera.boom > CLOSEST_BOOM;
  }

  /**
   * Moves the player, and returns what they see.
   * @param {Space} space
   * @param {number} seconds
   * @param {Controls} controls
   * @param {Self} self
   * @returns {View}
   */
  advance(space, seconds, controls, self) {
    const { ride, appearance, stance } = self;
    const camera = this.#camera;
    const flying = self.flying && !appearance?.dead;
    if (this.#flyer && !flying) this.moveTo(this.pose);
    this.#self = self;
    if (flying) return this.#fly(controls, seconds);
    if (!ride?.view) camera.turn(controls);
    if (appearance?.dead) this.#mourn(controls, seconds);
    else if (ride) this.#sit(ride);
    else this.#walk(space, controls, seconds);
    const { pose } = this;
    this.actor.update(pose, seconds, space, appearance);
    if (ride?.view) return ride.view;
    if (appearance?.seat) {
      const { model, pose: vehicle } = appearance.seat.vehicle;
      const position = raise(pose.position, vehicle.position[2] + model.size[2] - BELOW_ROOF - pose.position[2]);
      return camera.follow(space, { position, sprinting: false, stance, reach: PASSENGER_REACH }, seconds);
    }
    const sprinting = this.#walker.sprinting && !appearance?.dead;
    return camera.follow(
      space,
      { position: pose.position, sprinting, stance: appearance?.dead ? "dead" : stance },
      seconds,
    );
  }

  /**
   * @param {Controls & {sink?: boolean}} controls
   * @param {number} seconds
   * @returns {View}
   */
  #fly(controls, seconds) {
    const camera = this.#camera;
    camera.turnFreely(controls);
    this.#flyer ??= new Flyer(this.#walker.position);
    if (!this.#self.frozen) this.#flyer.advance(camera, controls, seconds);
    const eye = raise(this.#flyer.position, EYE_HEIGHT);
    return { eye, forward: direction(camera.yaw, camera.pitch), fieldOfView: 1.1, near: 0.2 };
  }

  /** @param {NonNullable<Self["ride"]>} ride */
  #sit({ view, seat }) {
    if (!seat) return;
    // A driver who gets out goes on looking the same way. A passenger turns with the vehicle, except to hold an aim.
    if (view) this.#camera.goBehind({ position: seat.position, yaw: facing(view.forward).yaw, pitch: 0 });
    else if (!this.#self.facesAim) this.#camera.yaw += wrapAngle(seat.yaw - (this.#seatYaw ?? seat.yaw));
    this.#seatYaw = seat.yaw;
  }

  /**
   * @param {Space} space
   * @param {Controls} controls
   * @param {number} seconds
   */
  #walk(space, { forward, right, jump, sprint }, seconds) {
    const { stance, facesAim, frozen, obstacles } = this.#self;
    const { yaw } = this.#camera;
    if (frozen) return;
    const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
    const way = { x: right * cos - forward * sin, y: right * sin + forward * cos };
    const pace = stance === "aiming" || stance === "scoped" ? AIMING_PACE : 1;
    const intent = { ...way, pace, jump, sprint: sprint && !facesAim, face: facesAim ? yaw : undefined };
    this.#walker.advance(space, intent, seconds, obstacles);
  }

  /**
   * Turns the camera to look over the body at its killer, or else slowly round it.
   * @param {Controls} controls
   * @param {number} seconds
   */
  #mourn({ lookX, lookY }, seconds) {
    // What is left of the movement of a fight does not count.
    this.#looked = ease(this.#looked, 0, this.#looked > 1 ? 0 : 1.5, seconds) + Math.abs(lookX) + Math.abs(lookY);
    if (this.#looked > 1) return;
    const camera = this.#camera;
    const { killer } = this.#self;
    const { position } = this.#walker;
    const seen = killer && groundDistance(killer, position) > 1 && facing(subtract(raise(killer, 1), position));
    camera.yaw += seen ? ease(0, wrapAngle(seen.yaw - camera.yaw), 3, seconds) : 0.2 * seconds;
    camera.pitch = ease(camera.pitch, seen ? clamp(seen.pitch - 0.2, -0.7, 0.1) : -0.4, 2, seconds);
  }
}
