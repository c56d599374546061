// The models of wheels.

import { BLACK, CHROME } from "./coachwork.js";
import { paint, Sculpture } from "./sculpture.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Model } from "./models.js" */

const RUBBER = paint("#2b2b30");

/** @type {[Vec3, Vec3]} */
const AXLE = [
  [-0.5, 0, 0],
  [0.5, 0, 0],
];

/**
 * A wheel of radius 1 and width 1 about the X axis, alike on both sides.
 * @type {(options: {tyre: boolean, knobs: boolean}) => Model}
 */
const wheel =
  ({ tyre, knobs }) =>
  () => {
    const sculpture = new Sculpture();
    const half = [
      [0.1, 0.52],
      [0, 0.58],
      [0, 0.66],
      ...(tyre
        ? [
            [0, 0.86],
            [0.16, knobs ? 0.93 : 1],
          ]
        : []),
    ];
    const profile = [...half, ...half.map(([share, radius]) => [1 - share, radius]).reverse()];
    const rim = [0, 1, profile.length - 3, profile.length - 2];
    sculpture.tube((edge, span) => (edge < 0 ? BLACK : rim.includes(span) ? CHROME : RUBBER), AXLE, profile, 14);
    sculpture.tube(CHROME, AXLE, 0.2, 5);
    for (let i = 0; i < 5; i++) {
      const angle = (2 * Math.PI * i) / 5;
      sculpture.box(CHROME, [0, 0.33 * Math.cos(angle), 0.33 * Math.sin(angle)], [0.92, 0.5, 0.19], { pitch: angle });
    }
    for (let i = 0; knobs && i < 14; i++) {
      const angle = (2 * Math.PI * i) / 14;
      /** @type {Vec3} */
      const centre = [i % 2 ? 0.22 : -0.22, 0.9 * Math.cos(angle), 0.9 * Math.sin(angle)];
      sculpture.box(RUBBER, centre, [0.6, 0.2, 0.3], { pitch: angle });
    }
    return sculpture;
  };

export const ROAD_WHEEL = wheel({ tyre: true, knobs: false });
export const ROUGH_WHEEL = wheel({ tyre: true, knobs: true });
/** Stands in for any wheel that is too small on the screen for its spokes to show. @type {Model} */
export const FAR_WHEEL = () =>
  new Sculpture().tube(RUBBER, AXLE, 1.04, 8).tube(
    CHROME,
    AXLE,
    [
      [-0.03, 0.5],
      [1.03, 0.5],
    ],
    5,
  );
/** What a fire leaves of a wheel, and its radius. */
export const BARE_WHEEL = wheel({ tyre: false, knobs: false });
export const BARE_RADIUS = 0.66;
