// The parts that vehicles are built from. A vehicle stands on the origin with its nose along +Y.

import { clamp } from "../physics/vector.js";
import { LAMP, octagon, paint } from "./sculpture.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Sculpture } from "./sculpture.js" */

/**
 * The measures that a body is built to.
 * @typedef {object} Plan
 * @property {number} side Half of the width.
 * @property {number} nose Half of the length.
 * @property {number} height
 * @property {number} wheel The radius.
 * @property {number} axle How far each is from the middle.
 * @property {Vec3[]} hips Where each occupant's are.
 */

export const BODY = paint("#ffffff", { tint: 1, gloss: 0.55 });
export const SHADED = paint("#a8a8a8", { tint: 1, gloss: 0.3 });
export const CREAM = paint("#f4efe4", { gloss: 0.5 });
export const TRIM = paint("#33353c");
export const BLACK = paint("#1c1d22");
export const CHROME = paint("#c9cdd4", { gloss: 0.8 });
const LEATHER = paint("#a8754c");
export const GLASS = paint("#8fc4e0", { opacity: 0.26, gloss: 1 });
export const HEADLIGHT = paint("#fff1c9", { gloss: 1, glow: 0.15, lamp: LAMP.head });
export const TAILLIGHT = paint("#8f120c", { gloss: 0.6, lamp: LAMP.brake });
export const AMBER = paint("#ff9d26", { glow: 0.2 });

export const SIDES = [-1, 1];

/**
 * The lower body: one skin from tail to nose, arched over the wheels and hollow where people sit.
 * @param {Sculpture} sculpture
 * @param {Plan} plan
 * @param {object} lines
 * @param {number} lines.sill The height of its underside.
 * @param {number[][]} lines.top Pairs of a place along it and the height there, from tail to nose.
 * @param {number[][]} lines.wells The back, the front and the floor of each hollow.
 * @param {number} lines.round How far its corners are drawn in.
 * @param {number[]} [lines.stripe] The paint down its middle.
 */
export function hull(sculpture, { side, nose, wheel, axle }, { sill, top, wells, round, stripe = BODY }) {
  const end = nose - 0.07;
  const arch = wheel + 0.07;
  const arches = SIDES.flatMap((way) =>
    [-1.01, -1, -0.8, -0.35, 0.35, 0.8, 1, 1.01].map((at) => way * axle + at * arch),
  );
  const corners = SIDES.flatMap((way) => [0, 0.08, 0.3].map((inset) => way * (end - inset)));
  const edges = wells.flatMap(([back, front]) => [back - 0.02, back, front, front + 0.02]);
  const stations = [...arches, ...corners, ...edges, ...top.map(([y]) => y)]
    .filter((y) => Math.abs(y) <= end)
    .sort((a, b) => a - b);
  /** @type {(y: number) => number[] | undefined} */
  const wellAt = (y) => wells.find(([back, front]) => y >= back && y <= front);

  const rings = stations.map((y) => {
    const tip = clamp(1 - (end - Math.abs(y)) / 0.3, 0, 1) ** 2;
    const overWheel = arch ** 2 - (Math.abs(y) - axle) ** 2;
    const x = side - 0.04 - round * tip;
    const low = overWheel > -1e-6 ? wheel + Math.sqrt(Math.max(overWheel, 0)) : sill + 0.06 * tip;
    const high = Math.max(heightAt(top, y) - 0.06 * tip, low + 0.1);
    const well = wellAt(y);
    const floor = well ? Math.max(well[2], low + 0.02) : high + 0.025;
    /** @type {Vec3[]} */
    const half = [
      [x - 0.03, y, low],
      [x, y, Math.min(Math.max(low, sill + 0.12), high - 0.09)],
      [x, y, high - 0.09],
      [x - 0.08, y, high],
      [x - 0.16, y, high + 0.008],
      [well ? x - 0.17 : 0.17, y, floor],
    ];
    return [...half, ...half.map(mirror).reverse()];
  });
  sculpture.loft((edge, span) => {
    if (edge === 11) return BLACK;
    if (edge === 0 || edge === 10) return SHADED;
    if (edge >= 4 && edge <= 6 && (wellAt(stations[span]) || wellAt(stations[span + 1]))) return TRIM;
    return edge === 5 ? stripe : BODY;
  }, rings);
  for (const way of SIDES) {
    sculpture.box(BLACK, [0, way * axle, (sill + 2 * wheel) / 2], [2 * side - 0.7, 2 * arch, 2 * wheel - sill]);
  }
}

/** @type {(point: Vec3) => Vec3} */
const mirror = ([x, y, z]) => [-x, y, z];

