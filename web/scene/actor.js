// How one player looks and moves. All animation is worked out from the poses, so none travels on the wire.

import { POINT } from "../physics/space.js";
import { clamp, ease, groundDistance, raise } from "../physics/vector.js";
import { linearColor, wireColor } from "./gl.js";

/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Pose } from "./stage.js" */

/** The bits of a pose's flags. */
export const AIRBORNE = 1;
export const SPRINTING = 2;

/** Place, upper joints, lower joints, posture, and the colours of shirt, skin and hair. */
export const ACTOR_LAYOUT = [4, 4, 4, 4, 3, 3, 3];

// The lengths share no factor, so 660 ids in a row all look different.
const SHIRTS = "#f2b134 #e8503f #2f8fe0 #35b36b #9b62d9 #ff8a3d #1fbfc0 #f06fae #a5cf3c #5263e0 #f4efe4".split(" ");
const SKINS = ["#f7cfa8", "#e0a878", "#8d5a3b", "#f2bd9a", "#b97d52"];
const HAIR = "#3b2a22 #d9a441 #1f1c22 #a34d25 #6b4426 #d8d2c8 #2a2530 #c7772f #4d3328 #e8c878 #7a2e2a #33302e".split(
  " ",
);

/** Anything faster is a teleport, and moves no legs. */
const FASTEST = 20;
/** How far feet reach down for the ground, which on slopes and stairs is lower than the rim of the body. */
const FOOT_REACH = 0.42;

/**
 * @typedef {object} Appearance
 * @property {string} [weapon] The look of what is in their hands.
 * @property {boolean} [aiming]
 * @property {boolean} [reloading]
 * @property {boolean} [dead]
 * @property {number} [color] Of the shirt, as on the wire.
 * @property {{vehicle: import("./vehicles.js").DrawnVehicle, index: number} | null} [seat] It overrides the pose's position.
 */

/** @type {(id: number, color?: number) => string} */
export const shirtColor = (id, color = 0) => wireColor(color) ?? SHIRTS[id % SHIRTS.length];

export class Actor {
  #colors;
  /** @type {Pose} */
  #pose;
  /** The height that is drawn. It lags behind steps. */
  #height;
  #speed = 0;
  #climb = 0;
  #air = 0;
  #crouch = 0;
  #stride = 0;
  #time;

  /**
   * @param {number} id
   * @param {Pose} pose
   */
  constructor(id, pose) {
    this.#colors = [shirtColor(id), SKINS[id % SKINS.length], HAIR[id % HAIR.length]].flatMap(linearColor);
    this.#pose = { ...pose };
    this.#height = pose.position[2];
    this.#time = id % 97;
  }

  /** Where the feet are drawn. @returns {Vec3} */
  get position() {
    return [this.#pose.position[0], this.#pose.position[1], this.#height];
  }

  /** Recoils or swings, and returns where the muzzle is. @returns {Vec3} */
  fire() {
    return raise(this.position, 1.1);
  }

  flinch() {}

  /**
   * @param {Pose} pose
   * @param {number} seconds
   * @param {Space | null} space Given for a player who is near enough for their footing to show.
   * @param {Appearance} [_appearance]
   */
  update({ position, yaw, pitch, flags }, seconds, space, _appearance = {}) {
    const before = this.#pose;
    const airborne = (flags & AIRBORNE) !== 0;
    this.#pose = { position: [...position], yaw, pitch, flags };
    this.#time += seconds;
    if (seconds > 0) {
      const speed = groundDistance(position, before.position) / seconds;
      this.#speed = ease(this.#speed, speed > FASTEST ? 0 : speed, 12, seconds);
      this.#climb = ease(this.#climb, clamp((position[2] - before.position[2]) / seconds / 6, -1, 1), 14, seconds);
    }
    this.#stride += (seconds * 2 * Math.PI * this.#speed) / (1.3 + 0.24 * this.#speed);
    this.#crouch = !airborne && before.flags & AIRBORNE ? this.#air : ease(this.#crouch, 0, 9, seconds);
    this.#air = ease(this.#air, airborne ? 1 : 0, 16, seconds);

    const ground = airborne ? null : space?.sweep(POINT, raise(position, 0.05), [0, 0, -FOOT_REACH - 0.05]);
    const wanted = position[2] + (ground ? 0.05 - ground.fraction * (FOOT_REACH + 0.05) : 0);
    this.#height = clamp(ease(this.#height, wanted, airborne ? 60 : 30, seconds), wanted - 0.3, wanted + 0.3);
  }

  /**
   * Writes the attributes of {@link ACTOR_LAYOUT}. A positive angle swings a limb forwards.
   * @param {Float32Array} floats
   * @param {number} start
   */
  write(floats, start) {
    const { position, yaw, pitch } = this.#pose;
    const air = this.#air;
    const moving = clamp(this.#speed / 3, 0, 1) * (1 - air);
    const running = clamp((this.#speed - 4.5) / 3.5, 0, 1) * (1 - air);
    const breath = Math.sin(this.#time * 2) * (1 - moving);
    const crouch = this.#crouch;
    const falling = 0.5 - this.#climb / 2;

    const [left, right] = [1, -1].map((side) => {
      const swing = side * Math.sin(this.#stride);
      const lift = Math.max(0, side * Math.cos(this.#stride + 0.5));
      return {
        hip: swing * (0.65 * moving + 0.3 * running) + 0.15 * moving + air * (0.35 + 0.55 * side) + 0.6 * crouch,
        knee: -lift * (1.05 * moving + 0.6 * running) - 0.15 * moving - air * (1.1 - 0.6 * falling) - 1.2 * crouch,
        shoulder: -swing * (0.65 * moving + 0.4 * running) + 0.03 * breath + air * (0.3 - 0.6 * side),
        elbow: 0.15 + 0.55 * moving + 0.75 * running + 0.6 * air,
      };
    });
    const bounce = (0.035 * moving + 0.04 * running) * (0.2 - Math.cos(2 * this.#stride)) - 0.11 * crouch;
    const lean = 0.07 * moving + 0.2 * running + 0.25 * crouch + 0.012 * breath;
    const nod = clamp(pitch, -0.8, 0.8) * 0.5 + lean * 0.7;
    const spread = 0.08 + 0.015 * breath + air * (0.35 + 0.7 * falling);
    const twist = Math.sin(this.#stride) * 0.16 * moving;

    floats.set([position[0], position[1], this.#height + bounce, yaw], start);
    floats.set([left.hip, right.hip, left.shoulder, right.shoulder], start + 4);
    floats.set([left.knee, right.knee, left.elbow, right.elbow], start + 8);
    floats.set([lean, nod, spread, twist], start + 12);
    floats.set(this.#colors, start + 16);
  }
}
