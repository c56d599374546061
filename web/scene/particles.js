// The kinds of particle. Where one is and how it looks follow from its age alone, so any frame rate draws it alike.

import { addScaled, cross, normalize, scale } from "../physics/vector.js";
import { basis } from "./matrix.js";
import { mix } from "./posture.js";
import { SHAPE } from "./shaders/sprite.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Sprite } from "./sprites.js" */

/**
 * Each pair is at birth and at death.
 * @typedef {object} Kind
 * @property {number} shape
 * @property {number} life Seconds.
 * @property {number[]} size
 * @property {number[][]} colors Spread evenly over its life.
 * @property {number} opacity
 * @property {number} [onset] Seconds over which it fades in.
 * @property {number[]} [glow]
 * @property {number} [drag] The share of its speed that it loses in a second, as a rate.
 * @property {number} [lift] Upward acceleration.
 * @property {number} [stretch] Seconds of its path that it covers.
 */

/**
 * @typedef {object} Particle
 * @property {Kind} kind
 * @property {Vec3} position At birth.
 * @property {Vec3} velocity
 * @property {number} size Multiplies its kind's.
 * @property {number} age
 * @property {number} life
 * @property {number} seed
 * @property {number[]} [color] In place of its kind's.
 * @property {Vec3} [normal] Of the surface that it lies on.
 * @property {Vec3} [along] From its middle to one end.
 */

const LIT = [1, 1];
const YELLOW = [1, 0.72, 0.16];
const ORANGE = [1, 0.26, 0.015];
const RED = [0.6, 0.05, 0.005];
const SOOT = [0.035, 0.032, 0.032];
const { puff, glow, streak, star, ring, patch } = SHAPE;

/** @satisfies {Record<string, Kind>} */
export const KINDS = {
  flash: { shape: star, life: 0.06, size: [1, 0.8], colors: [[1, 0.5, 0.06]], opacity: 1, glow: LIT },
  glare: { shape: glow, life: 0.1, size: [1, 1.2], colors: [[1, 0.5, 0.15]], opacity: 0.8, glow: LIT },
  path: {
    shape: streak,
    life: 1,
    size: [0.018, 0.04],
    colors: [
      [1, 0.6, 0.2],
      [0.7, 0.7, 0.7],
    ],
    opacity: 0.45,
    glow: [1, 0.3],
  },
  spark: {
    shape: streak,
    life: 0.32,
    size: [0.035, 0.018],
    colors: [[1, 0.42, 0.03], ORANGE, RED],
    opacity: 1,
    glow: LIT,
    drag: 2,
    lift: -12,
    stretch: 0.03,
  },
  dust: { shape: puff, life: 0.6, size: [0.1, 0.42], colors: [[0.55, 0.5, 0.43]], opacity: 0.75, drag: 5, lift: 0.3 },
  splash: {
    shape: puff,
    life: 0.35,
    size: [0.09, 0.04],
    colors: [[0.9, 0.03, 0.02], RED],
    opacity: 1,
    glow: [0.5, 0.3],
    drag: 3,
    lift: -8,
  },
  hole: { shape: puff, life: 10, size: [0.07, 0.07], colors: [SOOT], opacity: 0.8 },
  fireball: {
    shape: puff,
    life: 0.75,
    size: [0.35, 1],
    colors: [[1, 0.9, 0.45], [1, 0.5, 0.04], ORANGE, [0.3, 0.04, 0.015], SOOT],
    opacity: 1,
    glow: [1, 0.8],
    drag: 6,
    lift: 5,
  },
  smoke: {
    shape: puff,
    life: 2.2,
    onset: 0.4,
    size: [0.3, 1],
    colors: [SOOT, [0.13, 0.125, 0.125]],
    opacity: 0.75,
    drag: 2.5,
    lift: 1.2,
  },
  steam: { shape: puff, life: 1.3, size: [0.25, 1], colors: [[0.8, 0.8, 0.8]], opacity: 0.45, drag: 2.5, lift: 0.9 },
  exhaust: {
    shape: puff,
    life: 1.2,
    size: [0.2, 0.7],
    colors: [
      [0.9, 0.85, 0.8],
      [0.5, 0.5, 0.5],
    ],
    opacity: 0.6,
    glow: [0.25, 0],
    drag: 3,
    lift: 0.4,
  },
  flame: {
    shape: SHAPE.flame,
    life: 0.65,
    size: [1, 0.4],
    colors: [[1, 0.36, 0.02], ORANGE, [0.85, 0.1, 0.005]],
    opacity: 0.95,
    glow: LIT,
    lift: 3,
  },
  ember: {
    shape: streak,
    life: 1.3,
    size: [0.07, 0.03],
    colors: [[1, 0.42, 0.03], ORANGE, RED],
    opacity: 1,
    glow: LIT,
    drag: 1,
    lift: -9,
    stretch: 0.035,
  },
  wisp: {
    shape: puff,
    life: 2,
    size: [0.1, 1],
    colors: [
      [0.09, 0.05, 0.035],
      [0.13, 0.125, 0.125],
    ],
    opacity: 0.45,
    drag: 1,
    lift: 0.8,
  },
  cinder: {
    shape: streak,
    life: 1.2,
    size: [0.025, 0.012],
    colors: [YELLOW, ORANGE],
    opacity: 1,
    glow: LIT,
    lift: 1,
    stretch: 0.025,
  },
  shock: { shape: ring, life: 0.4, size: [0.1, 1], colors: [[1, 0.85, 0.6]], opacity: 0.7, glow: [1, 0.4] },
  twinkle: { shape: star, life: 0.65, size: [0.28, 0.08], colors: [YELLOW], opacity: 1, glow: LIT, drag: 4, lift: 2 },
  skid: { shape: patch, life: 9, size: [1, 1], colors: [[0.01, 0.01, 0.01]], opacity: 0.45 },
};

