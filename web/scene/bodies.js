// The bodies of the four looks of vehicle, each built to a plan.

import { clamp } from "../physics/vector.js";
import {
  AMBER,
  BLACK,
  BODY,
  CHROME,
  CREAM,
  cabin,
  GLASS,
  HEADLIGHT,
  hull,
  roundLamp,
  SHADED,
  SIDES,
  TAILLIGHT,
  TRIM,
} from "./coachwork.js";
import { octagon } from "./sculpture.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Plan } from "./coachwork.js" */
/** @import { Sculpture } from "./sculpture.js" */

/** `lamp` is where the right headlight is. @typedef {(sculpture: Sculpture, plan: Plan, lamp: Vec3) => void} Build */

/** A truck's seats that are farther than this behind the driver's are in its bed. */
export const CAB_DEPTH = 1.3;

/** The back and the front of the room that some seats take. @type {(plan: Plan, hips: Vec3[], behind: number, before: number) => number[]} */
function roomFor({ nose }, hips, behind, before) {
  const ys = hips.length > 0 ? hips.map(([, y]) => y) : [0];
  const back = clamp(Math.min(...ys) - behind, 0.25 - nose, nose - 1.9);
  return [back, clamp(Math.max(...ys) + before, back + 1.4, nose - 0.45)];
}

/** @type {(sculpture: Sculpture, plan: Plan, finish: number[], z: number) => void} */
function bumpers(sculpture, { side, nose }, finish, z) {
  for (const way of SIDES) {
    sculpture.box(finish, [0, way * (nose - 0.13), z], [2 * side - 0.14, 0.26, 0.15], { cut: 0.05 });
    sculpture.box(CREAM, [0, way * nose, z + 0.02], [0.42, 0.02, 0.12]);
  }
}

/** @type {(sculpture: Sculpture, centre: Vec3, width: number, height: number) => void} */
function grille(sculpture, [x, y, z], width, height) {
  sculpture.box(BLACK, [x, y, z], [width, 0.04, height]);
  for (const bar of [-0.5, -0.17, 0.17, 0.5])
    sculpture.box(CHROME, [x, y + 0.01, z + bar * height], [width, 0.05, 0.022]);
}

/** @type {Build} */
export function car(sculpture, plan, [x, y, z]) {
  const { nose, height, hips } = plan;
  const belt = 0.56 * height;
  const [back, front] = roomFor(plan, hips, 0.75, 0.95);
  const top = [
    [-nose, belt - 0.04],
    [back, belt],
    [front, belt],
    [nose, belt - 0.08],
  ];
  hull(sculpture, plan, { sill: 0.22, top, wells: [[back + 0.2, front - 0.3, 0.3]], round: 0.12 });
  cabin(sculpture, plan, { back, front, belt, rake: [0.3, 0.45] });
  bumpers(sculpture, plan, CHROME, 0.35);
  grille(sculpture, [0, y - 0.06, z - 0.02], 2 * x - 0.42, 0.2);
  for (const way of SIDES) {
    roundLamp(sculpture, [way * x, y, z], 0.115);
    sculpture.box(TAILLIGHT, [way * x, 0.07 - y, z + 0.02], [0.3, 0.08, 0.15], { cut: 0.02 });
    sculpture.box(AMBER, [way * (x - 0.21), 0.07 - y, z + 0.02], [0.1, 0.07, 0.15], { cut: 0.02 });
  }
}

