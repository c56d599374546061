// Fits a look of vehicle to the size and seats of a model.

import { clamp, scale } from "../physics/vector.js";
import { buggy, CAB_DEPTH, car, sports, truck } from "./bodies.js";
import { furnish } from "./coachwork.js";
import { Sculpture } from "./sculpture.js";
import { ROAD_WHEEL, ROUGH_WHEEL } from "./wheels.js";

/** @import { ModelInfo } from "../client/codec.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Build } from "./bodies.js" */
/** @import { Plan } from "./coachwork.js" */
/** @import { Model } from "./models.js" */

/**
 * @typedef {object} Look
 * @property {Vec3} size The least that it is built at. A model that is smaller any way is built larger and shrunk.
 * @property {number} wheel The radius.
 * @property {number} tread The width of a wheel.
 * @property {number} overhang From an axle to the end.
 * @property {Model} wheels
 * @property {number} lamps The height of the lamps, as a share of the whole.
 * @property {number} lampInset How far the lamps are from the sides.
 * @property {number} tailRise How much higher the tail lights are.
 * @property {number} engine 1 at the front, and -1 at the back.
 * @property {(seat: Vec3, driver: Vec3) => boolean} covers Whether there is a roof over a seat.
 * @property {Build} build
 */

/**
 * A look, fitted to a model. Its measures are in units of `unit` metres, and `outline` is its body from afar.
 * @typedef {Plan & {look: Look, unit: number, lamp: Vec3, body: Model, outline: Model}} Design
 */

/** Occupants are drawn at this share of their size, so that their large heads fit under a roof. */
export const SEATED_SIZE = 0.86;
const HEADROOM = 1.07 * SEATED_SIZE + 0.1;

/** @type {Map<string, Look>} */
const LOOKS = new Map(
  Object.entries({
    car: {
      size: [1.9, 3.9, 1.6],
      wheel: 0.36,
      tread: 0.27,
      overhang: 0.76,
      wheels: ROAD_WHEEL,
      lamps: 0.39,
      lampInset: 0.36,
      tailRise: 0.02,
      engine: 1,
      covers: () => true,
      build: car,
    },
    sports: {
      size: [1.9, 4, 1.2],
      wheel: 0.34,
      tread: 0.32,
      overhang: 0.85,
      wheels: ROAD_WHEEL,
      lamps: 0.38,
      lampInset: 0.42,
      tailRise: 0.14,
      engine: 1,
      covers: () => false,
      build: sports,
    },
    truck: {
      size: [2.2, 5, 2.1],
      wheel: 0.48,
      tread: 0.36,
      overhang: 0.98,
      wheels: ROUGH_WHEEL,
      lamps: 0.48,
      lampInset: 0.32,
      tailRise: 0,
      engine: 1,
      covers: (seat, driver) => seat[1] > driver[1] - CAB_DEPTH,
      build: truck,
    },
    buggy: {
      size: [1.85, 3.1, 1.6],
      wheel: 0.42,
      tread: 0.36,
      overhang: 0.48,
      wheels: ROUGH_WHEEL,
      lamps: 0.44,
      lampInset: 0.58,
      tailRise: -0.08,
      engine: -1,
      covers: () => true,
      build: buggy,
    },
  }),
);

/** @type {WeakMap<ModelInfo, Design>} */
const designs = new WeakMap();

/** An unknown look is a car. @type {(model: ModelInfo) => Design} */
export function designOf(model) {
  const known = designs.get(model);
  if (known) return known;
  const look = /** @type {Look} */ (LOOKS.get(model.look) ?? LOOKS.get("car"));
  const size = model.size.map((metres) => Math.max(metres, 0.01));
  const unit = Math.min(...size.map((metres, i) => metres / look.size[i]));
  const [side, nose, height] = [size[0] / unit / 2, size[1] / unit / 2, size[2] / unit];
  const seats = model.seats.map((seat) => scale(seat, 1 / unit));
  /** @type {Vec3[]} */
  const hips = seats.map((seat) => [
    clamp(seat[0], 0.5 - side, side - 0.5),
    clamp(seat[1], 0.6 - nose, nose - 0.9),
    clamp(seat[2] + 0.22, 0.45, look.covers(seat, seats[0]) ? height - HEADROOM : height),
  ]);
  const plan = { side, nose, height, wheel: look.wheel, axle: nose - look.overhang, hips };
  /** @type {Vec3} */
  const lamp = [side - look.lampInset, nose, look.lamps * height];
  /** @type {(coarse: boolean) => Model} */
  const built = (coarse) => () => {
    const sculpture = new Sculpture(coarse);
    look.build(sculpture, plan, lamp);
    furnish(sculpture, hips);
    return sculpture;
  };
  const design = { ...plan, look, unit, lamp, body: built(false), outline: built(true) };
  designs.set(model, design);
  return design;
}
