// What the radar may show. Only friends give themselves away: a vehicle that is being driven would show its driver.

import { PROP } from "../scene/flags.js";
import { propColor } from "../scene/props.js";

/** @import { Vec3 } from "../physics/vector.js" */

/**
 * @param {{position: Vec3, friend: boolean}[]} figures
 * @param {{pose: {position: Vec3}, driven: boolean, health: number}[]} vehicles
 * @param {import("../scene/props.js").Prop[]} props
 * @param {Pick<import("./missions.js").Missions, "markers" | "playing">} missions
 * @returns {import("./radar.js").Blip[]}
 */
export function blipsOf(figures, vehicles, props, { markers, playing }) {
  const rings = playing ? markers : markers.filter(({ look }) => look === "ring");
  return [
    ...vehicles
      .filter(({ driven, health }) => !driven && health > 0)
      .map(({ pose: { position } }) => ({ position, color: "#dfe6f2", size: 4.5, square: true })),
    ...props
      .filter(({ kind }) => kind === PROP.marker)
      .map((prop) => ({ position: prop.position, color: propColor(prop), size: 6 })),
    ...figures.filter(({ friend }) => friend).map(({ position }) => ({ position, color: "#5fdc98", size: 6 })),
    ...rings
      .map(({ position, css }, i) => ({ position, color: css, size: playing && i > 0 ? 5 : 9, pinned: playing }))
      .reverse(),
  ];
}