/** @type {Build} */
export function sports(sculpture, plan, [x, y, z]) {
  const { side, nose, height, axle, hips } = plan;
  const belt = 0.66 * height;
  const [back, front] = roomFor(plan, hips, 0.5, 0.95);
  const top = [
    [-nose, belt + 0.02],
    [back, belt + 0.06],
    [front, belt],
    [Math.max(axle + 0.2, front + 0.1), belt],
    [nose, belt - 0.24],
  ];
  hull(sculpture, plan, { sill: 0.15, top, wells: [[back, front - 0.3, 0.22]], round: 0.17, stripe: CREAM });

  /** @type {(way: number) => Vec3[]} */
  const post = (way) => [
    [way * (side - 0.16), front, belt],
    [way * (side - 0.28), front - 0.42, height - 0.03],
  ];
  const screen = [...post(1), ...post(-1).reverse()];
  sculpture.sheet([GLASS], screen).rail(TRIM, screen, 0.03);
  for (const [hx, hy] of hips.filter((hip) => hip[1] < back + 0.9)) {
    const profile = [
      [0, 0.17],
      [0.1, 0.22],
      [1, 0.06],
    ];
    sculpture.tube(
      BODY,
      [
        [hx, hy - 0.45, belt + 0.06],
        [hx, Math.max(hy - 1.35, 0.2 - nose), belt],
      ],
      profile,
      8,
    );
  }
  sculpture.box(TRIM, [0, 0.24 - nose, belt + 0.27], [2 * side - 0.2, 0.34, 0.045], { cut: 0.015, pitch: -0.14 });
  sculpture.box(TRIM, [0, nose - 0.2, 0.17], [2 * side - 0.3, 0.4, 0.05], { cut: 0.02 });
  sculpture.box(BLACK, [0, y - 0.07, 0.31], [2 * x - 0.1, 0.05, 0.13], { cut: 0.02 });
  sculpture.box(TRIM, [0, 0.14 - nose, 0.27], [2 * side - 0.4, 0.24, 0.2], { cut: 0.04 });
  sculpture.box(BLACK, [0, 0.07 - y, z + 0.14], [2 * x + 0.34, 0.03, 0.17]);
  for (const way of SIDES) {
    sculpture.box(HEADLIGHT, [way * x, y - 0.13, z], [0.38, 0.2, 0.09], { cut: 0.025, roll: -way * 0.1 });
    sculpture.box(TAILLIGHT, [way * (x - 0.1), 0.06 - y, z + 0.14], [0.48, 0.06, 0.1], { cut: 0.02 });
    sculpture.box(TRIM, [way * (side - 0.45), 0.28 - nose, belt + 0.12], [0.04, 0.16, 0.3]);
    sculpture.box(BODY, [way * (side - 0.1), 0.24 - nose, belt + 0.28], [0.03, 0.4, 0.15]);
    sculpture.box(BLACK, [way * (side - 0.045), 0.72 - axle, belt - 0.3], [0.03, 0.2, 0.26], { pitch: -0.35 });
    sculpture.box(BODY, [way * (side - 0.02), front - 0.25, belt + 0.05], [0.18, 0.08, 0.1], { cut: 0.025 });
    sculpture.tube(
      CHROME,
      [
        [way * 0.3, 0.2 - nose, 0.26],
        [way * 0.3, -nose - 0.01, 0.26],
      ],
      0.055,
    );
  }
}

/** @type {Build} */
export function truck(sculpture, plan, [x, y, z]) {
  const { side, nose, height, hips } = plan;
  const belt = 0.62 * height;
  const [back, front] = roomFor(
    plan,
    hips.filter((hip) => hip[1] > hips[0][1] - CAB_DEPTH),
    0.6,
    0.85,
  );
  const top = [
    [back - 0.1, belt - 0.04],
    [back, belt],
    [front, belt],
    [nose, belt - 0.05],
  ];
  const wells = [[back + 0.1, front - 0.25, 0.6], ...(back > 0.8 - nose ? [[0.22 - nose, back - 0.14, 0.85]] : [])];
  hull(sculpture, plan, { sill: 0.42, top, wells, round: 0.06 });
  cabin(sculpture, plan, { back, front, belt, rake: [0.06, 0.3] });
  bumpers(sculpture, plan, CHROME, 0.54);
  grille(sculpture, [0, y - 0.06, z - 0.05], 2 * x - 0.48, 0.4);
  sculpture.box(CREAM, [0, 0.065 - y, z + 0.04], [2 * x - 0.4, 0.02, 0.16]);
  for (const way of SIDES) {
    roundLamp(sculpture, [way * x, y, z], 0.14);
    sculpture.box(AMBER, [way * x, y - 0.06, z - 0.27], [0.24, 0.06, 0.08]);
    sculpture.box(TAILLIGHT, [way * (x + 0.07), 0.07 - y, z], [0.18, 0.08, 0.32], { cut: 0.02 });
    sculpture.box(TRIM, [way * (side - 0.06), 0, 0.4], [0.2, 2 * (plan.axle - plan.wheel) - 0.3, 0.06], { cut: 0.02 });
    sculpture.box(AMBER, [way * 0.3, front - 0.42, height], [0.14, 0.08, 0.06], { cut: 0.015 });
  }
}

