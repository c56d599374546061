// The labels over props. Like name tags they are elements of the page, and what they say is only ever text.

import { POINT } from "../physics/space.js";
import { clamp, distance, raise, subtract } from "../physics/vector.js";
import { blocksView } from "./camera.js";
import { PROP } from "./flags.js";
import { transform } from "./matrix.js";
import { propColor, propTop } from "./props.js";

/** @import { Space } from "../physics/space.js" */
/** @import { Prop } from "./props.js" */
/** @import { Screen } from "./tags.js" */

/** Metres within which a label shows, by the kind of prop: a pickup's is read from nearby, a marker's from afar. */
const RANGES = { [PROP.pickup]: 18, [PROP.marker]: 70, [PROP.fire]: 18 };
const MOST_SHOWN = 12;

export class PropLabels {
  #layer;
  /** Those that show, by the id of their prop. @type {Map<number, HTMLElement>} */
  #labels = new Map();

  /** @param {HTMLElement} layer Lies exactly over the canvas. The name tags may share it. */
  constructor(layer) {
    this.#layer = layer;
  }

  /**
   * Shows the labels of the nearest props that are in plain sight.
   * @param {Prop[]} props
   * @param {Screen} screen
   * @param {Space} space
   */
  update(props, { eye, projection, width, height }, space) {
    const before = this.#labels;
    this.#labels = new Map();
    const near = props
      .filter(({ label }) => label !== "")
      .map((prop) => ({ prop, away: distance(prop.position, eye) }))
      .filter(({ prop, away }) => away < RANGES[prop.kind])
      .sort((a, b) => a.away - b.away);
    for (const { prop, away } of near) {
      if (this.#labels.size === MOST_SHOWN) break;
      const spot = raise(prop.position, propTop(prop));
      const [x, y, , w] = transform(projection, spot);
      if (Math.max(Math.abs(x), Math.abs(y)) >= 1.1 * w) continue;
      if (space.sweep(POINT, eye, subtract(spot, eye), blocksView)) continue;

      const label = before.get(prop.id) ?? this.#create(prop.id);
      const [left, top] = [((1 + x / w) * width) / 2, ((1 - y / w) * height) / 2].map((at) => at.toFixed(1));
      const size = clamp(1.1 - away / 70, 0.75, 1).toFixed(2);
      if (label.textContent !== prop.label) label.textContent = prop.label;
      label.style.setProperty("--prop", propColor(prop));
      label.style.transform = `translate(${left}px, ${top}px) scale(${size}) translate(-50%, -100%)`;
      label.style.opacity = clamp(4 * (1 - away / RANGES[prop.kind]), 0, 1).toFixed(2);
      label.style.zIndex = String(-this.#labels.size);
      this.#labels.set(prop.id, label);
    }
    for (const [id, label] of before) if (!this.#labels.has(id)) label.remove();
  }

  /** @param {number} id */
  #create(id) {
    const label = document.createElement("span");
    label.className = "prop-label";
    label.dir = "auto";
    label.dataset.prop = String(id);
    this.#layer.append(label);
    return label;
  }
}
