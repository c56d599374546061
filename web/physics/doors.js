// Where someone who leaves a vehicle can stand.

import { pointOn } from "./build.js";
import { BODY } from "./motion.js";
import { POINT } from "./space.js";
import { raise, subtract } from "./vector.js";

/** @import { Model, Stance } from "./build.js" */
/** @import { Solid } from "./solid.js" */
/** @import { Space } from "./space.js" */
/** @import { Vec3 } from "./vector.js" */

const GAP = BODY.radius + 0.3;
/** The ground beside it may be this much higher or lower. */
const RISE = 0.8;
const DROP = 1.2;

/**
 * Returns a place for the feet: by the seat's own door if it can be, or else by the other, behind, in front or on the roof.
 * A place is free, has ground under it, and is not beyond a wall.
 * @param {Space} space
 * @param {Solid[]} others The other vehicles nearby.
 * @param {Model} model
 * @param {Stance} stance
 * @param {Vec3} seat
 * @returns {Vec3}
 */
export function wayOut(space, others, model, stance, seat) {
  const [width, length, height] = model.size;
  const door = (seat[0] > 0 ? 1 : -1) * (width / 2 + GAP);
  const inside = pointOn(stance, [0, 0, height / 2]);
  /** @type {(centre: Vec3) => boolean} */
  const free = (centre) =>
    space.makeRoom(BODY, centre) === centre &&
    !others.some((other) => other.wayOut(BODY, centre)) &&
    !space.sweep(POINT, inside, subtract(centre, inside));

  for (const [x, y] of [
    [door, seat[1]],
    [-door, seat[1]],
    [0, -length / 2 - GAP],
    [0, length / 2 + GAP],
  ]) {
    for (const rise of [0.1, RISE]) {
      const centre = raise(pointOn(stance, [x, y, 0]), BODY.halfHeight + rise);
      const ground = free(centre) && space.sweep(BODY, centre, [0, 0, -rise - DROP]);
      if (ground) return raise(centre, -BODY.halfHeight - (rise + DROP) * ground.fraction);
    }
  }
  const roof = pointOn(stance, [0, 0, height + 0.05]);
  // With no room even there, they stand up in the vehicle, which eases them out.
  return free(raise(roof, BODY.halfHeight)) ? roof : stance.position;
}
