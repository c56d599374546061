// What happens for a moment: shots, impacts, explosions, and the smoke of rockets and vehicles.
// It holds nothing on the GPU, so it outlives a lost context.

import { add, addScaled, clamp, distance, dot, normalize, raise, scale, subtract, UP } from "../physics/vector.js";
import { designOf } from "./designs.js";
import { SKIDDING } from "./flags.js";
import { linearColor, wireColor } from "./gl.js";
import { KINDS, Pool, spriteOf } from "./particles.js";
import { SHAPE } from "./shaders/sprite.js";
import { facing, locate, transformOf } from "./transform.js";
import { chassisOf } from "./vehicles.js";
import { ROCKET, weaponOf } from "./weapons.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Light } from "./lights.js" */
/** @import { Showing } from "./showing.js" */
/** @import { DrawnVehicle } from "./vehicles.js" */

/** @typedef {{id: number | string, position: Vec3, velocity: Vec3}} Projectile */

/** Past each of these limits the oldest goes. Marks have a pool of their own, so that a fight does not wipe them. */
const MOST = { particles: 1200, marks: 400, tracers: 128, lights: 8 };

const TRACER_SPEED = 260;
const TRACER_LENGTH = 9;
/** Metres between the puffs of a rocket's trail, and the most that one frame adds. */
const TRAIL_STEP = 0.3;
const MOST_TRAIL_STEPS = 24;
/** A trail starts this far along, or it would wreathe the shooter's head. */
const TRAIL_START = 2;
/** Vehicles smoke this many times a second. */
const PUFF_RATE = 14;
/** A wheel that moved farther than this between two puffs was teleported. */
const LONGEST_SKID = 8;

/** A random vector no longer than a length. @type {(most: number) => Vec3} */
function scatter(most) {
  const way = normalize([Math.random() - 0.5, Math.random() - 0.5, Math.random() - 0.5]);
  return scale(way, most * (0.35 + 0.65 * Math.random()));
}

export class Effects {
  /** Those in flight. Their owner moves them and replaces the list. @type {Projectile[]} */
  projectiles = [];
  #particles = new Pool(MOST.particles);
  #marks = new Pool(MOST.marks);
  /** `age` is null until it has been drawn. @type {{origin: Vec3, way: Vec3, length: number, age: number | null}[]} */
  #tracers = [];
  /** @type {(Light & {life: number, age: number | null})[]} */
  #lights = [];
  /** Where each projectile's trail ends. @type {Map<number | string, Vec3>} */
  #trails = new Map();
  /** Where the rear wheels of each skidding vehicle last were. @type {Map<number, Vec3[]>} */
  #skids = new Map();
  #sincePuff = 0;

  /**
   * A muzzle flash, and a tracer to each end. A launcher has no tracers, and a club shows nothing.
   * @param {Vec3} origin The muzzle.
   * @param {Vec3[]} ends
   * @param {string} look
   */
  shot(origin, ends, look) {
    const { flash, trail } = weaponOf(look);
    if (flash === 0) return;
    const way = normalize(subtract(ends[0] ?? origin, origin));
    const tip = addScaled(origin, way, 0.4 * flash);
    this.#particles.emit(KINDS.glare, tip, { size: 2.2 * flash });
    this.#particles.emit(KINDS.flash, tip, { size: flash });
    this.#particles.emit(KINDS.flash, addScaled(tip, way, 0.7 * flash), { size: 0.65 * flash });
    this.#particles.emit(KINDS.steam, tip, { size: 0.7 * flash, life: 0.5, velocity: scale(way, 2) });
    this.#flare(tip, [2.6, 1.6, 0.6], 7, 0.07);
    for (const end of trail > 0 ? ends : []) {
      const path = subtract(end, origin);
      const length = distance(end, origin);
      if (length < 0.01) continue;
      this.#particles.emit(KINDS.path, addScaled(origin, path, 0.5), { along: scale(path, 0.5), life: trail });
      this.#tracers.push({ origin, way: normalize(path), length, age: null });
    }
    this.#tracers = this.#tracers.slice(-MOST.tracers);
  }

