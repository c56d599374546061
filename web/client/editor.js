// The browser's half of the map editor. The server says what is held and selected; this shows it at the crosshair in
// every frame, and tells the server where that is before each key.

import { placementOf } from "../physics/placement.js";
import { addScaled, clamp, distance, normalize, raise, subtract } from "../physics/vector.js";
import { PROP } from "../scene/flags.js";
import { wireColor } from "../scene/gl.js";
import { Overlay } from "../scene/overlay.js";
import { BODY, CAR, PICKUP, postOf, restingAt, standing, Targets } from "./aim.js";
import { isBuiltIn } from "./bindings.js";
import { byID } from "./dom.js";

/** @import { Placement } from "../physics/placement.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { View } from "../scene/matrix.js" */
/** @import { Prop } from "../scene/props.js" */
/** @import { Aim, Editable, Ring } from "./aim.js" */
/** @import { Message, Messages, ModelInfo } from "./codec.js" */

/**
 * What the stage draws for an author, besides the world.
 * @typedef {{previews: Placement[], props: Prop[], vehicles: import("../scene/vehicles.js").DrawnVehicle[]}} Sketch
 */

const kinds = /** @type {const} */ (["nothing", "object", "spawn", "pickup", "vehicle", "ring"]);
/** By a ring's role: the mission ring, the first place, one between, the last, and another course's mission ring. */
const ringColors = ["#4cc2ff", "#ffffff", "#ffc93c", "#5fdc98", "#c9a4ff"];
const firstPlace = 1;
const published = 4;
const styles = {
  aimed: { color: "#ffffff", width: 1 },
  selected: { color: "#ff9d2b", width: 2.5 },
  held: { color: "#4cc2ff", width: 2 },
  spawn: { color: "#5fdc98", width: 1.5 },
};
/** Metres within which what is held lands on a surface. The wheel changes it. */
const reach = { first: 60, least: 3, most: 500 };
/** Only the nearest of the rings, and of the spawn points, are drawn. */
const mostDrawn = 40;

export class Editor {
  #session;
  #bindings;
  /** @type {Messages["Editor"] | undefined} */
  #state;
  /** @type {Ring[]} */
  #rings = [];
  /** @type {ModelInfo[]} */
  #models = [];
  /** @type {Targets | undefined} */
  #targets;
  /** @type {Overlay | undefined} */
  #overlay;
  /** As in the last frame, so that a key acts on what was shown. @type {Aim | undefined} */
  #aim;
  #reach = reach.first;

