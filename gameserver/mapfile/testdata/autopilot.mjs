// Runs each race of a map with the browser's physics, steering from gate to gate, and prints how each went.
// Usage: node autopilot.mjs MAP.json [spawn points to start from, in place of the race's start]

import { readFileSync } from "node:fs";
import { Chassis } from "../../../web/physics/chassis.js";
import { placementOf } from "../../../web/physics/placement.js";
import { Space } from "../../../web/physics/space.js";
import { wrapAngle } from "../../../web/physics/vector.js";
import { Walker } from "../../../web/physics/walker.js";

const FRAME = 1 / 30;
const CAR = { size: [2, 4.2, 1.65], maxSpeed: 32, acceleration: 10, grip: 18 };
/** A racer who comes no nearer to the next gate in this many seconds is stuck. */
const PATIENCE = 20;

const distance = (a, b) => Math.hypot(b[0] - a[0], b[1] - a[1]);
const bearing = (a, b) => Math.atan2(a[0] - b[0], b[1] - a[1]);
const inside = ({ center, radius, half_z }, p) => distance(center, p) <= radius && Math.abs(p[2] - center[2]) <= half_z;

/** Follows the line from one point to the next, and brakes for the bend after it. */
function driver(space, position, yaw) {
  const chassis = new Chassis(CAR, { position, yaw, pitch: 0, roll: 0 });
  let backing = 0;
  let stalled = 0;
  return (from, to, after) => {
    const { position, yaw } = chassis.stance;
    const speed = Math.hypot(...chassis.velocity);
    const left = distance(position, to);
    const share = Math.min(1, Math.max(0, left - 5 - speed * 0.5) / (distance(from, to) || 1));
    const off = wrapAngle(bearing(position, [0, 1].map((i) => to[i] + (from[i] - to[i]) * share)) - yaw);
    const bend = Math.abs(wrapAngle(bearing(to, after) - bearing(from, to)));
    const atBend = Math.max(5, Math.min(32, 9 / (bend + 0.01)));
    const wanted = Math.abs(off) > 0.5 ? 5 : Math.sqrt(atBend ** 2 + 22 * Math.max(0, left - 6));
    stalled = speed < 0.5 ? stalled + FRAME : 0;
    backing = stalled > 1 && backing <= 0 ? 1.2 : backing - FRAME;
    const steer = Math.max(-1, Math.min(1, 3 * off));
    const pedals = backing > 0 ? { throttle: -1, steer: -steer } : { throttle: speed > wanted ? -1 : 1, steer };
    chassis.advance(space, { ...pedals, handbrake: false }, FRAME);
    return { position: chassis.stance.position, knock: chassis.knock.speed, airborne: chassis.airborne };
  };
}

/** Sprints straight at the next point, and never jumps. */
function runner(space, position, yaw) {
  const walker = new Walker(position, yaw);
  return (_from, to) => {
    const way = bearing(walker.position, to);
    walker.advance(space, { x: -Math.sin(way), y: Math.cos(way), jump: false, sprint: true }, FRAME);
    return { position: walker.position, knock: 0, airborne: walker.airborne };
  };
}

function run(space, { id, payload }, spawn) {
  const gates = Array.from({ length: payload.laps ?? 1 }, () => [...payload.checkpoints, payload.finish]).flat();
  const points = [payload.start.center, ...gates.map((gate) => gate.center)];
  const [position, yaw] = spawn ? [spawn.position, (spawn.yaw * Math.PI) / 180] : [points[0], bearing(points[0], points[1])];
  if (spawn) {
    // The ways from the spawn points meet 60 m along the road.
    const share = Math.min(1, 60 / distance(points[0], points[1]));
    points.splice(0, 1, position, [0, 1].map((i) => points[0][i] + (points[1][i] - points[0][i]) * share));
  }
  const step = (payload.vehicle ? driver : runner)(space, position, yaw);
  const result = { id, gates: gates.length, passed: 0, seconds: 0, knock: 0, air: 0, position };
  for (let next = 1, nearest = Infinity, since = 0; result.passed < gates.length && since < PATIENCE; since += FRAME) {
    const now = step(points[next - 1], points[next], points[next + 1] ?? points[next]);
    result.position = now.position;
    result.seconds += FRAME;
    result.knock = Math.max(result.knock, now.knock);
    result.air += now.airborne ? FRAME : 0;
    while (result.passed < gates.length && inside(gates[result.passed], now.position)) result.passed++;
    const left = distance(now.position, points[next]);
    if (left < nearest - 0.5) [nearest, since] = [left, 0];
    if (left < (payload.vehicle ? 4.5 : 0.6) && next < points.length - 1) [next, nearest] = [next + 1, Infinity];
  }
  return result;
}

const map = JSON.parse(readFileSync(process.argv[2], "utf8"));
const space = new Space(map.objects.map(placementOf));
const spawns = process.argv.slice(3).map((index) => map.spawn_points.at(Number(index)));
const races = map.games.definitions.filter((game) => game.type === "race");
const results = races.flatMap((race) => (spawns.length ? spawns : [null]).map((spawn) => run(space, race, spawn)));
process.stdout.write(`${JSON.stringify(results)}\n`);
