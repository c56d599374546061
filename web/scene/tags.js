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

const HEAD_HEIGHT = 1.6;
const TAG_HEIGHT = 1.92;
const FADE_START = 30;
const FADE_END = 50;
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
   * @param {{id: number, name: string, position: Vec3}[]} players
   * @param {Screen} screen
   * @param {Space} space
   */
  update(players, screen, space) {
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
      const spot = shown < MOST_SHOWN && away < FADE_END ? spotOver(player.position, screen, space) : null;
      if (tag.hidden !== !spot) tag.hidden = !spot;
      if (!spot) continue;
      const size = clamp(1.1 - away / 70, 0.7, 1).toFixed(2);
      tag.style.transform = `translate(${spot.x.toFixed(1)}px, ${spot.y.toFixed(1)}px) scale(${size}) translate(-50%, -100%)`;
      tag.style.opacity = clamp((FADE_END - away) / (FADE_END - FADE_START), 0, 1).toFixed(2);
      tag.style.zIndex = String(MOST_SHOWN - shown++);
    }
  }

  /** @param {{id: number, name: string}} player */
  #tagOf({ id, name }) {
    let tag = this.#tags.get(id);
    if (!tag) {
      tag = document.createElement("span");
      tag.className = "name-tag";
      tag.dir = "auto";
      tag.dataset.player = String(id);
      tag.style.setProperty("--shirt", shirtColor(id));
      this.#layer.append(tag);
      this.#tags.set(id, tag);
    }
    if (tag.textContent !== name) tag.textContent = name;
    return tag;
  }
}

/**
 * Returns where a tag goes, or null when the player is off the screen or behind a wall.
 * @type {(feet: Vec3, screen: Screen, space: Space) => {x: number, y: number} | null}
 */
function spotOver(feet, { eye, projection, width, height }, space) {
  const [x, y, , w] = transform(projection, raise(feet, TAG_HEIGHT));
  if (Math.max(Math.abs(x), Math.abs(y)) >= 1.1 * w) return null;
  if (space.sweep(POINT, eye, subtract(raise(feet, HEAD_HEIGHT), eye), blocksView)) return null;
  return { x: ((1 + x / w) * width) / 2, y: ((1 - y / w) * height) / 2 };
}
