// What the screen says of the player's mission: the count, the timer, the place, the flashes and the way to go.

import { clamp, distance } from "../physics/vector.js";
import { transform } from "../scene/matrix.js";
import { byID } from "./dom.js";
import { TARGET } from "./mission-state.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Screen } from "../scene/tags.js" */
/** @import { Offer } from "./catalog.js" */
/** @import { Cue, Moment } from "./mission-state.js" */

/** The time that is left shows from this many milliseconds down. */
const warningTime = 60_000;
/** How far from the middle the pointer may go, as a share of the way to the screen's edge. */
const [reachX, reachY] = [0.84, 0.62];

/** @type {(milliseconds: number) => string} */
export function clockText(milliseconds) {
  const hundredths = Math.floor(milliseconds / 10);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

/** @type {(place: number) => string} */
const ordinal = (place) => place + ((Math.floor(place / 10) % 10 !== 1 && ["", "st", "nd", "rd"][place % 10]) || "th");

/**
 * Returns where the pointer to a spot goes, from -1 to 1 rightwards and upwards, and which way it points, clockwise
 * from straight up. For a spot out of sight it keeps to the edge on that side.
 * @param {Screen["projection"]} projection
 * @param {Vec3} spot
 */
export function pointerTo(projection, spot) {
  const [x, y, , w] = transform(projection, spot);
  if (Math.abs(x) < reachX * w && Math.abs(y) < reachY * w) return { x: x / w, y: y / w, angle: Math.PI, away: false };
  const up = w > 0 ? y : w - Math.abs(y) - 1e-6;
  const beyond = Math.max(Math.abs(x) / reachX, Math.abs(up) / reachY);
  return { x: x / beyond, y: up / beyond, angle: Math.atan2(x, up), away: true };
}

/** @type {(id: string, text: string) => boolean} Reports whether it changed. */
function write(id, text) {
  const changed = byID(id).textContent !== text;
  if (changed) byID(id).textContent = text;
  return changed;
}

/** @type {(id: string, shown: boolean) => void} */
function reveal(id, shown) {
  if (byID(id).hidden === shown) byID(id).hidden = !shown;
}

/**
 * @param {Moment | undefined} moment
 * @param {Offer | undefined} offer Its definition, unless that has been deleted since.
 */
export function showMission(moment, offer) {
  reveal("mission", moment !== undefined);
  if (!moment) return;
  const { call, place, players, progress, goal, lap, laps, timer, left, finished, over, holding, targets } = moment;
  const held = holding && targets[0]?.kind === TARGET.area;
  write("mission-place", place ? `${place}/${players}` : "");
  // One who did not finish keeps the time at which it ended.
  if (finished || !over) write("mission-timer", clockText(timer));
  write("mission-progress", goal ? `${progress}/${goal}` : progress ? String(progress) : "");
  byID("mission-progress").dataset.label = offer?.type === "race" ? "Gate" : "Score";
  write("mission-lap", laps > 1 ? `${lap}/${laps}` : "");
  const warning = !finished && left < warningTime ? `${Math.ceil(left / 1000)} s left` : "";
  write("mission-note", [held && "You hold the hill", warning].filter(Boolean).join(" · "));

  const verdict = over ? "" : finished && place ? ordinal(place) : "";
  const caller = byID("mission-call");
  caller.dataset.call = verdict ? "place" : call;
  const text = verdict || (call === "ready" ? offer?.name || "Get ready" : call);
  if (write("mission-call", text) && text && !matchMedia("(prefers-reduced-motion)").matches)
    caller.animate({ scale: [1.6, 1], opacity: [0.4, 1] }, { duration: 220, easing: "ease-out" });
}

/**
 * @param {{spot: Vec3, color: string} | undefined} goal
 * @param {Screen | undefined} screen
 * @param {Vec3 | undefined} position The player's.
 */
export function showPointer(goal, screen, position) {
  reveal("mission-pointer", Boolean(goal && screen && position));
  if (!goal || !screen || !position) return;
  const { x, y, angle, away } = pointerTo(screen.projection, goal.spot);
  const pointer = byID("mission-pointer");
  const [left, top] = [(1 + x) * screen.width, (1 - y) * screen.height].map((at) => (at / 2).toFixed(1));
  pointer.style.translate = `${left}px ${top}px`;
  pointer.style.color = goal.color;
  pointer.style.setProperty("--angle", `${angle.toFixed(2)}rad`);
  pointer.toggleAttribute("data-away", away);
  write("mission-distance", `${clamp(Math.round(distance(position, goal.spot)), 0, 99_999)} m`);
}

/** @param {Cue} cue */
export function flash({ kind, time }) {
  const sheet = byID("mission-flash");
  sheet.dataset.kind = kind;
  sheet.animate({ opacity: [1, 0] }, { duration: kind === "finish" ? 1600 : 550, easing: "ease-out" });
  write("mission-split", clockText(time));
  if (kind === "checkpoint") byID("mission-split").animate({ opacity: [1, 1, 0], offset: [0, 0.8, 1] }, 1800);
}
