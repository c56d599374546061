// The 3D half of the client: the map, the local player's body, the camera, and everything else that is drawn.
// It knows nothing of the network or of keys.
// Lengths are metres and Z is up. Angles are radians; yaw 0 faces +Y and grows anticlockwise.

import { placementOf } from "../physics/placement.js";
import { Space } from "../physics/space.js";
import { distance } from "../physics/vector.js";
import { Actor } from "./actor.js";
import { Avatar } from "./avatar.js";
import { Flyover, OrbitCamera } from "./camera.js";
import { Display } from "./display.js";
import { Effects } from "./effects.js";
import { PropLabels } from "./labels.js";
import { perspective } from "./matrix.js";
import { Sky } from "./sky.js";
import { NameTags } from "./tags.js";
import { Viewpoint } from "./viewpoint.js";

/** @import { MapObject } from "../physics/placement.js" */
/** @import { Vec3 } from "../physics/vector.js" */

/**
 * @typedef {object} Pose
 * @property {[number, number, number]} position Of the feet.
 * @property {number} yaw The way the body faces.
 * @property {number} pitch How far up the player looks.
 * @property {number} flags 1 for airborne, 2 for sprinting, 4 for aiming.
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

/**
 * Another player, already interpolated. A friend is of the local player's group.
 * @typedef {Pose & {id: number, name: string, appearance?: import("./actor.js").Appearance, friend?: boolean, speaking?: boolean}} Other
 */

/**
 * What a frame holds besides the map and the other players.
 * @typedef {object} Scene
 * @property {import("./avatar.js").Self} [self]
 * @property {import("./vehicles.js").DrawnVehicle[]} [vehicles]
 * @property {import("./props.js").Prop[]} [props]
 * @property {import("./tags.js").Screened} [screened]
 * @property {(view: import("./matrix.js").View, map: MapDocument | null) => import("../client/editor.js").Sketch | undefined} [sketch]
 *   What an author is about to place.
 */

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

/** Players farther than this from the camera do not feel for the ground, except to fall dead on it. */
const FOOTING_RANGE = 20;

export class Stage {
  sky = new Sky();
  effects = new Effects();
  /** How the last frame lay on the page. @type {import("./tags.js").Screen | undefined} */
  screen;

  #display;
  #tags;
  #labels;
  #viewpoint = new Viewpoint();
  #camera = new OrbitCamera();
  #map;
  /** @type {{id: number, avatar: Avatar} | null} */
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
    this.#labels = new PropLabels(tagLayer);
    this.#map = this.#build(null);
  }

  /** The solid part of the map. */
  get space() {
    return this.#map.space;
  }

  /** All of the map. It is another array once the map has changed. */
  get placements() {
    return this.#map.placements;
  }

  /** What the last frame was seen from. */
  get view() {
    return this.#viewpoint.view;
  }

  /**
   * Replaces the world. The local player stays where they are.
   * @param {MapDocument | null} document Null for an empty plain.
   */
  loadMap(document) {
    this.#map = this.#build(document);
    this.effects.clear();
  }

  /**
   * Spawns the local player, and puts the camera behind them.
   * @param {number} id
   * @param {Pose} pose
   */
  place(id, pose) {
    this.#player = { id, avatar: new Avatar(id, pose, this.#camera) };
    this.#camera.goBehind(pose);
    this.#viewpoint.cut();
  }

  /**
   * Moves the local player within a life.
   * @param {Pose} pose
   * @param {boolean} keepCamera The view glides after them and does not turn, as for a correction.
   */
  move(pose, keepCamera) {
    this.#player?.avatar.moveTo(pose);
    if (keepCamera) return this.#viewpoint.glide();
    this.#camera.goBehind(pose);
    this.#viewpoint.cut();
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
    return this.#player?.avatar.pose ?? null;
  }

  /**
   * Returns the figure of a player who is drawn, the local one too.
   * @param {number} id
   */
  actor(id) {
    return id === this.#player?.id ? this.#player.avatar.actor : this.#actors.get(id);
  }

  /**
   * Throws the view up and aside, as a shot does.
   * @param {number} up
   * @param {number} aside
   */
  kick(up, aside) {
    this.#camera.kick(up, aside);
  }

  /** @param {number} strength From 0 to 1. */
  shake(strength) {
    this.#viewpoint.shake(strength);
  }

  /**
   * Simulates and draws.
   * @param {number} seconds Since the last frame.
   * @param {Controls} controls
   * @param {Other[]} others
   * @param {Scene} scene
   */
  frame(seconds, controls, others, { self = {}, vehicles = [], props = [], screened, sketch } = {}) {
    const elapsed = Math.max(seconds, 0);
    const { sky, effects, space } = this;
    const avatar = this.#player?.avatar;
    this.#time += elapsed;
    this.#display.quality.observe(elapsed);
    const wanted = avatar?.advance(space, elapsed, controls, self) ?? this.#map.flyover.viewAt(this.#time);
    const view = this.#viewpoint.show(wanted, elapsed);
    const sketched = sketch?.(view, this.#map.document);
    const actors = this.#animate(others, elapsed, view.eye);
    if (avatar?.visible) actors.push(avatar.actor);
    sky.advance(elapsed);
    effects.advance(elapsed, vehicles);

    const { width, height } = this.#display.size;
    const aspect = width / height;
    const { atmosphere } = sky;
    const projection = perspective(view, aspect, atmosphere.visibility);
    this.#display.draw({
      view,
      projection,
      aspect,
      atmosphere,
      actors,
      vehicles: [...vehicles, ...(sketched?.vehicles ?? [])],
      props: [...props, ...(sketched?.props ?? [])],
      previews: sketched?.previews,
      effects,
      space,
      time: this.#time,
    });
    const screen = { eye: view.eye, projection, width, height };
    this.screen = screen;
    const named = others.map((other) => ({
      ...other,
      position: this.#actors.get(other.id)?.position ?? other.position,
    }));
    this.#tags.update(named, screen, { space, screened, visibility: atmosphere.visibility });
    this.#labels.update(props, screen, space);
  }

  /** @param {MapDocument | null} document */
  #build(document) {
    const objects = document?.objects ?? [];
    const placements = (objects.some(({ solid }) => solid) ? objects : [...objects, PLAIN]).map(placementOf);
    const space = new Space(placements);
    const spawns = document?.spawn_points.map(({ position }) => position) ?? [];
    this.#display.load(placements);
    return { document, placements, space, flyover: new Flyover(space, spawns) };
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
      const footing = other.appearance?.dead || distance(other.position, eye) < FOOTING_RANGE ? this.space : null;
      actor.update(other, seconds, footing, other.appearance);
      this.#actors.set(other.id, actor);
    }
    return [...this.#actors.values()];
  }
}