  /**
   * @param {Vec3} point
   * @param {"world" | "player" | "vehicle"} kind
   * @param {Vec3} [normal] Of the surface. With it, a shot leaves a hole in the world.
   */
  impact(point, kind, normal) {
    const out = normal ?? UP;
    /** @type {(particle: keyof typeof KINDS, count: number, speed: number) => void} */
    const spray = (particle, count, speed) => {
      for (let i = 0; i < count; i++) {
        this.#particles.emit(KINDS[particle], point, { velocity: addScaled(scatter(speed), out, 0.7 * speed) });
      }
    };
    this.#particles.emit(KINDS.flash, point, { size: kind === "world" ? 0.14 : 0.26 });
    if (kind === "player") spray("splash", 7, 2.6);
    else spray("spark", kind === "vehicle" ? 8 : 3, 5);
    if (kind !== "world") return;
    spray("dust", 2, 1.3);
    if (normal) this.#marks.emit(KINDS.hole, point, { normal });
  }

  /**
   * @param {Vec3} position
   * @param {number} radius Of the harm that it does.
   */
  explosion(position, radius) {
    const size = clamp(radius, 0.5, 60);
    /** @type {(particle: keyof typeof KINDS, count: number, speed: number, share: number) => void} */
    const burst = (particle, count, speed, share) => {
      for (let i = 0; i < count; i++) {
        const [x, y, z] = scatter(speed * size);
        const more = { size: share * (0.7 + 0.6 * Math.random()), velocity: /** @type {Vec3} */ ([x, y, Math.abs(z)]) };
        this.#particles.emit(KINDS[particle], addScaled(position, more.velocity, 0.04), more);
      }
    };
    burst("smoke", 14, 1.7, 0.4 * size);
    burst("fireball", 22, 3.8, 0.33 * size);
    burst("ember", 22, 3.2, 1.3);
    this.#particles.emit(KINDS.shock, raise(position, 0.15), { size: 1.2 * size, normal: UP });
    this.#particles.emit(KINDS.flash, position, { size: 0.7 * size, life: 0.1 });
    this.#particles.emit(KINDS.glare, raise(position, 0.15 * size), { size: 1.1 * size, life: 0.35 });
    this.#flare(raise(position, 1), [7, 3.2, 0.9], 4 * size, 0.6);
  }

  /**
   * Where a pickup was taken, or somebody appeared.
   * @param {Vec3} position On the ground.
   * @param {number} [color] As on the wire.
   */
  sparkle(position, color = 0) {
    const tint = linearColor(wireColor(color) ?? "#ffd24a");
    const middle = raise(position, 0.9);
    for (let i = 0; i < 14; i++) this.#particles.emit(KINDS.twinkle, middle, { velocity: scatter(6), color: tint });
    this.#particles.emit(KINDS.shock, raise(position, 0.05), { size: 1.3, normal: UP, color: tint });
    this.#particles.emit(KINDS.glare, middle, { size: 1.1, life: 0.3, color: tint });
  }

