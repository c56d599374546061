// The angles of a figure's joints for each thing that it does. A positive angle swings a limb forwards.

import { clamp, subtract } from "../physics/vector.js";
import { JOINT } from "./figure.js";
import { locate, nest, transformOf } from "./transform.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Transform } from "./transform.js" */
/** @import { WeaponLook } from "./weapons.js" */

/** One side of the body. `sweep` turns the whole arm anticlockwise. @typedef {{hip: number, knee: number, shoulder: number, elbow: number, sweep: number}} Limbs */

/**
 * @typedef {object} Posture
 * @property {Limbs[]} sides Left and right.
 * @property {number} bounce Metres by which the whole body is raised.
 * @property {number} lean
 * @property {number} nod
 * @property {number} spread Of the arms.
 * @property {number} twist Of the chest, anticlockwise.
 * @property {number} gaze Of the head.
 * @property {number} stance Of the legs.
 */

/** From the shoulder to the middle of the hand. */
const ARM = 0.42;

/** @type {(from: number, to: number, share: number) => number} */
export const mix = (from, to, share) => from + (to - from) * share;

/**
 * Standing, walking, running and jumping.
 * @param {{speed: number, stride: number, air: number, climb: number, crouch: number, time: number, stance: number}} gait
 * @param {number} pitch
 * @returns {Posture}
 */
export function afoot({ speed, stride, air, climb, crouch, time, stance }, pitch) {
  const moving = clamp(speed / 3, 0, 1) * (1 - air);
  const running = clamp((speed - 4.5) / 3.5, 0, 1) * (1 - air);
  const breath = Math.sin(time * 2) * (1 - moving);
  const falling = 0.5 - climb / 2;
  const sides = [1, -1].map((side) => {
    const swing = side * Math.sin(stride);
    const lift = Math.max(0, side * Math.cos(stride + 0.5));
    return {
      hip: swing * (0.65 * moving + 0.3 * running) + 0.15 * moving + air * (0.35 + 0.55 * side) + 0.6 * crouch,
      knee: -lift * (1.05 * moving + 0.6 * running) - 0.15 * moving - air * (1.1 - 0.6 * falling) - 1.2 * crouch,
      shoulder: -swing * (0.65 * moving + 0.4 * running) + 0.03 * breath + air * (0.3 - 0.6 * side),
      elbow: 0.15 + 0.55 * moving + 0.75 * running + 0.6 * air,
      sweep: 0,
    };
  });
  const lean = 0.07 * moving + 0.2 * running + 0.25 * crouch + 0.012 * breath;
  return {
    sides,
    bounce: (0.035 * moving + 0.04 * running) * (0.2 - Math.cos(2 * stride)) - 0.11 * crouch,
    lean,
    nod: clamp(pitch, -0.8, 0.8) * 0.5 + lean * 0.7,
    spread: 0.08 + 0.015 * breath + air * (0.35 + 0.7 * falling),
    twist: Math.sin(stride) * 0.16 * moving,
    gaze: 0,
    stance,
  };
}

/**
 * @param {number} gaze How far round the occupant looks.
 * @param {number | null} steer Null for a passenger.
 * @returns {Posture}
 */
export function seated(gaze, steer) {
  const sides = [0, 1].map(() => ({ hip: 1.5, knee: -0.35, shoulder: 0.35, elbow: 0.9, sweep: 0 }));
  const posture = {
    sides,
    bounce: 0,
    lean: -0.06,
    nod: 0,
    spread: 0.03,
    twist: 0,
    gaze: clamp(gaze, -1.1, 1.1),
    stance: 0,
  };
  if (steer === null) return posture;
  const turn = clamp(2 * steer, -1, 1);
  for (const side of [0, 1]) {
    const out = side ? 0.19 : -0.19;
    reach(posture, side, [out * Math.cos(turn), 0.38, JOINT.hip + 0.38 + out * Math.sin(turn)], 1);
  }
  return { ...posture, gaze: 0.5 * turn };
}

/**
 * The knees give way, and the figure ends sprawled on its front.
 * @type {(posture: Posture, fallen: number) => void}
 */
export function collapse(posture, fallen) {
  const buckle = Math.sin(Math.PI * fallen);
  for (const [side, limbs] of posture.sides.entries()) {
    limbs.hip = mix(limbs.hip, side ? 0.1 : 0, fallen) + 0.7 * buckle;
    limbs.knee = mix(limbs.knee, side ? -0.7 : -0.1, fallen) - 1.1 * buckle;
    limbs.shoulder = mix(limbs.shoulder, side ? 2.9 : 0.15, fallen);
    limbs.elbow = mix(limbs.elbow, 0.1, fallen);
  }
  posture.lean = mix(posture.lean, 0, fallen) + 0.4 * buckle;
  posture.nod = mix(posture.nod, 0.1, fallen);
  posture.spread = mix(posture.spread, 0.7, fallen);
  posture.gaze = -0.9 * fallen;
}

