// The canvas: its WebGL context through loss and return, and the size and quality of what is drawn on it.

import { Quality, storedSetting } from "./quality.js";
import { Renderer } from "./renderer.js";

/** @import { Placement } from "../physics/placement.js" */
/** @import { Frame } from "./renderer.js" */

export class Display {
  #canvas;
  #gl;
  /** Null while the context is lost. @type {Renderer | null} */
  #renderer;
  /** @type {Placement[]} */
  #placements = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2", { antialias: false, alpha: false, powerPreference: "high-performance" });
    if (!gl) {
      throw new Error(
        "This game needs WebGL 2, which this browser does not offer. " +
          "Turn on graphics acceleration in its settings, or use a current Chrome, Edge, Firefox or Safari.",
      );
    }
    this.#canvas = canvas;
    this.#gl = gl;
    this.quality = new Quality(isSoftware(gl));
    this.quality.setting = storedSetting();
    this.#renderer = new Renderer(gl, this.quality.level);
    canvas.classList.add("stage-canvas");
    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault(); // Asks for the context back.
      this.#renderer = null;
    });
    canvas.addEventListener("webglcontextrestored", () => {
      this.#renderer = new Renderer(gl, this.quality.level);
      this.#renderer.load(this.#placements);
    });
  }

  /** In CSS pixels. */
  get size() {
    return { width: Math.max(this.#canvas.clientWidth, 1), height: Math.max(this.#canvas.clientHeight, 1) };
  }

  /** @param {Placement[]} placements */
  load(placements) {
    this.#placements = placements;
    this.#renderer?.load(placements);
  }

  /** @param {Frame} frame */
  draw(frame) {
    if (!this.#renderer || this.#gl.isContextLost()) return;
    const { level } = this.quality;
    const { width, height } = this.size;
    const density = Math.min(devicePixelRatio, Math.sqrt(level.pixels / (width * height)));
    const [columns, rows] = [width, height].map((side) => Math.max(Math.round(side * density), 1));
    if (this.#canvas.width !== columns || this.#canvas.height !== rows) {
      this.#canvas.width = columns;
      this.#canvas.height = rows;
    }
    this.#renderer.setLevel(level);
    this.#renderer.draw(frame);
  }
}

/** @type {(gl: WebGL2RenderingContext) => boolean} */
function isSoftware(gl) {
  const name = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  return /swiftshader|llvmpipe|softpipe|software|basic render/i.test(name);
}