  /**
   * @param {import("./world.js").Session} session
   * @param {import("./input.js").Input} input
   * @param {import("./bindings.js").Bindings} bindings
   */
  constructor(session, input, bindings) {
    this.#session = session;
    this.#bindings = bindings;
    input.beforePress = (action) => {
      if (this.#aim && !isBuiltIn(action)) session.send({ type: "Aim", ...this.#aim });
    };
  }

  /** @param {Message} message */
  handle(message) {
    this.#bindings.setFlying(this.#session.life.flying && this.#session.life.alive);
    if (message.type === "Models") this.#models = message.list;
    if (message.type === "Draft") this.#rings = message.rings;
    if (message.type !== "Editor") return;
    document.body.toggleAttribute("data-editing", message.open);
    this.#state = message.open ? message : undefined;
    if (message.open) return;
    this.#overlay?.remove();
    this.#overlay = this.#targets = this.#aim = undefined;
  }

  /**
   * Draws the outlines for a frame, and returns the rest.
   * @param {View} view
   * @param {Editable | null} map
   * @param {{zoom: number}} controls
   * @returns {Sketch | undefined}
   */
  sketch(view, map, { zoom }) {
    if (!this.#state) return undefined;
    const { held, selected, grid } = this.#state;
    if (this.#targets?.map !== map || this.#targets.models !== this.#models)
      this.#targets = new Targets(map, this.#models);
    this.#overlay ??= new Overlay(byID("world"));
    const [targets, overlay] = [this.#targets, this.#overlay];
    this.#reach = clamp(this.#reach * 0.85 ** zoom, reach.least, reach.most);
    const aim = { target: targets.pick(view, this.#rings), ...targets.surface(view, this.#reach, held.source) };
    this.#aim = aim;

    /** @type {Sketch} */
    const sketch = { previews: [], props: [], vehicles: [] };
    overlay.begin(view);
    for (const spawn of nearest(targets.spawns, ({ min }) => min, view.eye)) showSpawn(overlay, spawn, styles.spawn);
    this.#showCourse(overlay, sketch, view.eye);
    /** @type {(id: string) => Placement | undefined} */
    const shapeOf = (id) => targets.shapes.get(id) ?? this.#rings.filter((ring) => ring.id === id).map(postOf)[0];
    const [aimed, chosen] = [aim.target, selected].map(shapeOf);
    if (aimed && held.kind === 0 && aim.target !== selected) overlay.outline(aimed, styles.aimed);
    if (chosen) overlay.outline(chosen, { ...styles.selected, dashed: held.source === selected });
    if (chosen && held.kind === 0 && chosen.object.material !== "") showAxes(overlay, chosen);
    this.#showHeld(overlay, sketch, held, (half) => restingAt(aim, half, grid));
    overlay.crosshair();
    return sketch;
  }

  /**
   * @param {Overlay} overlay
   * @param {Sketch} sketch
   * @param {Vec3} eye
   */
  #showCourse(overlay, sketch, eye) {
    const places = this.#rings.filter(({ role }) => role >= firstPlace && role < published);
    overlay.lines([places.map(({ center }) => center)], { color: ringColors[2], dashed: true });
    for (const ring of nearest(this.#rings, ({ center }) => center, eye).reverse()) {
      const { center, radius, halfZ, role, label } = ring;
      const color = ringColors[role] ?? ringColors[2];
      overlay.lines([[center, raise(center, 3)]], { color });
      if (role === published) continue; // everyone is shown its ring and its name
      sketch.props.push(markerAt(center, radius, halfZ, color));
      overlay.label(raise(center, 3), label, color);
    }
  }

  /**
   * @param {Overlay} overlay
   * @param {Sketch} sketch
   * @param {Messages["Editor"]["held"]} held
   * @param {(half: Vec3) => Vec3} rest
   */
  #showHeld(overlay, sketch, { kind, look, material, color, size, rotation }, rest) {
    const position = rest([1, 1, 0]);
    switch (kinds[kind]) {
      case "object": {
        const object = {
          id: "",
          shape: look,
          size,
          rotation,
          color: wireColor(color) ?? "#cccccc",
          material,
          solid: false,
        };
        const placement = placementOf({
          ...object,
          position: rest(placementOf({ ...object, position: [0, 0, 0] }).max),
        });
        sketch.previews.push(placement);
        overlay.outline(placement, styles.held);
        return showAxes(overlay, placement);
      }
      case "spawn":
        return showSpawn(overlay, standing("", position, BODY, rotation[2]), styles.held);
      case "pickup":
        sketch.props.push({ id: 0, kind: PROP.pickup, look, label: "", position, radius: 1, height: 1, color: 0 });
        return overlay.outline(standing("", position, PICKUP), styles.held);
      case "vehicle": {
        const model = this.#models.find(({ name }) => name === look);
        const pose = { position, yaw: (rotation[2] * Math.PI) / 180, pitch: 0, roll: 0, steer: 0, flags: 0 };
        if (model) sketch.vehicles.push({ id: 0, model, color, health: 1, pose, speed: 0, driven: false });
        return overlay.outline(standing("", position, model?.size ?? CAR, rotation[2]), styles.held);
      }
      case "ring":
        sketch.props.push(markerAt(position, size[0] / 2, size[2] / 2, styles.held.color));
    }
  }
}

/** @type {(position: Vec3, radius: number, height: number, color: string) => Prop} */
function markerAt(position, radius, height, color) {
  const onWire = Number.parseInt(`ff${color.slice(1)}`, 16);
  return { id: 0, kind: PROP.marker, look: "cylinder", label: "", position, radius, height, color: onWire };
}

/** @type {<T>(all: T[], placeOf: (item: T) => Vec3, eye: Vec3) => T[]} */
function nearest(all, placeOf, eye) {
  const measured = all.map((item) => ({ item, away: distance(placeOf(item), eye) }));
  return measured
    .sort((a, b) => a.away - b.away)
    .slice(0, mostDrawn)
    .map(({ item }) => item);
}

/** An arrow on the ground says which way a player would face. @type {(overlay: Overlay, spawn: Placement, style: {color: string}) => void} */
function showSpawn(overlay, { object: { position, size }, axes: [right, front] }, style) {
  const feet = raise(position, -size[2] / 2);
  const [left, tip, other] = [addScaled(feet, right, -0.6), addScaled(feet, front, 1.5), addScaled(feet, right, 0.6)];
  overlay.lines(
    [
      [left, tip, other, left],
      [feet, raise(feet, size[2])],
    ],
    style,
  );
}

/** Names the sides that the keys resize. @type {(overlay: Overlay, placement: Placement) => void} */
function showAxes(overlay, { object: { position }, axes }) {
  for (const [i, color] of ["#ff8585", "#5fdc98", "#7fb5ff"].entries()) {
    const face = addScaled(position, axes[i], 0.5);
    const tip = addScaled(face, normalize(subtract(face, position)), 1);
    overlay.lines([[face, tip]], { color });
    overlay.label(tip, "XYZ"[i], color);
  }
}
