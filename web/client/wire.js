// The types that messages are made of. Each reads and writes by the same rules, so what one side can write, the
// other can read. docs/protocol.md describes the bytes.

/**
 * @template T
 * @typedef {{read(from: Reader): T, write(to: Writer, value: T): void}} Type
 */

/** Bytes that break the protocol, or a value that has no encoding. */
export class WireError extends Error {}

/** The bytes end too soon. On the lane, the rest may still come. */
export class Truncated extends WireError {
  constructor() {
    super("a message is cut short");
  }
}

export class Reader {
  #bytes;
  position = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get left() {
    return this.#bytes.length - this.position;
  }

  /**
   * Passes over count bytes and returns where they start.
   * @param {number} count
   */
  skip(count) {
    if (count > this.left) throw new Truncated();
    this.position += count;
    return this.position - count;
  }

  /** @param {number} count */
  take(count) {
    return this.#bytes.subarray(this.skip(count), this.position);
  }
}

export class Writer {
  /** @type {Uint8Array[]} */
  #parts = [];

  /** @param {Uint8Array} bytes */
  put(bytes) {
    this.#parts.push(bytes);
  }

  bytes() {
    return concat(...this.#parts);
  }
}

/** @param {Uint8Array[]} parts */
export function concat(...parts) {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/**
 * @param {number} value
 * @param {number} highest
 */
export function upTo(value, highest) {
  if (!Number.isInteger(value) || value < 0 || value > highest) {
    throw new WireError(`${value} is outside 0 to ${highest}`);
  }
  return value;
}

/**
 * @param {"Uint8" | "Uint16" | "Uint32" | "Float32"} form
 * @param {number} size
 * @param {(value: number) => number} check
 * @returns {Type<number>}
 */
function number(form, size, check = (value) => upTo(value, 256 ** size - 1)) {
  const get = DataView.prototype[`get${form}`];
  const set = DataView.prototype[`set${form}`];
  return {
    read: (from) => check(get.call(from.view, from.skip(size), true)),
    write(to, value) {
      const bytes = new Uint8Array(size);
      set.call(new DataView(bytes.buffer), 0, check(value), true);
      to.put(bytes);
    },
  };
}

export const u8 = number("Uint8", 1);
export const u16 = number("Uint16", 2);
export const u32 = number("Uint32", 4);

export const maxCoordinate = 2 ** 17;
export const coordinate = number("Float32", 4, (value) => {
  if (!(Math.abs(value) <= maxCoordinate)) throw new WireError(`the coordinate ${value} is outside the world`);
  return value;
});

/** @type {Type<[number, number, number]>} */
export const position = {
  read: (from) => [coordinate.read(from), coordinate.read(from), coordinate.read(from)],
  write(to, value) {
    for (const part of value) coordinate.write(to, part);
  },
};

/**
 * Radians, which are read back within [-π, π).
 * @type {Type<number>}
 */
export const angle = {
  read: (from) => (((u16.read(from) << 16) >> 16) * Math.PI) / 0x8000,
  write: (to, value) => u16.write(to, Math.round((value * 0x8000) / Math.PI) & 0xffff),
};

/** @type {Type<boolean>} */
export const flag = {
  read: (from) => upTo(u8.read(from), 1) === 1,
  write: (to, value) => u8.write(to, Number(value)),
};

/** @type {Type<number>} */
export const varint = {
  read(from) {
    let value = 0;
    for (let index = 0; index < 5; index++) {
      const byte = u8.read(from);
      value += (byte & 0x7f) * 128 ** index;
      if (byte === 0 && index > 0) break;
      if (byte < 0x80) return upTo(value, 0xffffffff);
    }
    throw new WireError("a varint is malformed");
  },
  write(to, value) {
    let rest = upTo(value, 0xffffffff);
    for (; rest >= 0x80; rest >>>= 7) u8.write(to, (rest & 0x7f) | 0x80);
    u8.write(to, rest);
  },
};

/**
 * @param {number} size
 * @returns {Type<Uint8Array<ArrayBuffer>>}
 */
export const fixed = (size) => ({
  read: (from) => from.take(size).slice(),
  write(to, value) {
    if (value.length !== size) throw new WireError(`${value.length} bytes are given where ${size} belong`);
    to.put(value);
  },
});

/**
 * Bytes with their length before them. What is read shares memory with the reader.
 * @param {number} limit
 * @returns {Type<Uint8Array>}
 */
export const blob = (limit) => ({
  read: (from) => from.take(upTo(varint.read(from), limit)),
  write(to, value) {
    varint.write(to, upTo(value.length, limit));
    to.put(value);
  },
});

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * @param {number} limit in bytes
 * @returns {Type<string>}
 */
export function text(limit) {
  const bytes = blob(limit);
  return {
    read(from) {
      const raw = bytes.read(from);
      try {
        return decoder.decode(raw);
      } catch {
        throw new WireError("a text is not UTF-8");
      }
    },
    write: (to, value) => bytes.write(to, encoder.encode(value)),
  };
}

/**
 * @template T
 * @param {number} limit
 * @param {Type<T>} item
 * @returns {Type<T[]>}
 */
export const list = (limit, item) => ({
  read: (from) => Array.from({ length: upTo(varint.read(from), limit) }, () => item.read(from)),
  write(to, values) {
    varint.write(to, upTo(values.length, limit));
    for (const value of values) item.write(to, value);
  },
});

/**
 * @template {Record<string, Type<unknown>>} Fields
 * @param {Fields} fields in the order of the wire
 * @returns {Type<{[Name in keyof Fields]: ReturnType<Fields[Name]["read"]>}>}
 */
export function struct(fields) {
  const entries = Object.entries(fields);
  return {
    read(from) {
      /** @type {Record<string, unknown>} */
      const value = {};
      for (const [name, type] of entries) value[name] = type.read(from);
      return /** @type {never} */ (value);
    },
    write(to, value) {
      for (const [name, type] of entries) type.write(to, value[name]);
    },
  };
}
