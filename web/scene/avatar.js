// The local player on the stage: their body on foot, in a seat or dead, and the camera that goes with each.

import { clamp, ease, groundDistance, raise, subtract, wrapAngle } from "../physics/vector.js";
import { Walker } from "../physics/walker.js";
import { Actor, AIRBORNE, SPRINTING } from "./actor.js";
import { anglesOf } from "./viewpoint.js";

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
 * @property {Vec3} [killer] Where the camera of a dead player turns.
 * @property {{view: View, pose: Pose}} [ride] Stands in for the walker and its camera.
 * @property {Parameters<Walker["advance"]>[3]} [obstacles] What is solid besides the map.
 */

/** The bit of a pose's flags that says that the weapon is raised. */
export const AIMING = 4;

/** With the camera nearer than this, the player would fill the screen and is not drawn. */
const CLOSEST_BOOM = 0.75;
/** The share of walking speed that is left while looking down the sights. */
const AIMING_PACE = 0.65;

export class Avatar {
  #camera;
  #walker;
  /** @type {Self} */
  #self = {};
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
    this.#self = {};
  }

  /** @returns {Pose} */
  get pose() {
    const { ride, facesAim } = this.#self;
    const aiming = facesAim ? AIMING : 0;
    if (ride) return { ...ride.pose, flags: aiming };
    const { position, yaw, airborne, sprinting } = this.#walker;
    const flags = (airborne ? AIRBORNE : 0) | (sprinting ? SPRINTING : 0) | aiming;
    return { position, yaw, pitch: this.#camera.pitch, flags };
  }

  get visible() {
    return this.#self.ride !== undefined || this.#camera.boom > CLOSEST_BOOM;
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
    if (this.#self.ride && !self.ride) this.moveTo(this.#self.ride.pose);
    this.#self = self;
    const dead = self.appearance?.dead;
    if (!self.ride) this.#camera.turn(controls);
    if (dead) this.#mourn(controls, seconds);
    else if (!self.ride) this.#walk(space, controls, seconds);
    this.actor.update(this.pose, seconds, space, self.appearance);
    if (self.ride) {
      // Getting out, the player goes on looking the same way.
      this.#camera.goBehind({ ...self.ride.pose, yaw: anglesOf(self.ride.view.forward).yaw, pitch: 0 });
      return self.ride.view;
    }
    const { position, sprinting } = this.#walker;
    return this.#camera.follow(space, { position, sprinting: sprinting && !dead, stance: dead ? "dead" : self.stance }, seconds);
  }

  /**
   * @param {Space} space
   * @param {Controls} controls
   * @param {number} seconds
   */
  #walk(space, { forward, right, jump, sprint }, seconds) {
    const { stance, facesAim, frozen = false, obstacles } = this.#self;
    const { yaw } = this.#camera;
    const pace = (stance === "aiming" || stance === "scoped" ? AIMING_PACE : 1) / Math.max(1, Math.hypot(forward, right));
    const [sin, cos] = [Math.sin(yaw) * pace, Math.cos(yaw) * pace];
    const way = { x: right * cos - forward * sin, y: right * sin + forward * cos };
    const intent = { ...way, jump, sprint: sprint && !facesAim, facing: facesAim ? yaw : undefined };
    this.#walker.frozen = frozen;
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
    const seen = killer && groundDistance(killer, position) > 1 && anglesOf(subtract(raise(killer, 1), position));
    camera.yaw += seen ? ease(0, wrapAngle(seen.yaw - camera.yaw), 3, seconds) : 0.2 * seconds;
    camera.pitch = ease(camera.pitch, seen ? clamp(seen.pitch - 0.2, -0.7, 0.1) : -0.4, 2, seconds);
  }
}
