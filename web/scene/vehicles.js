// Vehicles as they are drawn: a body, four wheels, lamps, and the dark patch under them.

import { clamp, dot, normalize, raise, scale, subtract, wrapAngle } from "../physics/vector.js";
import { SIDES } from "./coachwork.js";
import { designOf } from "./designs.js";
import { BRAKING } from "./flags.js";
import { linearColor, wireColor } from "./gl.js";
import { groundUnder, lyingOn } from "./ground.js";
import { SHAPE } from "./shaders/sprite.js";
import { locate, nest, transformOf } from "./transform.js";
import { BARE_RADIUS, BARE_WHEEL, FAR_WHEEL } from "./wheels.js";

/** @import { ModelInfo, VehiclePose } from "../client/codec.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Frame } from "./renderer.js" */
/** @import { Showing } from "./showing.js" */
/** @import { Transform } from "./transform.js" */

/**
 * @typedef {object} DrawnVehicle
 * @property {number} id
 * @property {ModelInfo} model
 * @property {number} color As on the wire: 0 leaves the choice to the client.
 * @property {number} health The share that is left. 0 is a wreck.
 * @property {VehiclePose} pose
 * @property {number} speed Metres a second.
 * @property {boolean} driven Whether it has a driver, who turns its lights on.
 */

const PAINTS = "#e0452f #2f8fe0 #f2b134 #35a86b #f07f32 #7fcfd0 #8f62c9".split(" ");
/** A wheel turns no more than this in a frame, or its five spokes would seem to stand still or run backwards. */
const FASTEST_TURN = 0.5;
/** With fewer pixels than these to a unit of its design, a vehicle is drawn coarsely, and then without wheels. */
const DETAIL_PIXELS = 14;
const WHEEL_PIXELS = 2;

/** Where a vehicle's design is drawn. A wreck has sunk onto its rims. @type {(vehicle: DrawnVehicle) => Transform} */
export function chassisOf({ model, pose, health }) {
  const { unit, wheel } = designOf(model);
  const chassis = transformOf(pose.position, pose, unit);
  return health > 0 ? chassis : { ...chassis, position: locate(chassis, [0, 0, (BARE_RADIUS - 1) * wheel]) };
}

export class Traffic {
  /** How far round the wheels of each vehicle in sight are, and where it was. @type {Map<number, {turn: number, at: Vec3}>} */
  #wheels = new Map();

  /**
   * @param {DrawnVehicle[]} vehicles
   * @param {Frame} frame
   * @param {Showing} showing
   */
  show(vehicles, frame, showing) {
    const before = this.#wheels;
    this.#wheels = new Map();
    for (const vehicle of vehicles) {
      const { id, model, pose, health, color, driven } = vehicle;
      const { body, outline, side, nose, axle, wheel, unit, look } = designOf(model);
      const { models, sprites, lights } = showing;
      const chassis = chassisOf(vehicle);
      const wreck = health <= 0;
      const on = driven && !wreck ? 1 : 0;
      const { darkness } = frame.atmosphere;
      const lamps = { head: on * (0.6 + 2.4 * darkness), brake: on * (pose.flags & BRAKING ? 7 : 1.8 * darkness) };
      const char = wreck ? 1 : 0.36 * clamp(1 - health / 0.6, 0, 1);
      const tint = linearColor(wireColor(color) ?? PAINTS[id % PAINTS.length]);
      const pixels = unit * showing.pixelsAt(pose.position);
      const detailed = pixels > DETAIL_PIXELS;
      models.add(detailed ? body : outline, chassis, { tint, char, opacity: wreck ? 0 : 1, ...lamps });
      if (on) glare(vehicle, chassis, frame, showing);
      if (wreck)
        lights.push({
          position: raise(pose.position, 2),
          color: scale([2, 0.8, 0.2], 1 + 0.2 * Math.sin(13 * frame.time + id)),
          radius: 10,
        });

      const ground = groundUnder(pose.position, frame.space);
      const patch = lyingOn(ground, (side + 0.3) * unit, (nose + 0.3) * unit, chassis.axes[1]);
      sprites.add({ ...patch, shape: SHAPE.patch, seed: 0.22, color: [0, 0, 0.004], opacity: 0.42 * ground.near });

      const { turn: was, at } = before.get(id) ?? { turn: id, at: pose.position };
      const rolled = dot(subtract(pose.position, at), normalize(chassis.axes[1])) / (wheel * unit);
      const turn = was - clamp(rolled, -FASTEST_TURN, FASTEST_TURN);
      this.#wheels.set(id, { turn, at: [...pose.position] });
      if (pixels < WHEEL_PIXELS) continue;
      for (const end of SIDES) {
        for (const way of SIDES) {
          const yaw = end > 0 ? clamp(wrapAngle(pose.steer), -0.7, 0.7) : 0;
          const hub = transformOf([way * (side - look.tread / 2), end * axle, wheel], { yaw, pitch: turn }, [
            look.tread,
            wheel,
            wheel,
          ]);
          models.add(wreck ? BARE_WHEEL : detailed ? look.wheels : FAR_WHEEL, nest(chassis, hub), {
            char: wreck ? 0.8 : 0,
          });
        }
      }
    }
  }
}

/**
 * The halos of a driven vehicle's lamps, which show from the side that they face.
 * @type {(vehicle: DrawnVehicle, chassis: Transform, frame: Frame, showing: Showing) => void}
 */
function glare({ model, pose }, chassis, { view, atmosphere: { darkness } }, { sprites }) {
  const { lamp, unit, look } = designOf(model);
  const ahead = dot(normalize(subtract(view.eye, pose.position)), normalize(chassis.axes[1]));
  const braking = pose.flags & BRAKING ? 0.55 : 0;
  for (const way of SIDES) {
    const halo = { shape: SHAPE.glow, glow: 1 };
    sprites.add({
      ...halo,
      position: locate(chassis, [way * lamp[0], lamp[1], lamp[2]]),
      size: 0.8 * unit,
      color: [1, 0.85, 0.55],
      opacity: darkness * clamp(0.3 + 1.5 * ahead, 0, 1),
    });
    sprites.add({
      ...halo,
      position: locate(chassis, [way * lamp[0], -lamp[1], lamp[2] + look.tailRise]),
      size: (0.4 + 0.45 * braking) * unit,
      color: [1, 0.02, 0.01],
      opacity: (braking + 0.45 * darkness) * clamp(0.3 - 1.5 * ahead, 0, 1),
    });
  }
}
