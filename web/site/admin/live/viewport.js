// Which part of the world a map shows, and the ways to move it: mouse, touch and keyboard.

/** @typedef {{min: number[], max: number[]}} Extent in metres */

/** Pixels a metre. */
const [MIN_SCALE, MAX_SCALE] = [0.001, 60];
const KEY_PIXELS = 60;
/** A press that moves further is a drag, and no click. */
const DRAG_PIXELS = 4;

export const ZOOM_STEP = 1.5;

export class Viewport {
  /** The world's point in the middle. */
  x = 0;
  y = 0;
  scale = 4;
  /** Whether a person has moved it since it was last fitted. */
  moved = false;

  #element;
  #changed;
  /** @type {Map<number, [number, number]>} */
  #pointers = new Map();
  #dragged = 0;

  /**
   * @param {HTMLElement} element
   * @param {() => void} changed
   */
  constructor(element, changed) {
    this.#element = element;
    this.#changed = changed;
    element.addEventListener("pointerdown", (event) => {
      if (event.button === 0) this.#pointers.set(event.pointerId, this.#place(event));
      this.#dragged = 0;
    });
    element.addEventListener("pointermove", (event) => this.#drag(event));
    window.addEventListener("pointerup", ({ pointerId }) => this.#pointers.delete(pointerId));
    window.addEventListener("pointercancel", ({ pointerId }) => this.#pointers.delete(pointerId));
    element.addEventListener("click", (event) => this.#dragged > DRAG_PIXELS && event.preventDefault());
    element.addEventListener("dragstart", (event) => event.preventDefault());
    element.addEventListener("dblclick", (event) => this.zoom(2, this.#place(event)));
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    element.addEventListener("keydown", (event) => this.#key(event));
  }

  /** Shows all of an extent. @param {Extent} extent */
  fit({ min, max }) {
    const { clientWidth, clientHeight } = this.#element;
    [this.x, this.y] = [(min[0] + max[0]) / 2, (min[1] + max[1]) / 2];
    this.scale = clamp(0.96 * Math.min(clientWidth / (max[0] - min[0]), clientHeight / (max[1] - min[1])));
    this.moved = false;
    this.#changed();
  }

  /**
   * Moves the picture by so many pixels.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.x -= right / this.scale;
    this.y += down / this.scale;
    this.moved = true;
    this.#changed();
  }

  /**
   * @param {number} factor
   * @param {[number, number]} [at] the pixel that stays, from the middle
   */
  zoom(factor, [right, down] = [0, 0]) {
    this.pan(-right, -down);
    this.scale = clamp(this.scale * factor);
    this.pan(right, down);
  }

  /** @type {(event: MouseEvent) => [number, number]} */
  #place({ clientX, clientY }) {
    const { left, top, width, height } = this.#element.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = this.#place(event);
    this.#pointers.set(event.pointerId, to);
    this.#dragged += Math.hypot(to[0] - from[0], to[1] - from[1]);
    if (this.#dragged > DRAG_PIXELS) this.#element.setPointerCapture(event.pointerId);
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    const share = other ? 0.5 : 1;
    this.pan((to[0] - from[0]) * share, (to[1] - from[1]) * share);
    if (!other) return;
    /** @param {number[]} point */
    const gap = (point) => Math.max(1, Math.hypot(point[0] - other[0], point[1] - other[1]));
    this.zoom(gap(to) / gap(from), [(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.zoom(Math.exp(-pixels / 400), this.#place(event));
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const way = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(way || factor)) return;
    event.preventDefault();
    if (way) this.pan(way[0] * KEY_PIXELS, way[1] * KEY_PIXELS);
    if (factor) this.zoom(factor);
  }
}

/** @param {number} scale */
function clamp(scale) {
  return Math.max(MIN_SCALE, Math.min(MAX_SCALE, scale));
}
