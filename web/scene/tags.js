// The names over players' heads. They are elements of the page, so every script is shaped and stays sharp.

import { POINT } from "../physics/space.js";
import { clamp, distance, raise, subtract } from "../physics/vector.js";
import { shirtColor } from "./actor.js";
import { blocksView } from "./camera.js";
import { transform } from "./matrix.js";

/** @import { Space } from "../physics/space.js" */
/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Matrix } from "./matrix.js" */

/** @typedef {{eye: Vec3, projection: Matrix, width: number, height: number}} Screen Its size is in CSS pixels. */

/** Returns the vehicle that lies across a line of sight, if one does. @typedef {(eye: Vec3, path: Vec3) => number | undefined} Screened */

/** What can hide a player. `visibility` is how many metres the fog leaves. @typedef {{space: Space, screened?: Screened, visibility: number}} Cover */

/** @import { Other } from "./stage.js" */

const HEAD_HEIGHT = 1.6;
const TAG_HEIGHT = 1.92;
/** A stranger is named within this many metres, in clear air, and a friend within this many. */
const RANGE = 50;
const FRIEND_RANGE = 150;
/** The share of the range over which a tag fades out. */
const FADE = 0.4;
/** In a crowd, only this many of the nearest are named. */
const MOST_SHOWN = 24;

export class NameTags {
  #layer;
  /** @type {Map<number, HTMLElement>} */
  #tags = new Map();

  /** @param {HTMLElement} layer Lies exactly over the canvas. */
  constructor(layer) {
    this.#layer = layer;
    layer.classList.add("name-tags");
  }

  /**
   * Keeps one element for each player, which is hidden unless they are near and in plain sight.
   * Only a friend's shows through cover.
   * @param {Other[]} players
   * @param {Screen} screen
   * @param {Cover} cover
   */
  update(players, screen, cover) {
    const present = new Set(players.map(({ id }) => id));
    for (const [id, tag] of this.#tags) {
      if (present.has(id)) continue;
      tag.remove();
      this.#tags.delete(id);
    }
    const byDistance = players
      .map((player) => ({ player, away: distance(player.position, screen.eye) }))
      .sort((a, b) => a.away - b.away);
    let shown = 0;
    for (const { player, away } of byDistance) {
      const tag = this.#tagOf(player);
      const range = player.friend ? FRIEND_RANGE : Math.min(RANGE, cover.visibility / 2);
      const wanted = shown < MOST_SHOWN && away < range && !player.appearance?.dead;
      const spot = wanted ? spotOver(player, screen, cover) : null;
      if (tag.hidden !== !spot) tag.hidden = !spot;
      if (!spot) continue;
      const size = clamp(1.1 - away / 70, 0.7, 1).toFixed(2);
      tag.style.transform = `translate(${spot.x.toFixed(1)}px, ${spot.y.toFixed(1)}px) scale(${size}) translate(-50%, -100%)`;
      tag.style.opacity = clamp((1 - away / range) / FADE, 0, 1).toFixed(2);
      tag.style.zIndex = String(MOST_SHOWN - shown++);
    }
  }

  /** @param {Other} player */
  #tagOf({ id, name, appearance, friend = false, speaking = false }) {
    let tag = this.#tags.get(id);
    if (!tag) {
      tag = document.createElement("span");
      tag.className = "name-tag";
      tag.dir = "auto";
      tag.dataset.player = String(id);
      this.#layer.append(tag);
      this.#tags.set(id, tag);
    }
    if (tag.textContent !== name) tag.textContent = name;
    tag.style.setProperty("--shirt", shirtColor(id, appearance?.color));
    tag.toggleAttribute("data-colored", Boolean(appearance?.color));
    tag.toggleAttribute("data-friend", friend);
    tag.toggleAttribute("data-speaking", speaking);
    return tag;
  }
}

/**
 * Returns where a tag goes, or null when the player is off the screen or hidden.
 * @type {(player: Other, screen: Screen, cover: Cover) => {x: number, y: number} | null}
 */
function spotOver({ position: feet, appearance, friend }, { eye, projection, width, height }, { space, screened }) {
  const [x, y, , w] = transform(projection, raise(feet, TAG_HEIGHT));
  if (Math.max(Math.abs(x), Math.abs(y)) >= 1.1 * w) return null;
  if (!friend) {
    const path = subtract(raise(feet, HEAD_HEIGHT), eye);
    const vehicle = screened?.(eye, path);
    if (space.sweep(POINT, eye, path, blocksView) || (vehicle && vehicle !== appearance?.seat?.vehicle.id)) return null;
  }
  return { x: ((1 + x / w) * width) / 2, y: ((1 - y / w) * height) / 2 };
}
