// The 3D half of the client: the map, the local player's body, the camera and the other players.
// It is all that the rest of the client imports, and it knows nothing of the network or of keys.
// Lengths are metres and Z is up. Angles are radians; yaw 0 faces +Y and grows anticlockwise.

import { placementOf } from "../physics/placement.js";
import { Space } from "../physics/space.js";
import { distance } from "../physics/vector.js";
import { Walker } from "../physics/walker.js";
import { Actor, AIRBORNE, SPRINTING } from "./actor.js";
import { AFTERNOON } from "./atmosphere.js";
import { Flyover, OrbitCamera } from "./camera.js";
import { Display } from "./display.js";
import { perspective } from "./matrix.js";
import { NameTags } from "./tags.js";

/** @import { MapObject } from "../physics/placement.js" */
/** @import { Vec3 } from "../physics/vector.js" */

/**
 * @typedef {object} Pose
 * @property {[number, number, number]} position Of the feet.
 * @property {number} yaw The way the body faces.
 * @property {number} pitch How far up the player looks.
 * @property {number} flags 1 for airborne, 2 for sprinting.
 */

/**
 * @typedef {object} Controls
 * @property {number} forward From -1 to 1, as the camera faces.
 * @property {number} right From -1 to 1.
 * @property {boolean} jump Held or not. Each press is one jump.
 * @property {boolean} sprint
 * @property {number} lookX Radians to the right since the last frame.
 * @property {number} lookY Radians upwards since the last frame.
 * @property {number} zoom Wheel notches farther away since the last frame.
 */

/** Another player, already interpolated. @typedef {Pose & {id: number, name: string}} Other */

/** The canonical map document. @typedef {{objects: MapObject[], spawn_points: {position: Vec3}[]}} MapDocument */

/** The ground of a map that has nothing to stand on. @type {MapObject} */
const PLAIN = {
  id: "plain",
  shape: "box",
  position: [0, 0, -5],
  size: [8000, 8000, 10],
  rotation: [0, 0, 0],
  color: "#7fae58",
  material: "grass",
  solid: true,
};

/** With the camera nearer than this, the local player would fill the screen and is not drawn. */
const CLOSEST_BOOM = 0.75;
/** Players farther than this from the camera do not feel for the ground with their feet. */
const FOOTING_RANGE = 20;

export class Stage {
  #display;
  #tags;
  #camera = new OrbitCamera();
  #map;
  /** @type {{walker: Walker, actor: Actor} | null} */
  #player = null;
  /** The other players, by id. @type {Map<number, Actor>} */
  #actors = new Map();
  #time = 0;

  /**
   * Throws an error that is fit to show to players when the browser cannot draw the game.
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLElement} tagLayer An empty element for the name tags. `css/stage.css` lays out both.
   */
  constructor(canvas, tagLayer) {
    this.#display = new Display(canvas);
    this.#tags = new NameTags(tagLayer);
    this.#map = this.#build(null);
  }

  /**
   * Replaces the world. The local player stays where they are.
   * @param {MapDocument | null} document Null for an empty plain.
   */
  loadMap(document) {
    this.#map = this.#build(document);
  }

  /**
   * Spawns or teleports the local player, and puts the camera behind them.
   * @param {number} id
   * @param {string} _name Players see no tag of their own.
   * @param {Pose} pose
   */
  place(id, _name, pose) {
    this.#player = { walker: new Walker(pose.position, pose.yaw), actor: new Actor(id, pose) };
    this.#camera.goBehind(pose);
  }

  /** Takes the local player away, which starts a slow flyover. */
  remove() {
    this.#player = null;
  }

  /** @param {"auto" | "low" | "high"} setting */
  setQuality(setting) {
    this.#display.quality.setting = setting;
  }

  /** @returns {Pose | null} */
  pose() {
    return this.#player && this.#poseOf(this.#player.walker);
  }

  /**
   * Simulates and draws.
   * @param {number} seconds Since the last frame.
   * @param {Controls} controls
   * @param {Other[]} others
   */
  frame(seconds, controls, others) {
    const elapsed = Math.max(seconds, 0);
    this.#time += elapsed;
    this.#display.quality.observe(elapsed);
    const view = this.#play(elapsed, controls) ?? this.#map.flyover.viewAt(this.#time);
    const actors = this.#animate(others, elapsed, view.eye);
    if (this.#player && this.#camera.boom > CLOSEST_BOOM) actors.push(this.#player.actor);

    const { width, height } = this.#display.size;
    const aspect = width / height;
    const atmosphere = AFTERNOON;
    const projection = perspective(view, aspect, atmosphere.visibility);
    this.#display.draw({ view, projection, aspect, atmosphere, actors, time: this.#time });
    this.#tags.update(others, { eye: view.eye, projection, width, height }, this.#map.space);
  }

  /** @param {MapDocument | null} document */
  #build(document) {
    const objects = document?.objects ?? [];
    const placements = (objects.some(({ solid }) => solid) ? objects : [...objects, PLAIN]).map(placementOf);
    const space = new Space(placements);
    const spawns = document?.spawn_points.map(({ position }) => position) ?? [];
    this.#display.load(placements);
    return { space, flyover: new Flyover(space, spawns) };
  }

  /**
   * @param {Walker} walker
   * @returns {Pose}
   */
  #poseOf({ position, yaw, airborne, sprinting }) {
    const flags = (airborne ? AIRBORNE : 0) | (sprinting ? SPRINTING : 0);
    return { position, yaw, pitch: this.#camera.pitch, flags };
  }

  /**
   * Moves the local player and returns what they see, or null when there is none.
   * @param {number} seconds
   * @param {Controls} controls
   */
  #play(seconds, controls) {
    if (!this.#player) return null;
    const { walker, actor } = this.#player;
    const { space } = this.#map;
    const { forward, right, jump, sprint } = controls;
    this.#camera.turn(controls);
    const [sin, cos] = [Math.sin(this.#camera.yaw), Math.cos(this.#camera.yaw)];
    walker.advance(space, { x: right * cos - forward * sin, y: right * sin + forward * cos, jump, sprint }, seconds);
    actor.update(this.#poseOf(walker), seconds, space);
    return this.#camera.follow(space, walker, seconds);
  }

  /**
   * Returns an actor for each of the others, and forgets those who have left.
   * @param {Other[]} others
   * @param {number} seconds
   * @param {Vec3} eye
   */
  #animate(others, seconds, eye) {
    const known = this.#actors;
    this.#actors = new Map();
    for (const other of others) {
      const actor = known.get(other.id) ?? new Actor(other.id, other);
      actor.update(other, seconds, distance(other.position, eye) < FOOTING_RANGE ? this.#map.space : null);
      this.#actors.set(other.id, actor);
    }
    return [...this.#actors.values()];
  }
}