/** @type {Build} */
export function buggy(sculpture, plan, [x, y, z]) {
  const { side, nose, height, wheel, axle, hips } = plan;
  const [back, front] = roomFor(plan, hips, 0.5, 0.75);
  const [wide, floor, belt] = [side - 0.24, 0.36, 0.5 * height];
  /** @type {(along: number, half: number, low: number, high: number) => Vec3[]} */
  const ring = (along, half, low, high) =>
    octagon(half, (high - low) / 2, 0.08).map(([across, up]) => [across, along, up + (low + high) / 2]);
  const bonnet = [
    ring(front - 0.15, wide - 0.08, floor, belt + 0.1),
    ring(front + 0.2, wide - 0.26, floor, belt + 0.06),
  ];
  sculpture.loft(BODY, [...bonnet, ring(nose - 0.14, wide - 0.34, floor + 0.08, belt - 0.2)]);
  sculpture.box(TRIM, [0, 0, floor], [2 * wide - 0.5, 2 * nose - 0.4, 0.1]);
  sculpture.box(TRIM, [0, (back + front) / 2, floor + 0.04], [2 * wide - 0.1, front - back, 0.12]);
  sculpture.box(BODY, [0, back - 0.02, (floor + belt) / 2 + 0.05], [2 * wide - 0.2, 0.12, belt - floor + 0.1], {
    cut: 0.04,
  });
  sculpture.box(BODY, [0, (back + front) / 2 - 0.2, height - 0.02], [2 * wide - 0.2, front - back - 0.5, 0.05], {
    cut: 0.02,
  });

  const engine = (back - nose) / 2 + 0.03;
  sculpture.box(TRIM, [0, engine, floor + 0.24], [0.66, nose + back - 0.3, 0.4], { cut: 0.06 });
  sculpture.tube(
    CHROME,
    [
      [0, engine, floor + 0.4],
      [0, engine, floor + 0.56],
    ],
    0.17,
  );
  for (const way of SIDES) {
    /** @type {Vec3[]} */
    const [rear, fore] = [back + 0.02, front - 0.45].map((along) => [way * (wide - 0.08), along, height - 0.05]);
    sculpture.rail(
      CREAM,
      [[way * 0.4, 0.1 - nose, floor + 0.1], rear, fore, [way * (wide - 0.06), front, belt - 0.1]],
      0.04,
    );
    sculpture.rail(CREAM, [rear, [way * wide, back + 0.05, floor]], 0.04);
    for (const [, along, up] of way > 0 ? [rear, fore] : [])
      sculpture.rail(
        CREAM,
        [
          [-rear[0], along, up],
          [rear[0], along, up],
        ],
        0.04,
      );
    sculpture.box(BODY, [way * (wide - 0.02), 0, floor + 0.17], [0.16, 2 * (axle - wheel) - 0.08, 0.38], { cut: 0.06 });
    sculpture.rail(
      CHROME,
      [
        [way * 0.2, engine, floor + 0.3],
        [way * 0.2, 0.15 - nose, floor + 0.35],
        [way * 0.2, 0.03 - nose, floor + 0.62],
      ],
      0.04,
    );
    sculpture.box(TAILLIGHT, [way * x, 0.07 - y, z - 0.08], [0.17, 0.09, 0.13], { cut: 0.02 });
    roundLamp(sculpture, [way * x, y - 0.1, z], 0.1);
    roundLamp(sculpture, [way * 0.2, fore[1] + 0.16, height - 0.03], 0.07);
    for (const end of SIDES) {
      /** @type {Vec3} */
      const hub = [way * (side - 0.3), end * axle, wheel];
      sculpture
        .rail(BLACK, [[0, end * axle, floor + 0.04], hub], 0.045)
        .rail(AMBER, [hub, [way * 0.3, end * axle, belt - 0.05]], 0.045);
      sculpture.box(SHADED, [way * (side - 0.2), end * axle - 0.06, 2 * wheel + 0.07], [0.4, 0.56, 0.04], {
        cut: 0.015,
        pitch: 0.14,
      });
    }
  }
  sculpture.rail(
    CREAM,
    [
      [-0.5, nose - 0.3, floor],
      [-0.4, nose - 0.04, floor + 0.1],
      [0.4, nose - 0.04, floor + 0.1],
      [0.5, nose - 0.3, floor],
    ],
    0.04,
  );
}
