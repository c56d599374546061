// A level as it looks from above: each object's outline in its colour, the highest on top.

import { enclose, placementOf } from "../../../physics/placement.js";
import { route } from "./server.js";

/** @import { Bounds, MapObject, Placement } from "../../../physics/placement.js" */
/** @import { Viewport } from "./viewport.js" */

/** @typedef {Bounds & {outline: number[][], color: string, raised: boolean, solid: boolean}} Patch */
/** @typedef {{name: string, patches: Patch[], extent?: Bounds}} Level */

/** An object that is at least this tall, in metres, gets an edge. */
const RAISED = 1;

/** @type {(z: number, radius?: number) => number[][]} */
const ring = (z, radius = 0.5) =>
  Array.from({ length: 24 }, (_, i) => [
    radius * Math.cos((i * Math.PI) / 12),
    radius * Math.sin((i * Math.PI) / 12),
    z,
  ]);
/** @type {(z: number) => number[][]} */
const square = (z) => [-0.5, 0.5].flatMap((x) => [-0.5, 0.5].map((y) => [x, y, z]));

const BOX = [...square(-0.5), ...square(0.5)];
/** Points whose hull is near enough to each shape, in its own box. @type {Record<string, number[][]>} */
const SHAPES = {
  pyramid: [...square(-0.5), [0, 0, 0.5]],
  cylinder: [...ring(-0.5), ...ring(0.5)],
  cone: [...ring(-0.5), [0, 0, 0.5]],
  sphere: [...ring(0), ...ring(-0.35, 0.35), ...ring(0.35, 0.35), [0, 0, -0.5], [0, 0, 0.5]],
};

/** The convex hull of points in a plane: the chain along one side of them, then the other. @param {number[][]} points */
function hull(points) {
  /** @param {number[][]} ordered */
  const chain = (ordered) => {
    /** @type {number[][]} */
    const kept = [];
    for (const p of ordered) {
      while (kept.length >= 2) {
        const [a, b] = kept.slice(-2);
        if ((b[0] - a[0]) * (p[1] - a[1]) > (b[1] - a[1]) * (p[0] - a[0])) break;
        kept.pop();
      }
      kept.push(p);
    }
    return kept.slice(0, -1);
  };
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...chain(sorted), ...chain(sorted.toReversed())];
}

/** @type {(placement: Placement) => Patch} */
function patchOf({ object, axes: [x, y, z], min, max }) {
  const points = (SHAPES[object.shape] ?? BOX).map((p) =>
    [0, 1].map((i) => object.position[i] + p[0] * x[i] + p[1] * y[i] + p[2] * z[i]),
  );
  return {
    min,
    max,
    outline: hull(points),
    color: object.color,
    solid: object.solid,
    raised: max[2] - min[2] >= RAISED,
  };
}

/**
 * Fetches a level, a page at a time.
 * @param {string} hash empty for a world with no map
 * @param {number} pages
 * @returns {Promise<Level>}
 */
export async function fetchLevel(hash, pages) {
  /** @type {Level} */
  const level = { name: hash ? "Map" : "No map", patches: [] };
  for (let page = 0; page < pages; page++) {
    const url = route("/admin/map/level", { hash, page: String(page) });
    const response = await fetch(url, { headers: { Accept: "application/json" } });
    if (!response.ok) throw new Error(`the map's page ${page} did not come`);
    /** @type {{name: string, objects: MapObject[]}} */
    const { name, objects } = await response.json();
    level.name = name || level.name;
    level.patches.push(
      ...objects.filter(({ material }) => material !== "invisible").map((o) => patchOf(placementOf(o))),
    );
  }
  level.patches.sort((a, b) => a.max[2] - b.max[2]);
  // Ground and scenery may reach far beyond what has been built, so the extent goes by what is in the way, if anything is.
  const built = level.patches.filter(({ raised, solid }) => raised && solid);
  if (level.patches.length > 0) level.extent = enclose(built.length > 0 ? built : level.patches);
  return level;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Level} level
 * @param {Viewport} view
 */
export function paint(canvas, level, view) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const scale = view.scale * devicePixelRatio;
  pen.setTransform(scale, 0, 0, -scale, canvas.width / 2 - view.x * scale, canvas.height / 2 + view.y * scale);
  Object.assign(pen, { lineWidth: 1 / view.scale, lineJoin: "round" });
  const [reachX, reachY] = [width / 2 / view.scale, height / 2 / view.scale];
  for (const { min, max, outline, color, raised } of level.patches) {
    const outside =
      min[0] > view.x + reachX || max[0] < view.x - reachX || min[1] > view.y + reachY || max[1] < view.y - reachY;
    const pixels = Math.max(max[0] - min[0], max[1] - min[1]) * view.scale;
    if (outside || pixels < 0.5) continue;
    pen.beginPath();
    for (const [x, y] of outline) pen.lineTo(x, y);
    pen.closePath();
    pen.fillStyle = color;
    pen.fill();
    // Where two large flat patches meet, an edge of their own colour closes the seam that smoothing leaves.
    pen.strokeStyle = raised ? "rgb(0 0 0 / 30%)" : color;
    if (raised ? pixels > 6 : Math.min(max[0] - min[0], max[1] - min[1]) * view.scale > 20) pen.stroke();
  }
}