/** @type {(line: number[][], y: number) => number} */
function heightAt(line, y) {
  const after = line.findIndex(([at]) => at >= y);
  if (after <= 0) return line[after === 0 ? 0 : line.length - 1][1];
  const [[y0, z0], [y1, z1]] = [line[after - 1], line[after]];
  return z0 + ((z1 - z0) * (y - y0)) / (y1 - y0);
}

/**
 * Windows, pillars and a roof.
 * @param {Sculpture} sculpture
 * @param {Plan} plan
 * @param {{back: number, front: number, belt: number, rake: number[]}} lines `rake` is how far the roof is set in at the back and the front.
 */
export function cabin(sculpture, { side, height }, { back, front, belt, rake }) {
  const [wide, narrow, eaves] = [side - 0.15, side - 0.23, height - 0.08];
  const [roofBack, roofFront] = [back + rake[0], front - rake[1]];
  const bays = clamp(Math.round((roofFront - roofBack) / 0.95), 1, 12);
  /** @type {(way: number, share: number) => [Vec3, Vec3]} */
  const pillar = (way, share) => {
    const y = roofBack + (roofFront - roofBack) * share;
    return [
      [way * wide, share === 0 ? back : share === 1 ? front : y, belt - 0.02],
      [way * narrow, y, eaves],
    ];
  };
  const posts = [pillar(1, 0), pillar(1, 1), pillar(-1, 1), pillar(-1, 0)];
  for (const [i, [foot, head]] of posts.entries()) {
    const [nextFoot, nextHead] = posts[(i + 1) % 4];
    sculpture.face([GLASS], [foot, nextFoot, nextHead, head]);
  }
  for (const way of SIDES) {
    for (let bay = 0; bay <= bays; bay++) sculpture.rail(BODY, pillar(way, bay / bays), bay === 0 ? 0.065 : 0.045);
    sculpture.box(BODY, [way * (side + 0.02), front - 0.2, belt + 0.09], [0.18, 0.08, 0.13], { cut: 0.025 });
    sculpture.box(TRIM, [way * (side - 0.08), front - 0.2, belt + 0.03], [0.16, 0.04, 0.04]);
    for (let bay = 0; bay < bays; bay++) {
      const y = pillar(way, bay / bays)[1][1] + 0.22;
      sculpture.box(CHROME, [way * (side - 0.035), y, belt - 0.16], [0.04, 0.17, 0.035]);
    }
  }
  /** @type {(inset: number, z: number) => Vec3[]} */
  const rim = (inset, z) =>
    octagon(narrow + 0.07 - inset, (roofFront - roofBack) / 2 + 0.08 - inset, 0.08).map(([x, y]) => [
      x,
      y + (roofFront + roofBack) / 2,
      z,
    ]);
  sculpture.loft(CREAM, [rim(0, eaves - 0.02), rim(0, eaves + 0.03), rim(0.11, height)]);
}

/**
 * A seat under each occupant, and a steering wheel before the first.
 * @param {Sculpture} sculpture
 * @param {Vec3[]} hips
 */
export function furnish(sculpture, hips) {
  for (const [x, y, z] of hips) {
    sculpture.box(LEATHER, [x, y + 0.02, z - 0.15], [0.52, 0.52, 0.14]);
    sculpture.box(LEATHER, [x, y - 0.33, z + 0.16], [0.52, 0.13, 0.62], { cut: 0.045, pitch: 0.14 });
  }
  if (hips.length === 0) return;
  const [x, y, z] = hips[0];
  /** @type {Vec3[]} */
  const rim = Array.from({ length: 9 }, (_, i) => {
    const [across, up] = [Math.cos((i * Math.PI) / 4), Math.sin((i * Math.PI) / 4)];
    return [x + 0.16 * across, y + 0.32 + 0.05 * up, z + 0.32 + 0.15 * up];
  });
  sculpture.rail(BLACK, rim, 0.022).rail(BLACK, [rim[0], [x, y + 0.35, z + 0.31], rim[4]], 0.02);
  sculpture.rail(
    BLACK,
    [
      [x, y + 0.35, z + 0.31],
      [x, y + 0.8, z + 0.1],
    ],
    0.03,
  );
}

/**
 * A round lamp in a bezel, which shines along +Y.
 * @type {(sculpture: Sculpture, at: Vec3, radius: number) => void}
 */
export function roundLamp(sculpture, [x, y, z], radius) {
  const profile = [
    [0, radius * 0.6],
    [0.5, radius * 1.2],
    [0.8, radius * 1.2],
    [0.8, radius],
    [1, radius * 0.55],
  ];
  sculpture.tube(
    (_, span) => (span === 3 ? HEADLIGHT : CHROME),
    [
      [x, y - 0.16, z],
      [x, y, z],
    ],
    profile,
    10,
  );
}
