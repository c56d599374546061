import { mouseButtons } from "./keys.js";

/** @import { ActionInfo } from "./codec.js" */

const radiansPerPixel = 0.0024;
const radiansPerSecond = 2.2;
const pixelsPerNotch = 100;
/** Browsers also refuse the lock for a moment after Escape, so it takes this many refusals in a row to give up. */
const maxRefusals = 2;

/**
 * Turns keys and the mouse into actions and controls. It says on the canvas's data-pointer whether the pointer is
 * "locked", "free", or has to "drag" because the browser will not lock it.
 */
export class Input {
  sensitivity = 1;

  #canvas;
  #bindings;
  #listener;
  #enabled = false;
  /** @type {Map<string, ActionInfo>} by key, so that a release finds its action whatever has been rebound since */
  #held = new Map();
  /** @type {Set<string>} actions pressed since the last frame, so that a tap between two frames counts */
  #tapped = new Set();
  #moved = { x: 0, y: 0, zoom: 0 };
  /** @type {{x: number, y: number} | undefined} */
  #drag;
  #refusals = 0;
  #wasLocked = false;

  /**
   * @param {HTMLElement} canvas
   * @param {import("./bindings.js").Bindings} bindings
   * @param {{action(action: ActionInfo, pressed: boolean): void, escape(): void}} listener
   */
  constructor(canvas, bindings, listener) {
    this.#canvas = canvas;
    this.#bindings = bindings;
    this.#listener = listener;
    this.#showPointer();

    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", (event) => this.#release(event.code));
    addEventListener("blur", () => this.#releaseAll());
    addEventListener("mouseup", (event) => this.#release(mouseButtons[event.button] ?? ""));
    canvas.addEventListener("mousedown", (event) => this.#mouseDown(event));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: true });
    canvas.addEventListener("pointerdown", (event) => {
      this.#drag = { x: event.clientX, y: event.clientY };
    });
    addEventListener("pointermove", (event) => this.#pointerMove(event));
    document.addEventListener("pointerlockchange", () => this.#lockChanged());
    document.addEventListener("pointerlockerror", () => {
      this.#refusals++;
      this.#showPointer();
    });
  }

  /**
   * Gives the game the keys and the mouse, or takes them away and releases whatever is held.
   * @param {boolean} enabled
   */
  enable(enabled) {
    if (enabled === this.#enabled) return;
    this.#enabled = enabled;
    if (enabled) return;
    this.#releaseAll();
    this.#wasLocked = this.#locked;
    if (this.#locked) document.exitPointerLock();
  }

  lock() {
    // A refusal also comes as an event, which is all that some browsers give.
    if (this.#enabled && !this.#locked) this.#canvas.requestPointerLock?.()?.catch(() => {});
  }

  /** Locks the pointer if it was locked when the game last lost the controls. */
  relock() {
    if (this.#wasLocked) this.lock();
  }

  /**
   * Returns what the player has asked for since the last call.
   * @param {number} seconds since then
   */
  controls(seconds) {
    const down = new Set([...this.#held.values()].map((action) => action.name));
    /** @type {(plus: string, minus: string) => number} */
    const axis = (plus, minus) => Number(down.has(plus)) - Number(down.has(minus));
    const scale = radiansPerPixel * this.sensitivity;
    const controls = {
      forward: axis("forward", "back"),
      right: axis("right", "left"),
      jump: down.has("jump") || this.#tapped.has("jump"),
      sprint: down.has("sprint"),
      lookX: this.#moved.x * scale + axis("look_right", "look_left") * radiansPerSecond * seconds,
      lookY: -this.#moved.y * scale + (axis("look_up", "look_down") * radiansPerSecond * seconds) / 2,
      zoom: this.#moved.zoom,
    };
    this.#tapped.clear();
    this.#moved = { x: 0, y: 0, zoom: 0 };
    return controls;
  }

  get #locked() {
    return document.pointerLockElement === this.#canvas;
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    if (!this.#enabled || event.defaultPrevented || event.isComposing) return;
    if (event.code === "Escape") {
      event.preventDefault();
      if (!event.repeat) this.#listener.escape();
      return;
    }
    // macOS reports no release of a key that goes up while Command is down.
    if (event.metaKey) this.#releaseAll();
    const action = this.#bindings.actionFor(event.code);
    if (!action || this.#isShortcut(event)) return;
    event.preventDefault();
    if (!(event.repeat && action.focuses)) this.#press(event.code, action);
  }

  /**
   * Reports whether a key belongs to the browser, because a modifier that the game does not use is down.
   * @param {KeyboardEvent} event
   */
  #isShortcut(event) {
    /** @param {string} modifier */
    const used = (modifier) => [event.code, ...this.#held.keys()].some((key) => key.startsWith(modifier));
    return event.metaKey || (event.ctrlKey && !used("Control")) || (event.altKey && !used("Alt"));
  }

  /** @param {MouseEvent} event */
  #mouseDown(event) {
    if (!this.#enabled) return;
    const key = mouseButtons[event.button] ?? "";
    const action = this.#bindings.actionFor(key);
    // The click that takes the pointer does nothing else.
    if (action && this.#canvas.dataset.pointer !== "free") this.#press(key, action);
    this.lock();
  }

  /** @param {PointerEvent} event */
  #pointerMove(event) {
    if (!this.#enabled || event.buttons === 0) this.#drag = undefined;
    if (this.#locked) {
      this.#moved.x += event.movementX;
      this.#moved.y += event.movementY;
    } else if (this.#drag) {
      // A drag ends at the window's edge, so it turns further for each pixel.
      this.#moved.x += 2 * (event.clientX - this.#drag.x);
      this.#moved.y += 2 * (event.clientY - this.#drag.y);
      this.#drag = { x: event.clientX, y: event.clientY };
    }
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    const inPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
    if (this.#enabled) this.#moved.zoom += inPixels ? event.deltaY / pixelsPerNotch : Math.sign(event.deltaY);
  }

  #lockChanged() {
    if (this.#locked) this.#refusals = 0;
    this.#showPointer();
    if (this.#locked && !this.#enabled) document.exitPointerLock();
    // The browser keeps to itself the Escape that ends a lock.
    else if (!this.#locked && this.#enabled && document.hasFocus()) this.#listener.escape();
  }

  #showPointer() {
    const refused = this.#refusals >= maxRefusals || !this.#canvas.requestPointerLock;
    this.#canvas.dataset.pointer = this.#locked ? "locked" : refused ? "drag" : "free";
  }

  /**
   * @param {string} key
   * @param {ActionInfo} action
   */
  #press(key, action) {
    if (this.#held.has(key)) return;
    this.#held.set(key, action);
    this.#tapped.add(action.name);
    this.#listener.action(action, true);
  }

  /** @param {string} key */
  #release(key) {
    const action = this.#held.get(key);
    this.#held.delete(key);
    if (action) this.#listener.action(action, false);
  }

  #releaseAll() {
    for (const key of this.#held.keys()) this.#release(key);
  }
}