/** @type {(particle: Particle) => Sprite} */
export function spriteOf({ kind, position, velocity, size, age, life, seed, color, normal, along }) {
  const { shape, colors, glow = [0, 0], drag = 0, lift = 0, onset, stretch } = kind;
  const share = Math.min(age / life, 1);
  const slowed = Math.exp(-drag * age);
  const at = addScaled(position, velocity, drag > 0 ? (1 - slowed) / drag : age);
  at[2] += (lift * age * age) / 2;
  const step = share * (colors.length - 1);
  const [from, to] = [colors[Math.floor(step)], colors[Math.ceil(step)]];
  /** @type {Sprite} */
  const sprite = {
    shape,
    position: at,
    size: size * mix(kind.size[0], kind.size[1], 1 - (1 - share) ** 2),
    color: color ?? from.map((value, i) => mix(value, to[i], step % 1)),
    opacity: kind.opacity * Math.min((1 - share) * (kind.opacity > 0.9 ? 3.5 : 1.4), 1),
    glow: mix(glow[0], glow[1], share),
    seed: shape === patch ? 0.01 : seed + age,
    spin: shape === star ? seed : 0,
    along,
  };
  if (onset) sprite.opacity *= Math.min(age / onset, 1) ** 2;
  if (stretch) sprite.along = scale(addScaled([0, 0, lift * age], velocity, slowed), stretch);
  if (shape === SHAPE.flame) {
    sprite.size *= Math.min(0.3 + share * 5, 1);
    sprite.along = [0, 0, 1.7 * sprite.size];
    sprite.seed = seed - 9 * age;
    at[2] += 1.3 * sprite.size;
  }
  if (normal) {
    const { right, up } = basis(normal);
    sprite.along = along ?? scale(up, sprite.size);
    sprite.across = scale(along ? normalize(cross(along, normal)) : right, sprite.size);
  }
  return sprite;
}

/** A bounded set of particles. When it is full, each new one takes the place of the oldest. */
export class Pool {
  #most;
  /** @type {Particle[]} */
  #particles = [];
  /** How many at the end have not been drawn yet. They do not age until then, so that a slow frame misses no flash. */
  #fresh = 0;

  /** @param {number} most */
  constructor(most) {
    this.#most = most;
  }

  /** @returns {readonly Particle[]} */
  get all() {
    return this.#particles;
  }

  /**
   * @param {Kind} kind
   * @param {Vec3} position
   * @param {Partial<Particle>} [more]
   */
  emit(kind, position, more) {
    const life = kind.life * (0.75 + 0.5 * Math.random());
    const seed = 2 * Math.PI * Math.random();
    this.#particles.push({ kind, position, velocity: [0, 0, 0], size: 1, age: 0, life, seed, ...more });
    if (this.#particles.length > this.#most) this.#particles.shift();
    this.#fresh++;
  }

  /** @param {number} seconds */
  advance(seconds) {
    const old = this.#particles.length - this.#fresh;
    this.#fresh = 0;
    for (let i = 0; i < old; i++) this.#particles[i].age += seconds;
    if (old > 0) this.#particles = this.#particles.filter(({ age, life }) => age < life);
  }

  clear() {
    this.#particles = [];
  }
}
