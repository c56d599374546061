// Lines and words over the world, which nothing hides: an author's outlines, numbers and crosshair.

import { SHAPES } from "../physics/shapes.js";
import { perspective, transform } from "./matrix.js";
import { locate } from "./transform.js";

/** @import { Placement } from "../physics/placement.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Matrix, View } from "./matrix.js" */

/** Lines are cut this many metres before the eye. */
const NEAR = 0.1;
const SHADE = "rgb(10 15 25 / 78%)";

export class Overlay {
  #canvas = document.createElement("canvas");
  #pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  /** @type {Matrix | undefined} */
  #projection;
  #width = 1;
  #height = 1;

  /** @param {Element} world the canvas that it lies over */
  constructor(world) {
    this.#canvas.className = "editor-overlay";
    this.#canvas.ariaHidden = "true";
    world.after(this.#canvas);
  }

  remove() {
    this.#canvas.remove();
  }

  /** Wipes it for a new frame. @param {View} view */
  begin(view) {
    const canvas = this.#canvas;
    [this.#width, this.#height] = [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
    const [columns, rows] = [this.#width, this.#height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== columns || canvas.height !== rows) [canvas.width, canvas.height] = [columns, rows];
    this.#pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.#pen.clearRect(0, 0, this.#width, this.#height);
    this.#projection = perspective(view, this.#width / this.#height, 10_000);
  }

  /**
   * @param {Vec3[][]} paths
   * @param {{color: string, width?: number, dashed?: boolean}} style
   */
  lines(paths, { color, width = 2, dashed = false }) {
    const pen = this.#pen;
    pen.beginPath();
    for (const path of paths) {
      const points = path.map((point) => this.#project(point));
      for (let i = 1; i < points.length; i++) {
        const ends = clip(points[i - 1], points[i]);
        if (!ends) continue;
        pen.moveTo(...this.#onScreen(ends[0]));
        pen.lineTo(...this.#onScreen(ends[1]));
      }
    }
    pen.setLineDash(dashed ? [8, 6] : []);
    this.#stroke(color, width);
  }

  /**
   * @param {Placement} placement
   * @param {Parameters<Overlay["lines"]>[1]} style
   */
  outline({ object: { shape, position }, axes }, style) {
    const faces = SHAPES[/** @type {keyof typeof SHAPES} */ (shape)]?.faces ?? [];
    this.lines(
      faces.map(({ corners }) => [...corners, corners[0]].map((corner) => locate({ position, axes }, corner))),
      style,
    );
  }

  /**
   * @param {Vec3} at
   * @param {string} text
   * @param {string} color
   */
  label(at, text, color) {
    const point = this.#project(at);
    if (point[2] < NEAR) return;
    const pen = this.#pen;
    const [x, y] = this.#onScreen(point);
    pen.font = "600 13px system-ui, sans-serif";
    pen.textAlign = "center";
    const width = Math.min(pen.measureText(text).width, 240);
    pen.fillStyle = SHADE;
    pen.beginPath();
    pen.roundRect(x - width / 2 - 7, y - 24, width + 14, 21, 5);
    pen.fill();
    pen.fillStyle = color;
    pen.fillText(text, x, y - 9, 240);
  }

  crosshair() {
    const pen = this.#pen;
    pen.beginPath();
    pen.arc(this.#width / 2, this.#height / 2, 4, 0, 2 * Math.PI);
    pen.setLineDash([]);
    this.#stroke("#ffffff", 2);
  }

  /** A dark edge keeps a line clear against a bright sky. @param {string} color @param {number} width */
  #stroke(color, width) {
    const pen = this.#pen;
    [pen.strokeStyle, pen.lineWidth] = ["rgb(10 15 25 / 40%)", width + 2];
    pen.stroke();
    [pen.strokeStyle, pen.lineWidth] = [color, width];
    pen.stroke();
  }

  /** Returns x, y and w in clip space. @param {Vec3} point @returns {Vec3} */
  #project(point) {
    const [x, y, , w] = this.#projection ? transform(this.#projection, point) : [0, 0, 0, 0];
    return [x, y, w];
  }

  /** @param {Vec3} point @returns {[number, number]} */
  #onScreen([x, y, w]) {
    return [((1 + x / w) * this.#width) / 2, ((1 - y / w) * this.#height) / 2];
  }
}

/** How far inside each edge of the picture a point of clip space is. @type {(point: Vec3) => number[]} */
const margins = ([x, y, w]) => [w - NEAR, w - x, w + x, w - y, w + y];

/** Returns the part of a segment that is in the picture. @type {(a: Vec3, b: Vec3) => Vec3[] | undefined} */
function clip(a, b) {
  const after = margins(b);
  let [first, last] = [0, 1];
  for (const [i, before] of margins(a).entries()) {
    if (before < 0 && after[i] < 0) return undefined;
    if (before < 0) first = Math.max(first, before / (before - after[i]));
    if (after[i] < 0) last = Math.min(last, before / (before - after[i]));
  }
  if (first > last) return undefined;
  return [first, last].map((share) => /** @type {Vec3} */ (a.map((value, i) => value + share * (b[i] - value))));
}
