// What happens for a moment: shots, impacts and explosions.

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { DrawnVehicle } from "./vehicles.js" */

/** @typedef {{id: number | string, position: Vec3, velocity: Vec3}} Projectile */

export class Effects {
  /** Those in flight. Their owner moves them and replaces the list. @type {Projectile[]} */
  projectiles = [];
  /** @type {(origin: Vec3, ends: Vec3[], look: string) => void} */
  shot() {}
  /** @type {(point: Vec3, kind: "world" | "player" | "vehicle", normal?: Vec3) => void} */
  impact() {}
  /** @type {(position: Vec3, radius: number) => void} */
  explosion() {}
  /** @type {(position: Vec3, color?: number) => void} */
  sparkle() {}
  /** @type {(seconds: number, vehicles?: DrawnVehicle[]) => void} */
  advance() {}
  clear() {}
}
