// What an author's crosshair is on, and where a thing would come to rest there.

import { placementOf } from "../physics/placement.js";
import { SKIN, Solid } from "../physics/solid.js";
import { POINT, Space } from "../physics/space.js";
import { addScaled, raise, scale } from "../physics/vector.js";

/** @import { MapObject, Placement } from "../physics/placement.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Messages, ModelInfo } from "./codec.js" */

/** @typedef {Messages["Draft"]["rings"][number]} Ring */
/** @typedef {Omit<Messages["Aim"], "type">} Aim */

/**
 * The part of a map that can be edited.
 * @typedef {object} Editable
 * @property {MapObject[]} [objects]
 * @property {{id?: string, position: Vec3, yaw?: number}[]} [spawn_points]
 * @property {{id: string, position: Vec3}[]} [pickups]
 * @property {{id: string, model: string, position: Vec3, yaw?: number}[]} [vehicles]
 */

/** How far away something can be selected. */
const RANGE = 600;
/** @type {Vec3} */
export const BODY = [0.8, 0.8, 1.8];
/** @type {Vec3} */
export const PICKUP = [1.2, 1.2, 1.5];
/** For a model that the server has not defined. @type {Vec3} */
export const CAR = [2, 4, 1.5];

/** The shape of something that stands on its position. @type {(id: string, at: Vec3, size: Vec3, yaw?: number, shape?: string) => Placement} */
export function standing(id, at, size, yaw = 0, shape = "box") {
  const position = raise(at, size[2] / 2);
  return placementOf({ id, shape, position, size, rotation: [0, 0, yaw], color: "", material: "", solid: true });
}

/** A ring is picked by a post in its middle, or it would hide all that is seen through it. @type {(ring: Ring) => Placement} */
export const postOf = ({ id, center }) => standing(id, center, [1.2, 1.2, 3], 0, "cylinder");

/** All that the crosshair can be on in one map, whether or not it is solid. */
export class Targets {
  /** @type {Map<string, Placement>} */
  shapes = new Map();
  #space;

  /**
   * @param {Editable | null} map
   * @param {ModelInfo[]} models
   */
  constructor(map, models) {
    this.map = map;
    this.models = models;
    this.spawns = (map?.spawn_points ?? []).map(({ id = "", position, yaw }) => standing(id, position, BODY, yaw));
    const all = [
      ...(map?.objects ?? []).map((object) => placementOf({ ...object, solid: true })),
      ...this.spawns,
      ...(map?.pickups ?? []).map(({ id, position }) => standing(id, position, PICKUP)),
      ...(map?.vehicles ?? []).map(({ id, model, position, yaw }) =>
        standing(id, position, models.find(({ name }) => name === model)?.size ?? CAR, yaw),
      ),
    ];
    for (const placement of all) this.shapes.set(placement.object.id, placement);
    this.#space = new Space(all);
  }

  /**
   * Returns what is selected from a view. An invisible object counts only with nothing behind it.
   * @param {{eye: Vec3, forward: Vec3}} view
   * @param {Ring[]} rings
   */
  pick({ eye, forward }, rings) {
    const path = scale(forward, RANGE);
    let first = this.#space.sweep(POINT, eye, path, ({ object }) => object.material !== "invisible");
    for (const ring of rings) {
      // Only a post that is near the line of sight is worth building.
      const along = ring.center.reduce((sum, at, i) => sum + (at - eye[i]) * forward[i], 0);
      if (addScaled(eye, forward, along).some((at, i) => Math.abs(at - ring.center[i]) > 4)) continue;
      const hit = new Solid(postOf(ring)).sweep(POINT, eye, path);
      if (hit && (!first || hit.fraction < first.fraction)) first = hit;
    }
    return (first ?? this.#space.sweep(POINT, eye, path))?.solid.placement.object.id ?? "";
  }

  /**
   * Returns where something is put down: on the first visible object within reach, or else in the air.
   * @param {{eye: Vec3, forward: Vec3}} view
   * @param {number} reach
   * @param {string} moving the id of an object that is not in its own way
   * @returns {Omit<Aim, "target">}
   */
  surface({ eye, forward }, reach, moving) {
    /** @type {(placement: Placement) => boolean} */
    const counts = ({ object: { id, material } }) => id !== moving && material !== "" && material !== "invisible";
    const hit = this.#space.sweep(POINT, eye, scale(forward, reach), counts);
    const point = addScaled(eye, forward, reach * (hit?.fraction ?? 1));
    // A sweep stops just short, and the wire has 32 bits: the preview starts from the numbers that the server will get.
    const onSurface = hit ? addScaled(point, hit.normal, -SKIN) : point;
    return { point: asSent(onSurface), normal: asSent(hit?.normal ?? [0, 0, 0]) };
  }
}

/** @type {(v: Vec3) => Vec3} */
const asSent = ([x, y, z]) => [Math.fround(x), Math.fround(y), Math.fround(z)];

/**
 * Returns where something lies against the surface that is aimed at, snapped along it. The server places it by the same rule.
 * @param {Omit<Aim, "target">} aim
 * @param {Vec3} half how far it extends from its position along each of the world's axes
 * @param {number} grid
 */
export function restingAt({ point, normal }, half, grid) {
  const steepest = Math.max(...normal.map(Math.abs));
  const across = normal.findLastIndex((n) => n !== 0 && Math.abs(n) === steepest);
  const at = point.map((p, i) => {
    if (i === across) return p + Math.sign(normal[i]) * half[i];
    return grid > 0 ? Math.round(p / grid) * grid : p;
  });
  return /** @type {Vec3} */ (at.map((p) => Math.round(p * 1000) / 1000));
}
