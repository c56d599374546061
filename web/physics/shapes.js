// The shapes of a map, as convex polyhedra that fill a unit box round the origin.
// Drawing and collision both use them, so players hit exactly what they see.

import { add, cross, dot, normalize, scale, subtract } from "./vector.js";

/** @import { Vec3 } from "./vector.js" */

/**
 * @typedef {object} Shape
 * @property {Vec3[]} vertices
 * @property {{corners: Vec3[], normal: Vec3}[]} faces Corners run anticlockwise seen from outside.
 * @property {Vec3[]} edges One direction for each set of parallel edges.
 */

/** @type {(faces: Vec3[][]) => Shape} */
function polyhedron(faces) {
  const vertices = [...new Set(faces.flat())];
  const centre = scale(vertices.reduce(add), 1 / vertices.length);
  /** @type {Vec3[]} */
  const edges = [];
  for (const corners of faces) {
    corners.forEach((corner, i) => {
      const edge = normalize(subtract(corner, corners[(i + 1) % corners.length]));
      if (edges.every((known) => Math.abs(dot(known, edge)) < 0.9999)) edges.push(edge);
    });
  }
  return { vertices, edges, faces: faces.map((corners) => faceAwayFrom(centre, corners)) };
}

/** @type {(centre: Vec3, corners: Vec3[]) => Shape["faces"][number]} */
function faceAwayFrom(centre, corners) {
  const [a, b, c] = corners;
  const normal = normalize(cross(subtract(b, a), subtract(c, a)));
  if (dot(normal, subtract(a, centre)) > 0) return { corners, normal };
  return { corners: [...corners].reverse(), normal: scale(normal, -1) };
}

/** @type {(base: Vec3[], offset: Vec3) => Shape} */
function prism(base, offset) {
  const top = base.map((corner) => add(corner, offset));
  const sides = base.map((_, i) => {
    const next = (i + 1) % base.length;
    return [base[i], base[next], top[next], top[i]];
  });
  return polyhedron([base, top, ...sides]);
}

/** @type {(base: Vec3[]) => Shape} */
function spire(base) {
  /** @type {Vec3} */
  const tip = [0, 0, 0.5];
  return polyhedron([base, ...base.map((corner, i) => [corner, base[(i + 1) % base.length], tip])]);
}

/** @type {(sides: number) => Vec3[]} */
function circle(sides) {
  return Array.from({ length: sides }, (_, i) => {
    const angle = (2 * Math.PI * i) / sides;
    return [Math.cos(angle) / 2, Math.sin(angle) / 2, -0.5];
  });
}

/** An icosahedron with each face cut in four. @type {() => Shape} */
function ball() {
  const golden = (1 + Math.sqrt(5)) / 2;
  /** @type {(v: Vec3) => Vec3} */
  const onSurface = (v) => scale(normalize(v), 0.5);
  /** @type {Vec3[]} */
  const points = [];
  for (const a of [-1, 1]) {
    for (const b of [-golden, golden]) points.push([0, a, b], [a, b, 0], [b, 0, a]);
  }
  const faces = points.flatMap((a, i) => {
    const neighbours = points.slice(i + 1).filter((b) => dot(a, b) > 0);
    return neighbours.flatMap((b, j) =>
      neighbours
        .slice(j + 1)
        .filter((c) => dot(b, c) > 0)
        .flatMap((c) => {
          const [ab, bc, ca] = [add(a, b), add(b, c), add(c, a)];
          return [
            [a, ab, ca],
            [b, bc, ab],
            [c, ca, bc],
            [ab, bc, ca],
          ];
        }),
    );
  });
  return polyhedron(faces.map((corners) => corners.map(onSurface)));
}

/** @type {Vec3[]} */
const square = [
  [-0.5, -0.5, -0.5],
  [0.5, -0.5, -0.5],
  [0.5, 0.5, -0.5],
  [-0.5, 0.5, -0.5],
];

/** @type {Record<string, Shape>} */
export const SHAPES = {
  box: prism(square, [0, 0, 1]),
  ramp: prism([square[0], square[3], [-0.5, 0.5, 0.5]], [1, 0, 0]),
  roof: prism([square[0], square[1], [0, -0.5, 0.5]], [0, 1, 0]),
  pyramid: spire(square),
  cylinder: prism(circle(16), [0, 0, 1]),
  cone: spire(circle(12)),
  sphere: ball(),
};
