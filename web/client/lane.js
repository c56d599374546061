import { isReliable, readMessage } from "./codec.js";
import { concat, Reader, Truncated, WireError } from "./wire.js";

/** What may wait to be sent or acknowledged. */
const maxMessages = 2048;
const maxBytes = 1 << 20;

/**
 * The client's end of the two reliable byte streams, which outlast a socket. Offsets wrap at 32 bits.
 * A WebSocket loses nothing while it lasts, so a message is sent again only on the next one.
 */
export class Lane {
  /** How many bytes have come in. */
  received = 0;
  /** The start of a message whose end is still to come. */
  #partial = new Uint8Array();

  /** The messages that the server has not acknowledged, oldest first. @type {Uint8Array[]} */
  #kept = [];
  #keptBytes = 0;
  /** Where they start in the stream. */
  #start;
  /** How many of them have gone out on the present socket. */
  #out = 0;
  /** How many of their bytes have gone out on the present socket, and on any. */
  #outBytes = 0;
  #everOutBytes = 0;

  /** @param {number} start the offset of the first byte to go out */
  constructor(start = 0) {
    this.#start = start;
  }

  /** Whether a message waits to go out. */
  get waiting() {
    return this.#out < this.#kept.length;
  }

  /**
   * Queues an encoded message, and reports whether there was room.
   * @param {Uint8Array} message
   */
  add(message) {
    if (this.#kept.length >= maxMessages || this.#keptBytes + message.length > maxBytes) return false;
    this.#kept.push(message);
    this.#keptBytes += message.length;
    return true;
  }

  /**
   * Counts waiting messages as sent for as long as they may go, and returns the fields of the envelope that carries them.
   * @param {(size: number) => boolean} mayGo
   */
  send(mayGo) {
    const [first, offset] = [this.#out, (this.#start + this.#outBytes) >>> 0];
    while (this.waiting && mayGo(this.#kept[this.#out].length)) this.#outBytes += this.#kept[this.#out++].length;
    this.#everOutBytes = Math.max(this.#everOutBytes, this.#outBytes);
    return { ack: this.received, offset, chunk: concat(...this.#kept.slice(first, this.#out)) };
  }

  /** Has all that is not acknowledged go out again. */
  rewind() {
    this.#out = this.#outBytes = 0;
  }

  /** @param {number} ack */
  #forget(ack) {
    let covered = (ack - this.#start) | 0;
    if (covered > this.#everOutBytes) throw new WireError("the server acknowledged bytes that were never sent");
    while (this.#kept.length > 0 && this.#kept[0].length <= covered) {
      const size = this.#kept[0].length;
      this.#kept.shift();
      covered -= size;
      this.#start = (this.#start + size) >>> 0;
      this.#keptBytes -= size;
      this.#everOutBytes -= size;
      this.#outBytes = Math.max(0, this.#outBytes - size);
      this.#out = Math.max(0, this.#out - 1);
    }
  }

  /**
   * Takes a packet's share of the lane, and returns the messages that it completes.
   * @param {{ack: number, offset: number, chunk: Uint8Array}} packet
   */
  receive({ ack, offset, chunk }) {
    this.#forget(ack);
    if (chunk.length === 0) return [];
    const known = (this.received - offset) | 0;
    if (known < 0) throw new WireError("the lane has a gap");
    const fresh = chunk.subarray(known);
    this.received = (this.received + fresh.length) >>> 0;

    const bytes = concat(this.#partial, fresh);
    const from = new Reader(bytes);
    const messages = [];
    let used = 0;
    try {
      while (from.left > 0) {
        const message = readMessage(from, "server");
        if (!isReliable(message)) throw new WireError(`${message.type} does not belong on the reliable lane`);
        messages.push(message);
        used = from.position;
      }
    } catch (error) {
      if (!(error instanceof Truncated)) throw error;
    }
    this.#partial = bytes.slice(used);
    return messages;
  }
}
