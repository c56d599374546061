// The models of pickups, which are built round their middle, and of markers, which stand on the origin.

import { paint, Sculpture } from "./sculpture.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Model } from "./models.js" */

const TINTED = paint("#ffffff", { tint: 1, gloss: 0.6 });
const DEEP = paint("#b8b8b8", { tint: 1, gloss: 0.6 });
const WHITE = paint("#f4f1ea", { gloss: 0.3 });
const OLIVE = paint("#56663a");
const COPPER = paint("#d0703a", { gloss: 0.8 });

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

/** Two circles round the Z axis, each how far it is inside the rim, its height and its opacity. @typedef {{from: number[], to: number[], dashed?: boolean}} Band */

/** Up to this radius a marker's lines grow with it. Past it they keep about their width. */
const PLAIN_RADIUS = 3;
const MOST_DOUBLINGS = 8;

/**
 * Returns the models of a round marker of radius 1, by the radius that it is to be stretched to.
 * @type {(bands: Band[]) => (radius: number) => Model}
 */
function round(bands) {
  const models = Array.from({ length: MOST_DOUBLINGS + 1 }, (_, doublings) => () => {
    const sculpture = new Sculpture();
    const segments = 48 * 2 ** Math.min(doublings, 4);
    /** @type {(circle: number[], segment: number) => Vec3} */
    const point = ([inset, z], segment) => {
      const [radius, angle] = [1 - inset / 2 ** doublings, (2 * Math.PI * segment) / segments];
      return [radius * Math.cos(angle), radius * Math.sin(angle), z];
    };
    for (const { from, to, dashed } of bands) {
      const paints = [from, from, to, to].map(([, , opacity]) => light(opacity));
      for (let i = 0; i < segments; i++) {
        if (dashed && i % 4 >= 2) continue;
        sculpture.sheet(paints, [point(from, i), point(from, i + 1), point(to, i + 1), point(to, i)]);
      }
    }
    return sculpture;
  });
  return (radius) =>
    models[radius > PLAIN_RADIUS ? Math.min(Math.ceil(Math.log2(radius / PLAIN_RADIUS)), MOST_DOUBLINGS) : 0];
}

/** A wall of light that fades upwards. */
export const cylinderOf = round([
  { from: [0.4, 0, 0], to: [0.05, 0, 0.35] },
  { from: [0.05, 0, 0.95], to: [0, 0, 0.95] },
  { from: [0, 0, 0.7], to: [0, 0.35, 0.34] },
  { from: [0, 0.35, 0.34], to: [0, 1, 0.04] },
]);

export const ringOf = round([
  { from: [0.26, 0, 0.8], to: [0.18, 0, 0.8], dashed: true },
  { from: [0.11, 0, 0.95], to: [0, 0, 0.95] },
  { from: [0, 0, 0.6], to: [0, 1, 0] },
]);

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
