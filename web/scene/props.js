// Pickups, markers and fires as they are drawn. All their motion follows from the time, so they keep no state.

import { add, clamp, distance, raise } from "../physics/vector.js";
import { PROP } from "./flags.js";
import { linearColor, wireColor } from "./gl.js";
import { groundUnder, lyingOn } from "./ground.js";
import { KINDS, spriteOf } from "./particles.js";
import { AMMO, ARMOUR, ARROW, cylinderOf, GEM, HEALTH, ringOf } from "./propmodels.js";
import { SHAPE } from "./shaders/sprite.js";
import { nest, transformOf } from "./transform.js";
import { WEAPONS } from "./weapons.js";

/** @import { Messages } from "../client/codec.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Frame } from "./renderer.js" */
/** @import { Showing } from "./showing.js" */

/** @typedef {Omit<Messages["Prop"], "type">} Prop */
/** @typedef {(prop: Prop, frame: Frame, showing: Showing, away: number) => void} Show */

const FLOAT_HEIGHT = 0.9;
const PICKUP_RANGE = 120;
const ARROW_LENGTH = 1.1;
const MOST_FLAMES = 60;

const SUPPLIES = new Map([
  ["health", { model: HEALTH, color: "#3fd672" }],
  ["armour", { model: ARMOUR, color: "#3fa2ff" }],
  ["ammo", { model: AMMO, color: "#ffc93c" }],
]);

/** @type {(prop: Prop) => string} */
export function propColor({ kind, look, color }) {
  const own =
    kind === PROP.pickup ? (SUPPLIES.get(look)?.color ?? (WEAPONS.has(look) ? "#ff8a2b" : "#c07bff")) : "#ffc93c";
  return wireColor(color) ?? own;
}

/** @type {(prop: Prop) => number} */
const arrowSize = ({ radius }) => clamp(radius, 0.3, 4);

/** How far above its position a prop's label floats. @type {(prop: Prop) => number} */
export function propTop(prop) {
  if (prop.kind === PROP.pickup) return FLOAT_HEIGHT + 0.6;
  if (prop.look === "arrow") return prop.height + (ARROW_LENGTH + 0.25) * arrowSize(prop);
  return clamp(prop.height, 1, 4) + 0.3;
}

/** An unknown look is a gem. @type {Show} */
function pickup(prop, { time, atmosphere, space }, { models, sprites }, away) {
  if (away > PICKUP_RANGE) return;
  const { id, look, position } = prop;
  const tint = linearColor(propColor(prop));
  const middle = raise(position, FLOAT_HEIGHT + 0.08 * Math.sin(2.4 * time + id));
  const turning = transformOf(middle, { yaw: 1.7 * time + id });
  const glow = 0.2 + 0.75 * atmosphere.darkness;
  const weapon = WEAPONS.get(look);
  if (weapon) {
    const length = weapon.muzzle[1] + weapon.butt;
    const tilted = nest(turning, transformOf([0, 0, 0], { pitch: 0.35 }, (0.55 + 0.65 * length) / length));
    const centred = transformOf([0, weapon.butt - length / 2, -0.7 * weapon.muzzle[2]]);
    models.add(weapon.model, nest(tilted, centred), { glow: 1.5 * glow });
  } else {
    models.add(SUPPLIES.get(look)?.model ?? GEM, turning, { tint, glow });
  }
  const ground = groundUnder(position, space);
  const light = { color: tint, glow: 1 };
  sprites.add({ ...light, shape: SHAPE.ring, ...lyingOn(ground, 0.62), opacity: 0.9 * ground.near });
  sprites.add({ ...light, shape: SHAPE.glow, ...lyingOn(ground, 1.1), opacity: 0.45 * ground.near });
  sprites.add({ ...light, shape: SHAPE.glow, position: middle, size: 0.85, opacity: 0.22 });
}

/** An unknown look is a cylinder. @type {Show} */
function marker(prop, { time, view }, { models }) {
  const { id, look, position, radius, height } = prop;
  const dress = { tint: linearColor(propColor(prop)), opacity: 0.88 + 0.12 * Math.sin(3 * time + id) };
  if (look === "arrow") {
    const size = arrowSize(prop);
    const tip = raise(position, height + 0.14 * size * Math.sin(3 * time + id));
    // It fades near the camera, where it would fill the screen.
    dress.opacity *= clamp((distance(tip, view.eye) / size - 3) / 2.5, 0, 1);
    if (dress.opacity > 0) models.add(ARROW, transformOf(tip, { yaw: 1.2 * time }, size), dress);
  } else {
    const ring = look === "ring";
    /** @type {Vec3} */
    const size = [radius, radius, ring ? Math.min(height, 0.3 * radius, 0.8) : height];
    models.add(
      ring ? ringOf(radius) : cylinderOf(radius),
      transformOf(raise(position, 0.03), { yaw: (0.6 * time) / Math.max(radius, 1) }, size),
      dress,
    );
  }
}

/** A number from 0 to 1 that looks random. @type {(seed: number) => number} */
const hash = (seed) => Math.abs(Math.sin(seed * 12.9898) * 43758.5453) % 1;

/** Each of its particles starts again somewhere else as soon as it ends. @type {Show} */
function fire({ id, position, radius }, { time, space }, { sprites }, away) {
  const flames = clamp(Math.round((8 + 3.5 * radius * radius) * Math.min(40 / away, 1)), 5, MOST_FLAMES);
  const size = clamp(0.3 + 0.14 * radius, 0.1, 2.5) * Math.min(2 * radius, 1);
  /** @type {(name: keyof typeof KINDS, count: number, share: number, rise: number, velocity: Vec3) => void} */
  const repeat = (name, count, share, rise, velocity) => {
    const kind = KINDS[name];
    for (let i = 0; i < count; i++) {
      const lives = time / kind.life + hash(i + id);
      const seed = 50 * hash(Math.floor(lives) + 0.37 * i + id);
      const out = Math.sqrt((i + 0.3) / count);
      const reach = Math.max(radius - 0.6 * size, 0) * out;
      const at = add(position, [reach * Math.cos(seed), reach * Math.sin(seed), rise]);
      const age = (lives % 1) * kind.life;
      sprites.add(
        spriteOf({ kind, position: at, velocity, size: share * (1.25 - 0.55 * out), age, life: kind.life, seed }),
      );
    }
  };
  repeat("flame", flames, size, -0.1, [0, 0, 0]);
  repeat("wisp", Math.ceil(flames / 2), 2.6 * size, 2.4 * size, [0.8, 0.4, 2]);
  repeat("cinder", Math.ceil(flames / 3), 1, 0.5, [0.4, 0.2, 2]);
  const ground = groundUnder(position, space);
  const [scorch, embers] = [1.15, 1.5].map((share) => lyingOn(ground, share * radius));
  sprites.add({ ...scorch, shape: SHAPE.puff, seed: id, color: [0.02, 0.012, 0.01], opacity: 0.6 * ground.near });
  sprites.add({ ...embers, shape: SHAPE.glow, color: [1, 0.2, 0.01], opacity: ground.near, glow: 1 });
}

/** By the kind of prop. One of an unknown kind is not drawn. */
const SHOWS = { [PROP.pickup]: pickup, [PROP.marker]: marker, [PROP.fire]: fire };

/** @type {(props: Prop[], frame: Frame, showing: Showing) => void} */
export function showProps(props, frame, showing) {
  for (const prop of props) SHOWS[prop.kind]?.(prop, frame, showing, distance(prop.position, frame.view.eye));
}
