// Where a frame is drawn. The canvas's own antialiasing is fixed for life, so this has its own that can change.

export class Target {
  #gl;
  #samples;
  #width = 0;
  #height = 0;
  /** The one that is drawn to, then the one that its samples are averaged into. */
  #framebuffers;
  #renderbuffers;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {number} samples With 0, drawing goes straight to the canvas.
   */
  constructor(gl, samples) {
    this.#gl = gl;
    this.#samples = Math.min(samples, gl.getParameter(gl.MAX_SAMPLES));
    this.#framebuffers = [gl.createFramebuffer(), gl.createFramebuffer()];
    this.#renderbuffers = [gl.createRenderbuffer(), gl.createRenderbuffer(), gl.createRenderbuffer()];
  }

  begin() {
    const gl = this.#gl;
    if (gl.drawingBufferWidth !== this.#width || gl.drawingBufferHeight !== this.#height) this.#resize();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#samples > 0 ? this.#framebuffers[0] : null);
    gl.viewport(0, 0, this.#width, this.#height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  /** Puts the frame on the canvas. It takes two copies, since samples resolve only into their own format. */
  finish() {
    if (this.#samples === 0) return;
    const gl = this.#gl;
    const [width, height] = [this.#width, this.#height];
    this.#framebuffers.forEach((source, i) => {
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, source);
      gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, this.#framebuffers[i + 1] ?? null);
      gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, gl.COLOR_BUFFER_BIT, gl.NEAREST);
    });
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  }

  #resize() {
    const gl = this.#gl;
    this.#width = gl.drawingBufferWidth;
    this.#height = gl.drawingBufferHeight;
    if (this.#samples === 0) return;
    const [drawn, resolved] = this.#framebuffers;
    [
      { framebuffer: drawn, point: gl.COLOR_ATTACHMENT0, format: gl.RGBA8, samples: this.#samples },
      { framebuffer: drawn, point: gl.DEPTH_ATTACHMENT, format: gl.DEPTH_COMPONENT24, samples: this.#samples },
      { framebuffer: resolved, point: gl.COLOR_ATTACHMENT0, format: gl.RGBA8, samples: 0 },
    ].forEach(({ framebuffer, point, format, samples }, i) => {
      gl.bindRenderbuffer(gl.RENDERBUFFER, this.#renderbuffers[i]);
      gl.renderbufferStorageMultisample(gl.RENDERBUFFER, samples, format, this.#width, this.#height);
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, point, gl.RENDERBUFFER, this.#renderbuffers[i]);
    });
  }

  dispose() {
    for (const framebuffer of this.#framebuffers) this.#gl.deleteFramebuffer(framebuffer);
    for (const renderbuffer of this.#renderbuffers) this.#gl.deleteRenderbuffer(renderbuffer);
  }
}
