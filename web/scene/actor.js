// How one player looks and moves. All animation is worked out from the poses, so none travels on the wire.

import { POINT } from "../physics/space.js";
import { clamp, ease, groundDistance, raise, subtract, wrapAngle } from "../physics/vector.js";
import { designOf, SEATED_SIZE } from "./designs.js";
import { JOINT } from "./figure.js";
import { AIRBORNE } from "./flags.js";
import { linearColor, wireColor } from "./gl.js";
import { afoot, collapse, mix, seated, wield } from "./posture.js";
import { facing, locate, nest, TRANSFORM_LAYOUT, transformOf, writeTransform } from "./transform.js";
import { chassisOf } from "./vehicles.js";
import { weaponOf } from "./weapons.js";

/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Pose } from "./stage.js" */
/** @import { Models } from "./models.js" */
/** @import { Posture } from "./posture.js" */
/** @import { Transform } from "./transform.js" */
/** @import { DrawnVehicle } from "./vehicles.js" */

/** Transform, upper joints, lower joints, posture, turns, and the colours of shirt, skin and hair. */
export const ACTOR_LAYOUT = [...TRANSFORM_LAYOUT, 4, 4, 4, 4, 3, 3, 3];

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
/** How far a body that died in the air may drop. */
const LONGEST_DROP = 60;
const FALL_SECONDS = 0.6;
/** A weapon stays raised for this long after a shot. */
const READY_SECONDS = 1.2;
/** What a figure flushes with when it is hit. */
const WOUNDED = [1.5, 0.12, 0.08];

/**
 * @typedef {object} Appearance
 * @property {string} [weapon] The look of what is in their hands.
 * @property {boolean} [aiming]
 * @property {boolean} [reloading]
 * @property {boolean} [dead]
 * @property {number} [color] Of the shirt, as on the wire.
 * @property {{vehicle: DrawnVehicle, index: number} | null} [seat] It overrides the pose's position.
 */

/** @type {(id: number, color?: number) => string} */
export const shirtColor = (id, color = 0) => wireColor(color) ?? SHIRTS[id % SHIRTS.length];

export class Actor {
  #id;
  #colors;
  /** @type {Pose} */
  #pose;
  /** Null until the first update. @type {Appearance | null} */
  #appearance = null;
  /** The height that is drawn. It lags behind steps. */
  #height;
  #gait;
  #backwards = false;
  #aim = 0;
  #reload = 0;
  /** Seconds since it last fired, was hit, and died. */
  #since = { fired: Infinity, hit: Infinity, died: 0 };
  /** Worked out when it is first asked for, since most of a crowd is out of sight. @type {{posture: Posture, body: Transform, held: Transform | null} | null} */
  #figure = null;

  /**
   * @param {number} id
   * @param {Pose} pose
   */
  constructor(id, pose) {
    this.#id = id;
    this.#colors = this.#dress(0);
    this.#pose = { ...pose };
    this.#height = pose.position[2];
    this.#gait = { speed: 0, stride: 0, air: 0, climb: 0, crouch: 0, time: id % 97, stance: 0 };
  }