  /**
   * Comes once in each frame, before it is drawn.
   * @param {number} seconds
   * @param {DrawnVehicle[]} [vehicles] The damaged ones smoke, and those that skid leave marks.
   */
  advance(seconds, vehicles = []) {
    this.#trail();
    this.#sincePuff += seconds;
    if (this.#sincePuff >= 1 / PUFF_RATE) {
      this.#sincePuff %= 1 / PUFF_RATE;
      for (const vehicle of vehicles) if (vehicle.health < 0.5) this.#smoulder(vehicle);
      const skidding = vehicles.filter(({ pose, driven, health }) => driven && health > 0 && pose.flags & SKIDDING);
      this.#skids = new Map(skidding.map((vehicle) => [vehicle.id, this.#skid(vehicle)]));
    }
    this.#particles.advance(seconds);
    this.#marks.advance(seconds);
    for (const brief of [...this.#tracers, ...this.#lights]) brief.age = brief.age === null ? 0 : brief.age + seconds;
    this.#tracers = this.#tracers.filter(({ age, length }) => (age ?? 0) * TRACER_SPEED < length);
    this.#lights = this.#lights.filter(({ age, life }) => (age ?? 0) < life);
  }

  /** Forgets everything, as for a new map. */
  clear() {
    this.#particles.clear();
    this.#marks.clear();
    this.#skids.clear();
    this.projectiles = [];
    this.#tracers = [];
    this.#lights = [];
  }

  /** @param {Showing} showing */
  show({ sprites, models, lights }) {
    for (const pool of [this.#marks, this.#particles]) for (const particle of pool.all) sprites.add(spriteOf(particle));
    for (const { origin, way, length, age } of this.#tracers) {
      const tail = (age ?? 0) * TRACER_SPEED;
      const half = Math.min(TRACER_LENGTH, length - tail) / 2;
      const place = { position: addScaled(origin, way, tail + half), along: scale(way, half) };
      sprites.add({ shape: SHAPE.streak, ...place, size: 0.05, color: [1, 0.36, 0.02], opacity: 1, glow: 1 });
    }
    for (const { position, velocity } of this.projectiles) {
      const rocket = transformOf(position, facing(velocity), 1.25);
      const jet = { position: locate(rocket, [0, -0.45, 0]), color: [1, 0.42, 0.05], opacity: 1, glow: 1 };
      models.add(ROCKET, rocket);
      sprites.add({ ...jet, shape: SHAPE.glow, size: 1 });
      sprites.add({ ...jet, shape: SHAPE.star, size: 0.42, spin: 7 * (position[0] + position[1]) });
      lights.push({ position: jet.position, color: [2.2, 1, 0.3], radius: 9 });
    }
    for (const { position, color, radius, age, life } of this.#lights) {
      lights.push({ position, radius, color: scale(color, 1 - (age ?? 0) / life) });
    }
  }

  /** @type {(position: Vec3, color: Vec3, radius: number, life: number) => void} */
  #flare(position, color, radius, life) {
    this.#lights = [...this.#lights.slice(1 - MOST.lights), { position, color, radius, life, age: null }];
  }

  #trail() {
    const before = this.#trails;
    this.#trails = new Map();
    for (const { id, position, velocity } of this.projectiles) {
      const from = before.get(id) ?? addScaled(position, normalize(velocity), TRAIL_START);
      const flown = dot(subtract(position, from), normalize(velocity));
      const steps = Math.min(Math.floor(flown / TRAIL_STEP), MOST_TRAIL_STEPS);
      for (let i = 0; i < steps; i++) {
        this.#particles.emit(KINDS.exhaust, addScaled(from, subtract(position, from), i / steps), {
          velocity: scatter(0.7),
        });
      }
      this.#trails.set(id, steps > 0 ? position : from);
    }
  }

  /**
   * The engine steams below half health and burns below a fifth. A wreck burns all over.
   * @param {DrawnVehicle} vehicle
   */
  #smoulder(vehicle) {
    const { nose, height, unit, look } = designOf(vehicle.model);
    const wreck = vehicle.health <= 0;
    /** @type {Vec3} */
    const [x, y] = scatter(wreck ? 0.8 : 0.3);
    const at = locate(chassisOf(vehicle), [x, wreck ? y * nose : y + look.engine * (nose - 0.7), 0.56 * height]);
    const velocity = add(scatter(0.5), [0.6, 0.3, 2]);
    const burning = vehicle.health < 0.2;
    if (Math.random() < 0.6) {
      this.#particles.emit(burning ? KINDS.smoke : KINDS.steam, raise(at, burning ? 0.6 * unit : 0.1), {
        velocity,
        size: unit * (wreck ? 1.1 : 0.7),
      });
    }
    if (burning) this.#particles.emit(KINDS.flame, at, { size: unit * (wreck ? 0.55 : 0.28) });
  }

  /**
   * Returns where the rear wheels are.
   * @param {DrawnVehicle} vehicle
   */
  #skid(vehicle) {
    const { side, axle, look, unit } = designOf(vehicle.model);
    const chassis = chassisOf(vehicle);
    const normal = normalize(chassis.axes[2]);
    return [-1, 1].map((way, i) => {
      const at = locate(chassis, [way * (side - look.tread / 2), -axle, 0.01]);
      const from = this.#skids.get(vehicle.id)?.[i] ?? at;
      const along = scale(subtract(at, from), 0.5);
      const length = distance(at, from);
      for (const place of [at, add(from, along)].slice(0, length > 0.6 && length < LONGEST_SKID ? 2 : 1)) {
        this.#particles.emit(KINDS.steam, raise(place, 0.2), {
          velocity: raise(scatter(1), 0.6),
          size: 0.75 * unit,
          life: 0.8,
        });
      }
      if (length > 0.02 && length < LONGEST_SKID) {
        this.#marks.emit(KINDS.skid, add(from, along), {
          along,
          normal,
          size: 0.6 * look.tread * unit,
          life: KINDS.skid.life,
        });
      }
      return at;
    });
  }
}
