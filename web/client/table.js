// The packed tables of a snapshot, as docs/messages.md describes them: whole numbers, column by column.

import { maxCoordinate, u8, upTo, varint, WireError } from "./wire.js";

const maxRows = 8192;
const highestID = 0xffffffff;
const unitsPerMetre = 64;

/** @param {number} value */
const bitsOf = (value) => 32 - Math.clz32(value);

/**
 * @param {import("./wire.js").Reader} from
 * @param {number} count
 * @param {number} highest
 */
function readColumn(from, count, highest) {
  const base = varint.read(from);
  const width = upTo(u8.read(from), 32);
  const packed = from.take(Math.ceil((count * width) / 8));
  const span = 2 ** width;
  const values = [];
  let [waiting, held, at, least, most] = [0, 1, 0, count ? span : base, 0];
  while (values.length < count) {
    for (; held < span; held *= 256) waiting += (packed[at++] ?? 0) * held;
    const excess = waiting % span;
    waiting = (waiting - excess) / span;
    held /= span;
    least = Math.min(least, excess);
    most = Math.max(most, excess);
    values.push(upTo(base + excess, highest));
  }
  if (least || waiting || bitsOf(most) !== width) throw new WireError("a column is not in its tightest form");
  return values;
}

/**
 * @param {import("./wire.js").Writer} to
 * @param {number[]} values
 * @param {number} highest
 */
function writeColumn(to, values, highest) {
  const base = values.length ? Math.min(...values) : 0;
  const width = bitsOf(upTo(Math.max(base, ...values), highest) - base);
  const packed = new Uint8Array(Math.ceil((values.length * width) / 8));
  for (let bit = 0; bit < values.length * width; bit++) {
    const excess = (values[Math.floor(bit / width)] ?? 0) - base;
    packed[bit >> 3] = (packed[bit >> 3] ?? 0) | (((excess >>> (bit % width)) & 1) << (bit & 7));
  }
  varint.write(to, base);
  u8.write(to, width);
  to.put(packed);
}

/**
 * @template {string} ID
 * @template {string} Angle
 * @typedef {Record<ID, number> & {epoch: number, age: number, pose: {position: [number, number, number], flags: number} & Record<Angle, number>}} Row
 */

/**
 * @template {string} ID
 * @template {string} Angle
 * @param {ID} idName
 * @param {Angle[]} angles in the order of the wire
 * @param {number} steps into which their turn is divided
 * @returns {import("./wire.js").Type<Row<ID, Angle>[]>}
 */
export function poseTable(idName, angles, steps) {
  const farEdge = 2 * maxCoordinate * unitsPerMetre;
  const highest = [255, 255, 255, farEdge, farEdge, farEdge, ...angles.map(() => steps - 1)];
  const metres = (units = 0) => units / unitsPerMetre - maxCoordinate;
  const radians = (value = 0) => ((value - steps / 2) * 2 * Math.PI) / steps;
  return {
    read(from) {
      const count = upTo(varint.read(from), maxRows);
      if (count === 0) return [];
      const strides = [varint.read(from), ...readColumn(from, count - 1, highestID)];
      const columns = highest.map((limit) => readColumn(from, count, limit));
      let id = 0;
      return strides.map((stride, row) => {
        id = (id + stride) >>> 0;
        const [epoch, age, flags, x, y, z, ...turns] = columns.map((values) => values[row]);
        /** @type {Record<string, unknown>} */
        const pose = { position: [metres(x), metres(y), metres(z)] };
        for (const [index, name] of angles.entries()) pose[name] = radians(turns[index]);
        return /** @type {never} */ ({ [idName]: id, epoch, age, pose: Object.assign(pose, { flags }) });
      });
    },
    write(to, rows) {
      varint.write(to, upTo(rows.length, maxRows));
      const ids = rows.map((row) => upTo(row[idName], highestID));
      const [first, ...strides] = ids.map((id, index) => (id - (ids[index - 1] ?? 0)) >>> 0);
      if (first === undefined) return;
      varint.write(to, first);
      writeColumn(to, strides, highestID);
      const cells = rows.map(({ epoch, age, pose }) => [
        epoch,
        age,
        pose.flags,
        ...pose.position.map((part) => Math.round((part + maxCoordinate) * unitsPerMetre)),
        ...angles.map((name) => (Math.round((pose[name] * steps) / (2 * Math.PI)) + steps / 2) & (steps - 1)),
      ]);
      for (const [index, limit] of highest.entries()) {
        const values = cells.map((row) => row[index] ?? 0);
        writeColumn(to, values, limit);
      }
    },
  };
}
