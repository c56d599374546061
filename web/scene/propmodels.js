// The models of pickups, which are built round their middle, and of markers, which stand on the origin.

import { paint, Sculpture } from "./sculpture.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Model } from "./models.js" */

const TINTED = paint("#ffffff", { tint: 1, gloss: 0.6 });
const DEEP = paint("#b8b8b8", { tint: 1, gloss: 0.6 });
const WHITE = paint("#f4f1ea", { gloss: 0.3 });
const OLIVE = paint("#56663a");
const COPPER = paint("#d0703a", { gloss: 0.8 });
const SEGMENTS = 48;

/** Light in the instance's colour. @type {(opacity: number, shade?: string) => number[]} */
const light = (opacity, shade = "#ffffff") => paint(shade, { tint: 1, glow: 1, opacity });

/** @type {(x: number, y: number, low: number, high: number) => [Vec3, Vec3]} */
const upright = (x, y, low, high) => [
  [x, y, low],
  [x, y, high],
];

/** A case with a cross on each side. @type {Model} */
export const HEALTH = () =>
  new Sculpture()
    .box(WHITE, [0, 0, 0], [0.62, 0.26, 0.5], { cut: 0.06 })
    .box(DEEP, [0, 0, 0], [0.36, 0.29, 0.125])
    .box(DEEP, [0, 0, 0], [0.125, 0.292, 0.36])
    .box(DEEP, [0, 0, 0], [0.635, 0.06, 0.4])
    .rail(
      DEEP,
      [
        [-0.12, 0, 0.24],
        [-0.1, 0, 0.33],
        [0.1, 0, 0.33],
        [0.12, 0, 0.24],
      ],
      0.025,
    );

/** A shield. @type {Model} */
export function ARMOUR() {
  const half = [
    [0.2, -0.22],
    [0.3, 0.02],
    [0.3, 0.27],
    [0.14, 0.29],
  ];
  const outline = [[0, -0.38], ...half, [0, 0.36], ...half.map(([x, z]) => [-x, z]).reverse()];
  const layers = [
    [-0.12, 0.01],
    [-0.06, 0.8],
    [-0.04, 1],
    [0.04, 1],
    [0.06, 0.8],
    [0.12, 0.01],
  ];
  const rings = layers.map(([y, size]) => outline.map(([x, z]) => /** @type {Vec3} */ ([x * size, y, z * size])));
  return new Sculpture().loft((edge, span) => (span % 4 ? WHITE : edge < 5 ? TINTED : DEEP), rings);
}

/** Three rounds in a box. @type {Model} */
export function AMMO() {
  const sculpture = new Sculpture().box(OLIVE, [0, 0, -0.2], [0.6, 0.26, 0.24], { cut: 0.03 });
  sculpture.box(TINTED, [0, 0, -0.2], [0.36, 0.27, 0.06]);
  for (const x of [-0.18, 0, 0.18]) {
    const profile = [
      [0, 0.072],
      [0.52, 0.072],
      [0.62, 0.055],
      [0.84, 0.042],
      [1, 0.008],
    ];
    sculpture.tube((_, span) => (span < 2 ? TINTED : COPPER), upright(x, 0, -0.1, 0.36), profile);
  }
  return sculpture;
}

/** @type {Model} */
export const GEM = () =>
  new Sculpture().tube((edge) => (edge % 2 ? TINTED : DEEP), upright(0, 0, -0.34, 0.26), [
    [0, 0.005],
    [0.7, 0.32],
    [1, 0.18],
  ]);

/**
 * Adds a band round the Z axis between two circles, each a radius, a height and an opacity.
 * @type {(sculpture: Sculpture, from: number[], to: number[], drawn?: (segment: number) => boolean) => void}
 */
function band(sculpture, from, to, drawn = () => true) {
  /** @type {(circle: number[], segment: number) => Vec3} */
  const point = ([radius, z], segment) => {
    const angle = (2 * Math.PI * segment) / SEGMENTS;
    return [radius * Math.cos(angle), radius * Math.sin(angle), z];
  };
  const paints = [from, from, to, to].map(([, , opacity]) => light(opacity));
  for (let i = 0; i < SEGMENTS; i++) {
    if (drawn(i)) sculpture.sheet(paints, [point(from, i), point(from, i + 1), point(to, i + 1), point(to, i)]);
  }
}

/** A wall of light that fades upwards. @type {Model} */
export function CYLINDER() {
  const sculpture = new Sculpture();
  band(sculpture, [0.6, 0, 0], [0.95, 0, 0.35]);
  band(sculpture, [0.95, 0, 0.95], [1, 0, 0.95]);
  band(sculpture, [1, 0, 0.7], [1, 0.35, 0.34]);
  band(sculpture, [1, 0.35, 0.34], [1, 1, 0.04]);
  return sculpture;
}

/** @type {Model} */
export function RING() {
  const sculpture = new Sculpture();
  band(sculpture, [0.74, 0, 0.8], [0.82, 0, 0.8], (segment) => segment % 4 < 2);
  band(sculpture, [0.89, 0, 0.95], [1, 0, 0.95]);
  band(sculpture, [1, 0, 0.6], [1, 1, 0]);
  return sculpture;
}

/** It points down at the origin. @type {Model} */
export const ARROW = () =>
  new Sculpture().tube(
    (edge, span) => light(0.88, edge < 0 || span === 1 ? "#ffffff" : edge % 2 ? "#f4f4f4" : "#c8c8c8"),
    upright(0, 0, 0, 1.1),
    [
      [0, 0.005],
      [0.55, 0.5],
      [0.55, 0.21],
      [1, 0.21],
    ],
    4,
  );
