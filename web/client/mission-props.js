// Rings and targets as the markers that the stage draws.

import { POINT } from "../physics/space.js";
import { clamp, distance, raise } from "../physics/vector.js";
import { PROP } from "../scene/flags.js";
import { PHASE, TARGET } from "./mission-state.js";

/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Prop } from "../scene/props.js" */
/** @import { Cylinder, Offer } from "./catalog.js" */
/** @import { Moment } from "./mission-state.js" */

/** A marker, and its colour for the page. @typedef {Prop & {css: string}} Marker */

const colors = { idle: 0x38b6ff, lobby: 0x3fd672, busy: 0x8d97ab, next: 0xffc400, after: 0xff8a2b, area: 0xc07bff };
/** Metres above and below its centre within which a cylinder looks for ground, however tall it is. */
const [headroom, legroom] = [1.5, 12];
const ringRange = 300;

/**
 * Returns where a cylinder's marker stands: on the ground inside it, or with none, a little below its centre.
 * An imported gate can reach from far underground to the sky, so its own ends say nothing.
 * @type {(cylinder: Cylinder, space: Space) => Vec3}
 */
function footOf({ center, halfZ }, space) {
  const [up, down] = [Math.min(halfZ, headroom), Math.min(halfZ + 0.5, legroom)];
  const hit = space.sweep(POINT, raise(center, up), [0, 0, -up - down]);
  return raise(center, hit ? up - hit.fraction * (up + down) : -Math.min(halfZ, 1));
}

/** @type {(id: number, look: string, position: Vec3, radius: number, height: number, rgb: number, label?: string) => Marker} */
function marker(id, look, position, radius, height, rgb, label = "") {
  const css = `#${rgb.toString(16).padStart(6, "0")}`;
  // Negative, since the server's props have the other ids.
  return { id: -id, kind: PROP.marker, look, label, position, radius, height, color: 0xff000000 + rgb, css };
}

/**
 * @param {Offer[]} offers
 * @param {import("./mission-state.js").MissionState} state
 * @param {Space} space
 * @param {Vec3} eye
 * @returns {Marker[]}
 */
export function ringMarkers(offers, state, space, eye) {
  return offers.flatMap(({ id, name, ring }, i) => {
    if (distance(ring.center, eye) > ringRange + ring.radius) return [];
    const session = state.sessionOf(id);
    const open = session?.phase === PHASE.lobby;
    const label = !session ? name : `\u2068${name}\u2069 · ${open ? `${session.players} waiting` : "under way"}`;
    const color = !session ? colors.idle : open ? colors.lobby : colors.busy;
    const foot = footOf(ring, space);
    return [
      marker(10 + 2 * i, "ring", foot, ring.radius, 1, color),
      marker(11 + 2 * i, "arrow", foot, 0.7, 2.2, color, label),
    ];
  });
}

/**
 * Returns the next target's marker, then that of the one after it, if it is somewhere else.
 * @param {Moment} moment
 * @param {Space} space
 * @returns {Marker[]}
 */
export function targetMarkers({ targets: [next, after], holding }, space) {
  if (!next) return [];
  const area = next.kind === TARGET.area;
  const color = next.kind === TARGET.finish || (area && holding) ? colors.lobby : area ? colors.area : colors.next;
  const height = area ? 2.5 : clamp(1.6 * next.radius, 6, 24);
  const markers = [marker(1, "cylinder", footOf(next, space), next.radius, height, color)];
  if (after && distance(after.center, next.center) > 0.5) {
    const hint = after.kind === TARGET.finish ? colors.lobby : colors.after;
    markers.push(marker(2, "ring", footOf(after, space), after.radius, 1, hint));
  }
  return markers;
}
