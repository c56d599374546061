// The radar: the map from above, turned so that the way the camera faces is up. It shows no player but friends.

import { byID } from "./dom.js";
import { recall, remember } from "./settings.js";

/** @import { Placement } from "../physics/placement.js" */
/** @import { Vec3 } from "../physics/vector.js" */

/** A pinned blip stays on the rim when it is out of range. @typedef {{position: Vec3, color: string, size: number, square?: boolean, pinned?: boolean}} Blip */

/** The canvas's side in pixels, and the metres from its middle to its rim on foot and in a vehicle. */
const side = 224;
const [walkingRange, drivingRange] = [70, 130];
/** The plan is drawn once for this many metres each way, and again only when the radar nears its edge. */
const planReach = 320;
const planScale = 1.6;
const interval = 50;
const rounded = ["cylinder", "cone", "sphere"];

/**
 * Draws each object as the largest of its three sections, the highest last.
 * @param {CanvasRenderingContext2D} pen
 * @param {Placement[]} placements
 * @param {Vec3} middle
 */
function drawPlan(pen, placements, middle) {
  pen.reset();
  const near = placements.filter(
    ({ object, min, max }) =>
      object.material !== "invisible" &&
      [0, 1].every((i) => min[i] < middle[i] + planReach && max[i] > middle[i] - planReach),
  );
  for (const { object, axes, min, max } of near.sort((a, b) => a.max[2] - b.max[2])) {
    const [a, b] = axes
      .map((axis, i) => [axis, axes[(i + 1) % 3]])
      .reduce((best, pair) => (area(pair) > area(best) ? pair : best));
    const [x, y] = [0, 1].map((i) => object.position[i] - middle[i] + planReach);
    pen.scale(planScale, planScale);
    pen.transform(a[0], a[1], b[0], b[1], x, y);
    pen.beginPath();
    if (rounded.includes(object.shape)) pen.arc(0, 0, 0.5, 0, 2 * Math.PI);
    else pen.rect(-0.5, -0.5, 1, 1);
    pen.resetTransform();
    pen.fillStyle = object.color;
    pen.fill();
    pen.strokeStyle = "rgb(0 0 0 / 35%)";
    if (object.solid && max[2] - min[2] > 2) pen.stroke();
  }
}

/** @type {(pair: Vec3[]) => number} */
const area = ([a, b]) => Math.abs(a[0] * b[1] - a[1] * b[0]);

/**
 * Returns where a position lies on the radar, rightwards and downwards, with the rim at 1.
 * @type {(position: Vec3, middle: Vec3, heading: number, range: number) => [number, number]}
 */
export function onRadar(position, middle, heading, range) {
  const [x, y] = [0, 1].map((i) => (position[i] - middle[i]) / range);
  const [sin, cos] = [Math.sin(heading), Math.cos(heading)];
  return [x * cos + y * sin, x * sin - y * cos];
}

/** @type {(canvas: HTMLCanvasElement, pixels: number) => CanvasRenderingContext2D} */
function penOf(canvas, pixels) {
  canvas.width = canvas.height = pixels;
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

export class Radar {
  #choice = /** @type {HTMLSelectElement} */ (byID("radar-choice"));
  #pen = penOf(/** @type {HTMLCanvasElement} */ (byID("radar")), side);
  #plan = penOf(document.createElement("canvas"), 2 * planReach * planScale);
  /** @type {{placements: Placement[], middle: Vec3} | undefined} */
  #planned;
  #range = walkingRange;
  #due = 0;

  constructor() {
    const apply = () => document.body.toggleAttribute("data-radar", this.#choice.value === "on");
    this.#choice.value = recall("radar") === "off" ? "off" : "on";
    this.#choice.onchange = () => {
      remember("radar", this.#choice.value);
      apply();
    };
    apply();
  }

  /**
   * @param {number} now
   * @param {import("../scene/stage.js").Stage} stage
   * @param {boolean} seated
   * @param {() => Blip[]} blips The last is on top.
   */
  frame(now, stage, seated, blips) {
    const pose = now >= this.#due && this.#choice.value === "on" && stage.pose();
    if (!pose || !stage.view) return;
    this.#due = now + interval;
    this.#range += 0.15 * ((seated ? drivingRange : walkingRange) - this.#range);
    const [pen, { position }, { forward }] = [this.#pen, pose, stage.view];
    const heading = Math.atan2(-forward[0], forward[1]);
    const middle = this.#planFor(stage.placements, position);
    const zoom = side / 2 / this.#range;
    pen.reset();
    pen.translate(side / 2, side / 2);
    pen.save();
    pen.rotate(heading);
    pen.scale(zoom, -zoom);
    pen.globalAlpha = 0.62;
    const [x, y] = [0, 1].map((i) => middle[i] - position[i] - planReach);
    pen.drawImage(this.#plan.canvas, x, y, 2 * planReach, 2 * planReach);
    pen.restore();

    Object.assign(pen, { lineWidth: 2.5, lineJoin: "round", strokeStyle: "#0a0f19" });
    for (const blip of blips()) this.#mark(blip, onRadar(blip.position, position, heading, this.#range));
    pen.rotate(heading - pose.yaw);
    const self = new Path2D("M0 -12 9 10 0 5 -9 10Z");
    pen.fillStyle = "#ffffff";
    pen.fill(self);
    pen.stroke(self);
  }

  /** @type {(placements: Placement[], position: Vec3) => Vec3} Returns the plan's middle. */
  #planFor(placements, position) {
    const old = this.#planned;
    const covers = old && [0, 1].every((i) => Math.abs(position[i] - old.middle[i]) < planReach - drivingRange);
    if (covers && old.placements === placements) return old.middle;
    this.#planned = { placements, middle: [...position] };
    drawPlan(this.#plan, placements, position);
    return position;
  }

  /** @type {(blip: Blip, at: [number, number]) => void} */
  #mark({ color, size, square, pinned }, at) {
    const out = Math.max(1, Math.hypot(...at) / 0.9);
    if (out > 1 && !pinned) return;
    const [x, y] = at.map((share) => (share * side) / 2 / out);
    const pen = this.#pen;
    pen.beginPath();
    if (square) pen.rect(x - size, y - size, 2 * size, 2 * size);
    else pen.arc(x, y, size, 0, 2 * Math.PI);
    pen.fillStyle = color;
    pen.fill();
    pen.stroke();
  }
}