/** Where the grip is, at ease and aimed, and how the weapon and the chest are turned. */
const HOLDS = {
  hand: { rest: [0.3, 0.2, 0.8], pitch: -0.7, yaw: 0.05, aimed: [0.17, 0.46, 1.13], twist: 0.35, support: null },
  arms: {
    rest: [0.17, 0.22, 0.88],
    pitch: -0.3,
    yaw: 0.85,
    aimed: [0.22, 0.24, 1.04],
    twist: -0.6,
    support: [-0.03, 0.16, 0.04],
  },
  shoulder: { rest: [0.35, 0.2, 1.08], pitch: 0.35, yaw: 0, aimed: [0.35, 0.18, 1.1], twist: -0.25, support: null },
  swing: { rest: [0.33, 0.26, 0.92], pitch: 1.15, yaw: -0.35, aimed: [0.36, 0.2, 1.08], twist: -0.3, support: null },
};

/** A club's swing: the share of its time, then how far round the body it is, its pitch and its yaw. */
const SWING = [
  [0, 0, 0, 0],
  [0.12, -0.6, -0.5, -0.9],
  [0.34, 0.75, -1.15, 0.4],
  [0.5, 1.15, -1.3, 1],
  [1, 0, 0, 0],
];
const SWING_SECONDS = 0.45;

/**
 * Puts a weapon in a figure's hands, and returns where it is in the figure's own axes.
 * @param {Posture} posture
 * @param {WeaponLook} weapon
 * @param {object} use
 * @param {number} use.aim From 0, at ease, to 1.
 * @param {number} use.yaw Of the aim, from the way that the figure faces.
 * @param {number} use.pitch
 * @param {number} use.fired Seconds since the last shot.
 * @param {number} use.reload From 0 to 1, while it is being reloaded.
 * @param {number} use.time
 * @returns {Transform}
 */
export function wield(posture, weapon, { aim, yaw, pitch, fired, reload, time }) {
  const hold = HOLDS[weapon.hold];
  const swung = weapon.hold === "swing";
  const [round, dip, sweep] = swung ? swingAt(fired / SWING_SECONDS) : [0, 0, 0];
  const recoil = weapon.kick * Math.exp(-fired * 13);
  const level = swung ? 0 : aim;
  const heading = yaw * aim + round;
  posture.lean -= 0.07 * recoil;
  posture.twist = mix(posture.twist * 0.5 + (hold.support ? -0.25 : 0), hold.twist, aim) + heading;
  posture.gaze = mix(posture.gaze, yaw, aim);
  posture.nod -= 0.3 * reload;
  posture.spread = mix(posture.spread, 0.03, hold.support ? 1 : 0.6);

  const [x, y, z] = hold.rest.map((at, i) => mix(at, hold.aimed[i], aim));
  const raised = aim * (clamp(pitch, -1.2, 1.2) + posture.lean);
  const shoulders = transformOf([0, 0, JOINT.shoulder], { yaw: heading, pitch: raised });
  const turn = {
    yaw: hold.yaw * (1 - level) + sweep,
    pitch: hold.pitch * (1 - level) + dip + 0.2 * recoil + 0.8 * reload,
  };
  const held = nest(shoulders, transformOf([x, y - 0.07 * recoil, z - JOINT.shoulder], turn));
  reach(posture, 1, held.position, 1);
  if (hold.support) reach(posture, 0, locate(held, /** @type {Vec3} */ (hold.support)), 1);
  if (reload > 0.01) reach(posture, 0, locate(held, [-0.06, 0.1, -0.1 + 0.09 * Math.sin(time * 11)]), reload);

  const waist = transformOf([0, 0, JOINT.hip], { pitch: -posture.lean });
  return nest(waist, { ...held, position: subtract(held.position, [0, 0, JOINT.hip]) });
}

/** @type {(share: number) => number[]} */
function swingAt(share) {
  const next = SWING.findIndex(([at]) => at > share);
  if (next < 1) return [0, 0, 0];
  const [from, to] = [SWING[next - 1], SWING[next]];
  return [1, 2, 3].map((i) => mix(from[i], to[i], (share - from[0]) / (to[0] - from[0])));
}

/**
 * Bends an arm so that its hand comes to a point, or as near as it can.
 * @param {Posture} posture
 * @param {number} side 0 for the left.
 * @param {Vec3} point In the figure's axes, before it leans.
 * @param {number} share How much of the way to go.
 */
function reach({ sides, twist }, side, point, share) {
  const [sin, cos] = [Math.sin(twist), Math.cos(twist)];
  const x = point[0] * cos + point[1] * sin - (side ? 1 : -1) * JOINT.shoulderWidth;
  const y = point[1] * cos - point[0] * sin;
  const z = point[2] - JOINT.shoulder;
  const bend = Math.acos(Math.min(Math.hypot(x, y, z) / ARM, 1));
  const limbs = sides[side];
  limbs.shoulder = mix(limbs.shoulder, Math.atan2(Math.hypot(x, y), -z) - bend, share);
  limbs.elbow = mix(limbs.elbow, 2 * bend, share);
  limbs.sweep = mix(limbs.sweep, Math.atan2(-x, y), share);
}
