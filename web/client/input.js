import { mouseButtons } from "./keys.js";

/** @import { ActionInfo } from "./codec.js" */

const radiansPerPixel = 0.0024;
/** A key starts to turn the view slowly, so that a tap can aim, and reaches the full rate in `turnRamp` seconds. */
const radiansPerSecond = { first: 0.25, full: 2.4 };
const turnRamp = 0.45;
const pixelsPerNotch = 100;
/** Browsers also refuse the lock for a moment after Escape, so it takes this many refusals in a row to give up. */
const maxRefusals = 2;

/**
 * Turns keys and the mouse into actions and controls. It says on the canvas's data-pointer whether the pointer is
 * "locked", "free", or has to "drag" because the browser will not lock it. Its data-keyboard says that the player
 * looks around with keys, and needs no pointer.
 */
export class Input {
  sensitivity = 1;
  /** Is called just before the listener hears of a press. @type {((action: ActionInfo) => void) | undefined} */
  beforePress;
  /** Is told of each press and release, after the listener. @type {((action: ActionInfo, pressed: boolean) => void) | undefined} */
  afterAction;

  #canvas;
  #bindings;
  #listener;
  #enabled = false;
  /** @type {Map<string, ActionInfo[]>} by key, so that a release finds its actions whatever has been rebound since */
  #held = new Map();
  /** @type {Set<string>} actions pressed since the last frame, so that a tap between two frames counts */
  #tapped = new Set();
  #moved = { x: 0, y: 0, zoom: 0 };
  /** @type {{x: number, y: number} | undefined} */
  #drag;
  /** For how many seconds the keys have been turning the view, and which way. */
  #turning = { x: { way: 0, time: 0 }, y: { way: 0, time: 0 } };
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
    document.addEventListener("visibilitychange", () => document.hidden && this.#releaseAll());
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
    const down = new Set([...this.#held.values()].flat().map((action) => action.name));
    const pressed = this.#tapped;
    /** @type {(...names: string[]) => boolean} */
    const active = (...names) => names.some((name) => down.has(name) || pressed.has(name));
    /** @type {(plus: string, minus: string) => number} */
    const axis = (plus, minus) => Number(down.has(plus)) - Number(down.has(minus));
    const scale = radiansPerPixel * this.sensitivity;
    const controls = {
      forward: axis("forward", "back"),
      right: axis("right", "left"),
      jump: active("jump"),
      sink: down.has("sink"),
      sprint: down.has("sprint"),
      fire: active("fire", "fire_too"),
      aim: active("aim", "aim_too"),
      horn: active("horn"),
      lookX:
        this.#moved.x * scale + this.#turn("x", Number(active("look_right")) - Number(active("look_left")), seconds),
      lookY:
        -this.#moved.y * scale + this.#turn("y", Number(active("look_up")) - Number(active("look_down")), seconds) / 2,
      zoom: this.#moved.zoom,
      /** The names of the actions that went down. */
      pressed,
    };
    this.#tapped = new Set();
    this.#moved = { x: 0, y: 0, zoom: 0 };
    return controls;
  }

  /**
   * Returns the radians by which keys turn the view in a frame.
   * @param {"x" | "y"} axis
   * @param {number} way
   * @param {number} seconds
   */
  #turn(axis, way, seconds) {
    if (way !== 0) this.#canvas.toggleAttribute("data-keyboard", true);
    const before = this.#turning[axis];
    const time = way === before.way ? before.time : 0;
    this.#turning[axis] = { way, time: time + seconds };
    const { first, full } = radiansPerSecond;
    return way * seconds * (first + (full - first) * Math.min(1, time / turnRamp));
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
    const actions = this.#bindings.actionsFor(event.code);
    if (actions.length === 0 || this.#isShortcut(event)) return;
    event.preventDefault();
    if (!(event.repeat && actions.some((action) => action.focuses))) this.#press(event.code, actions);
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
    // The click that takes the pointer does nothing else.
    if (this.#canvas.dataset.pointer !== "free") this.#press(key, this.#bindings.actionsFor(key));
    this.lock();
  }

  /** @param {PointerEvent} event */
  #pointerMove(event) {
    this.#canvas.toggleAttribute("data-keyboard", false);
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
   * @param {ActionInfo[]} actions
   */
  #press(key, actions) {
    if (this.#held.has(key)) return;
    this.#held.set(key, actions);
    for (const action of actions) {
      this.#tapped.add(action.name);
      this.beforePress?.(action);
      this.#tell(action, true);
    }
  }

  /** @param {string} key */
  #release(key) {
    const actions = this.#held.get(key) ?? [];
    this.#held.delete(key);
    for (const action of actions) this.#tell(action, false);
  }

  /**
   * @param {ActionInfo} action
   * @param {boolean} pressed
   */
  #tell(action, pressed) {
    this.#listener.action(action, pressed);
    // A press that opens a view has been released again by now.
    if (!pressed || this.#enabled) this.afterAction?.(action, pressed);
  }

  #releaseAll() {
    for (const key of this.#held.keys()) this.#release(key);
  }
}
