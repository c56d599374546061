// The WebGL chores that every pass shares: programs, vertex arrays and textures.

/** @typedef {Record<string, number | number[]>} Uniforms Numbers, vectors, matrices and texture units, by name. */

/** A linked pair of shaders. */
export class Program {
  #gl;
  #program;
  /** @type {{name: string, type: number, location: WebGLUniformLocation | null}[]} */
  #uniforms = [];

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} vertex
   * @param {string} fragment
   */
  constructor(gl, vertex, fragment) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    const log = this.#attach(gl.VERTEX_SHADER, vertex) + this.#attach(gl.FRAGMENT_SHADER, fragment);
    gl.linkProgram(this.#program);
    if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS) && !gl.isContextLost()) {
      throw new Error(`Your graphics driver refused a shader: ${log}${gl.getProgramInfoLog(this.#program)}`);
    }
    for (let i = 0; i < gl.getProgramParameter(this.#program, gl.ACTIVE_UNIFORMS); i++) {
      const info = gl.getActiveUniform(this.#program, i);
      if (!info) continue;
      const { name, type } = info;
      this.#uniforms.push({ name, type, location: gl.getUniformLocation(this.#program, name) });
    }
  }

  /**
   * Returns what the compiler had to say.
   * @param {number} kind
   * @param {string} source
   */
  #attach(kind, source) {
    const gl = this.#gl;
    const shader = gl.createShader(kind);
    if (!shader) return "";
    gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
    gl.compileShader(shader);
    gl.attachShader(this.#program, shader);
    gl.deleteShader(shader);
    return gl.getShaderInfoLog(shader) ?? "";
  }

  /** @param {Uniforms} values Must hold every uniform that the shaders use, and may hold more. */
  use(values) {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    for (const { name, type, location } of this.#uniforms) {
      const value = values[name];
      if (typeof value !== "number") {
        if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(location, false, value);
        else gl.uniform3fv(location, value);
      } else if (type === gl.FLOAT) {
        gl.uniform1f(location, value);
      } else {
        gl.uniform1i(location, value);
      }
    }
  }

  dispose() {
    this.#gl.deleteProgram(this.#program);
  }
}

/** A program that is compiled when it is first used, so that a world without its kind of thing never waits for it. */
export class LazyProgram {
  #compile;
  /** @type {Program | null} */
  #program = null;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} vertex
   * @param {string} fragment
   */
  constructor(gl, vertex, fragment) {
    this.#compile = () => new Program(gl, vertex, fragment);
  }

  /** @param {Uniforms} values */
  use(values) {
    this.#program ??= this.#compile();
    this.#program.use(values);
  }

  dispose() {
    this.#program?.dispose();
  }
}

/** Indexed triangles. `layout` has the number of floats in each attribute. @typedef {{vertices: number[], indices: number[], layout: number[]}} Geometry */

/** Geometry on the GPU, to be drawn many times over with attributes for each instance. */
export class Mesh {
  #gl;
  #vertices;
  #indices;
  #layout;
  #count;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Geometry} geometry
   */
  constructor(gl, { vertices, indices, layout }) {
    this.#gl = gl;
    this.#layout = layout;
    this.#count = indices.length;
    gl.bindVertexArray(null);
    this.#vertices = createBuffer(gl, gl.ARRAY_BUFFER, new Float32Array(vertices));
    this.#indices = createBuffer(gl, gl.ELEMENT_ARRAY_BUFFER, new Uint16Array(indices));
  }

  /**
   * Pairs the mesh with a buffer of instances, whose attributes follow the mesh's own.
   * @param {WebGLBuffer} instances
   * @param {number[]} layout
   */
  bind(instances, layout) {
    const gl = this.#gl;
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.#indices);
    describe(gl, this.#vertices, this.#layout, 0);
    describe(gl, instances, layout, this.#layout.length);
    for (let i = 0; i < layout.length; i++) gl.vertexAttribDivisor(this.#layout.length + i, 1);
    return array;
  }

  /**
   * @param {WebGLVertexArrayObject} array From {@link bind}.
   * @param {number} instances
   */
  draw(array, instances) {
    if (instances === 0 || this.#count === 0) return;
    const gl = this.#gl;
    gl.bindVertexArray(array);
    gl.drawElementsInstanced(gl.TRIANGLES, this.#count, gl.UNSIGNED_SHORT, 0, instances);
  }

  dispose() {
    this.#gl.deleteBuffer(this.#vertices);
    this.#gl.deleteBuffer(this.#indices);
  }
}

/** The attributes of instances that are written anew for each frame. */
export class Instances {
  #gl;
  #stride;
  floats = new Float32Array(0);
  /** Set it to 0 to start again. */
  count = 0;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {number[]} layout
   */
  constructor(gl, layout) {
    this.#gl = gl;
    this.#stride = layout.reduce((sum, floats) => sum + floats);
    this.buffer = gl.createBuffer();
  }

  /** Makes room for one more, and returns where in {@link floats} it starts. */
  add() {
    const start = this.count++ * this.#stride;
    if (start >= this.floats.length) {
      const before = this.floats;
      this.floats = new Float32Array(2 * this.count * this.#stride);
      this.floats.set(before);
    }
    return start;
  }

  upload() {
    if (this.count === 0) return;
    const gl = this.#gl;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, this.floats, gl.STREAM_DRAW, 0, this.count * this.#stride);
  }

  dispose() {
    this.#gl.deleteBuffer(this.buffer);
  }
}

/** @type {(gl: WebGL2RenderingContext, target: number, data: ArrayBufferView) => WebGLBuffer} */
export function createBuffer(gl, target, data) {
  const buffer = gl.createBuffer();
  gl.bindBuffer(target, buffer);
  gl.bufferData(target, data, gl.STATIC_DRAW);
  return buffer;
}

/** @type {(gl: WebGL2RenderingContext, buffer: WebGLBuffer, layout: number[], firstLocation: number) => void} */
function describe(gl, buffer, layout, firstLocation) {
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  const stride = 4 * layout.reduce((sum, floats) => sum + floats);
  let offset = 0;
  layout.forEach((floats, i) => {
    gl.enableVertexAttribArray(firstLocation + i);
    gl.vertexAttribPointer(firstLocation + i, floats, gl.FLOAT, false, stride, offset);
    offset += 4 * floats;
  });
}

/**
 * Makes a square, smoothly filtered texture, and leaves it bound to a unit.
 * @type {(gl: WebGL2RenderingContext, unit: number, format: number, size: number) => WebGLTexture}
 */
export function createTexture(gl, unit, format, size) {
  const texture = gl.createTexture();
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, format, size, size);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  return texture;
}

/** Turns `#rrggbb` into linear light. @type {(color: string) => number[]} */
export function linearColor(color) {
  const packed = Number.parseInt(color.slice(1), 16);
  return [16, 8, 0].map((shift) => (((packed >> shift) & 255) / 255) ** 2.2);
}

/** Turns a colour of the wire into `#rrggbb`, or null for 0, which leaves the choice to the client. @type {(color: number) => string | null} */
export function wireColor(color) {
  return color ? `#${(color & 0xffffff).toString(16).padStart(6, "0")}` : null;
}
