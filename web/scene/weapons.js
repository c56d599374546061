// The looks of weapons. Each has its grip at the origin and points along +Y.

import { paint, Sculpture } from "./sculpture.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Model } from "./models.js" */

/**
 * @typedef {object} WeaponLook
 * @property {Model} model
 * @property {Vec3} muzzle
 * @property {number} butt How far it reaches behind the grip.
 * @property {"hand" | "arms" | "shoulder" | "swing"} hold
 * @property {number} kick How hard it recoils, about 1.
 * @property {number} flash The radius of its muzzle flash.
 * @property {number} trail Seconds for which a shot's path shows.
 */

const STEEL = paint("#4a505c", { gloss: 0.5 });
const DARK = paint("#26282e", { gloss: 0.2 });
const BRIGHT = paint("#c3c8d0", { gloss: 0.7 });
const WOOD = paint("#a5622f");
const ASH = paint("#dcae6e");
const OLIVE = paint("#66793f");
const SAND = paint("#c2a878");
const RED = paint("#e0452f", { gloss: 0.4 });
const YELLOW = paint("#f2b134");
const LENS = paint("#5fd0ff", { glow: 0.6 });

/** A line along Y. @type {(from: number, to: number, z: number, x?: number) => [Vec3, Vec3]} */
const along = (from, to, z, x = 0) => [
  [x, from, z],
  [x, to, z],
];

/** @type {(finish: number[]) => Sculpture} */
const gripped = (finish) =>
  new Sculpture()
    .box(finish, [0, -0.005, 0], [0.055, 0.075, 0.17], { pitch: -0.25 })
    .box(DARK, [0, 0.07, 0.025], [0.02, 0.09, 0.05]);

/** @type {(finish: number[]) => Sculpture} */
const stocked = (finish) =>
  gripped(finish).box(finish, [0, -0.14, 0.07], [0.06, 0.22, 0.12], { cut: 0.02, pitch: 0.14 });

const pistol = () =>
  gripped(WOOD)
    .box(BRIGHT, [0, 0.1, 0.115], [0.065, 0.32, 0.07], { cut: 0.012 })
    .box(DARK, [0, 0.09, 0.07], [0.058, 0.27, 0.04])
    .box(DARK, [0, 0.235, 0.157], [0.014, 0.025, 0.02])
    .tube(DARK, along(0.2, 0.28, 0.115), 0.02, 6);

const rifle = () =>
  stocked(DARK)
    .box(STEEL, [0, 0.11, 0.1], [0.07, 0.32, 0.11], { cut: 0.015 })
    .box(SAND, [0, 0.37, 0.1], [0.08, 0.22, 0.095], { cut: 0.02 })
    .box(SAND, [0, 0.175, -0.03], [0.045, 0.085, 0.2], { pitch: 0.28 })
    .box(DARK, [0, 0.1, 0.175], [0.035, 0.13, 0.045])
    .box(DARK, [0, 0.53, 0.15], [0.018, 0.025, 0.08])
    .tube(
      DARK,
      along(0.45, 0.68, 0.11),
      [
        [0, 0.02],
        [0.7, 0.02],
        [0.7, 0.03],
        [1, 0.03],
      ],
      6,
    );

const shotgun = () =>
  stocked(WOOD)
    .box(BRIGHT, [0, 0.06, 0.1], [0.085, 0.2, 0.1], { cut: 0.015 })
    .box(WOOD, [0, 0.3, 0.07], [0.11, 0.26, 0.07], { cut: 0.022 })
    .tube(STEEL, along(0.14, 0.62, 0.12, -0.028), 0.032)
    .tube(STEEL, along(0.14, 0.62, 0.12, 0.028), 0.032);