  /** Where the feet are drawn, or would be if a seated figure stood with its head where it is. @returns {Vec3} */
  get position() {
    if (this.#appearance?.seat) return this.#posed().body.position;
    return [this.#pose.position[0], this.#pose.position[1], this.#height];
  }

  /** Recoils or swings, and returns where the muzzle is. @returns {Vec3} */
  fire() {
    const weapon = weaponOf(this.#appearance?.weapon ?? "");
    this.#aim = 1;
    this.#reload = 0;
    this.#since.fired = 0;
    this.#figure = null;
    const { held, body } = this.#posed();
    return held ? locate(held, weapon.muzzle) : locate(body, [0, 0.4, JOINT.shoulder]);
  }

  /** Shows that it was hit. */
  flinch() {
    this.#since.hit = 0;
    this.#figure = null;
  }

  /**
   * @param {Pose} pose
   * @param {number} seconds
   * @param {Space | null} space Given for a player who is near enough for their footing to show.
   * @param {Appearance} [appearance]
   */
  update({ position, yaw, pitch, flags }, seconds, space, appearance = {}) {
    const { aiming, reloading, dead, seat, color = 0 } = appearance;
    const before = this.#pose;
    const since = this.#since;
    if (color !== (this.#appearance?.color ?? 0)) this.#colors = this.#dress(color);
    since.fired += seconds;
    since.hit += seconds;
    // Somebody who comes into view dead does not fall again.
    since.died = !dead ? 0 : this.#appearance ? since.died + seconds : Infinity;
    this.#aim = ease(this.#aim, !reloading && (aiming || since.fired < READY_SECONDS) ? 1 : 0, 14, seconds);
    this.#reload = ease(this.#reload, reloading ? 1 : 0, 12, seconds);
    this.#pose = { position: [...position], yaw, pitch, flags: dead || seat ? 0 : flags };
    this.#appearance = { ...appearance };
    this.#figure = null;
    this.#walk(seat ? this.#pose : before, seconds);

    const airborne = (this.#pose.flags & AIRBORNE) !== 0;
    const reach = (dead ? LONGEST_DROP : FOOT_REACH) + 0.05;
    const ground = airborne || seat ? null : space?.sweep(POINT, raise(position, 0.05), [0, 0, -reach]);
    const floor = position[2] + (ground ? 0.05 - ground.fraction * reach : 0);
    const wanted = dead ? Math.max(floor, position[2] - 10 * since.died ** 2) : floor;
    this.#height = clamp(ease(this.#height, wanted, airborne ? 60 : 30, seconds), wanted - 0.3, wanted + 0.3);
  }

  /**
   * Writes the attributes of {@link ACTOR_LAYOUT}.
   * @param {Float32Array} floats
   * @param {number} start
   * @param {Vec3} origin
   */
  write(floats, start, origin) {
    const { posture, body } = this.#posed();
    const [left, right] = posture.sides;
    const flush = 0.7 * Math.exp(-this.#since.hit * 9);
    writeTransform(floats, start, body, origin);
    floats.set([left.hip, right.hip, left.shoulder, right.shoulder], start + 12);
    floats.set([left.knee, right.knee, left.elbow, right.elbow], start + 16);
    floats.set([posture.lean, posture.nod, posture.spread, posture.twist], start + 20);
    floats.set([left.sweep, right.sweep, posture.stance, posture.gaze], start + 24);
    floats.set(
      flush > 0.01 ? this.#colors.map((value, i) => mix(value, WOUNDED[i % 3], flush)) : this.#colors,
      start + 28,
    );
  }

  /**
   * Adds what is in its hands.
   * @param {Models} models
   */
  showWeapon(models) {
    const { held } = this.#posed();
    if (held) models.add(weaponOf(this.#appearance?.weapon ?? "").model, held);
  }

  /** @param {number} color */
  #dress(color) {
    const id = this.#id;
    return [shirtColor(id, color), SKINS[id % SKINS.length], HAIR[id % HAIR.length]].flatMap(linearColor);
  }

  /**
   * @param {Pose} before
   * @param {number} seconds
   */
  #walk(before, seconds) {
    const { position, yaw, flags } = this.#pose;
    const gait = this.#gait;
    const airborne = (flags & AIRBORNE) !== 0;
    gait.time += seconds;
    if (seconds > 0) {
      const measured = groundDistance(position, before.position) / seconds;
      const speed = measured > FASTEST ? 0 : measured;
      gait.speed = ease(gait.speed, speed, 12, seconds);
      gait.climb = ease(gait.climb, clamp((position[2] - before.position[2]) / seconds / 6, -1, 1), 14, seconds);

      // The legs turn along the way that it goes, and step backwards where that would be too far round.
      const course = speed > 0.5 ? wrapAngle(facing(subtract(position, before.position)).yaw - yaw) : 0;
      if (speed > 0.5) this.#backwards = Math.abs(course) > (this.#backwards ? 1.75 : 2);
      const stance = this.#backwards && speed > 0.5 ? wrapAngle(course + Math.PI) : course;
      gait.stance = ease(gait.stance, clamp(stance, -1.15, 1.15), 12, seconds);
    }
    gait.stride += ((this.#backwards ? -seconds : seconds) * 2 * Math.PI * gait.speed) / (1.3 + 0.24 * gait.speed);
    gait.crouch = !airborne && before.flags & AIRBORNE ? gait.air : ease(gait.crouch, 0, 9, seconds);
    gait.air = ease(gait.air, airborne ? 1 : 0, 16, seconds);
  }

  #posed() {
    if (this.#figure) return this.#figure;
    const { weapon, dead, seat } = this.#appearance ?? {};
    const { posture, body, yaw } = seat ? this.#sit(seat) : this.#stand();
    posture.lean -= 0.25 * Math.exp(-this.#since.hit * 10);
    // In a vehicle a weapon shows only while it is in use.
    const armed = weapon && !dead && (!seat || this.#aim > 0.3);
    const { pitch } = this.#pose;
    const use = { aim: this.#aim, yaw, pitch, fired: this.#since.fired, reload: this.#reload, time: this.#gait.time };
    this.#figure = { posture, body, held: armed ? nest(body, wield(posture, weaponOf(weapon), use)) : null };
    return this.#figure;
  }

  #stand() {
    const { position, yaw, pitch } = this.#pose;
    const posture = afoot(this.#gait, pitch);
    const body = transformOf([position[0], position[1], this.#height + posture.bounce], { yaw });
    if (!this.#appearance?.dead) return { posture, body, yaw: 0 };

    // It ends with its middle where it stood, so that it reaches into walls as little as may be.
    const share = this.#since.died / FALL_SECONDS;
    const fallen = Math.min(share, 1) ** 2;
    const rebound = share > 1 && share < 1.4 ? 0.07 * Math.sin((Math.PI * (share - 1)) / 0.4) : 0;
    collapse(posture, fallen);
    const lying = transformOf([0, -0.8 * fallen, 0.13 * fallen], { pitch: rebound - 1.5 * fallen });
    return { posture, body: nest(body, lying), yaw: 0 };
  }

  /** @param {{vehicle: DrawnVehicle, index: number}} seat */
  #sit({ vehicle, index }) {
    const { hips, unit } = designOf(vehicle.model);
    const size = Math.min(SEATED_SIZE, 1 / unit);
    const yaw = wrapAngle(this.#pose.yaw - vehicle.pose.yaw);
    const posture = seated(yaw, index === 0 ? wrapAngle(vehicle.pose.steer) : null);
    if (this.#appearance?.dead) Object.assign(posture, { lean: 0.5, nod: -0.5 });
    const place = transformOf(raise(hips[index] ?? [0, 0, JOINT.hip], -JOINT.hip * size), {}, size);
    return { posture, body: nest(chassisOf(vehicle), place), yaw };
  }
}