const sniper = () =>
  stocked(OLIVE)
    .box(OLIVE, [0, 0.22, 0.085], [0.07, 0.54, 0.085], { cut: 0.02 })
    .box(DARK, [0, 0.16, 0.02], [0.045, 0.09, 0.08])
    .box(DARK, [0, 0.13, 0.15], [0.025, 0.12, 0.07])
    .box(DARK, [0, 0.91, 0.11], [0.06, 0.09, 0.045])
    .tube(STEEL, along(0.4, 0.9, 0.11), 0.02, 6)
    .tube((edge) => (edge < 0 ? LENS : DARK), along(-0.02, 0.32, 0.2), [
      [0, 0.038],
      [0.25, 0.028],
      [0.6, 0.028],
      [0.8, 0.05],
      [1, 0.05],
    ]);

/** A rocket's nose. @type {(sculpture: Sculpture, line: [Vec3, Vec3]) => Sculpture} */
const warhead = (sculpture, line) =>
  sculpture.tube(RED, line, [
    [0, 0.05],
    [0.3, 0.095],
    [0.55, 0.095],
    [1, 0.012],
  ]);

const launcher = () =>
  warhead(gripped(DARK), along(0.42, 0.72, 0.17))
    .tube(
      (edge, span) => (edge < 0 ? DARK : span === 2 ? YELLOW : OLIVE),
      along(-0.55, 0.45, 0.17),
      [
        [0, 0.12],
        [0.14, 0.08],
        [0.8, 0.08],
        [0.86, 0.08],
        [0.88, 0.095],
        [1, 0.095],
      ],
      10,
    )
    .box(DARK, [0, 0.2, 0.03], [0.05, 0.06, 0.14])
    .box(DARK, [0, 0.16, 0.28], [0.04, 0.12, 0.07]);

const club = () =>
  new Sculpture().tube((_, span) => (span < 3 ? DARK : span === 4 ? RED : ASH), along(-0.12, 0.74, 0), [
    [0, 0.04],
    [0.03, 0.04],
    [0.04, 0.026],
    [0.3, 0.028],
    [0.62, 0.055],
    [0.7, 0.06],
    [0.96, 0.066],
    [1, 0.04],
  ]);

/** @type {Model} */
export const ROCKET = () => {
  const sculpture = warhead(new Sculpture(), along(0, 0.3, 0)).tube(OLIVE, along(-0.35, 0.02, 0), 0.05);
  return sculpture.box(YELLOW, [0, -0.28, 0], [0.26, 0.13, 0.014]).box(YELLOW, [0, -0.28, 0], [0.014, 0.13, 0.26]);
};

/** @type {WeaponLook} */
const PISTOL = {
  model: pistol,
  muzzle: [0, 0.28, 0.115],
  butt: 0.06,
  hold: "hand",
  kick: 0.9,
  flash: 0.24,
  trail: 0.12,
};

/** @type {Map<string, WeaponLook>} */
export const WEAPONS = new Map([
  ["pistol", PISTOL],
  ["rifle", { model: rifle, muzzle: [0, 0.68, 0.11], butt: 0.25, hold: "arms", kick: 0.5, flash: 0.32, trail: 0.12 }],
  [
    "shotgun",
    { model: shotgun, muzzle: [0, 0.62, 0.12], butt: 0.25, hold: "arms", kick: 1.5, flash: 0.45, trail: 0.1 },
  ],
  ["sniper", { model: sniper, muzzle: [0, 0.95, 0.11], butt: 0.25, hold: "arms", kick: 1.4, flash: 0.4, trail: 0.7 }],
  [
    "launcher",
    { model: launcher, muzzle: [0, 0.72, 0.17], butt: 0.55, hold: "shoulder", kick: 1.2, flash: 0.55, trail: 0 },
  ],
  ["club", { model: club, muzzle: [0, 0.74, 0], butt: 0.12, hold: "swing", kick: 0, flash: 0, trail: 0 }],
]);

/** An unknown look is a pistol. @type {(look: string) => WeaponLook} */
export const weaponOf = (look) => WEAPONS.get(look) ?? PISTOL;
